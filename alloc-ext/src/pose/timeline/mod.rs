//! The look ahead that a file allows, and a device lacks.

mod frames;
mod steady;
mod timer;

use alloc::vec::Vec;

use usot_codec::internal::{Sequence, TICK_BITS, Verdict};

use self::frames::Frames;
use self::timer::Timer;
use super::step::{Step, Timed};
use crate::beacon::Poses;
use crate::stream::Header;
use crate::time::Instant;

/// So many strays in order are a new start, however fast they come.
const STRAY_PACKETS: usize = 16;
/// The most steps that wait to be told apart.
const MOST_HELD: usize = 4096;

/// Gives the steps of a file their times, and marks where its sender has started again.
///
/// A device needs a few messages to tell a restart from strays, and loses them. Here they wait
/// instead, and follow a [`Step::Restart`]. A leap of the clock waits too, until the next sample
/// shows whether it was a bad timestamp. A live source needs no timeline.
///
/// [`push`](Self::push) each step, and [`pop`](Self::pop) until there is none. Order is kept.
#[derive(Debug, Default)]
pub struct Timeline {
    sequence: Sequence,
    frames: Frames,
    /// When the latest frame that was in order came, in a recording.
    framed: Instant,
    /// The latest packet that was no stray.
    last: Option<Header>,
    /// The clock of the latest packet, stray or not.
    reading: i64,
    /// For steps that come with no time, a clock that only strays advance.
    waited: i64,
    /// Strays, and the steps among them that are no samples.
    held: Vec<Timed>,
    /// The latest step came with its time.
    has_arrivals: bool,
    timer: Timer,
}

/// What a step is to the stream before it.
enum Place {
    InOrder,
    Stray,
    /// It shows that the strays before it are the first steps of a sender that has started again.
    AfterRestart,
    /// It begins a relay's next run.
    NextRun,
    /// It is no sample, so it stays behind whatever is held.
    Between,
}

impl Timeline {
    /// A timeline at its start.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the next step, which began at `offset` in the input. `arrival` is when it came, which a
    /// recording says and a plain file does not.
    pub fn push(&mut self, step: Step, offset: u64, arrival: Option<Instant>) {
        let mut timed = Timed { offset, ..Timed::new(step, arrival.unwrap_or_default()) };
        self.has_arrivals = arrival.is_some();
        match self.place(&mut timed) {
            Place::AfterRestart => self.restart(timed),
            Place::InOrder => {
                self.release();
                self.timer.push(timed, self.has_arrivals, true);
            }
            Place::NextRun => {
                self.release();
                self.timer.begin_next_run();
                self.timer.push(timed, self.has_arrivals, true);
            }
            Place::Between if self.held.is_empty() => {
                self.timer.push(timed, self.has_arrivals, false);
            }
            Place::Stray | Place::Between => {
                self.held.push(timed);
                if self.held.len() >= MOST_HELD {
                    self.release();
                }
            }
        }
    }

    fn release(&mut self) {
        for timed in self.held.drain(..) {
            self.timer.push(timed, self.has_arrivals, false);
        }
    }

    fn place(&mut self, timed: &mut Timed) -> Place {
        match &timed.step {
            Step::Packet(packet, _) => {
                let header = packet.as_packet().header();
                timed.reading = Sequence::reading(&header);
                self.wait_for(timed.reading);
                let now =
                    if self.has_arrivals { timed.time.as_micros() as i64 } else { self.waited };
                self.place_packet(&header, now)
            }
            Step::Poses(payload) => {
                let Ok(poses) = Poses::parse(payload) else { return Place::Between };
                let paused = timed.time.duration_since(self.framed).as_micros() as i64;
                let (place, ticks) = self.frames.place(&poses, paused);
                timed.reading = ticks << TICK_BITS;
                if matches!(place, Place::InOrder | Place::NextRun) {
                    self.framed = timed.time;
                }
                place
            }
            Step::Catalog(..) | Step::Restart | Step::Lap => {
                self.sequence = Sequence::new();
                self.frames = Frames::default();
                self.framed = timed.time;
                self.last = None;
                Place::InOrder
            }
            _ => Place::Between,
        }
    }

    /// Lets the time of strays pass by their own clock, 50 ms at most for each.
    fn wait_for(&mut self, reading: i64) {
        let before = core::mem::replace(&mut self.reading, reading);
        if !self.held.is_empty() {
            self.waited += (reading - before).clamp(0, 50_000);
        }
    }

    fn place_packet(&mut self, header: &Header, now: i64) -> Place {
        let is_other_session = self.last.is_some_and(|it| it.epoch.session != header.epoch.session);
        let is_reset = header.flags.is_reset();
        match self.sequence.judge(header, now) {
            // A file's order is the order in which it was written.
            Verdict::Stray { .. } if is_other_session && !self.has_arrivals && !is_reset => {
                Place::AfterRestart
            }
            Verdict::Stray { follows_on: true } if self.strays_in_order() >= STRAY_PACKETS => {
                Place::AfterRestart
            }
            Verdict::Stray { .. } => Place::Stray,
            Verdict::NewStart { .. }
                if !self.held.is_empty() || self.last.is_some() && !is_other_session =>
            {
                Place::AfterRestart
            }
            _ => {
                if !is_reset {
                    self.last = Some(*header);
                }
                Place::InOrder
            }
        }
    }

    /// How many of the steps that are held, counted from the last, are of one stream.
    fn strays_in_order(&self) -> usize {
        let mut later: Option<Header> = None;
        let is_in_order = |timed: &&Timed| {
            let Step::Packet(packet, _) = &timed.step else { return true };
            let header = packet.as_packet().header();
            later.replace(header).is_none_or(|later| {
                later.epoch.session == header.epoch.session && later.sequence > header.sequence
            })
        };
        self.held.iter().rev().take_while(is_in_order).count()
    }

    /// Pushes `last` again, behind a restart and the strays of its own stream.
    fn restart(&mut self, last: Timed) {
        let run_of = |timed: &Timed| match &timed.step {
            Step::Poses(payload) => Poses::parse(payload).ok().map(|poses| poses.run()),
            _ => None,
        };
        let run = run_of(&last);
        self.held.push(last);
        let first = if run.is_some() {
            let is_of_new_run = |timed: &mut Timed| run_of(timed).is_none() || run_of(timed) == run;
            self.held.extract_if(.., is_of_new_run).collect()
        } else {
            self.held.split_off(self.held.len() - self.strays_in_order())
        };
        let has_arrivals = self.has_arrivals;
        let arrival = |timed: &Timed| has_arrivals.then_some(timed.time);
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

    /// Says that the input has ended, so no step waits at all.
    pub fn finish(&mut self) {
        self.release();
        self.pause();
    }
}
