//! The link: every actor is unpacked in integers, and only the poses that are asked for become floats.

use core::fmt;

use super::sealed::Read;
use crate::beacon::{Names, run_of};
use crate::frame::{Gatherer, Kind};
use crate::link::{Actor, Cause, Heard, Reassembly};
use crate::pose::sample::{Sample, Update, Verdict};
use crate::pose::sequence::Sequence;
use crate::pose::stored::{Packed, Stored};
use crate::pose::table::Table;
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
    run: Option<u32>,
    sequence: Sequence,
    reassembly: Reassembly,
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
        Self {
            has_lost: false,
            run: None,
            sequence: Sequence::new(),
            reassembly: Reassembly::new(),
            gatherer: Gatherer::new(),
            actors,
        }
    }

    fn take_packet<const N: usize>(&mut self, table: &mut Table<'_, N>) {
        let (header, reading) = self.reassembly.header();
        let verdict = self.sequence.judge(header, table.now);
        table.take_verdict(verdict);
        let Some(sample) = Sample::of_packet(
            verdict,
            reading,
            &mut table.state.clock,
            table.now,
            &table.state.rules,
        ) else {
            return;
        };
        table.state.is_too_small &= !self.reassembly.is_whole();
        if matches!(verdict, Verdict::NewStart { .. }) {
            self.run = Some(run_of(header.epoch.session));
            table.forget_names();
        }

        let mut is_whole = table.state.unnamed == 0;
        for (choice, history) in table.choices.iter_mut().zip(&mut *table.histories) {
            let pose;
            let update = match self.reassembly.heard(self.actors.as_ref(), choice.index) {
                Heard::Nothing => Update::Unknown,
                Heard::Forgotten => Update::Withdrawn,
                Heard::Unchanged(_) if choice.track.order() > 0 => Update::Still,
                // An actor that has just been chosen or named may have been given long before.
                Heard::Given(actor) | Heard::Unchanged(actor) => {
                    pose = Stored::of_packed::<N>(self.reassembly.pose_of(actor));
                    Update::Given(&pose)
                }
            };
            is_whole &= choice.track.take::<Packed, N>(history, update, sample, &table.state.rules);
        }
        if !is_whole {
            table.want_refresh(false);
        }
    }
}

impl<S: Storage> Read for Link<S> {
    type Form = Packed;
    const HAS_NAMES: bool = true;

    fn forget(&mut self) {
        self.sequence.forget();
        self.run = None;
    }

    fn read<const N: usize>(&mut self, mut bytes: &[u8], table: &mut Table<'_, N>) {
        while let Some(frame) = self.gatherer.decode(&mut bytes) {
            match frame {
                Ok(frame) if frame.kind == Kind::MOTION => {
                    table.note_counter(frame.counter);
                    let outcome = self.reassembly.take(&frame, self.actors.as_mut(), None);
                    let (loss, has_packet) = (outcome.loss, outcome.has_packet);
                    let is_too_small = matches!(loss, Some(Cause::TooManyActors { .. }));
                    if loss.is_some() {
                        table.state.is_too_small |= is_too_small;
                        table.note_fault();
                    }
                    self.has_lost = (self.has_lost || loss.is_some()) && !has_packet;
                    if has_packet {
                        self.take_packet(table);
                    } else if self.has_lost {
                        table.want_refresh(loss.is_some() && !is_too_small);
                    }
                }
                Ok(frame) if frame.kind == Kind::NAMES => match Names::parse(frame.payload) {
                    Ok(names) if self.run == Some(names.run()) => {
                        table.take_names(&names, true, |_, _| true)
                    }
                    Ok(_) => {}
                    Err(_) => table.note_fault(),
                },
                Ok(frame) if frame.kind == Kind::ANSWER => {
                    table.take_answer(frame.payload, self.run.unwrap_or(0))
                }
                Ok(_) => {}
                Err(_) => table.note_fault(),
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
