//! The promise, through two relays in a row with a bad wire before each.

use fastrand::Rng;
use usot_std::pose::*;
use usot_std::stream::{Pose, Tolerance};
use usot_std::time::Instant;
use usot_testing::promise::channel::{Channel, Weather};
use usot_testing::promise::sources::{MOST_ACTORS, Produced, Sent, Source, Upset, messages};
use usot_testing::promise::world::{PERIOD, World};
use usot_testing::promise::{STORM, Trial, device, run};

use crate::host::feed;

/// The relay's clock is ahead by the wire's longest jitter, so a sample goes on in its own tick.
const LEAD: u64 = 17_500;
const SEEDS: u64 = 18;
const WEATHER: Weather =
    Weather { lost: 0.004, damaged: 0.002, doubled: 0.004, late: 0.002, ..STORM };

struct Relayed {
    upstream: Box<dyn Source>,
    channel: Channel,
    follower: Follower,
    relay: Relay,
    encoding: Encoding,
    stall_tick: u64,
    /// The true time of the newest sample that has come, and of that behind each message sent.
    newest: u64,
    sampled: Vec<u64>,
}

impl Relayed {
    fn new(upstream: Box<dyn Source>, encoding: Encoding, actors: &[String], seed: u64) -> Self {
        let mut options = RelayOptions::new(encoding).with_actors(actors);
        options.refresh = Some(15);
        let channel = Channel::new(WEATHER, upstream.has_checksum(), Rng::with_seed(seed));
        let relay = Relay::new(options, u128::from(seed) << 64 | u128::from(seed)).unwrap();
        Self {
            upstream,
            channel,
            follower: Follower::of_bytes(),
            relay,
            encoding,
            stall_tick: 50 + 150 * (seed % 4),
            newest: 0,
            sampled: Vec::new(),
        }
    }
}

impl Source for Relayed {
    fn upset(&mut self, upset: Upset) {
        self.upstream.upset(upset);
    }

    fn tick(&mut self, poses: &[Option<Pose>], clock: Instant, now: u64) -> Vec<Vec<u8>> {
        if now / PERIOD % 600 == self.stall_tick {
            self.channel.stall(now, 600_000);
        }
        for (at, message) in self.upstream.tick(poses, clock, now).into_iter().enumerate() {
            self.channel.send(message, self.upstream.sampled(at, now), now);
        }
        self.sampled.clear();
        let mut sent = Vec::new();
        for message in self.channel.arrivals(now + LEAD) {
            let now = Instant::from_micros(message.due);
            feed(&mut self.follower, &message.bytes, now, |level| {
                self.relay.update(level, now);
                sent.extend(messages(&mut self.relay));
            });
            self.newest = self.newest.max(message.sent);
            self.sampled.resize(sent.len(), self.newest);
        }
        sent
    }

    fn has_checksum(&self) -> bool {
        self.encoding != Encoding::Usot
    }

    fn sampled(&self, message: usize, _: u64) -> u64 {
        self.sampled[message]
    }

    fn hidden_micros(&self) -> u64 {
        self.upstream.hidden_micros() + LEAD
    }
}

#[test]
fn two_relays_in_a_row_keep_the_promise_on_any_wires() {
    use Encoding::{Beacon as B, Link as L, Usot as U};

    let wires = [
        [U, U, U],
        [L, L, L],
        [B, B, B],
        [U, L, B],
        [L, B, U],
        [B, L, B],
        [B, B, L],
        [B, U, L],
        [L, U, B],
    ];
    for (seed, [first, second, third]) in (1..=SEEDS).zip(wires.into_iter().cycle()) {
        let source: Box<dyn Source> = match first {
            B => Box::new(Sent::new(SenderOptions::new().with_mtu(80).with_refresh_samples(15))),
            _ => Box::new(Produced::new(first == L)),
        };
        let choice = |has_names: bool| {
            Vec::from_iter(
                (0..8).map(|it| if has_names { World::name(it) } else { it.to_string() }),
            )
        };
        let has_names = first == B && second != U;
        let mut inner = Relayed::new(source, second, &choice(first == B), seed);
        inner.follower.level_mut().set_stable_indices(second == U || seed % 2 == 0);
        let mut outer = Relayed::new(Box::new(inner), third, &choice(has_names), seed + 101);

        let tolerance = Tolerance { centimetres: 0.03, degrees: 0.03 };
        let trial = Trial { weather: WEATHER, tolerance, ..Trial::stormy(seed) };
        let share = match third {
            U => run(&trial, &mut outer, &mut device(Usot::new(), 8, false)),
            L => {
                run(&trial, &mut outer, &mut device(FixedLink::<MOST_ACTORS>::new(), 8, has_names))
            }
            _ => run(&trial, &mut outer, &mut device(Beacon::new(), 8, has_names)),
        };
        assert!(share.as_ref().is_ok_and(|&share| share > 0.45), "seed {seed}: {share:?}");
    }
}
