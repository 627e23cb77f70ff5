//! Choosing what the next frame of poses holds, and writing it.

use super::actor::{Actor, MUTE, PLACED};
use crate::beacon::{Basis, Bounds, Extent, Grid, Head, Steps, TIME_BITS, write_entry};
use crate::frame::bits::Writer;

/// To skip more actors in a row than this costs more than to begin another frame.
const MOST_SKIPPED: u32 = 64;

enum Role<'a> {
    AtRest,
    Listed(&'a Steps),
    Withdrawn,
    /// The frame says nothing of it: it has no pose to send, or one of another time.
    Skipped,
}

#[inline]
fn role(actor: &Actor, ticks: i64) -> Role<'_> {
    match actor.state {
        _ if actor.sampled != ticks => Role::Skipped,
        MUTE => Role::Skipped,
        _ if actor.listings == 0 => Role::AtRest,
        PLACED => Role::Listed(&actor.pose),
        _ => Role::Withdrawn,
    }
}

/// A frame for the first `len` of some actors.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub(super) len: usize,
    /// How many of them it settles.
    pub(super) owed: usize,
    /// When the last of those at rest changed, if there are any.
    rest_since: Option<i64>,
    tail: u32,
    extent: Extent,
}

impl Plan {
    const EMPTY: Self = Self { len: 0, owed: 0, rest_since: None, tail: 0, extent: Extent::EMPTY };

    /// As many of `actors` as `room` bits hold at the time of the first, which must be owed.
    pub(super) fn new(actors: &[Actor], grid: Grid, room: u32) -> (Self, Basis) {
        let ticks = actors.first().map_or(0, |actor| actor.sampled);
        let (mut plan, mut tried, mut skipped) = (Self::EMPTY, Self::EMPTY, 0);
        let (mut bounds, mut kept) = (Bounds::NONE, Basis::NONE);
        for actor in actors {
            let is_its_time = actor.sampled == ticks;
            if is_its_time && actor.is_owed == 0 || skipped > MOST_SKIPPED {
                break;
            }
            match role(actor, ticks) {
                Role::AtRest => {
                    tried.rest_since = tried.rest_since.max(Some(actor.changed));
                    tried.tail += 1;
                }
                Role::Listed(pose) => {
                    tried.extent.add(&mut bounds, core::mem::take(&mut tried.tail), Some(pose))
                }
                _ => tried.extent.add(&mut bounds, core::mem::take(&mut tried.tail), None),
            }
            if tried.extent.len(grid, tried.rest_since.map(|_| tried.tail)) > room {
                break;
            }
            (tried.len, tried.owed) = (tried.len + 1, tried.owed + usize::from(is_its_time));
            skipped = if is_its_time { 0 } else { skipped + 1 };
            if is_its_time {
                (plan, kept) = (tried, bounds.basis);
            }
        }
        (plan, kept)
    }

    /// Writes the frame, with the rest of its head from `head`, and notes that the actors were sent.
    pub(super) fn write(
        &self,
        basis: &Basis,
        head: Head,
        actors: &mut [Actor],
        writer: &mut Writer<'_>,
    ) {
        let ticks = actors.first().map_or(0, |actor| actor.sampled);
        let head = Head {
            time: ticks as u32 % (1 << TIME_BITS),
            has_marks: self.extent.has_marks(),
            rest: self.rest_since.map(|since| (ticks - since).min(u32::MAX.into()) as u32),
            entries: self.extent.entries,
            ..head
        };
        head.write(writer);
        self.extent.write_basis(basis, head.grid, writer);
        let mut gap = 0;
        for actor in actors.iter_mut().take(self.len) {
            let entry = match role(actor, ticks) {
                Role::AtRest => None,
                Role::Listed(pose) => Some(Ok(pose)),
                Role::Withdrawn => Some(Err(true)),
                Role::Skipped => Some(Err(false)),
            };
            match entry {
                Some(entry) => write_entry(&head, basis, core::mem::take(&mut gap), entry, writer),
                None => gap += 1,
            }
            if actor.sampled == ticks {
                (actor.is_owed, actor.listings) = (0, actor.listings.saturating_sub(1));
            }
        }
        if head.rest.is_some() {
            writer.gamma(gap + 1);
        }
        writer.pad();
    }
}
