//! Which frames of the beacon to believe.

use super::restart::{RestartCheck, SILENCE};
use super::sample::Verdict;
use crate::beacon::{Head, Poses, TICK_BITS, TIME_BITS};

/// How many ticks behind a slow second path, such as a repeater, may bring the same frames: 3 s.
const LONGEST_ECHO: i64 = 3_000_000 >> TICK_BITS;

const STRAY: Verdict = Verdict::Stray { follows_on: false };

/// Follows one run of the beacon, and counts its ticks on through their wrapping.
#[derive(Clone, Copy, Debug, Default)]
pub struct Runs {
    has_run: bool,
    has_time: bool,
    jumps: u8,
    run: u32,
    /// The run that was left, or that was last heard beside this one.
    other: u32,
    /// Of the first sample that was heard, and of the latest.
    first: i64,
    ticks: i64,
    heard: i64,
    restart: RestartCheck,
}

impl Runs {
    /// Follows the first run that comes.
    pub const fn new() -> Self {
        let restart = RestartCheck::NONE;
        Self {
            has_run: false,
            has_time: false,
            jumps: 0,
            run: 0,
            other: 0,
            first: 0,
            ticks: 0,
            heard: 0,
            restart,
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
    pub const fn judge_names(&mut self, run: u32, now: i64) -> Verdict {
        if self.yields_to(run, now) {
            (self.other, self.run, self.heard) = (self.run, run, now);
            (self.has_run, self.has_time) = (true, false);
            Verdict::NewStart { is_same_catalog: false, follows_on: false }
        } else if run == self.run {
            Verdict::Earlier
        } else {
            STRAY
        }
    }

    /// Also gives the frame's time in ticks that do not wrap, and are above 0.
    pub fn judge(&mut self, poses: &Poses<'_>, now: i64) -> (Verdict, i64) {
        let Head { run, time, jumps, .. } = poses.head;
        let is_followed = self.run() == Some(run);
        if is_followed && self.has_time {
            let expected = self.ticks + ((now - self.heard).max(0) >> TICK_BITS);
            let spare = u32::BITS - TIME_BITS;
            let ahead = (time.wrapping_sub(expected as u32) << spare) as i32 >> spare;
            let ticks = expected + i64::from(ahead);
            if ticks > self.ticks {
                self.restart.end();
                (self.ticks, self.heard) = (ticks, now);
                let has_jumped = core::mem::replace(&mut self.jumps, jumps) != jumps;
                let verdict =
                    if has_jumped { Verdict::Jump } else { Verdict::Next { follows_on: true } };
                return (verdict, ticks);
            }
            // A new start goes back to where the run began, and an echo stays close behind.
            let is_echo = self.ticks - ticks <= ((self.ticks - self.first) >> 1).min(LONGEST_ECHO);
            if is_echo || !self.restart.note(run, time.into(), now) {
                return (if jumps == self.jumps { Verdict::Earlier } else { STRAY }, ticks);
            }
        } else if !is_followed && !self.yields_to(run, now) {
            self.other = run;
            if !self.restart.note(run, time.into(), now) || now - self.heard <= SILENCE {
                return (STRAY, 0);
            }
        }
        self.restart.end();
        self.other = if is_followed { self.other } else { self.run };
        (self.has_run, self.has_time, self.run) = (true, true, run);
        (self.ticks, self.heard) = (i64::from(time) + (1 << TIME_BITS), now);
        self.first = self.ticks;
        self.jumps = jumps;
        (Verdict::NewStart { is_same_catalog: is_followed, follows_on: false }, self.ticks)
    }
}
