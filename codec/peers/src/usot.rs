//! Our three wires, each with its default options.

use core::hint::black_box;
use core::time::Duration;

use usot_codec::io::Drain;
use usot_codec::link::{FixedPacker, PackerOptions};
use usot_codec::pose::{
    Axes, Beacon, FixedLink, FixedReceiver, FixedSender, SenderOptions, Target, Usot, Wire,
};
use usot_codec::stream::{ActorIndex, Clocks, Header, Packet, Pose, Record, encode, packet_len};
use usot_codec::time::Instant;

use crate::{ACTORS, Position, Receives, Sends, Tick};

fn drain(mut source: impl Drain, wire: &mut dyn FnMut(&[u8])) {
    while let bytes @ [_, ..] = source.pending() {
        wire(bytes);
        source.drained(usize::MAX);
    }
}

fn at(micros: u32) -> Instant {
    Instant::from_micros(micros.into())
}

fn name(actor: usize) -> &'static str {
    const NAMES: &str = "Drone00Drone01Drone02Drone03Drone04Drone05Drone06Drone07Drone08Drone09Drone10\
        Drone11Drone12Drone13Drone14Drone15Drone16Drone17Drone18Drone19Drone20Drone21\
        Drone22Drone23Drone24Drone25Drone26Drone27Drone28Drone29Drone30Drone31";
    NAMES.get(7 * actor..7 * actor + 7).unwrap_or_default()
}

pub struct UsotSender {
    sequence: u64,
    packet: [u8; packet_len(ACTORS)],
}

impl Sends for UsotSender {
    const NEW: Self = Self { sequence: 0, packet: [0; packet_len(ACTORS)] };

    fn send(&mut self, tick: &Tick, micros: u32, wire: &mut dyn FnMut(&[u8])) {
        let records: [_; ACTORS] = core::array::from_fn(|n| {
            let pose = Pose { location: tick[n].centimetres, rotation: tick[n].degrees };
            Record::new(ActorIndex(n as u16), pose)
        });
        self.sequence += 1;
        let clocks = Clocks { world_seconds: 0.0, monotonic_ms: (micros / 1000).into() };
        let header = Header { sequence: self.sequence, clocks, ..Header::default() };
        if encode(&header, &records, &mut self.packet).is_ok() {
            wire(&self.packet);
        }
    }
}

/// A packer takes packets, so this pays for making them too.
pub struct LinkSender(UsotSender, FixedPacker<ACTORS>);

impl Sends for LinkSender {
    const NEW: Self = Self(UsotSender::NEW, FixedPacker::new(PackerOptions::new()));

    fn send(&mut self, tick: &Tick, micros: u32, wire: &mut dyn FnMut(&[u8])) {
        self.0.send(tick, micros, &mut |packet| {
            if let Ok(packet) = Packet::parse(packet) {
                drain(self.1.pack(&packet), wire);
            }
        });
    }
}

pub struct BeaconSender(FixedSender<ACTORS>);

impl Sends for BeaconSender {
    const NEW: Self = Self(FixedSender::new(SenderOptions::new()));

    fn start(&mut self) {
        self.0.begin_run(black_box(1));
        (0..ACTORS).for_each(|actor| _ = self.0.add(name(actor)));
    }

    fn send(&mut self, tick: &Tick, micros: u32, wire: &mut dyn FnMut(&[u8])) {
        for (sample, index) in tick.iter().zip((0..).map(ActorIndex)) {
            _ = self.0.set_tracked(index, Axes::Unreal, sample.metres, sample.quaternion);
        }
        self.0.sample(at(micros));
        drain(&mut self.0, wire);
    }
}

pub trait Kind: Wire {
    const NEW: Self;
    /// It has names, and its orientations are quaternions.
    const IS_BEACON: bool = false;
}

impl Kind for Usot {
    const NEW: Self = Self::new();
}

impl Kind for FixedLink<ACTORS> {
    const NEW: Self = Self::new();
}

impl Kind for Beacon {
    const NEW: Self = Self::new();
    const IS_BEACON: bool = true;
}

pub type UsotReceiver = FixedReceiver<Usot, ACTORS>;
pub type LinkReceiver = FixedReceiver<FixedLink<ACTORS>, ACTORS>;
pub type BeaconReceiver = FixedReceiver<Beacon, ACTORS>;

impl<W: Kind> Receives for FixedReceiver<W, ACTORS> {
    const NEW: Self = Self::new(W::NEW);

    fn start(&mut self) {
        let target = |n| if W::IS_BEACON { Target::Name(name(n)) } else { Target::Index(n as u16) };
        _ = self.choose((0..ACTORS).map(target), Duration::from_millis(100));
    }

    fn receive(&mut self, bytes: &[u8], micros: u32) {
        FixedReceiver::receive(self, bytes, at(micros));
    }

    fn read(&self, actor: usize, micros: u32) -> Option<Position> {
        let reading = self.pose(actor, at(micros)).ok()?;
        if W::IS_BEACON {
            black_box(reading.quaternion());
        } else {
            black_box(reading.rotator());
        }
        Some(Position::Centimetres(reading.location()))
    }
}
