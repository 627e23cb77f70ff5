//! The time of each step of a file, by its sender's clock. All times are in microseconds.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use super::steady::{Steady, TICK};
use crate::pose::session::sender_of;
use crate::pose::step::{Filed, Step, Timed};
use crate::time::Instant;

/// A clock that leaps further than this may be a bad timestamp.
const LEAP: i64 = 1_000_000;

#[derive(Clone, Copy, Debug, Default)]
struct SourceClock {
    steady: Steady,
    /// The latest, unless the clock is new.
    reading: Option<i64>,
    interval: i64,
}

impl SourceClock {
    fn step_to(&mut self, reading: i64, step: i64) {
        self.steady.set(reading, self.steady.time() + step);
        self.reading = Some(reading);
    }

    /// A recording says how much time has `elapsed` between the arrivals, which counts where the
    /// sender's clock is no use.
    fn advance(&mut self, reading: i64, elapsed: Option<i64>) {
        let (before, guess) = (self.steady.time(), elapsed.unwrap_or(self.interval));
        match (self.reading.replace(reading).map(|last| reading - last), elapsed) {
            (None, _) => self.step_to(reading, guess),
            // They differ only by rounding, and an import has its nanoseconds in the arrivals.
            (Some(step), Some(elapsed)) if step.abs_diff(elapsed) <= 1 => {
                self.step_to(reading, elapsed);
            }
            (Some(0), None) => {}
            // A relay writes two samples of one instant a tick apart.
            (Some(step @ 1..=TICK), None) => self.step_to(reading, step),
            (Some(_), _) => {
                let interval = self.steady.advance(reading, guess) - before;
                self.interval = if interval < LEAP { interval } else { self.interval };
            }
        }
    }

    fn leaps_to(&self, reading: i64, elapsed: Option<i64>) -> bool {
        let mut after = *self;
        after.advance(reading, elapsed);
        after.steady.time() - self.steady.time() > LEAP + elapsed.unwrap_or(0)
    }
}

#[derive(Debug, Default)]
pub(super) struct Timer {
    clock: SourceClock,
    /// Whose clock that is, unless it is a beacon's.
    sender: Option<u64>,
    /// The reading of the latest frame.
    newest: i64,
    /// In a recording, when the latest sample came.
    arrived: Option<i64>,
    /// The latest step's two times.
    latest: Instant,
    taken: Instant,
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
            Step::Poses(_) if timed.reading <= self.newest && self.sender.is_none() => {
                Filed::Earlier
            }
            Step::Packet(..) | Step::Poses(_) | Step::Catalog(..) => Filed::Sample(0),
            _ => Filed::Stray,
        });
        let has_clock = matches!(timed.filed, Some(Filed::Sample(_)))
            && !matches!(timed.step, Step::Catalog(..));
        if has_clock {
            self.settle_leap(Some(timed.reading));
            self.newest = timed.reading;
        }
        let sender = match &timed.step {
            Step::Packet(packet, _) => Some(sender_of(packet.as_packet().header().epoch.session)),
            _ => None,
        };
        if has_clock && core::mem::replace(&mut self.sender, sender) != sender {
            self.clock.reading = None;
        }

        if has_time {
            self.arrived.get_or_insert(0);
            self.latest = self.latest.max(timed.time);
            timed.time = self.latest;
        }
        let leaps = has_clock
            && matches!(timed.step, Step::Packet(..))
            && self.clock.leaps_to(timed.reading, self.elapsed(&timed));
        if leaps || !self.leaping.is_empty() {
            return self.leaping.push(timed);
        }
        if has_clock {
            let elapsed = self.arrive(&timed);
            self.clock.advance(timed.reading, elapsed);
        }
        self.give(timed);
    }

    /// Gives a [`Step::Restart`] through which the sender's clock goes on.
    pub(super) fn begin_next_run(&mut self) {
        self.settle_leap(None);
        self.give(Timed { filed: Some(Filed::Stray), ..Timed::new(Step::Restart, self.latest) });
    }

    /// In a recording, how long after the latest sample the step came.
    fn elapsed(&self, timed: &Timed) -> Option<i64> {
        self.arrived.map(|arrived| timed.time.as_micros() as i64 - arrived)
    }

    /// The same for a step that is the latest sample from now on.
    fn arrive(&mut self, timed: &Timed) -> Option<i64> {
        let elapsed = self.elapsed(timed)?;
        self.arrived = Some(timed.time.as_micros() as i64);
        Some(elapsed)
    }

    fn give(&mut self, mut timed: Timed) {
        // What ends or begins a table has no clock, and counts from its arrival. Names and strays
        // let no time pass, since a sample that was taken earlier may be right behind them.
        let is_break = match &timed.step {
            Step::Packet(packet, _) => packet.as_packet().header().flags.is_reset(),
            step => matches!(step, Step::Catalog(..) | Step::Stale),
        };
        let taken =
            self.clock.steady.time() + self.elapsed(&timed).filter(|_| is_break).unwrap_or(0);
        self.taken = self.taken.max(Instant::from_micros(taken.max(0) as u64));
        timed.taken = self.taken;
        if self.arrived.is_none() {
            timed.time = self.taken;
        }
        // Two samples of one instant are a tick apart, or a beacon would drop the second.
        if let Some(Filed::Sample(time)) = &mut timed.filed {
            *time = self.sampled.map_or(taken, |last| taken.max(last + TICK));
            self.sampled = Some(*time);
        }
        self.ready.push_back(timed);
    }

    /// A leap is believed unless the `next` reading goes back on it, or it was from a clock of 0 that
    /// had not begun.
    pub(super) fn settle_leap(&mut self, next: Option<i64>) {
        let waiting = core::mem::take(&mut self.leaping);
        let Some(first) = waiting.first() else { return };
        let (leap, elapsed) = (first.reading, self.arrive(first));
        let before = self.clock.reading.unwrap_or(0);
        match next {
            Some(next) if next < leap && next >= before => {
                self.clock.advance(before + (next - before) / 2, elapsed);
            }
            Some(next) if before == 0 && (0..leap / 10).contains(&(next - leap)) => {
                self.clock.interval = next - leap;
                self.clock.step_to(leap, elapsed.unwrap_or(next - leap));
            }
            _ => self.clock.advance(leap, elapsed),
        }
        waiting.into_iter().for_each(|timed| self.give(timed));
    }

    pub(super) fn pop(&mut self) -> Option<Timed> {
        self.ready.pop_front()
    }
}
