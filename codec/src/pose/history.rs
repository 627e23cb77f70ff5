//! The last poses of an actor that is smoothed.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::rules::Rules;
use super::stored::{Form, Stored};
use crate::space::fixed::LENGTH_BITS;
use crate::storage::slot;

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

slot!(Keyframe);

/// Which of `N` keyframes are in use. With fewer than two, it only says whether there is a pose.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
pub(super) struct Ring {
    newest: u8,
    len: u8,
}

impl Ring {
    pub(super) const fn is_empty(self) -> bool {
        self.len == 0
    }

    pub(super) const fn clear(&mut self) {
        self.len = 0;
    }

    /// The one that is `back` before the newest.
    #[inline]
    pub(super) fn entry<const N: usize>(
        self,
        history: &[Keyframe; N],
        back: usize,
    ) -> Option<&Keyframe> {
        let is_kept = back < N && back < self.len.into();
        history
            .get((usize::from(self.newest) + N).wrapping_sub(back).checked_rem(N)?)
            .filter(|_| is_kept)
    }

    /// The newest pose still held at `time`.
    #[inline(always)]
    pub(super) fn hold<const N: usize>(self, history: &mut [Keyframe; N], time: i64) {
        if let Some(entry) = history.get_mut(usize::from(self.newest)) {
            entry.until = time;
        }
    }

    #[inline(always)]
    pub(super) fn push<const N: usize>(
        &mut self,
        history: &mut [Keyframe; N],
        pose: Option<Stored>,
        time: i64,
        jumps: u16,
        rules: &Rules,
    ) {
        let Some(pose) = pose else { return self.len = 1 };
        if self.needs_room(history, jumps, rules) {
            self.newest = if usize::from(self.newest) + 1 < N { self.newest + 1 } else { 0 };
            self.len += u8::from(usize::from(self.len) < N);
        }
        if let Some(entry) = history.get_mut(usize::from(self.newest)) {
            *entry = Keyframe { from: time, until: time, pose, jumps: jumps.into() };
        }
    }

    /// Samples that come fast overwrite the newest, so that the ring spans the smoothing at any rate.
    #[inline]
    fn needs_room<const N: usize>(
        self,
        history: &[Keyframe; N],
        jumps: u16,
        rules: &Rules,
    ) -> bool {
        let (Some(last), Some(before)) = (self.entry(history, 0), self.entry(history, 1)) else {
            return true;
        };
        let span = rules.smoothing.delay.max(rules.smoothing.prediction);
        before.jumps != u64::from(jumps)
            || (last.until - before.until).saturating_mul(N as i64 - 2) >= span.into()
    }

    /// Whether the actor cannot be said to have travelled from the newest pose to this one.
    #[inline]
    pub(super) fn is_leap<F: Form, const N: usize>(
        self,
        history: &[Keyframe; N],
        pose: &Stored,
        time: i64,
        rules: &Rules,
    ) -> bool {
        /// 168 km on one axis. It keeps the squares here, and the products of interpolation, in range.
        const FARTHEST_BITS: u32 = 24 + LENGTH_BITS;
        /// Distances are compared in `2^-6` cm.
        const COARSER: u32 = LENGTH_BITS - 6;

        let Some(last) = self.entry(history, 0) else { return false };
        let (Some(from), Some(to)) = (last.pose.point(F::IS_FLOATS), pose.point(F::IS_FLOATS))
        else {
            return true;
        };
        let lengths = [to[0].abs_diff(from[0]), to[1].abs_diff(from[1]), to[2].abs_diff(from[2])];
        if (lengths[0] | lengths[1] | lengths[2]) >> FARTHEST_BITS != 0 {
            return true;
        }
        if rules.smoothing.top_speed == 0 {
            return false;
        }
        let span = time - last.until;
        // 2^6 / 10^6 is 4,295 / 2^26.
        let travelled = u64::from(rules.smoothing.top_speed) * u64::from(span.max(0) as u32);
        let reach = (travelled.min(1 << 45) * 4295) >> 26;
        lengths.iter().map(|length| (length >> COARSER).pow(2)).sum::<u64>() > reach * reach
    }
}
