//! What a sender remembers of one actor. Its times are ticks, which wrap.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::beacon::{Cell, LONGEST_REST, Steps};
use crate::storage::slot;

/// What an actor is: the first is the state of an empty slot.
pub(super) const WITHDRAWN: u8 = 0;
/// Its pose could not be sent, so nothing is said of it.
pub(super) const MUTE: u8 = 1;
/// The states from here up have a pose, and say which part of its quaternion is the largest.
pub(super) const PLACED: u8 = 4;

/// No frame has spoken for it since it was sampled.
pub(super) const OWED: u8 = 1;
/// It has been sampled in this run.
pub(super) const BEGUN: u8 = 2;
/// It has been set or kept since it was last sampled.
pub(super) const FRESH: u8 = 4;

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
    pub(super) marks: u8,
    /// The last sample of it, and for how long it had been as it is by then.
    pub(super) sampled: u32,
    pub(super) rested: u32,
    /// Of both poses.
    pub(super) cell: Cell,
    pub(super) pose: Steps,
    next_pose: Steps,
}

slot!(Actor);

impl Actor {
    pub(super) const fn is(&self, mark: u8) -> bool {
        self.marks & mark != 0
    }

    /// Whether it was last sampled at this time, and in this run.
    #[inline(always)]
    pub(super) const fn is_of(&self, ticks: u32) -> bool {
        self.sampled == ticks && self.is(BEGUN)
    }

    #[inline(always)]
    pub(super) const fn largest(&self) -> u8 {
        self.state % PLACED
    }

    #[inline(always)]
    pub(super) fn set(&mut self, cell: Cell, pose: Steps, largest: u8) {
        if core::mem::replace(&mut self.cell, cell) != cell && self.state >= PLACED {
            // The last sample's pose has lost its place. That takes a move of hundreds of kilometres, or
            // across the border between two cells, and costs that sample if it has not been sent.
            self.state = MUTE;
        }
        self.next_pose = pose;
        self.next_state = PLACED + largest;
        self.marks |= FRESH;
    }

    /// Says whether a sample that is `age` before `now` newly makes it owed.
    #[inline]
    pub(super) fn sample(&mut self, now: u32, age: u32) -> bool {
        let marks = self.marks;
        self.marks &= !FRESH;
        let since = if marks & BEGUN == 0 { None } else { Some(now.wrapping_sub(self.sampled)) };
        let is_placed = self.next_state >= PLACED;
        if since.is_some_and(|since| since <= age) || is_placed && marks & FRESH == 0 {
            return false;
        }
        if self.state != self.next_state || is_placed && !self.pose.matches(&self.next_pose) {
            self.state = self.next_state;
            self.pose = self.next_pose;
            self.listings = LISTINGS;
            self.rested = 0;
        } else {
            let rested =
                since.map_or(0, |since| self.rested.saturating_add(since - age).min(LONGEST_REST));
            // A frame rounds the rest down by up to an eighth, so it might not reach the last sample.
            if (1..rested >> 3).contains(&self.rested) {
                self.list_again();
            }
            self.rested = rested;
        }
        self.sampled = now.wrapping_sub(age);
        self.marks |= BEGUN | OWED;
        marks & OWED == 0
    }

    /// One that begins after the others is listed, since its short rest would vouch for none of them.
    #[inline(always)]
    pub(super) const fn join(&mut self) {
        self.listings = LISTINGS;
    }

    pub(super) fn list_again(&mut self) {
        self.listings = self.listings.max(1);
    }
}
