//! What a sender remembers of one actor.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::beacon::Steps;
use crate::storage::slot;

/// What an actor is: the first is the state of an empty slot.
pub(super) const WITHDRAWN: u8 = 0;
pub(super) const PLACED: u8 = 1;
/// Its pose could not be sent, so nothing is said of it.
pub(super) const MUTE: u8 = 2;

/// How often a change is listed. A receiver that misses all of these can no longer tell that the
/// actors around this one are at rest, and waits for their refresh.
const LISTINGS: u8 = 4;

#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
pub(super) struct Actor {
    /// As of the last sample, and as it has been set since.
    pub(super) state: u8,
    pub(super) next_state: u8,
    /// How many more frames are to list it.
    pub(super) listings: u8,
    /// 1 while no frame has spoken for it since it was sampled.
    pub(super) is_owed: u8,
    /// 1 once it has been sampled.
    pub(super) has_begun: u16,
    /// 1 if it has been set or kept since it was last sampled.
    pub(super) is_fresh: u16,
    /// In ticks: the last sample of it, and the first that found it as it is.
    pub(super) sampled: i64,
    pub(super) changed: i64,
    pub(super) pose: Steps,
    pub(super) next_pose: Steps,
}

slot!(Actor);

impl Actor {
    /// Says whether that newly makes it owed.
    #[inline]
    pub(super) fn sample(&mut self, ticks: i64) -> bool {
        let is_first = self.has_begun == 0;
        let is_fresh = core::mem::take(&mut self.is_fresh) != 0;
        if !is_first && ticks <= self.sampled || self.next_state == PLACED && !is_fresh {
            return false;
        }
        self.has_begun = 1;
        let has_moved = self.next_state == PLACED && !self.pose.matches(&self.next_pose);
        if has_moved || self.state != self.next_state {
            (self.state, self.pose) = (self.next_state, self.next_pose);
            (self.changed, self.listings) = (ticks, LISTINGS);
        } else if is_first {
            self.changed = ticks;
        }
        self.sampled = ticks;
        core::mem::replace(&mut self.is_owed, 1) == 0
    }

    pub(super) fn list_again(&mut self) {
        self.listings = self.listings.max(1);
    }
}
