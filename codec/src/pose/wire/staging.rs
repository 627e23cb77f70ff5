//! The poses of a packet of raw USOT that has not ended yet, and finding their places by index.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::pose::choice::Choice;
use crate::pose::stored::Stored;
use crate::storage::slot;

/// What stands beside each choice.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
pub struct Staged {
    index: u16,
    pub(super) marks: u16,
    /// Not about this choice: the n-th slot has the first choice in the n-th bucket, counted from 1.
    bucket: u16,
    next_in_bucket: u16,
    pub(super) pose: Stored,
}

slot!(Staged);

/// A hash table over the slots themselves, so a record costs the same however many there are.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Buckets {
    mask: u16,
}

impl Buckets {
    pub(super) const NONE: Self = Self { mask: 0 };

    pub(super) fn over(choices: &[Choice], slots: &mut [Staged]) -> Self {
        let mut mask = 0;
        while usize::from(mask) * 2 + 2 <= choices.len() {
            mask = mask * 2 + 1;
        }
        slots.iter_mut().for_each(|slot| slot.bucket = 0);
        for (place, &Choice { index, .. }) in choices.iter().enumerate() {
            let Some(owner) = slots.get_mut(usize::from(index & mask)) else { continue };
            let next_in_bucket = core::mem::replace(&mut owner.bucket, place as u16 + 1);
            if let Some(slot) = slots.get_mut(place) {
                *slot = Staged { index, marks: 0, next_in_bucket, ..*slot };
            }
        }
        Self { mask }
    }

    /// Visits the slot of every choice of `index`.
    #[inline(always)]
    pub(super) fn each(self, slots: &mut [Staged], index: u16, mut visit: impl FnMut(&mut Staged)) {
        let mut next = slots.get(usize::from(index & self.mask)).map_or(0, |it| it.bucket);
        while let Some(slot) = slots.get_mut(usize::from(next).wrapping_sub(1)) {
            if slot.index == index {
                visit(slot);
            }
            next = slot.next_in_bucket;
        }
    }
}
