//! The clock of a relay's stream. All times are in microseconds.
//!
//! For a live peer it is the relay's own clock, and each sample is stamped with the earliest time at
//! which it can have been taken. So whatever age a pose has here, the peer sees. For a file it keeps
//! the source's spacing, however the samples arrived.

use super::options::RelayOptions;
use crate::pose::level::Level;
use crate::time::Instant;

/// A sample's age that falls by less than this is followed gradually, which keeps the spacing.
const WAVER: i64 = 20_000;

#[derive(Clone, Copy, Debug)]
pub(super) struct StreamClock {
    speed: f64,
    /// The stream's time at the first sample, and the level's.
    origin: i64,
    began: i64,
    /// The level's time less the source's.
    shift: i64,
    /// The source's time of the latest sample, when that was stamped, and on which of its clocks.
    sampled: i64,
    stamped: i64,
    source_clocks: u64,
}

impl StreamClock {
    /// It begins where the source's own clock is. With a key it is the level's, which can then tell its
    /// own relay's frames in any lap.
    pub(super) fn new(level: &Level, now: Instant, options: &RelayOptions) -> Self {
        let shift = earliest_shift(level, now);
        let ahead = if options.key.is_some() { shift } else { level.origin() };
        Self {
            speed: options.speed,
            origin: (ahead + level.sampled()).max(0),
            began: level.sampled() + shift,
            shift,
            sampled: level.sampled(),
            stamped: now.as_micros() as i64,
            source_clocks: level.totals().clocks,
        }
    }

    /// Takes the level's latest sample.
    pub(super) fn update(&mut self, level: &Level, now: Instant, is_live: bool) {
        let is_new_clock = core::mem::replace(&mut self.source_clocks, level.totals().clocks)
            != self.source_clocks;
        if !is_new_clock && level.sampled() == self.sampled {
            return;
        }
        let elapsed = now.as_micros() as i64 - self.stamped;
        let earliest = earliest_shift(level, now);
        if is_live {
            let is_close = !is_new_clock && earliest - self.shift < WAVER;
            // 1.6%, which is more than two clocks drift.
            self.shift = if is_close { earliest.min(self.shift + elapsed / 64) } else { earliest };
        } else if is_new_clock {
            self.shift += self.sampled + elapsed.max(64) - level.sampled();
        }
        self.sampled = level.sampled();
        self.stamped = now.as_micros() as i64;
    }

    /// The stream's time for one of the source's.
    pub(super) fn of_source(&self, time: i64) -> Instant {
        self.of_level(time + self.shift)
    }

    /// The stream's time for one of the level's.
    pub(super) fn of_level(&self, time: i64) -> Instant {
        let passed = ((time - self.began) as f64 / self.speed) as i64;
        Instant::from_micros(self.origin.saturating_add(passed).max(0) as u64)
    }
}

fn earliest_shift(level: &Level, now: Instant) -> i64 {
    now.as_micros() as i64 - level.age(now).as_micros() as i64 - level.sampled()
}
