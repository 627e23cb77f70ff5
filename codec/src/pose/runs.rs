//! Whose frames of the beacon to believe.
//!
//! A run *claims* a receiver's actors by saying one of their names or, if one is chosen by index, by
//! sending any pose. One run is followed. Another that claims takes over at once, since that is how
//! a reboot looks. If the first is then heard again they are rivals, and neither gives a pose.
//! Only a new sample counts as being heard, since an old frame may have come by a slow path.

use core::mem::{replace, swap};

use super::clock::{Clock, Last};
use super::rules::Rules;
use super::sample::{Sample, Verdict};
use crate::beacon::{Head, Poses, TICK_BITS};

/// A run that has been silent for this many microseconds has made way.
pub const SILENCE: u32 = 500_000;
/// For so long after two runs were last both heard, there is a doubt.
pub const RIVALRY: u32 = 3_000_000;

/// A run has said its names within this time.
const NAMING: u32 = 1_000_000;

const STRAY: Verdict = Verdict::Stray { follows_on: false };

/// Whose a frame is, before its time is looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Admission {
    /// Of the run that is followed.
    Followed,
    /// Of one that is followed from now on, so nothing that was known holds any more.
    New,
    /// Of another.
    Stray,
}

#[derive(Clone, Copy, Debug, Default)]
struct Run {
    has_claimed: bool,
    jumps: u8,
    id: u32,
}

/// The run that is followed, and the last other one that claimed the same actors.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub struct Runs {
    has_run: bool,
    /// Some run has been heard since the actors were chosen, and when. Soon after that, any other may
    /// be one whose names were missed.
    has_heard: bool,
    is_past_naming: bool,
    first_heard: u32,
    followed: Run,
    other: Run,
    /// It is kept so that a run which was late is still known to be when it is followed again.
    other_clock: Clock,
}

impl Runs {
    /// Follows the first run that comes, until one claims.
    pub const fn new() -> Self {
        let none = Run { has_claimed: false, jumps: 0, id: 0 };
        Self {
            has_run: false,
            has_heard: false,
            is_past_naming: false,
            first_heard: 0,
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
        self.has_heard = false;
        self.is_past_naming = false;
    }

    /// Whether `run` is not followed, and has claimed the actors.
    pub const fn is_rival(&self, run: u32) -> bool {
        self.other.has_claimed && self.other.id == run
    }

    /// Takes a frame of `run`. `clock` is always that of the run that is followed.
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn admit(
        &mut self,
        run: u32,
        claims: bool,
        clock: &mut Clock,
        now: i64,
        rules: &Rules,
    ) -> Admission {
        clock.advance(now, rules);
        if !replace(&mut self.has_heard, true) {
            self.first_heard = now as u32;
        }
        let naming = NAMING.saturating_sub((now as u32).wrapping_sub(self.first_heard));
        self.is_past_naming |= naming == 0;
        if self.run() == Some(run) {
            self.followed.has_claimed |= claims;
            return Admission::Followed;
        }
        let is_known = self.is_rival(run);
        let has_made_way = !self.has_run || clock.since(Last::News) > SILENCE;
        let takes_over = match (self.followed.has_claimed, claims) {
            (true, true) => has_made_way || !is_known,
            (true, false) => false,
            (false, _) => has_made_way || claims,
        };
        if !takes_over {
            clock.contested = clock.contested.max(if self.is_past_naming { 0 } else { naming });
            return Admission::Stray;
        }
        let mut contested = clock.contested;
        if self.followed.has_claimed {
            contested = contested.max(SILENCE.saturating_sub(clock.since(Last::News)));
            swap(&mut self.followed, &mut self.other);
            swap(clock, &mut self.other_clock);
            clock.advance(now, rules);
        }
        if !is_known {
            clock.forget();
        }
        self.has_run = true;
        self.followed.id = run;
        self.followed.has_claimed = claims;
        clock.contested = contested;
        clock.has_rival = self.other.has_claimed;
        Admission::New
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
        self.judge_head(&poses.contents.head, claims, clock, now, rules)
    }

    #[inline(always)]
    pub(super) fn judge_head(
        &mut self,
        head: &Head,
        claims: bool,
        clock: &mut Clock,
        now: i64,
        rules: &Rules,
    ) -> (Verdict, Option<Sample>) {
        let admitted = self.admit(head.run, claims, clock, now, rules);
        if admitted == Admission::Stray {
            if claims && self.take_rival(head.time, now, rules) {
                clock.contested =
                    clock.contested.max(RIVALRY.saturating_sub(clock.since(Last::News)));
            }
            return (STRAY, None);
        }
        let ticks = clock.unwrap(head.time);
        let had_leftovers = clock.began_with_leftovers(ticks << TICK_BITS);
        if had_leftovers {
            clock.restart();
            clock.order = 0;
        }
        let (verdict, sample) = self.place_head(head, ticks, ticks << TICK_BITS, clock, rules);
        let sample = sample.filter(|_| !clock.is_waking());
        let is_same_catalog = admitted == Admission::Followed;
        let start = Verdict::NewStart { is_same_catalog, follows_on: false };
        (if is_same_catalog && !had_leftovers { verdict } else { start }, sample)
    }

    /// Says whether the other run's sample is a new one.
    #[cold]
    #[inline(never)]
    fn take_rival(&mut self, time: u32, now: i64, rules: &Rules) -> bool {
        let clock = &mut self.other_clock;
        clock.advance(now, rules);
        let ticks = clock.unwrap(time);
        let is_new = ticks > clock.order;
        if is_new {
            clock.order = ticks;
            clock.note(Last::News);
            clock.take_sample(rules, ticks << TICK_BITS);
        }
        is_new
    }

    /// Takes a frame of the run that has just been admitted, whose `ticks` do not wrap, and stand for `time`.
    #[inline]
    pub fn place(
        &mut self,
        poses: &Poses<'_>,
        ticks: i64,
        time: i64,
        clock: &mut Clock,
        rules: &Rules,
    ) -> (Verdict, Option<Sample>) {
        self.place_head(&poses.contents.head, ticks, time, clock, rules)
    }

    #[inline(always)]
    fn place_head(
        &mut self,
        head: &Head,
        ticks: i64,
        time: i64,
        clock: &mut Clock,
        rules: &Rules,
    ) -> (Verdict, Option<Sample>) {
        let jumps = head.jumps();
        let verdict = if ticks > clock.order {
            let has_jumped = replace(&mut self.followed.jumps, jumps) != jumps;
            clock.order = ticks;
            clock.note(Last::News);
            if has_jumped { Verdict::Jump } else { Verdict::Next { follows_on: true } }
        } else if jumps == self.followed.jumps && !clock.is_before_reset(time) {
            Verdict::Earlier
        } else {
            return (STRAY, None);
        };
        clock.take_sample(rules, time);
        let still_since = ticks - i64::from(head.rest);
        (verdict, Some(Sample { order: ticks, time, still_since }))
    }
}
