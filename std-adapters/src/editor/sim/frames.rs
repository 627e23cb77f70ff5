//! When the simulated editor's game thread runs, and when its level spawns.

use std::time::Duration;

use usot_alloc::time::Instant;

const THROTTLED_FRAME_MICROS: u64 = 333_333;

/// The first moment from `time` on at which a throttled editor runs.
pub(super) fn next_throttled(time: Instant) -> Instant {
    Instant::from_micros(time.as_micros().next_multiple_of(THROTTLED_FRAME_MICROS))
}

/// Spawns that are independent of each other, so that they come in bursts too.
pub(super) struct Spawner {
    mean: Duration,
    rng: fastrand::Rng,
    next: Instant,
    pub(super) count: usize,
}

impl Spawner {
    pub(super) fn new(mean: Duration, seed: u64) -> Self {
        Self { mean, rng: fastrand::Rng::with_seed(seed), next: Instant::ZERO + mean, count: 0 }
    }

    /// Whether one has fallen due. Those of one frame count as one, as they cause one rebuild.
    pub(super) fn spawns(&mut self, now: Instant) -> bool {
        let is_due = now >= self.next;
        if is_due {
            let wait = self.mean.as_secs_f64() * -(1.0 - self.rng.f64()).ln();
            let next = self.next + Duration::try_from_secs_f64(wait).unwrap_or(Duration::MAX);
            (self.next, self.count) = (next.max(now), self.count + 1);
        }
        is_due
    }
}
