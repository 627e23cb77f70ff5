//! The time of each step of a source that has only its own clock, such as a file.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use usot_codec::internal::{Steady, TICK_BITS};

use crate::pose::step::{Step, Timed};
use crate::stream::SessionId;
use crate::time::Instant;

/// A clock that leaps further than this, in microseconds, may be a bad timestamp.
const LEAP: i64 = 1_000_000;

#[derive(Clone, Copy, Debug, Default)]
struct SourceClock {
    steady: Steady,
    /// The latest, unless the clock is new.
    reading: Option<i64>,
    interval: i64,
}

impl SourceClock {
    fn time(&self) -> Instant {
        Instant::from_micros(self.steady.time().max(0) as u64)
    }

    fn step_to(&mut self, reading: i64) {
        self.steady.set(reading, self.steady.time() + self.interval);
        self.reading = Some(reading);
    }

    fn advance(&mut self, reading: i64) {
        let before = self.steady.time();
        match self.reading.replace(reading) {
            None => self.step_to(reading),
            Some(last) if last == reading => {}
            // Two samples of one instant, such as a catalog and its packet, go out a tick apart.
            Some(last) if (0..=1 << TICK_BITS).contains(&(reading - last)) => {
                self.steady.set(reading, before + reading - last);
            }
            Some(_) => {
                let interval = self.steady.advance(reading, self.interval) - before;
                self.interval = if interval < LEAP { interval } else { self.interval };
            }
        }
    }

    fn leaps_to(&self, reading: i64) -> bool {
        let mut after = *self;
        after.advance(reading);
        after.steady.time() - self.steady.time() > LEAP
    }
}

#[derive(Debug, Default)]
pub(super) struct Timer {
    has_begun: bool,
    clock: SourceClock,
    /// Whose clock that is.
    session: Option<SessionId>,
    /// The reading of the latest sample.
    newest: i64,
    /// A sample whose clock has leapt, and the steps behind it.
    leaping: Vec<Timed>,
    ready: VecDeque<Timed>,
}

impl Timer {
    /// Whether a sample has come.
    pub(super) const fn has_begun(&self) -> bool {
        self.has_begun
    }

    /// `has_time` says that the step's time is that of its arrival. Only a sample that `is_in_order`
    /// lets time pass.
    pub(super) fn push(&mut self, mut timed: Timed, has_time: bool, is_in_order: bool) {
        self.has_begun = match timed.step {
            Step::Catalog(..) | Step::Restart | Step::Lap => false,
            _ => self.has_begun || is_in_order,
        };
        if has_time {
            timed.time = timed.time.max(self.clock.time());
            self.clock = SourceClock::default();
            self.clock.steady.set(0, timed.time.as_micros() as i64);
            return self.ready.push_back(timed);
        }
        if matches!(timed.step, Step::Restart | Step::Lap) {
            self.settle_leap(None);
            self.clock.reading = None;
            self.newest = 0;
        }
        let is_new_sample = match &timed.step {
            _ if !is_in_order => false,
            Step::Packet(packet, _) => !packet.as_packet().header().flags.is_reset(),
            Step::Poses(_) => timed.reading > self.newest,
            _ => false,
        };
        if !is_new_sample {
            timed.time = self.clock.time();
            return if self.leaping.is_empty() {
                self.ready.push_back(timed)
            } else {
                self.leaping.push(timed)
            };
        }
        self.settle_leap(Some(timed.reading));
        self.newest = timed.reading;
        if let Step::Packet(packet, _) = &timed.step {
            let session = packet.as_packet().header().epoch.session;
            if self.session.replace(session) != Some(session) {
                self.clock.reading = None;
            }
            if self.clock.leaps_to(timed.reading) {
                return self.leaping.push(timed);
            }
        }
        self.clock.advance(timed.reading);
        self.ready.push_back(Timed { time: self.clock.time(), ..timed });
    }

    /// A leap is believed unless the `next` reading goes back on it, or it was from a clock of 0 that
    /// had not begun.
    pub(super) fn settle_leap(&mut self, next: Option<i64>) {
        let Some(leap) = self.leaping.first().map(|timed| timed.reading) else { return };
        let before = self.clock.reading.unwrap_or(0);
        match next {
            Some(next) if next < leap && next >= before => {
                self.clock.advance(before + (next - before) / 2)
            }
            Some(next) if before == 0 && (0..leap / 10).contains(&(next - leap)) => {
                self.clock.interval = next - leap;
                self.clock.step_to(leap);
            }
            _ => self.clock.advance(leap),
        }
        let time = self.clock.time();
        self.ready.extend(self.leaping.drain(..).map(|timed| Timed { time, ..timed }));
    }

    pub(super) fn pop(&mut self) -> Option<Timed> {
        self.ready.pop_front()
    }
}
