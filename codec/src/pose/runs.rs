//! Whose frames of the beacon to believe.
//!
//! A run *claims* a receiver's actors by saying one of their names or, if one is chosen by index, by
//! sending any pose. One run is followed. Another that claims takes over at once, since that is how
//! a reboot looks. If the first is then heard again they are rivals, and neither gives a pose.
//! Only a new sample counts as being heard, since an old frame may have come by a slow path.

use core::mem::{replace, swap};

use super::clock::Clock;
use super::rules::Rules;
use super::sample::{Sample, Verdict};
use crate::beacon::{Poses, TICK_BITS};

/// A run that has been silent for this many microseconds has made way.
pub const SILENCE: i64 = 500_000;
/// For so long after two runs were last both heard, there is a doubt.
pub const RIVALRY: i64 = 3_000_000;

/// A run has said its names within this time.
const NAMING: i64 = 1_000_000;

const STRAY: Verdict = Verdict::Stray { follows_on: false };

#[derive(Clone, Copy, Debug, Default)]
struct Run {
    has_claimed: bool,
    jumps: u8,
    id: u32,
    /// When it was first followed, or last sent a new sample.
    heard: i64,
}

/// The run that is followed, and the last other one that claimed the same actors.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub struct Runs {
    has_run: bool,
    /// Until when a run that is heard may be one whose names were missed, once any has been heard.
    naming_until: i64,
    followed: Run,
    other: Run,
    /// It is kept so that a run which was late is still known to be when it is followed again.
    other_clock: Clock,
}

impl Runs {
    /// Follows the first run that comes, until one claims.
    pub const fn new() -> Self {
        let none = Run { has_claimed: false, jumps: 0, id: 0, heard: 0 };
        Self {
            has_run: false,
            naming_until: 0,
            followed: none,
            other: none,
            other_clock: Clock::new(),
        }
    }

    /// The run that is followed.
    pub const fn run(&self) -> Option<u32> {
        if self.has_run { Some(self.followed.id) } else { None }
    }

    /// Follows the next run that comes.
    pub const fn forget(&mut self) {
        self.has_run = false;
        self.forget_claims();
    }

    /// For when other actors have been chosen.
    pub const fn forget_claims(&mut self) {
        self.followed.has_claimed = false;
        self.other.has_claimed = false;
        self.naming_until = 0;
    }

    /// Whether `run` is not followed, and has claimed the actors.
    pub const fn is_rival(&self, run: u32) -> bool {
        self.other.has_claimed && self.other.id == run
    }

    /// What a frame of `run` is, before its time is looked at: of the run that is followed, of one
    /// that is followed from now on, or a stray. `clock` is always that of the run that is followed.
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn admit(&mut self, run: u32, claims: bool, clock: &mut Clock, now: i64) -> Verdict {
        if self.naming_until == 0 {
            self.naming_until = now + NAMING;
        }
        if self.run() == Some(run) {
            self.followed.has_claimed |= claims;
            return Verdict::Earlier;
        }
        let is_known = self.is_rival(run);
        let has_made_way = !self.has_run || now - self.followed.heard > SILENCE;
        let takes_over = match (self.followed.has_claimed, claims) {
            (true, true) => has_made_way || !is_known,
            (true, false) => false,
            (false, _) => has_made_way || claims,
        };
        if !takes_over {
            clock.rival_until = clock.rival_until.max(self.naming_until);
            return STRAY;
        }
        let mut rival_until = clock.rival_until;
        if self.followed.has_claimed {
            rival_until = rival_until.max(self.followed.heard + SILENCE);
            swap(&mut self.followed, &mut self.other);
            swap(clock, &mut self.other_clock);
        }
        if !is_known {
            clock.forget();
            clock.heard = now;
            self.followed.heard = now;
        }
        self.has_run = true;
        self.followed.id = run;
        self.followed.has_claimed = claims;
        clock.rival_until = rival_until;
        clock.has_rival = self.other.has_claimed;
        Verdict::NewStart { is_same_catalog: false, follows_on: false }
    }

    /// Takes a frame of poses from a live wire. It is a sample, unless it is a stray or may have wrapped.
    #[inline]
    pub fn judge(
        &mut self,
        poses: &Poses<'_>,
        claims: bool,
        clock: &mut Clock,
        now: i64,
        rules: &Rules,
    ) -> (Verdict, Option<Sample>) {
        let mut admitted = self.admit(poses.run(), claims, clock, now);
        if admitted == STRAY {
            let ticks = self.other_clock.unwrap(poses.head.time, now);
            if claims && ticks > self.other_clock.order {
                self.other_clock.order = ticks;
                self.other_clock.sample(ticks << TICK_BITS, now, rules);
                self.other.heard = now;
                clock.rival_until = clock.rival_until.max(self.followed.heard + RIVALRY);
            }
            return (STRAY, None);
        }
        let ticks = clock.unwrap(poses.head.time, now);
        if clock.began_with_leftovers(ticks) {
            clock.restart();
            clock.order = 0;
            admitted = Verdict::NewStart { is_same_catalog: true, follows_on: false };
        }
        let (verdict, sample) = self.place(poses, ticks, ticks << TICK_BITS, clock, now, rules);
        let sample = sample.filter(|_| !clock.is_waking());
        (if admitted.voids_poses() { admitted } else { verdict }, sample)
    }

    /// Takes a frame of the run that is followed, whose `ticks` do not wrap, and stand for `time`.
    #[inline]
    pub fn place(
        &mut self,
        poses: &Poses<'_>,
        ticks: i64,
        time: i64,
        clock: &mut Clock,
        now: i64,
        rules: &Rules,
    ) -> (Verdict, Option<Sample>) {
        let jumps = poses.head.jumps;
        let verdict = if ticks > clock.order {
            let has_jumped = replace(&mut self.followed.jumps, jumps) != jumps;
            clock.order = ticks;
            self.followed.heard = now;
            if has_jumped { Verdict::Jump } else { Verdict::Next { follows_on: true } }
        } else if jumps == self.followed.jumps && !clock.is_before_reset(time) {
            Verdict::Earlier
        } else {
            return (STRAY, None);
        };
        clock.sample(time, now, rules);
        let still_since = ticks - i64::from(poses.head.rest.unwrap_or(0));
        (verdict, Some(Sample { order: ticks, time, still_since }))
    }
}
