//! The link: every actor is unpacked in integers, and only the poses that are asked for become floats.

use core::fmt;

use super::sealed::{HasGuard, Read};
use crate::beacon::{Names, run_of};
use crate::frame::{Gatherer, Keyed, Kind, Unkeyed};
use crate::link::{Actor, Cause, Heard, Reassembly};
use crate::pose::guard::{Gate, Guard, Guarded};
use crate::pose::sample::{Update, Verdict};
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
pub type FixedLink<const ACTORS: usize, K = Unkeyed> = Link<Fixed<ACTORS>, K>;

/// The [link](crate::link), which is the smallest wire, for clean cables.
///
/// Its capacity counts **all the actors that are sent**, chosen or not. With too little, every
/// answer is [`Doubt::Capacity`](crate::pose::Doubt::Capacity).
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub struct Link<S: Storage, K: Guarded = Unkeyed> {
    /// Frames of motion have been lost since the last packet.
    has_lost: bool,
    /// Of the packets that are believed. Only its names count.
    run: Option<u32>,
    sequence: Sequence,
    reassembly: Reassembly,
    gate: K::Gate,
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

impl<const ACTORS: usize> FixedLink<ACTORS, Keyed> {
    /// The same for keyed frames, as a relay sends them. Nothing counts until the receiver has
    /// [its key](crate::pose::Receiver::set_key).
    pub const fn keyed() -> Self {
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
    pub fn new_in(storage: S, actors: usize) -> Result<Self, StorageError> {
        Self::reserve(storage, actors)
    }
}

impl<S: Reserve> Link<S, Keyed> {
    /// The same for [keyed](FixedLink::keyed) frames.
    pub fn keyed_in(storage: S, actors: usize) -> Result<Self, StorageError> {
        Self::reserve(storage, actors)
    }
}

impl<S: Storage> HasGuard for Link<S, Keyed> {
    fn guard(&mut self) -> &mut Guard {
        &mut self.gate
    }
}

impl<S: Reserve, K: Guarded> Link<S, K> {
    fn reserve(mut storage: S, actors: usize) -> Result<Self, StorageError> {
        check_capacity(actors, MAX_ACTORS)?;
        Ok(Self::with_table(storage.table(actors)?))
    }
}

impl<S: Storage, K: Guarded> Link<S, K> {
    const fn with_table(actors: S::Table<Actor>) -> Self {
        Self {
            has_lost: false,
            run: None,
            sequence: Sequence::new(),
            reassembly: Reassembly::new(),
            gate: K::Gate::NEW,
            gatherer: Gatherer::new(),
            actors,
        }
    }

    fn take_packet<const N: usize>(&mut self, table: &mut Table<'_, N>) {
        let (header, reading) = self.reassembly.header();
        let verdict = self.sequence.judge(header, table.state.now);
        let Some(sample) = table.take_packet(verdict, reading) else { return };
        table.state.is_too_small &= !self.reassembly.is_whole();
        if matches!(verdict, Verdict::NewStart { .. }) {
            self.run = Some(run_of(header.epoch.session));
            table.forget_names();
        }

        let mut is_whole = table.state.unnamed == 0;
        for (choice, history) in table.choices.iter_mut().zip(&mut *table.histories) {
            let pose;
            let update = match self.reassembly.heard(self.actors.as_ref(), choice.index) {
                Heard::Nothing if verdict != Verdict::Fewer => Update::Unknown,
                Heard::Nothing | Heard::Forgotten => Update::Withdrawn,
                Heard::Unchanged(_) if choice.track.order() > 0 => Update::Still,
                // An actor that has just been chosen or named may have been given long before.
                Heard::Given(actor) | Heard::Unchanged(actor) => {
                    pose = Stored::of_packed(self.reassembly.pose_of(actor));
                    Update::Given(&pose)
                }
            };
            is_whole &=
                choice.track.take::<Packed, N>(history, update, &sample, &table.state.rules);
        }
        if !is_whole {
            table.want_refresh(false);
        }
    }
}

impl<S: Storage, K: Guarded> Read for Link<S, K> {
    type Form = Packed;
    type Gate = K::Gate;
    type Beside = [u8; 0];
    const HAS_NAMES: bool = true;

    fn gate(&self) -> &K::Gate {
        &self.gate
    }

    fn forget(&mut self) {
        self.sequence.forget();
        self.run = None;
    }

    fn read<const N: usize>(
        &mut self,
        mut bytes: &[u8],
        table: &mut Table<'_, N>,
        _: &mut [[u8; 0]],
    ) {
        while let Some(body) = self.gatherer.decode(&mut bytes) {
            let Some(frame) = table.open::<true>(&mut self.gate, body) else { continue };
            match frame.kind {
                Kind::MOTION => {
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
                Kind::NAMES => match Names::parse(frame.payload) {
                    Ok(names) if self.run == Some(names.run()) => {
                        table.take_names(&names, true, |_, _| true)
                    }
                    Ok(_) => {}
                    Err(_) => table.note_fault(),
                },
                Kind::ANSWER => table.take_answer(frame.payload, self.run.unwrap_or(0)),
                _ => {}
            }
        }
    }
}

impl<S: Storage, K: Guarded> fmt::Debug for Link<S, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Link")
            .field("capacity", &self.actors.as_ref().len())
            .finish_non_exhaustive()
    }
}
