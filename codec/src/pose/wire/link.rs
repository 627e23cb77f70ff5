//! The link: every actor is unpacked in integers, and only the poses that are asked for become floats.

use core::fmt;

use super::sealed::Report;
use crate::beacon::{Names, run_of};
use crate::frame::{Gatherer, Kind};
use crate::link::{Actor, Cause, Following, Heard};
use crate::pose::ledger::Ledger;
use crate::pose::sequence::{Sequence, Verdict};
use crate::pose::stored::{Packed, Stored};
use crate::storage::{Fixed, Reserve, Slot, Storage, StorageError, check_capacity, table_bytes};
use crate::stream::MAX_ACTORS;

/// The table of a [`Link`] for `actors` actors, in bytes.
pub const fn link_bytes(actors: usize) -> usize {
    table_bytes::<Actor>(actors)
}

/// A [`Link`] for up to `ACTORS` actors, with its table inline.
pub type FixedLink<const ACTORS: usize> = Link<Fixed<ACTORS>>;

/// The [link](crate::link), which is the smallest wire, for clean cables.
///
/// Its capacity counts **all the actors that are sent**, chosen or not. With too little, every
/// answer is [`Doubt::Capacity`](crate::pose::Doubt::Capacity).
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub struct Link<S: Storage> {
    /// Frames of motion have been lost since the last packet.
    has_lost: bool,
    /// Of the packets that are believed. Only its names count.
    run: u32,
    sequence: Sequence,
    following: Following,
    gatherer: Gatherer,
    actors: S::Table<Actor>,
}

impl<const ACTORS: usize> FixedLink<ACTORS> {
    /// Has read nothing. `ACTORS` above [`MAX_ACTORS`] does not compile.
    pub const fn new() -> Self {
        const { assert!(ACTORS <= MAX_ACTORS, "a catalog has at most 16,384 actors") };
        Self::with_table([Slot::EMPTY; ACTORS])
    }
}

impl<const ACTORS: usize> Default for FixedLink<ACTORS> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: Reserve> Link<S> {
    /// For up to `actors` actors. It takes [`link_bytes`].
    pub fn new_in(mut storage: S, actors: usize) -> Result<Self, StorageError> {
        check_capacity(actors, MAX_ACTORS)?;
        Ok(Self::with_table(storage.table(actors)?))
    }
}

impl<S: Storage> Link<S> {
    const fn with_table(actors: S::Table<Actor>) -> Self {
        let (sequence, following, gatherer) = (Sequence::new(), Following::new(), Gatherer::new());
        Self { has_lost: false, run: 0, sequence, following, gatherer, actors }
    }

    fn take_packet<const N: usize>(&mut self, ledger: &mut Ledger<'_, N>) {
        let (header, reading) = self.following.header();
        let verdict = self.sequence.judge(header, ledger.now);
        let Some((at, since)) = ledger.begin_packet(reading, verdict) else { return };
        ledger.state.is_too_small &= !self.following.is_whole();
        if matches!(verdict, Verdict::NewStart { .. }) {
            self.run = run_of(header.epoch.session);
            ledger.forget_names();
        }

        let mut is_whole = ledger.state.unnamed == 0;
        for (choice, history) in ledger.choices.iter_mut().zip(&mut *ledger.histories) {
            let track = &mut choice.track;
            match self.following.heard(self.actors.as_ref(), choice.index) {
                Heard::Nothing => is_whole = false,
                Heard::Forgotten => track.withdraw(at),
                // If this fails, packets went missing before the packer, whose table may be wrong.
                Heard::Unchanged(_) if track.order() > 0 => {
                    is_whole &= track.hold(history, since, at)
                }
                Heard::Given(actor) | Heard::Unchanged(actor) => {
                    let pose = Stored::of_packed::<N>(self.following.pose(actor));
                    track.place::<Packed, N>(history, &pose, at, &ledger.state.rules);
                }
            }
        }
        if !is_whole {
            ledger.want_refresh(false);
        }
    }
}

impl<S: Storage> Report for Link<S> {
    type Form = Packed;
    const HAS_NAMES: bool = true;

    fn report<const N: usize>(&mut self, mut bytes: &[u8], ledger: &mut Ledger<'_, N>) {
        while let Some(frame) = self.gatherer.decode(&mut bytes) {
            match frame {
                Ok(frame) if frame.kind == Kind::MOTION => {
                    let (loss, has_packet) = self.following.take(&frame, self.actors.as_mut());
                    let is_too_small = matches!(loss, Some(Cause::TooManyActors { .. }));
                    if loss.is_some() {
                        ledger.state.is_too_small |= is_too_small;
                        ledger.note_fault();
                    }
                    self.has_lost = (self.has_lost || loss.is_some()) && !has_packet;
                    if has_packet {
                        self.take_packet(ledger);
                    } else if self.has_lost {
                        ledger.want_refresh(loss.is_some() && !is_too_small);
                    }
                }
                Ok(frame) if frame.kind == Kind::NAMES => match Names::parse(frame.payload) {
                    Ok(names) if names.run() == self.run => ledger.learn_names(&names),
                    Ok(_) => {}
                    Err(_) => ledger.note_fault(),
                },
                Ok(_) => {}
                Err(_) => ledger.note_fault(),
            }
        }
    }
}

impl<S: Storage> fmt::Debug for Link<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Link")
            .field("capacity", &self.actors.as_ref().len())
            .finish_non_exhaustive()
    }
}
