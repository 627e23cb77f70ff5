//! Our three wires, each with its default options.

use core::hint::black_box;
use core::time::Duration;

use usot_codec::frame::Seal;
use usot_codec::io::Drain;
use usot_codec::link::{FixedPacker, PackerOptions};
use usot_codec::pose::{
    Axes, Beacon, FixedLink, FixedReceiver, FixedSender, Key, Keyed, SenderOptions, Target,
    Unkeyed, Usot, Wire,
};
use usot_codec::stream::{ActorIndex, Clocks, Header, Packet, Pose, Record, encode, packet_len};
use usot_codec::time::Instant;

use crate::{ACTORS, Position, Receives, Sample, Sends};

fn drain(mut source: impl Drain, wire: &mut dyn FnMut(&[u8])) {
    while let bytes @ [_, ..] = source.pending() {
        wire(bytes);
        source.drained(usize::MAX);
    }
}

fn at(micros: u32) -> Instant {
    Instant::from_micros(micros.into())
}

const KEY: Key = Key::new([7; 16]);

fn name(actor: usize) -> &'static str {
    const NAMES: &str = "Drone00Drone01Drone02Drone03Drone04Drone05Drone06Drone07Drone08Drone09Drone10\
        Drone11Drone12Drone13Drone14Drone15Drone16Drone17Drone18Drone19Drone20Drone21\
        Drone22Drone23Drone24Drone25Drone26Drone27Drone28Drone29Drone30Drone31";
    NAMES.get(7 * (actor % ACTORS)..7 * (actor % ACTORS) + 7).unwrap_or_default()
}

pub struct UsotSender {
    sequence: u64,
    packet: [u8; packet_len(ACTORS)],
}

impl Sends<ACTORS> for UsotSender {
    const NEW: Self = Self { sequence: 0, packet: [0; packet_len(ACTORS)] };

    fn send(&mut self, tick: &[Sample; ACTORS], micros: u32, wire: &mut dyn FnMut(&[u8])) {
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

impl Sends<ACTORS> for LinkSender {
    const NEW: Self = Self(UsotSender::NEW, FixedPacker::new(PackerOptions::new()));

    fn send(&mut self, tick: &[Sample; ACTORS], micros: u32, wire: &mut dyn FnMut(&[u8])) {
        self.0.send(tick, micros, &mut |packet| {
            if let Ok(packet) = Packet::parse(packet) {
                drain(self.1.pack(&packet), wire);
            }
        });
    }
}

/// `K` is whether it has a key.
pub struct BeaconSender<const N: usize, const IS_TWO_WAY: bool, K = Unkeyed>(FixedSender<N, K>);

pub trait Keying: Seal + Sized {
    fn set_key<const N: usize>(_: &mut FixedSender<N, Self>) {}
}

impl Keying for Unkeyed {}

impl Keying for Keyed {
    fn set_key<const N: usize>(sender: &mut FixedSender<N, Self>) {
        sender.set_key(black_box(&KEY));
    }
}

pub trait New {
    const NEW: Self;
}

impl<const N: usize> New for FixedSender<N> {
    const NEW: Self = Self::new(SenderOptions::new());
}

impl<const N: usize> New for FixedSender<N, Keyed> {
    const NEW: Self = Self::keyed(SenderOptions::new());
}

impl<const N: usize, const IS_TWO_WAY: bool, K: Keying> Sends<N> for BeaconSender<N, IS_TWO_WAY, K>
where
    FixedSender<N, K>: New,
{
    const NEW: Self = Self(New::NEW);

    fn start(&mut self) {
        self.0.begin_run(black_box(1));
        K::set_key(&mut self.0);
        for actor in 0..N {
            // Those of a swarm that nobody follows have other names of that length.
            let other = [actor / 16, actor % 16, 0, 0, 0, 0, 0].map(|digit| b'a' + digit as u8);
            let is_other = N > ACTORS && actor != (N - 1) / 2;
            _ = self.0.add(if is_other {
                str::from_utf8(&other).unwrap_or_default()
            } else {
                name(actor)
            });
        }
    }

    fn hear(&mut self, bytes: &[u8], micros: u32) {
        if IS_TWO_WAY {
            self.0.receive(bytes, at(micros));
        }
    }

    fn send(&mut self, tick: &[Sample; N], micros: u32, wire: &mut dyn FnMut(&[u8])) {
        for (sample, index) in tick.iter().zip((0..).map(ActorIndex)) {
            _ = self.0.set_tracked(index, Axes::Unreal, sample.metres, sample.quaternion);
        }
        self.0.sample(at(micros));
        drain(&mut self.0, wire);
    }
}

pub trait Kind: Wire + Sized {
    const NEW: Self;
    /// It has names, and its orientations are quaternions.
    const IS_BEACON: bool = false;

    fn set_key<const N: usize>(_: &mut FixedReceiver<Self, N>) {}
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

impl Kind for Beacon<Keyed> {
    const NEW: Self = Self::keyed();
    const IS_BEACON: bool = true;

    fn set_key<const N: usize>(receiver: &mut FixedReceiver<Self, N>) {
        receiver.set_key(black_box(&KEY), black_box(1));
    }
}

pub struct Receiver<W: Wire, const N: usize, const IS_TWO_WAY: bool = false>(FixedReceiver<W, N>);

impl<W: Kind, const N: usize, const IS_TWO_WAY: bool> Receives<N> for Receiver<W, N, IS_TWO_WAY> {
    const NEW: Self = Self(FixedReceiver::new(W::NEW));

    fn start(&mut self, first: usize) {
        let target =
            |n| if W::IS_BEACON { Target::Name(name(first + n)) } else { Target::Index(n as u16) };
        W::set_key(&mut self.0);
        _ = self.0.choose((0..N).map(target), Duration::from_millis(100));
    }

    fn receive(&mut self, bytes: &[u8], micros: u32) {
        self.0.receive(bytes, at(micros));
    }

    fn reply(&mut self, wire: &mut dyn FnMut(&[u8])) {
        if IS_TWO_WAY {
            drain(&mut self.0, wire);
        }
    }

    fn read(&self, place: usize, micros: u32) -> Option<Position> {
        let reading = self.0.pose(place, at(micros)).ok()?;
        if W::IS_BEACON {
            black_box(reading.quaternion_in(Axes::Unreal));
            return Some(Position::Metres(reading.metres(Axes::Unreal)));
        }
        black_box(reading.rotator());
        Some(Position::Centimetres(reading.location()))
    }
}
