//! A sender and a device, for the two ends of a relay.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use usot_std::pose::{FixedReceiver, Target, Wire};
use usot_std::stream::*;
use usot_std::time::Clock;

use crate::run::Background;

/// Only a failure waits this long.
pub(super) const LONG: Duration = Duration::from_secs(60);

pub(super) fn sample(sequence: u64, millis: f64, poses: &[(u16, f64)]) -> Vec<u8> {
    let record = |&(index, x)| {
        Record::new(ActorIndex(index), Pose { location: [x, 0.0, 0.0], ..Pose::default() })
    };
    let clocks = Clocks { world_seconds: 0.0, monotonic_ms: millis };
    let epoch = Epoch { session: SessionId([7; 16]), revision: Revision(1) };
    let header = Header { epoch, sequence, clocks, ..Header::default() };
    PacketBuf::new(&header, &Vec::from_iter(poses.iter().map(record))).unwrap().as_bytes().to_vec()
}

/// A file in which actor 0 is at x = n in the n-th sample, at 50 Hz.
pub(super) fn walk(samples: u64) -> Vec<u8> {
    (0..samples).flat_map(|n| sample(n, 20.0 * n as f64, &[(0, n as f64)])).collect()
}

/// Sends until it is dropped. In the n-th sample its moving actors are at x = n, and one more rests.
pub(super) struct Mover(#[expect(dead_code, reason = "dropping it ends the thread")] Sender<()>);

impl Mover {
    pub(super) fn start(address: &str, moving: u16, clock_rate: f64) -> Self {
        let (mut wire, (alive, ended)) = (TcpStream::connect(address).unwrap(), channel());
        wire.set_nodelay(true).unwrap();
        let start = Instant::now();
        std::thread::spawn(move || {
            for n in 0.. {
                let poses = (0..moving + u16::from(n == 0)).map(|index| (index, n as f64));
                let millis = start.elapsed().as_secs_f64() * 1e3 * clock_rate;
                let is_sent = wire.write_all(&sample(n, millis, &Vec::from_iter(poses))).is_ok();
                let waited = ended.recv_timeout(Duration::from_millis(15));
                if !is_sent || waited != Err(RecvTimeoutError::Timeout) {
                    break;
                }
            }
        });
        Self(alive)
    }
}

/// A relay with these arguments, and the sender that it follows.
pub(super) fn relay(moving: u16, args: &[&str]) -> (Background, Mover) {
    let mut relay = Background::start(&[&["relay", "tcp-listen://:0"], args].concat());
    let mover = Mover::start(&relay.says("listening on tcp://"), moving, 1.0);
    (relay, mover)
}

pub(super) fn connect(address: &str) -> TcpStream {
    let client = TcpStream::connect(address).unwrap();
    client.set_read_timeout(Some(LONG)).unwrap();
    client
}

/// The packets that come, on either wire that has them.
pub(super) fn packets(wire: impl Read) -> impl Iterator<Item = PacketBuf> {
    let (mut reader, start) = (Reader::new(wire), Instant::now());
    std::iter::from_fn(move || {
        loop {
            assert!(start.elapsed() < LONG);
            while let Some(event) = reader.poll() {
                if let Ok(ReadEvent::Packet(packet)) = event {
                    return Some(packet.into());
                }
            }
            assert_eq!(reader.fill().unwrap(), usot_std::io::Input::Open);
        }
    })
}

pub(super) fn x_of(packet: &PacketBuf, index: u16) -> Option<f64> {
    let records = packet.as_packet().records();
    records.iter().find(|it| it.index().0 == index).map(|it| it.pose().location[0])
}

/// Each x that actor 0 is given.
pub(super) fn xs(wire: impl Read) -> impl Iterator<Item = f64> {
    packets(wire).filter_map(|packet| x_of(&packet, 0))
}

/// A device that stays on.
pub(super) struct Device<W: Wire>(Box<FixedReceiver<W, 1>>, Clock);

impl<W: Wire> Device<W> {
    pub(super) fn new<'a>(wire: W, target: impl Into<Target<'a>>) -> Self {
        let mut receiver = Box::new(FixedReceiver::new(wire));
        receiver.choose([target.into()], Duration::from_secs(1)).unwrap();
        Self(receiver, Clock::start())
    }

    /// The x that it would act on after these bytes.
    pub(super) fn take(&mut self, bytes: &[u8]) -> Option<f64> {
        self.0.receive(bytes, self.1.now());
        self.0.pose(0, self.1.now()).ok().map(|seen| seen.location()[0].round())
    }

    /// The same after each read, until the wire ends.
    pub(super) fn follow(&mut self, mut wire: impl Read) -> impl Iterator<Item = f64> {
        let (mut bytes, start) = ([0; 256], Instant::now());
        std::iter::from_fn(move || {
            assert!(start.elapsed() < LONG);
            let len = wire.read(&mut bytes).unwrap();
            (len > 0).then(|| self.take(&bytes[..len]))
        })
        .flatten()
    }
}
