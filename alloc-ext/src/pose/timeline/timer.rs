//! The time of each step of a source that has only its own clock, such as a file.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use super::steady::{Steady, TICK};
use crate::pose::step::{Filed, Step, Timed};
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
            // A relay writes two samples of one instant a tick apart.
            Some(last) if (0..=TICK).contains(&(reading - last)) => {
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
    clock: SourceClock,
    /// Whose clock that is.
    session: Option<SessionId>,
    /// The reading of the latest frame.
    newest: i64,
    /// In a recording, when the latest sample came, and when the latest step did.
    arrived: i64,
    latest: Instant,
    /// The time of the latest sample that has been given.
    sampled: Option<i64>,
    /// A sample whose clock has leapt, and the steps behind it.
    leaping: Vec<Timed>,
    ready: VecDeque<Timed>,
}

impl Timer {
    /// `has_time` says that the step's time is that of its arrival. Only a sample that `is_in_order`
    /// lets time pass.
    pub(super) fn push(&mut self, mut timed: Timed, has_time: bool, is_in_order: bool) {
        if matches!(timed.step, Step::Restart | Step::Lap) {
            self.settle_leap(None);
            self.clock.reading = None;
        }
        if matches!(timed.step, Step::Restart | Step::Lap | Step::Catalog(..)) {
            self.newest = 0;
        }
        timed.filed = Some(match &timed.step {
            _ if !is_in_order => Filed::Stray,
            Step::Packet(packet, _) if packet.as_packet().header().flags.is_reset() => Filed::Stray,
            Step::Poses(_) if timed.reading <= self.newest => Filed::Earlier,
            Step::Packet(..) | Step::Poses(_) | Step::Catalog(..) => Filed::Sample(0),
            _ => Filed::Stray,
        });
        let has_clock = matches!(timed.filed, Some(Filed::Sample(_)))
            && !matches!(timed.step, Step::Catalog(..));
        if has_clock {
            self.settle_leap(Some(timed.reading));
            self.newest = timed.reading;
        }
        if let (Step::Packet(packet, _), true) = (&timed.step, has_clock) {
            let session = Some(packet.as_packet().header().epoch.session);
            if core::mem::replace(&mut self.session, session) != session {
                self.clock.reading = None;
            }
        }

        if has_time {
            return self.push_recorded(timed, has_clock);
        }
        let leaps = has_clock
            && matches!(timed.step, Step::Packet(..))
            && self.clock.leaps_to(timed.reading);
        if leaps || !self.leaping.is_empty() {
            return self.leaping.push(timed);
        }
        if has_clock {
            self.clock.advance(timed.reading);
        }
        timed.time = self.clock.time();
        self.give(timed, self.clock.steady.time());
    }

    /// Where the sender's clock is no use, the arrivals say how much time has passed.
    fn push_recorded(&mut self, mut timed: Timed, has_clock: bool) {
        self.latest = self.latest.max(timed.time);
        timed.time = self.latest;
        let elapsed = timed.time.as_micros() as i64 - self.arrived;
        let mut sampled = self.clock.steady.time() + elapsed;
        if has_clock {
            self.arrived += elapsed;
            match self.clock.reading.replace(timed.reading) {
                Some(_) => sampled = self.clock.steady.advance(timed.reading, elapsed),
                None => self.clock.steady.set(timed.reading, sampled),
            }
        }
        self.give(timed, sampled);
    }

    /// Two samples of one instant are a tick apart, or a beacon would drop the second.
    fn give(&mut self, mut timed: Timed, sampled: i64) {
        if let Some(Filed::Sample(time)) = &mut timed.filed {
            *time = self.sampled.map_or(sampled, |last| sampled.max(last + TICK));
            self.sampled = Some(*time);
        }
        self.ready.push_back(timed);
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
        for timed in core::mem::take(&mut self.leaping) {
            self.give(Timed { time: self.clock.time(), ..timed }, self.clock.steady.time());
        }
    }

    pub(super) fn pop(&mut self) -> Option<Timed> {
        self.ready.pop_front()
    }
}
