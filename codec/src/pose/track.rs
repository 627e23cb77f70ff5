//! The rule of trust for one actor. Wires only report what they read.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::clock::{Clock, ClockAt};
use super::history::{self, Keyframe};
use super::rules::Rules;
use super::sample::{Sample, Update};
use super::stored::{Form, Stored};
use super::{Basis, Doubt, Reading};
use crate::storage::slot;
use crate::stream::Pose;
use crate::time::Instant;

/// What is known of one actor. If it is smoothed, its last poses are in a ring of [`Keyframe`]s too.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C, packed(4))]
pub struct Track {
    jumps: u16,
    /// It has a pose unless this ring is empty, even where there are no keyframes.
    pub(super) ring: history::Ring,
    /// Of the latest message that vouched for it or withdrew it, or 0.
    order: i64,
    /// The sender's time at which it was last vouched for.
    until: i64,
    pose: Stored,
}

slot!(Track);

impl Track {
    /// Takes what a sample says of the actor. Says whether what is known of it is now up to date.
    #[inline(always)]
    pub fn take<F: Form, const N: usize>(
        &mut self,
        history: &mut [Keyframe; N],
        update: Update<&Stored>,
        sample: &Sample,
        rules: &Rules,
    ) -> bool {
        self.take_lazily::<F, N, _>(history, update, |pose, to| *to = *pose, sample, rules)
    }

    /// The same for a pose that is read, by `write`, only if it is wanted.
    #[inline(always)]
    pub(super) fn take_lazily<F: Form, const N: usize, P>(
        &mut self,
        history: &mut [Keyframe; N],
        update: Update<P>,
        write: impl FnOnce(P, &mut Stored),
        at: &Sample,
        rules: &Rules,
    ) -> bool {
        match update {
            Update::Unknown => return false,
            // A move may have been missed before the stillness began.
            Update::Still if self.order < at.still_since || self.order == 0 => return false,
            _ if at.order <= self.order => return true,
            Update::Withdrawn => self.forget(),
            Update::Still => self.ring.hold(history, at.time),
            Update::Given(pose) => {
                write(pose, &mut self.pose);
                let is_gap = at.time - self.until > rules.patience();
                let pose = (N > 1).then(|| F::for_history(&self.pose));
                let is_leap = || {
                    pose.is_some_and(|it| self.ring.is_leap::<F, N>(history, &it, at.time, rules))
                };
                if !self.ring.is_empty() && (is_gap || is_leap()) {
                    self.jump();
                }
                self.ring.push(history, pose, at.time, self.jumps, rules);
            }
        }
        self.order = at.order;
        self.until = at.time;
        true
    }

    /// Nothing that was known holds any more.
    #[cfg_attr(not(target_has_atomic = "32"), inline(never))]
    pub fn forget(&mut self) {
        self.jumps = self.jumps.wrapping_add((!self.ring.is_empty()).into());
        self.order = 0;
        self.ring.clear();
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
    pub const fn vouched(&self) -> Result<i64, Doubt> {
        match (self.ring.is_empty(), self.order) {
            (false, _) => Ok(self.until),
            (true, 0) => Err(Doubt::Unknown),
            (true, _) => Err(Doubt::Withdrawn),
        }
    }

    /// The last pose that it was given in floats, even if that no longer holds.
    #[inline]
    pub fn last_pose(&self) -> Pose {
        self.pose.floats()
    }

    /// The age of its pose in microseconds, if that is young enough.
    #[inline(always)]
    pub(super) fn age(&self, clock: ClockAt<'_>) -> Result<u32, Doubt> {
        clock.doubt_of_sender().map_or_else(|| self.age_of_sender(clock), Err)
    }

    /// The same once there is no doubt of the sender.
    #[inline(always)]
    pub(super) fn age_of_sender(&self, clock: ClockAt<'_>) -> Result<u32, Doubt> {
        clock.doubt_of_age().map_or(Ok(()), Err)?;
        clock.young_age(self.vouched()?).ok_or(Doubt::Lost)
    }

    /// Its pose, which is `age` old at `now`.
    #[inline(always)]
    pub(super) fn reading<F: Form>(&self, age: u32, clock: &Clock, now: Instant) -> Reading {
        Reading {
            is_floats: F::IS_FLOATS,
            is_proved: clock.is_proved(),
            basis: Basis::Sampled,
            jumps: self.jumps,
            age_micros: age,
            time: Instant::from_micros(now.as_micros().saturating_sub(age.into())),
            sender_time: self.until,
            pose: F::for_reading(&self.pose),
        }
    }

    /// The latest pose, if it is young enough at `now`.
    #[inline(always)]
    pub fn latest<F: Form>(
        &self,
        clock: &Clock,
        rules: &Rules,
        now: Instant,
    ) -> Result<Reading, Doubt> {
        let age = self.age(clock.at(crate::time::signed(now.as_micros()), rules))?;
        Ok(self.reading::<F>(age, clock, now))
    }
}
