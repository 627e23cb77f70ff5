//! Which frames of the beacon to believe.

use super::probation::{Probation, SILENCE};
use crate::beacon::{Poses, TICK_BITS, TIME_BITS};

/// How many ticks behind a slow second path, such as a repeater, may bring the same frames: 3 s.
const LONGEST_ECHO: i64 = 3_000_000 >> TICK_BITS;

/// What a frame of the beacon is to the run that is followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It begins a run that is followed from now on.
    First,
    /// It is of a later sample than any before.
    Newer,
    /// It is of the latest sample, or an earlier one.
    Older,
    /// It is another sender's.
    Stray,
}

/// Follows one run of the beacon, and counts its ticks on through their wrapping.
#[derive(Clone, Copy, Debug, Default)]
pub struct Runs {
    has_run: bool,
    has_time: bool,
    run: u32,
    /// The run that was left, or that was last heard beside this one.
    other: u32,
    /// Of the first sample that was heard, and of the latest.
    first: i64,
    ticks: i64,
    heard: i64,
    probation: Probation,
}

impl Runs {
    /// Follows the first run that comes.
    pub const fn new() -> Self {
        let probation = Probation::NONE;
        Self {
            has_run: false,
            has_time: false,
            run: 0,
            other: 0,
            first: 0,
            ticks: 0,
            heard: 0,
            probation,
        }
    }

    /// The run that is followed.
    pub const fn run(&self) -> Option<u32> {
        if self.has_run { Some(self.run) } else { None }
    }

    /// Whether `run` takes over at its first frame.
    #[cfg_attr(target_os = "none", inline(never))]
    const fn yields_to(&self, run: u32, now: i64) -> bool {
        !self.has_run || run != self.run && run != self.other && now - self.heard > SILENCE
    }

    /// For a frame of names, which has no time.
    pub const fn judge_names(&mut self, run: u32, now: i64) -> Standing {
        if self.yields_to(run, now) {
            (self.other, self.run, self.heard) = (self.run, run, now);
            (self.has_run, self.has_time) = (true, false);
            Standing::First
        } else if run == self.run {
            Standing::Older
        } else {
            Standing::Stray
        }
    }

    /// Also gives the frame's time in ticks that do not wrap, and are above 0.
    pub fn judge(&mut self, poses: &Poses<'_>, now: i64) -> (Standing, i64) {
        let (run, time) = (poses.head.run, poses.head.time);
        let is_followed = self.run() == Some(run);
        if is_followed && self.has_time {
            let expected = self.ticks + ((now - self.heard).max(0) >> TICK_BITS);
            let spare = u32::BITS - TIME_BITS;
            let ahead = (time.wrapping_sub(expected as u32) << spare) as i32 >> spare;
            let ticks = expected + i64::from(ahead);
            if ticks > self.ticks {
                self.probation.end();
                (self.ticks, self.heard) = (ticks, now);
                return (Standing::Newer, ticks);
            }
            // A new start goes back to where the run began, and an echo stays close behind.
            let is_echo = self.ticks - ticks <= ((self.ticks - self.first) >> 1).min(LONGEST_ECHO);
            if is_echo || !self.probation.note(run, time.into(), now) {
                return (Standing::Older, ticks);
            }
        } else if !is_followed && !self.yields_to(run, now) {
            self.other = run;
            if !self.probation.note(run, time.into(), now) || now - self.heard <= SILENCE {
                return (Standing::Stray, 0);
            }
        }
        self.probation.end();
        self.other = if is_followed { self.other } else { self.run };
        (self.has_run, self.has_time, self.run) = (true, true, run);
        (self.ticks, self.heard) = (i64::from(time) + (1 << TIME_BITS), now);
        self.first = self.ticks;
        (Standing::First, self.ticks)
    }
}
