//! What a file vouches for.

use std::collections::BTreeMap;
use std::time::Duration;

use usot_std::pose::{Event, FollowOptions, Follower};
use usot_std::time::Instant;
use usot_std::transport::Source;

use super::world::{NAMES, TICK};

/// A pose that a sample has vouched for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Claim {
    pub(super) time: Duration,
    pub(super) actor: usize,
    pub(super) x: usize,
    pub(super) is_named: bool,
    /// Two claims with the same say that the actor has travelled from one to the other.
    pub(super) journey: (u16, u16),
}

/// By tick and actor.
pub(super) type Claims = BTreeMap<(usize, usize), Claim>;

#[track_caller]
fn whole(value: f64, tolerance: f64) -> usize {
    assert!((value - value.round()).abs() <= tolerance && value > -0.5, "{value} is not whole");
    value.round() as usize
}

pub(super) fn claims_of(path: &str) -> Vec<Claim> {
    let source = Source::open(&path.parse().unwrap()).unwrap();
    let (mut follower, mut claims) =
        (Follower::of_source(source, FollowOptions::default()), vec![]);
    while let Some(event) = follower.advance().unwrap() {
        let Event::Step(timed) = event else { continue };
        for (.., row) in follower.level().rows().filter(|(.., row)| row.is_current()) {
            let reading = row.pose(timed.time).unwrap();
            let [x, actor, _] = reading.location().map(|cm| whole(cm / 100.0, 0.001));
            let time = timed.time.duration_since(Instant::ZERO);
            let (is_named, journey) =
                (row.name() == Some(NAMES[actor]), (row.id().0, reading.jumps()));
            claims.push(Claim { time, actor, x, is_named, journey });
        }
    }
    claims
}

/// Whether a time is within a millisecond of a tick.
pub(super) fn is_on_tick(time: Duration) -> bool {
    (time + Duration::from_millis(1)).as_micros() % TICK.as_micros() <= 2000
}

pub(super) fn tick_of(time: Duration) -> usize {
    assert!(is_on_tick(time), "nothing was sampled at {time:?}");
    time.div_duration_f64(TICK).round() as usize
}
