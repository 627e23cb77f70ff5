//! Runs the end-to-end test of trust in Rust, and writes each call and answer to standard output,
//! for `tests/replay.c`. A call is a letter, and then its arguments and answers as C has them.

use std::cell::RefCell;
use std::io::Write;
use std::time::Duration;

use usot_c::result::Outcome;
use usot_codec::io::Drain;
use usot_codec::pose::*;
use usot_codec::stream::{ActorIndex, Pose};
use usot_codec::time::Instant;
use usot_testing::promise::sources::{Produced, Sent, Source, Upset, messages};
use usot_testing::promise::world::World;
use usot_testing::promise::{self, Device, PATIENCE, Trial};

const ACTORS: usize = 8;

thread_local!(static SCRIPT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });

macro_rules! put {
    ($($numbers:expr),+) => {{
        $(SCRIPT.with_borrow_mut(|it| it.extend($numbers.iter().flat_map(|n| n.to_ne_bytes())));)+
    }};
}

fn put_bytes(bytes: &[u8]) {
    put!([bytes.len() as u32], bytes);
}

/// Takes all that is pending. An empty frame marks the end.
fn put_frames(drain: impl Drain) -> Vec<Vec<u8>> {
    let frames = messages(drain);
    frames.iter().for_each(|frame| put_bytes(frame));
    put_bytes(&[]);
    frames
}

fn put_result<T>(result: Result<T, Doubt>) -> Option<T> {
    put!([result.as_ref().map_or_else(|&doubt| doubt.into(), |_| Outcome::Ok) as i32]);
    result.ok()
}

fn put_reading(reading: Result<Reading, Doubt>) {
    if let Some(it) = put_result(reading) {
        put!(it.micrometres(), it.quaternion(), [it.time().as_micros()], [it.age_micros()]);
        put!([it.jumps()], [it.basis() as u8, it.is_proved().into()], [it.sender_micros()]);
        put!(it.location(), it.rotator());
    }
}

/// A receiver of each kind, on the same bytes.
struct Pair<W: Wire> {
    latest: FixedReceiver<W, ACTORS>,
    smooth: SmoothReceiver<W, ACTORS>,
    /// What `latest` has sent back.
    back: Vec<u8>,
}

impl<W: Wire> Device for Pair<W> {
    fn receive(&mut self, bytes: &[u8], now: Instant) -> bool {
        let before = self.latest.stats().messages;
        self.latest.receive(bytes, now);
        self.smooth.receive(bytes, now);
        let stats = self.latest.stats();
        put!(b"R", [now.as_micros()]);
        put_bytes(bytes);
        put!([stats.messages, stats.strays, stats.faults]);
        let is_believed = stats.messages > before;
        self.back.extend(put_frames(&mut self.latest).concat());
        is_believed && self.latest.pose(0, now).err() != Some(Doubt::Reset)
    }

    fn pose(&self, actor: usize, now: Instant) -> Option<(Pose, Instant)> {
        put!(b"P", [now.as_micros()], [actor as u16]);
        put_reading(self.latest.pose(actor, now));
        put_reading(self.smooth.smooth_pose(actor, now));
        if let Some(velocity) = put_result(self.smooth.velocity(actor, now)) {
            put!(velocity.linear, velocity.angular);
        }
        self.latest.pose(actor, now).ok().map(|seen| (seen.pose(), seen.time()))
    }
}

/// Gives the poses that `source` gets to a sender of its own too.
struct Mirrored<S> {
    source: S,
    sender: FixedSender<ACTORS>,
}

impl<S: Source> Source for Mirrored<S> {
    fn upset(&mut self, upset: Upset) {
        put!(b"J");
        self.sender.jump();
        self.source.upset(upset);
    }

    fn tick(&mut self, poses: &[Option<Pose>], clock: Instant, now: u64) -> Vec<Vec<u8>> {
        for (index, pose) in (0u16..).zip(poses) {
            if let Some(pose) = pose {
                put!(b"S", [index], pose.location, pose.rotation);
                self.sender.set(ActorIndex(index), pose).unwrap();
            } else {
                put!(b"W", [index]);
                self.sender.withdraw(ActorIndex(index)).unwrap();
            }
        }
        put!(b"T", [clock.as_micros()]);
        self.sender.sample(clock);
        put_frames(&mut self.sender);
        self.source.tick(poses, clock, now)
    }

    fn has_checksum(&self) -> bool {
        self.source.has_checksum()
    }
}

/// `number` is the wire's place in `replay.c`. Only the beacon's senders give names here.
fn begin<W: Wire>(number: u8, wire: fn() -> W) -> (Pair<W>, FixedSender<ACTORS>) {
    let names: Vec<_> = (0..ACTORS).map(World::name).collect();
    let targets = names.iter().zip(0..).map(|(name, index)| match number {
        0 => Target::Name(name),
        _ => Target::StableIndex(index),
    });
    let mut pair = Pair {
        latest: FixedReceiver::new(wire()),
        smooth: SmoothReceiver::new(wire()),
        back: Vec::new(),
    };
    pair.latest.choose(targets.clone(), PATIENCE).unwrap();
    pair.smooth.choose(targets, PATIENCE).unwrap();
    let timing = Timing::new().with_drift_ppm(11_000).with_latency(Duration::from_micros(300));
    pair.latest.set_timing(timing);
    pair.smooth.set_timing(timing);
    pair.latest.set_seed(5);
    let (delay, prediction) = (Duration::from_millis(30), Duration::from_millis(20));
    let smoothing = Smoothing::new().with_delay(delay).with_prediction(prediction);
    pair.smooth.set_smoothing(smoothing.with_top_speed(58));

    let options = SenderOptions::new().with_mtu(64).with_refresh_samples(15).with_run(9);
    let mut sender = FixedSender::new(options);
    names.iter().for_each(|name| _ = sender.add(name).unwrap());
    put!(b"N", [number]);
    (pair, sender)
}

/// A tracker with a latency of its own answers pings, and keeps its actor still at every other tick.
fn transcribe_pings() {
    let (mut pair, mut sender) = begin(0, Beacon::new);
    for tick in 1..100 {
        let (captured, now) =
            (Instant::from_millis(33 * tick - 8), Instant::from_millis(33 * tick));
        put!(b"B", [now.as_micros()]);
        put_bytes(&pair.back);
        sender.receive(&std::mem::take(&mut pair.back), now);
        if tick % 2 == 1 {
            let pose = Pose { location: [tick as f64, 0.0, 0.0], ..Pose::default() };
            put!(b"S", [0u16], pose.location, pose.rotation);
            sender.set(ActorIndex(0), &pose).unwrap();
        } else {
            put!(b"K", [0u16]);
            sender.keep(ActorIndex(0)).unwrap();
        }
        put!(b"C", [now.as_micros(), captured.as_micros()]);
        sender.sample_captured(captured, now);
        let arrival = now + Duration::from_secs(7);
        pair.receive(&put_frames(&mut sender).concat(), arrival);
        pair.pose(0, arrival);
    }
}

fn transcribe<W: Wire>(number: u8, wire: fn() -> W, source: impl Source, seed: u64) {
    let (mut pair, sender) = begin(number, wire);
    let share = promise::run(&Trial::stormy(seed), &mut Mirrored { source, sender }, &mut pair);
    assert!(share.unwrap() > 0.5);
}

fn main() -> std::io::Result<()> {
    transcribe_pings();
    let seeds = std::env::args().nth(1).map_or(3, |it| it.parse().expect("a number of seeds"));
    for seed in 0..seeds {
        transcribe(0, Beacon::new, Sent::new(SenderOptions::new().with_refresh_samples(15)), seed);
        transcribe(1, FixedLink::<ACTORS>::new, Produced::new(true), seed);
        transcribe(2, Usot::new, Produced::new(false), seed);
    }
    SCRIPT.with_borrow(|script| std::io::stdout().write_all(script))
}
