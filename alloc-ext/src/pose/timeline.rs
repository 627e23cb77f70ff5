//! Giving each step its time, and telling strays from a sender that has started again.

use alloc::vec::Vec;
use core::mem::take;

use usot_codec::pose::parts::{Runs, Sequence, Standing, TICK_BITS, Verdict};

use super::step::{Step, Timed};
use super::timer::Timer;
use crate::beacon::Poses;
use crate::stream::Header;
use crate::time::Instant;

/// So many strays in order are a new start, however fast they come.
const STRAY_PACKETS: usize = 16;
/// The most steps that wait to be told apart.
const MOST_HELD: usize = 4096;

/// Puts a source's steps on one steady clock.
///
/// [`push`](Self::push) each step, and [`pop`](Self::pop) until there is none. Order is kept, but a
/// step may wait for the next to show what it is: a stray that turns out to be a sender's first
/// packet, or in a file a leap of the clock that turns out to be a bad timestamp.
#[derive(Debug, Default)]
pub struct Timeline {
    sequence: Sequence,
    runs: Runs,
    /// The next stray is a new start, because another connection has begun.
    expects_start: bool,
    /// The latest packet that was no stray.
    last: Option<Header>,
    /// The clock of the latest sample, stray or not.
    reading: i64,
    /// For steps that come with no time, a clock that only strays advance.
    waited: i64,
    strays: Vec<Timed>,
    /// The latest step came with its time.
    is_live: bool,
    timer: Timer,
}

impl Timeline {
    /// A timeline at its start.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the next step, which began at `offset` in the input. `arrival` is when it came, if
    /// that is known and means something, as it does not for a plain file.
    pub fn push(&mut self, step: Step, offset: u64, arrival: Option<Instant>) {
        let mut timed = Timed { offset, ..Timed::new(step, arrival.unwrap_or_default()) };
        self.is_live = arrival.is_some();
        let now = |waited| arrival.map_or(waited, |arrival| arrival.as_micros() as i64);
        let is_start = match &timed.step {
            Step::Packet(packet) => {
                let header = packet.as_packet().header();
                timed.reading = Sequence::reading(&header);
                let now = now(self.wait_for(timed.reading, 50_000));
                self.judge_packet(&header, now, &mut timed.is_stray)
            }
            Step::Poses(payload) => {
                let Ok(poses) = Poses::parse(payload) else { return };
                let now = now(self.wait_for(poses.time().as_micros() as i64, 1_000_000));
                let had_run = self.runs.run().is_some();
                let (standing, ticks) = self.runs.judge(&poses, now);
                (timed.reading, timed.is_stray) = (ticks << TICK_BITS, standing == Standing::Stray);
                if standing == Standing::First && had_run {
                    return self.begin_run(timed);
                }
                false
            }
            Step::Catalog(..) | Step::Restart | Step::Lap => {
                self.release();
                self.expects_start = false;
                (self.sequence, self.runs, self.last) = (Sequence::new(), Runs::new(), None);
                false
            }
            _ => false,
        };
        if is_start {
            self.strays.push(timed);
            return self.start_again();
        }
        let is_sample = matches!(timed.step, Step::Packet(_) | Step::Poses(_));
        let must_wait = timed.is_stray || !is_sample && !self.strays.is_empty();
        self.strays.push(timed);
        if !must_wait || self.strays.len() >= MOST_HELD {
            self.release();
        }
    }

    fn release(&mut self) {
        self.strays.drain(..).for_each(|timed| self.timer.push(timed, self.is_live));
    }

    /// Lets the time of strays pass by their own clock, `most` at a time.
    fn wait_for(&mut self, reading: i64, most: i64) -> i64 {
        let before = core::mem::replace(&mut self.reading, reading);
        if !self.strays.is_empty() || reading < before {
            self.waited += (reading - before).clamp(0, most);
        }
        self.waited
    }

    /// Says whether the sender has started again.
    fn judge_packet(&mut self, header: &Header, now: i64, is_stray: &mut bool) -> bool {
        let is_other_session =
            self.last.is_some_and(|last| last.epoch.session != header.epoch.session);
        match self.sequence.judge(header, now) {
            // A file's order is the order in which it was written.
            Verdict::Stray { .. } if is_other_session && !self.is_live => {
                self.sequence = Sequence::new();
                self.sequence.judge(header, now);
            }
            Verdict::Stray { follows_on } => {
                *is_stray = true;
                let is_long = follows_on && self.strays_in_order() >= STRAY_PACKETS;
                return !header.flags.is_reset() && (take(&mut self.expects_start) || is_long);
            }
            Verdict::NewStart { .. }
                if !self.strays.is_empty() || self.last.is_some() && !is_other_session =>
            {
                return true;
            }
            _ => {}
        }
        if !header.flags.is_reset() {
            (self.last, self.expects_start) = (Some(*header), false);
        }
        false
    }

    /// How many of the steps that are held, counted from the last, are of one stream.
    fn strays_in_order(&self) -> usize {
        let mut later: Option<Header> = None;
        let is_in_order = |timed: &&Timed| {
            let Step::Packet(packet) = &timed.step else { return true };
            let header = packet.as_packet().header();
            let before = later.replace(header);
            before.is_none_or(|it| {
                it.epoch.session == header.epoch.session && it.sequence > header.sequence
            })
        };
        self.strays.iter().rev().take_while(is_in_order).count()
    }

    /// The last of the strays are a stream's first packets.
    fn start_again(&mut self) {
        let first = self.strays.split_off(self.strays.len() - self.strays_in_order());
        self.restart_with(first);
    }

    /// The strays of the frame's run are its first frames.
    fn begin_run(&mut self, frame: Timed) {
        let is_other_run = |timed: &Timed| match &timed.step {
            Step::Poses(payload) => {
                Poses::parse(payload).ok().map(|it| it.run()) != self.runs.run()
            }
            _ => false,
        };
        let (others, mut first): (Vec<_>, Vec<_>) = self.strays.drain(..).partition(is_other_run);
        first.push(frame);
        self.strays = others;
        self.restart_with(first);
    }

    fn restart_with(&mut self, first: Vec<Timed>) {
        let is_live = self.is_live;
        let arrival = |timed: &Timed| is_live.then_some(timed.time);
        self.push(Step::Restart, 0, first.first().and_then(arrival));
        for timed in first {
            let arrival = arrival(&timed);
            self.push(timed.step, timed.offset, arrival);
        }
    }

    /// The next step whose place is known.
    pub fn pop(&mut self) -> Option<Timed> {
        self.timer.pop()
    }

    /// Says that the source has paused, so no step waits for a later clock.
    pub fn pause(&mut self) {
        self.timer.settle_leap(None);
    }

    /// Says that the input has ended, so no step waits at all. Another may follow.
    pub fn finish(&mut self) {
        self.release();
        self.pause();
        self.expects_start = true;
    }
}
