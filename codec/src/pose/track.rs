//! The rule of trust for one actor. Wires only report what they read.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::clock::Clock;
use super::rules::Rules;
use super::sample::{Sample, Update};
use super::stored::{Form, Stored};
use super::{Basis, Doubt, Reading};
use crate::space::fixed::LENGTH_BITS;
use crate::storage::slot;
use crate::stream::Pose;
use crate::time::{Instant, signed};

/// One pose, and for how long the actor is known to have had it.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
pub struct Keyframe {
    pub(super) from: i64,
    pub(super) until: i64,
    pub(super) pose: Stored,
    /// The actor travelled between two entries only if they have the same.
    pub(super) jumps: u64,
}

/// What is known of one actor. Its poses are in a ring of `N` [`Keyframe`]s beside it.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
pub struct Track {
    /// Of the latest message that vouched for it, or 0.
    order: i64,
    jumps: u16,
    newest: u16,
    len: u16,
    is_withdrawn: u16,
}

slot!(Keyframe, Track);

impl Track {
    /// Takes what a sample says of the actor. Says whether what is known of it is now up to date.
    #[inline(always)]
    pub fn take<F: Form, const N: usize>(
        &mut self,
        history: &mut [Keyframe; N],
        update: Update<&Stored>,
        sample: Sample,
        rules: &Rules,
    ) -> bool {
        match update {
            Update::Given(pose) => self.place::<F, N>(history, pose, sample, rules),
            Update::Still => return self.hold(history, sample),
            Update::Withdrawn => self.withdraw(sample),
            Update::Unknown => return false,
        }
        true
    }

    #[inline]
    fn place<F: Form, const N: usize>(
        &mut self,
        history: &mut [Keyframe; N],
        pose: &Stored,
        at: Sample,
        rules: &Rules,
    ) {
        if at.order <= self.order {
            return;
        }
        let last = self.entry(history, 0);
        if last.is_some_and(|last| !is_journey::<F, N>(last, pose, at.time, rules)) {
            self.jump();
        }
        self.order = at.order;
        self.is_withdrawn = 0;
        if N == 1 {
            (self.newest, self.len) = (0, 1);
        } else if self.needs_room(history, rules) {
            self.newest = if usize::from(self.newest) + 1 < N { self.newest + 1 } else { 0 };
            self.len += u16::from(usize::from(self.len) < N);
        }
        if let Some(entry) = history.get_mut(usize::from(self.newest) % N) {
            (entry.from, entry.until) = (at.time, at.time);
            entry.jumps = self.jumps.into();
            entry.pose = *pose;
        }
    }

    /// Samples that come fast overwrite the newest, so that the ring spans the smoothing at any rate.
    #[inline]
    fn needs_room<const N: usize>(&self, history: &[Keyframe; N], rules: &Rules) -> bool {
        let (Some(last), Some(before)) = (self.entry(history, 0), self.entry(history, 1)) else {
            return true;
        };
        let span = rules.smoothing.delay.max(rules.smoothing.prediction);
        before.jumps != u64::from(self.jumps)
            || (last.until - before.until).saturating_mul(N as i64 - 2) >= span.into()
    }

    /// Fails if a move may have been missed before the stillness began.
    #[inline]
    fn hold<const N: usize>(&mut self, history: &mut [Keyframe; N], at: Sample) -> bool {
        if self.order < at.still_since.max(1) {
            return false;
        }
        if at.order > self.order {
            self.order = at.order;
            if let Some(entry) = history.get_mut(usize::from(self.newest)) {
                entry.until = at.time;
            }
        }
        true
    }

    fn withdraw(&mut self, at: Sample) {
        if at.order > self.order {
            self.forget();
            self.order = at.order;
            self.is_withdrawn = 1;
        }
    }

    /// Nothing that was known holds any more.
    #[cfg_attr(not(target_has_atomic = "32"), inline(never))]
    pub fn forget(&mut self) {
        self.jumps = self.jumps.wrapping_add((self.len > 0).into());
        self.order = 0;
        self.len = 0;
        self.is_withdrawn = 0;
    }

    /// The next pose is not on the way from the last.
    pub const fn jump(&mut self) {
        self.jumps = self.jumps.wrapping_add(1);
    }

    /// Of the latest message that said anything of the actor, or 0.
    pub const fn order(&self) -> i64 {
        self.order
    }

    /// The sender's time at which the actor's pose was last vouched for.
    #[inline]
    pub fn vouched<const N: usize>(&self, history: &[Keyframe; N]) -> Result<i64, Doubt> {
        self.newest(history).map(|entry| entry.until)
    }

    /// The last pose that it was given in floats, even if that no longer holds.
    #[inline]
    pub fn last_pose<const N: usize>(&self, history: &[Keyframe; N]) -> Pose {
        history[usize::from(self.newest) % N].pose.floats()
    }

    fn newest<'a, const N: usize>(
        &self,
        history: &'a [Keyframe; N],
    ) -> Result<&'a Keyframe, Doubt> {
        let doubt = if self.is_withdrawn == 0 { Doubt::Unknown } else { Doubt::Withdrawn };
        self.entry(history, 0).ok_or(doubt)
    }

    /// The one that is `back` before the newest.
    #[inline]
    pub(super) fn entry<'a, const N: usize>(
        &self,
        history: &'a [Keyframe; N],
        back: usize,
    ) -> Option<&'a Keyframe> {
        let is_kept = back < N && back < self.len.into();
        history.get((usize::from(self.newest) + N).wrapping_sub(back) % N).filter(|_| is_kept)
    }

    /// The newest entry and its age, if it is young enough at `now`.
    pub(super) fn trusted<'a, const N: usize>(
        &self,
        history: &'a [Keyframe; N],
        clock: &Clock,
        rules: &Rules,
        now: i64,
    ) -> Result<(&'a Keyframe, i64), Doubt> {
        if let Some(doubt) = clock.doubt(now, rules) {
            return Err(doubt);
        }
        let entry = self.newest(history)?;
        let age = clock.age(entry.until, now, rules);
        if age <= rules.patience() { Ok((entry, age)) } else { Err(Doubt::Lost) }
    }

    /// The latest pose, if it is young enough at `now`.
    #[inline(always)]
    pub fn latest<F: Form, const N: usize>(
        &self,
        history: &[Keyframe; N],
        clock: &Clock,
        rules: &Rules,
        now: Instant,
    ) -> Result<Reading, Doubt> {
        let (entry, age) = self.trusted(history, clock, rules, signed(now.as_micros()))?;
        Ok(Reading {
            is_floats: F::IS_FLOATS,
            is_proved: clock.is_proved(),
            basis: Basis::Sampled,
            jumps: entry.jumps as u16,
            age_micros: age as u32,
            time: Instant::from_micros(now.as_micros().saturating_sub(age as u64)),
            pose: F::for_reading::<N>(&entry.pose),
        })
    }
}

/// Whether the actor can be said to have travelled from `last` to `pose`.
#[inline]
fn is_journey<F: Form, const N: usize>(
    last: &Keyframe,
    pose: &Stored,
    time: i64,
    rules: &Rules,
) -> bool {
    /// 168 km on one axis. It keeps the squares here, and the products of interpolation, in range.
    const FARTHEST_BITS: u32 = 24 + LENGTH_BITS;
    /// Distances are compared in `2^-6` cm.
    const COARSER: u32 = LENGTH_BITS - 6;

    if last.until < time - i64::from(rules.patience) {
        return false;
    }
    if N == 1 {
        return true;
    }
    let (Some(from), Some(to)) = (last.pose.point(F::IS_FLOATS), pose.point(F::IS_FLOATS)) else {
        return false;
    };
    let lengths = [to[0].abs_diff(from[0]), to[1].abs_diff(from[1]), to[2].abs_diff(from[2])];
    if (lengths[0] | lengths[1] | lengths[2]) >> FARTHEST_BITS != 0 {
        return false;
    }
    if rules.smoothing.top_speed == 0 {
        return true;
    }
    let span = time - last.until;
    // 2^6 / 10^6 is 4,295 / 2^26.
    let travelled = u64::from(rules.smoothing.top_speed) * u64::from(span.max(0) as u32);
    let reach = (travelled.min(1 << 45) * 4295) >> 26;
    lengths.iter().map(|length| (length >> COARSER).pow(2)).sum::<u64>() <= reach * reach
}
