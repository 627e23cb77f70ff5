//! Choosing what the next frame of poses holds, and writing it.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, transmute_mut};

use super::actor::{Actor, MUTE, OWED, PLACED};
use crate::beacon::{Basis, Bounds, Cell, Extent, Grid, Head, Steps};
use crate::frame::words::{Pen, Words};

/// To skip more actors in a row than this costs more than to begin another frame.
const MOST_SKIPPED: u16 = 64;
const NO_REST: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// The frame says nothing of it: it has no pose to send, or one of another time.
    Skipped = 0,
    Withdrawn = 2,
    Listed,
    AtRest,
}

#[inline(always)]
fn role(actor: &Actor, ticks: u32) -> Role {
    match actor.state {
        _ if !actor.is_of(ticks) => Role::Skipped,
        MUTE => Role::Skipped,
        _ if actor.listings == 0 => Role::AtRest,
        PLACED.. => Role::Listed,
        _ => Role::Withdrawn,
    }
}

/// How many of some actors a frame speaks for, and what it says of them.
#[derive(Clone, Copy)]
#[repr(C, align(4))]
struct Reach {
    len: u16,
    /// How many of them it settles.
    owed: u16,
    /// The shortest of those at rest.
    rest: u32,
    extent: Extent,
}

#[derive(FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
struct Scratch {
    bounds: Bounds,
    unused: [u8; size_of::<Words>() - size_of::<Bounds>()],
}

impl Reach {
    const NONE: Self = Self { len: 0, owed: 0, rest: NO_REST, extent: Extent::EMPTY };
}

/// A frame for the first few of some actors.
pub(super) struct Plan {
    reach: Reach,
    cell: Cell,
    basis: Basis,
}

impl Plan {
    /// As many of `actors` as `room` bits hold at the time of the first, which must be owed.
    ///
    /// Measuring a frame costs more than taking in a pose, so it begins only with actor `guess`, and
    /// again with the first if that was too many. It works in the frame's own words, to spare the stack.
    #[inline(always)]
    pub(super) fn new(
        actors: &[Actor],
        grid: Grid,
        room: u32,
        guess: usize,
        words: &mut Words,
    ) -> Self {
        let Scratch { bounds, .. } = transmute_mut!(words);
        let mut plan = Self { reach: Reach::NONE, cell: Cell::HOME, basis: bounds.basis };
        let mut guess = guess.min(actors.len());
        loop {
            plan.try_from(actors, grid, room, guess, bounds);
            if plan.reach.len > 0 || core::mem::take(&mut guess) == 0 {
                return plan;
            }
        }
    }

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn try_from(
        &mut self,
        actors: &[Actor],
        grid: Grid,
        room: u32,
        guess: usize,
        bounds: &mut Bounds,
    ) {
        let Some(first @ &Actor { sampled: ticks, .. }) = actors.first() else { return };
        let (mut tried, mut skipped, mut cell) = (Reach::NONE, 0, &Cell::HOME);
        if role(first, ticks) != Role::Listed {
            bounds.begin(*cell, &Steps::ZERO, 0);
        }
        for actor in actors {
            let is_its_time = actor.is_of(ticks);
            if is_its_time && !actor.is(OWED) || skipped > MOST_SKIPPED {
                break;
            }
            match role(actor, ticks) {
                Role::AtRest => {
                    tried.rest = tried.rest.min(actor.rested);
                    tried.extent.add_at_rest();
                }
                role => {
                    if role == Role::Listed {
                        if tried.extent.poses == 0 {
                            cell = &actor.cell;
                            bounds.begin(*cell, &actor.pose, actor.largest());
                        } else if actor.cell == *cell {
                            bounds.add(&actor.pose, actor.largest());
                        } else {
                            break;
                        }
                    }
                    tried.extent.add_entry(role == Role::Listed);
                }
            }
            tried.len += 1;
            tried.owed += u16::from(is_its_time);
            skipped = if is_its_time { 0 } else { skipped + 1 };
            if is_its_time && usize::from(tried.len) >= guess {
                if tried.extent.len(bounds, grid, tried.rest != NO_REST) > room {
                    break;
                }
                self.reach = tried;
                self.cell = *cell;
                self.basis = bounds.basis;
            }
        }
    }

    pub(super) fn len(&self) -> u16 {
        self.reach.len
    }

    /// How many actors it settles.
    pub(super) fn owed(&self) -> u16 {
        self.reach.owed
    }

    /// Writes the frame, and notes that the actors were sent.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn write(
        &self,
        head: &mut Head,
        is_last: bool,
        actors: &mut [Actor],
        pen: &mut Pen<'_>,
    ) {
        let Reach { rest, extent, .. } = self.reach;
        let ticks = actors.first().map_or(0, |actor| actor.sampled);
        head.set_flags(is_last, extent.poses < extent.entries, rest != NO_REST);
        head.rest = rest;
        head.entries = extent.entries.into();
        head.write(pen);
        self.basis.write(head, self.cell, pen);
        let mut gap = 0;
        for actor in actors.iter_mut().take(self.len().into()) {
            let role = role(actor, ticks);
            if actor.is_of(ticks) {
                actor.marks &= !OWED;
                actor.listings = actor.listings.saturating_sub(1);
            }
            if role == Role::AtRest {
                gap += 1;
                continue;
            }
            if head.has_rest() {
                pen.count(core::mem::take(&mut gap));
            }
            if role != Role::Listed {
                pen.put(role as u32, 2);
                continue;
            }
            if head.has_marks() {
                pen.put(1, 1);
            }
            // The only pose of a frame is its least values.
            if head.entries > 1 {
                self.basis.write_pose(&actor.pose, actor.largest(), pen);
            }
        }
        if head.has_rest() {
            pen.count(gap);
        }
    }
}
