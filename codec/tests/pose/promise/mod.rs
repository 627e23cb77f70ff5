//! The rule of trust from end to end: a true world goes through a sender and a bad wire into a
//! device, and every pose that the device gives is checked against the truth.
//!
//! The tests of the relays and the fuzz target use this too.

pub(crate) mod channel;
pub(crate) mod sources;
pub(crate) mod world;

use std::time::Duration;

use fastrand::Rng;
use usot_codec::pose::{Doubt, FixedReceiver, Target, Wire};
use usot_codec::space::UnrealFrame;
use usot_codec::stream::{Pose, Tolerance};
use usot_codec::time::Instant;

use self::channel::{Channel, Weather};
use self::sources::{MOST_ACTORS, Source, Upset};
use self::world::{PERIOD, World};

pub(crate) const PATIENCE: Duration = Duration::from_millis(100);
/// One upset or stall comes in each of these, so that the device can settle in between.
const ACT_TICKS: u64 = 150;

/// 1% of the patience, and the beacon's tick.
const AGE_DRIFT: u64 = 1200;

pub(crate) const STORM: Weather = Weather {
    lost: 0.01,
    damaged: 0.005,
    doubled: 0.02,
    late: 0.005,
    burst: 3,
    jitter_micros: 16_000,
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Trial {
    pub(crate) seed: u64,
    pub(crate) actors: usize,
    pub(crate) seconds: u64,
    pub(crate) weather: Weather,
    /// Actors stop and get covered, the wire stalls, and the sender restarts.
    pub(crate) has_upsets: bool,
    /// How much faster than true time the device's clock runs.
    pub(crate) drift: f64,
    pub(crate) tolerance: Tolerance,
}

impl Trial {
    pub(crate) fn stormy(seed: u64) -> Self {
        let drift = [-0.01, 0.0, 0.01][seed as usize % 3];
        let tolerance = Tolerance::EDITOR;
        Self { seed, actors: 8, seconds: 60, weather: STORM, has_upsets: true, drift, tolerance }
    }
}

pub(crate) trait Device {
    /// Says whether it believed a sample in them.
    fn receive(&mut self, bytes: &[u8], now: Instant) -> bool;

    /// A pose that it would act on, and when it says that the actor had it.
    fn pose(&self, actor: usize, now: Instant) -> Option<(Pose, Instant)>;
}

impl<W: Wire> Device for Box<FixedReceiver<W, MOST_ACTORS>> {
    fn receive(&mut self, bytes: &[u8], now: Instant) -> bool {
        let before = self.stats().messages;
        (**self).receive(bytes, now);
        self.stats().messages > before && (**self).pose(0, now).err() != Some(Doubt::Reset)
    }

    fn pose(&self, actor: usize, now: Instant) -> Option<(Pose, Instant)> {
        let seen = (**self).pose(actor, now).ok()?;
        assert!(seen.age() <= PATIENCE && seen.time() + seen.age() == now, "{seen:?} at {now:?}");
        Some((seen.pose(), seen.time()))
    }
}

pub(crate) fn device<W: Wire>(wire: W, actors: usize, is_by_name: bool) -> impl Device {
    let mut receiver = Box::new(FixedReceiver::<W, MOST_ACTORS>::new(wire));
    let names: Vec<_> = (0..actors).map(World::name).collect();
    let targets = names.iter().zip(0..).map(|(name, index)| match is_by_name {
        true => Target::Name(name),
        false => Target::StableIndex(index),
    });
    receiver.choose(targets, PATIENCE).unwrap();
    receiver
}

pub(crate) fn is_within(tolerance: Tolerance, a: &Pose, b: &Pose) -> bool {
    let turn = |pose: &Pose| UnrealFrame::rotation(pose.rotation).unwrap();
    a.location.iter().zip(b.location).all(|(a, b)| (a - b).abs() <= tolerance.centimetres)
        && f64::from(turn(a).angle_to(turn(b))).to_degrees() <= tolerance.degrees
}

/// The share of answers that were poses, or the first that was wrong or too old.
pub(crate) fn run(
    trial: &Trial,
    source: &mut impl Source,
    device: &mut impl Device,
) -> Result<f64, String> {
    let mut rng = Rng::with_seed(trial.seed);
    let mut world = World::new(trial.actors, trial.has_upsets, rng.fork());
    let mut channel = Channel::new(trial.weather, source.has_checksum(), rng.fork());
    let pace = 1.0 + trial.drift;
    let on_device = |time: u64| Instant::from_micros(7_000_000 + (time as f64 * pace) as u64);
    let in_truth = |time: Instant| ((time.as_micros() as f64 - 7e6) / pace) as u64;
    // The link keeps each angle within the tolerance, and three of them can add up.
    let tolerance = Tolerance { degrees: 3.0 * trial.tolerance.degrees, ..trial.tolerance };

    let (mut booted, mut asked, mut given) = (0, 0, 0);
    // The least delay that the device can know of, and when it learnt of it. It cannot see that
    // one, nor what the drift that it allows for may have added since.
    let mut fastest = (0, 0);
    let unseen = |(delay, at): (u64, u64), now: u64| delay + (now - at) * 22 / 1000;
    let mut is_new_clock = true;
    // A new clock is also taken to be as late as a straggler of the old one, which overstates ages.
    let (mut inherited, mut last_delay) = (0, 0);

    for tick in 0..trial.seconds * 30 {
        let now = tick * PERIOD;
        if trial.has_upsets && tick % ACT_TICKS == ACT_TICKS - 1 {
            match [Upset::Reboot, Upset::Replace, Upset::NewCatalog].get(rng.usize(..4)) {
                Some(&upset) => {
                    source.upset(upset);
                    if upset != Upset::NewCatalog {
                        booted = now;
                    }
                }
                None => channel.stall(now, rng.u64(100_000..1_500_000)),
            }
        }
        world.tick();
        let messages = source.tick(world.latest(), Instant::from_micros(now - booted), now);
        for (at, message) in messages.into_iter().enumerate() {
            channel.send(message, source.sampled(at, now), now);
        }
        is_new_clock |= booted == now;

        for now in [now + PERIOD / 5, now + PERIOD * 3 / 5, now + PERIOD - 1] {
            for message in channel.arrivals(now) {
                let (delay, at) = (message.due - message.sent, message.due);
                if device.receive(&message.bytes, on_device(at)) {
                    // A new clock is taken to be as late as the last, so it starts from the worse.
                    let was = unseen(fastest, at);
                    let is_first = message.sent >= booted && std::mem::take(&mut is_new_clock);
                    fastest = (if is_first { delay.max(was) } else { delay.min(was) }, at);
                    inherited += if is_first { last_delay } else { 0 };
                    inherited += if message.sent < booted { delay } else { 0 };
                    last_delay = delay;
                }
            }
            let slack = unseen(fastest, now) + AGE_DRIFT + source.hidden_micros();
            for actor in 0..trial.actors {
                asked += u32::from(world.latest()[actor].is_some());
                let Some((pose, time)) = device.pose(actor, on_device(now)) else { continue };
                given += u32::from(world.latest()[actor].is_some());
                // A stated time may be early, which only overstates the age.
                let stated = (in_truth(time).saturating_sub(slack), now);
                let oldest = now.saturating_sub(PATIENCE.as_micros() as u64 * 102 / 100 + slack);
                let mut times = world.times_of(actor, stated, |it| is_within(tolerance, it, &pose));
                let latest = in_truth(time) + 2 * PERIOD + slack + inherited;
                if !times.any(|truly| (oldest..=latest).contains(&truly)) {
                    let stated = in_truth(time);
                    let truly =
                        world.times_of(actor, (0, now), |it| is_within(tolerance, it, &pose));
                    return Err(format!(
                        "actor {actor} at {now} µs: {pose} was not its pose at {stated} µs, less {slack}, \
                         but last at {:?}",
                        truly.last()
                    ));
                }
            }
        }
    }
    Ok(f64::from(given) / f64::from(asked.max(1)))
}
