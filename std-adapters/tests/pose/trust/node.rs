//! The library's senders, relays and receivers, as a user would drive them.

use std::time::Duration;

use usot_std::frame::End;
use usot_std::pose::*;
use usot_std::storage::Heap;
use usot_std::stream::ActorIndex;
use usot_std::time::Instant;
use usot_testing::promise::sources::{Produced, Source, messages};

use super::truth::{ACTORS, Truth};
use crate::host::feed;

pub(super) const NAMES: [&str; ACTORS] = ["head", "hand", "post"];
pub(super) const PATIENCE: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Debug)]
pub(super) struct Clock {
    pub(super) start: u64,
    pub(super) pace: f64,
    pub(super) wraps: bool,
}

impl Clock {
    pub(super) fn at(&self, now: u64) -> Instant {
        let micros = self.start.wrapping_add((now as f64 * self.pace) as u64);
        Instant::from_micros(if self.wraps { micros % (1 << 32) } else { micros })
    }
}

enum Encoder {
    Beacon(Box<Sender<Heap, Option<Keyed>>>),
    Packets(Produced),
}

pub(super) struct Tracker {
    pub(super) origin: u32,
    pub(super) clock: Clock,
    encoder: Encoder,
}

impl Tracker {
    pub(super) fn new(
        encoding: Encoding,
        names: [&str; ACTORS],
        origin: u32,
        clock: Clock,
        key: Option<Key>,
    ) -> Self {
        let mtu = [250, 48][clock.start as usize % 2];
        let options = SenderOptions::new().with_run(origin).with_mtu(mtu).with_refresh_samples(15);
        let seal = key.map(|key| Keyed::new(&key, End::Sender));
        let mut sender = Box::new(Sender::sealed_in(Heap, ACTORS, options, seal).unwrap());
        names.iter().for_each(|name| _ = sender.add(name).unwrap());
        let encoder = match encoding {
            Encoding::Beacon => Encoder::Beacon(sender),
            _ => Encoder::Packets(Produced::new(encoding == Encoding::Link)),
        };
        Self { origin, clock, encoder }
    }

    pub(super) fn step(
        &mut self,
        back: Option<&[u8]>,
        truth: Option<&Truth>,
        now: u64,
    ) -> Vec<Vec<u8>> {
        let (clock, poses) = (self.clock.at(now), truth.map(|truth| truth.poses(self.origin)));
        match &mut self.encoder {
            Encoder::Packets(packets) => {
                poses.map_or(Vec::new(), |it| packets.tick(&it, clock, now))
            }
            Encoder::Beacon(sender) => {
                if let Some(back) = back {
                    sender.receive(back, clock);
                }
                if let Some(poses) = poses {
                    for (index, pose) in (0..).map(ActorIndex).zip(poses.iter().flatten()) {
                        sender.set(index, pose).unwrap();
                    }
                    sender.sample(clock);
                }
                messages(&mut **sender)
            }
        }
    }
}

/// The end of a wire.
pub(super) trait Listener {
    /// Says whether it believed a sample in them.
    fn receive(&mut self, bytes: &[u8], now: Instant) -> bool;

    fn pings(&mut self) -> Vec<Vec<u8>>;

    fn doubt(&self, now: Instant) -> Option<Doubt>;
}

pub(super) trait Device: Listener {
    fn pose(&self, actor: usize, now: Instant) -> Result<Reading, Doubt>;
}

impl<W: Wire> Listener for FixedReceiver<W, ACTORS> {
    fn receive(&mut self, bytes: &[u8], now: Instant) -> bool {
        let before = self.stats().messages;
        self.receive(bytes, now);
        self.stats().messages > before
    }

    fn pings(&mut self) -> Vec<Vec<u8>> {
        messages(self)
    }

    fn doubt(&self, now: Instant) -> Option<Doubt> {
        self.pose(0, now).err()
    }
}

impl<W: Wire> Device for FixedReceiver<W, ACTORS> {
    fn pose(&self, actor: usize, now: Instant) -> Result<Reading, Doubt> {
        self.pose(actor, now)
    }
}

/// What the receiving end of a wire is told.
#[derive(Clone, Copy)]
pub(super) struct Settings {
    pub(super) encoding: Encoding,
    pub(super) has_names: bool,
    pub(super) timing: Timing,
    pub(super) key: Option<Key>,
}

pub(super) fn device(settings: Settings, seed: u32) -> Box<dyn Device> {
    fn on<W: Wire>(wire: W, settings: Settings, seed: u32) -> Box<FixedReceiver<W, ACTORS>> {
        let mut receiver = Box::new(FixedReceiver::new(wire));
        let target = |(index, name)| match settings.has_names {
            true => Target::Name(name),
            false => Target::StableIndex(index),
        };
        receiver.choose((0..).zip(NAMES).map(target), PATIENCE).unwrap();
        receiver.set_timing(settings.timing);
        receiver.set_seed(seed);
        receiver
    }
    match (settings.encoding, settings.key) {
        (Encoding::Usot, _) => on(Usot::new(), settings, seed),
        (Encoding::Link, None) => on(FixedLink::<ACTORS>::new(), settings, seed),
        (_, None) => on(Beacon::new(), settings, seed),
        (Encoding::Link, Some(key)) => {
            let mut receiver = on(FixedLink::<ACTORS, _>::keyed(), settings, 0);
            receiver.set_key(&key, seed);
            receiver
        }
        (_, Some(key)) => {
            let mut receiver = on(Beacon::keyed(), settings, 0);
            receiver.set_key(&key, seed);
            receiver
        }
    }
}

/// A follower and a relay, joined as the hub joins them.
pub(super) struct Host {
    follower: Follower,
    relay: Relay,
    sent: Vec<Vec<u8>>,
}

impl Host {
    pub(super) fn new(input: Settings, output: Settings, seed: u128) -> Self {
        let Settings { has_names, timing, .. } = input;
        let actors = if has_names { NAMES } else { ["0", "1", "2"] };
        let mut options = RelayOptions::new(output.encoding).with_actors(actors);
        options.refresh = Some(15);
        let mut follower = Follower::of_bytes();
        options.key = output.key;
        input.key.iter().for_each(|key| follower.set_key(key));
        let level = follower.level_mut();
        level.choose(actors);
        level.ignore_relay(seed);
        level.set_timing(timing);
        level.set_seed(seed as u32);
        level.set_stable_indices(true);
        Self { follower, relay: Relay::new(options, seed).unwrap(), sent: Vec::new() }
    }

    /// Gives what it sends, and how old its latest sample is by now.
    pub(super) fn step(&mut self, back: Option<&[u8]>, now: Instant) -> (Vec<Vec<u8>>, Duration) {
        if let Some(back) = back {
            self.relay.hear(back, now, drop);
        }
        self.relay.update(self.follower.level(), now);
        self.sent.extend(messages(&mut self.relay));
        (std::mem::take(&mut self.sent), self.follower.level().age(now))
    }
}

impl Listener for Host {
    fn receive(&mut self, bytes: &[u8], now: Instant) -> bool {
        let before = self.follower.level().stats().packets;
        feed(&mut self.follower, bytes, now, |level| {
            self.relay.update(level, now);
            self.sent.extend(messages(&mut self.relay));
        });
        self.follower.level().stats().packets > before
    }

    fn pings(&mut self) -> Vec<Vec<u8>> {
        messages(&mut self.follower)
    }

    fn doubt(&self, now: Instant) -> Option<Doubt> {
        self.follower.level().doubt(now)
    }
}
