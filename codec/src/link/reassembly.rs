//! From frames of motion to the records of a packet, and what a loss does to the table.

use core::mem::take;

use zerocopy::IntoBytes;

use super::Cause;
use super::actor::{Actor, FORGOTTEN, UNDELIVERED, Unconverted, VOUCHED};
use super::grid::Dequantiser;
use super::header::{Anchor, Headers};
use super::model::{Item, Model};
use super::prefix::Prefix;
use crate::frame::bits::{MAX_ITEM_LEN, Reader};
use crate::frame::{Frame, OVERHEAD};
use crate::io::{Window, clear};
use crate::stream::{HEADER_LEN, Header, RECORD_LEN, seal};

/// How many frames behind its place a frame is still known for a double or a straggler.
const STRAGGLERS: u8 = 32;

/// What an [`Unpacker`](super::Unpacker) has made of the frames of motion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct UnpackerStats {
    /// Packets delivered.
    pub packets: u64,
    /// Records in those packets.
    pub records: u64,
    /// Records kept out of them, because their actors were in doubt.
    pub withheld: u64,
    /// Times that the thread was lost, for any cause.
    pub losses: u64,
    /// Those among them that were for too many actors or records.
    pub overflows: u64,
    /// Bytes of sound frames that became no packet.
    pub unused_bytes: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Expecting {
    /// Nothing can be read before an anchor.
    Adrift,
    Between,
    Anchor,
    Header,
    Records,
    Refresh,
}

#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub(crate) struct Reassembly {
    stage: Expecting,
    /// Some frame of motion has come in this input.
    has_begun: bool,
    /// Some actor is marked [`UNDELIVERED`].
    has_undelivered: bool,
    /// Packets since the anchor, counted from 1 to 255 and round again.
    packet_number: u8,
    next_counter: u8,
    /// The bits of the first byte of `packed` that have been read.
    position: u8,
    /// Records of the open packet that were kept out of it.
    withheld: u16,
    /// How many actors the packer has, and how many of them are vouched for.
    expected: usize,
    vouched: usize,
    /// Of the open packet.
    records: usize,
    wire_len: usize,
    chain: u32,
    /// The checksum of the latest anchor.
    anchor: u32,
    pub(super) model: Model,
    dequantiser: Dequantiser,
    offset: u64,
    pub(super) stats: UnpackerStats,
    header: Header,
    headers: Headers,
    packed: Window<[u8; Prefix::ROOM + MAX_ITEM_LEN]>,
}

/// What the packet that has just been completed says of an actor.
pub(crate) enum Heard<'a> {
    /// Nothing, since the last loss.
    Nothing,
    Forgotten,
    Given(&'a Actor),
    /// It has not moved since an earlier packet gave it.
    Unchanged(&'a Actor),
}

/// What one frame led to. A frame that reveals a loss may also be a whole anchor.
#[derive(Default)]
pub(crate) struct Outcome {
    pub(crate) loss: Option<Cause>,
    /// Whatever was vouched for no longer is. That is no fault at the start of an input.
    pub(super) is_broken: bool,
    pub(crate) has_packet: bool,
    pub(super) was_last: bool,
    /// The frame was doubled or late, and changed nothing.
    pub(super) is_straggler: bool,
}

impl Reassembly {
    pub(crate) const fn new() -> Self {
        Self {
            stage: Expecting::Adrift,
            has_begun: false,
            has_undelivered: false,
            packet_number: 0,
            next_counter: 0,
            expected: 0,
            vouched: 0,
            records: 0,
            withheld: 0,
            wire_len: 0,
            position: 0,
            chain: 0,
            anchor: 0,
            model: Model::EMPTY,
            dequantiser: Dequantiser::NONE,
            offset: 0,
            stats: UnpackerStats {
                packets: 0,
                records: 0,
                withheld: 0,
                losses: 0,
                overflows: 0,
                unused_bytes: 0,
            },
            header: Header::ZERO,
            headers: Headers::NONE,
            packed: Window::new([0; Prefix::ROOM + MAX_ITEM_LEN]),
        }
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.stage != Expecting::Adrift && self.vouched >= self.expected
    }

    /// Gives the length and the offset of the packet that has just been completed.
    pub(super) fn deliver(&mut self, actors: &mut [Actor]) -> (usize, u64) {
        if take(&mut self.has_undelivered) {
            self.model.known(actors).iter_mut().for_each(|actor| actor.marks &= !UNDELIVERED);
        }
        (HEADER_LEN + self.records * RECORD_LEN, self.offset)
    }

    /// Says whether a packet was cut short.
    pub(super) fn end_input(&mut self, actors: &mut [Actor]) -> bool {
        self.has_begun = false;
        let is_cut = !matches!(self.stage, Expecting::Adrift | Expecting::Between);
        if is_cut {
            self.lose(actors);
        }
        is_cut
    }

    fn lose(&mut self, actors: &mut [Actor]) {
        self.model.known(actors).iter_mut().for_each(|actor| actor.marks &= !VOUCHED);
        self.stats.losses += 1;
        self.stats.unused_bytes += take(&mut self.wire_len) as u64;
        (self.stage, self.vouched) = (Expecting::Adrift, 0);
    }

    /// Of the packet that has just been completed: the header but for its clocks, and the producer's
    /// clock in microseconds.
    pub(crate) const fn header(&self) -> (&Header, i64) {
        (&self.header, self.headers.monotonic_micros())
    }

    pub(crate) fn heard<'a>(&self, actors: &'a [Actor], index: u16) -> Heard<'a> {
        match Model::find(actors, index) {
            Some((_, actor)) if !actor.is(VOUCHED) => Heard::Nothing,
            Some((_, actor)) if actor.is(FORGOTTEN) => Heard::Forgotten,
            Some((_, actor)) if actor.given_in == self.packet_number => Heard::Given(actor),
            Some((_, actor)) => Heard::Unchanged(actor),
            None => Heard::Nothing,
        }
    }

    pub(crate) fn pose_of(&self, actor: &Actor) -> Unconverted {
        actor.unconverted(&self.dequantiser)
    }

    /// Takes a frame of motion, and builds the packet in `buffer`. Without one it makes no floats.
    #[inline(always)]
    pub(crate) fn take(
        &mut self,
        frame: &Frame<'_>,
        actors: &mut [Actor],
        buffer: Option<&mut [u8]>,
    ) -> Outcome {
        let mut outcome = Outcome::default();
        let (prefix, packed) = Prefix::parse(frame.payload).unzip();
        let is_anchor = prefix.is_some_and(|prefix| prefix.is_anchor);
        let is_first = !core::mem::replace(&mut self.has_begun, true);
        let missed = if is_first { 0 } else { frame.counter.wrapping_sub(self.next_counter) };
        // A sender that starts again does so with an anchor, so an unknown one always counts.
        if missed > u8::MAX - STRAGGLERS && (!is_anchor || frame.checksum == self.anchor) {
            outcome.is_straggler = true;
            return outcome;
        }
        if is_anchor {
            self.anchor = frame.checksum;
        }
        self.next_counter = frame.counter.wrapping_add(1);
        let chain = core::mem::replace(&mut self.chain, Prefix::chain_after(frame.checksum));
        let follows = missed == 0
            && prefix.is_some_and(|prefix| prefix.chain == chain)
            && (!is_anchor || self.stage == Expecting::Between);
        if !follows && self.stage != Expecting::Adrift {
            self.lose(actors);
            (outcome.loss, outcome.is_broken) = (Some(Cause::Lost), true);
        }
        if is_first {
            outcome.loss = (self.stage == Expecting::Adrift && !is_anchor).then_some(Cause::Joined);
        }
        outcome.was_last = prefix.is_some_and(|prefix| prefix.is_last);

        let wire_len = frame.payload.len() + OVERHEAD;
        if self.stage == Expecting::Adrift && !is_anchor {
            self.stats.unused_bytes += wire_len as u64;
            return outcome;
        }
        if matches!(self.stage, Expecting::Adrift | Expecting::Between) {
            self.stage = if is_anchor { Expecting::Anchor } else { Expecting::Header };
            (self.records, self.withheld, self.position, self.offset) = (0, 0, 0, frame.offset);
            self.packed.take(usize::MAX);
        }
        self.wire_len = self.wire_len.saturating_add(wire_len);
        self.packed.extend(&mut packed.unwrap_or_default(), usize::MAX);
        match self.read(outcome.was_last, actors, buffer) {
            Ok(()) => outcome.has_packet = outcome.was_last,
            Err(cause) => {
                self.lose(actors);
                self.stats.overflows += u64::from(cause != Cause::Malformed);
                // The room may be taken by actors that a restarted packer no longer has.
                if matches!(cause, Cause::TooManyActors { .. }) {
                    self.model.clear(actors);
                }
                (outcome.loss, outcome.is_broken) = (Some(cause), true);
            }
        }
        outcome
    }

    /// Reads every item that is sure to have arrived whole.
    #[inline(always)]
    fn read(
        &mut self,
        is_last: bool,
        actors: &mut [Actor],
        mut buffer: Option<&mut [u8]>,
    ) -> Result<(), Cause> {
        let mut reader = Reader::new(self.packed.held(), self.position.into());
        let least = if is_last { 0 } else { MAX_ITEM_LEN * 8 };
        if matches!(self.stage, Expecting::Anchor | Expecting::Header) && reader.left() >= least {
            if self.stage == Expecting::Anchor {
                let anchor = Anchor::read(&mut reader);
                if !anchor.epoch.matches(&self.header.epoch) {
                    self.model.clear(actors);
                    self.vouched = 0;
                }
                self.model.anchor(actors);
                self.dequantiser = Dequantiser::new(anchor.grid);
                (self.header.epoch, self.expected) = (anchor.epoch, anchor.actors.into());
                clear(self.headers.as_mut_bytes());
                self.packet_number = 0;
            }
            self.headers.read(&mut self.header, &mut reader);
            self.model.begin_packet();
            if self.packet_number == u8::MAX {
                self.model.known(actors).iter_mut().for_each(|actor| actor.given_in = 0);
                self.packet_number = 0;
            }
            (self.stage, self.packet_number) = (Expecting::Records, self.packet_number + 1);
        }

        let payload = buffer.as_mut().map(|bytes| bytes.get_mut(HEADER_LEN..).unwrap_or_default());
        let mut slots = payload.map(|payload| payload.as_chunks_mut::<RECORD_LEN>().0);
        let mut vouch = |actor: &mut Actor| {
            if !actor.is(VOUCHED) {
                actor.marks |= VOUCHED | UNDELIVERED;
                (self.vouched, self.has_undelivered) = (self.vouched + 1, true);
            }
        };
        while self.stage != Expecting::Between && reader.left() >= least {
            let is_refresh = self.stage == Expecting::Refresh;
            let item = match is_refresh {
                true => self.model.read_refresh(actors, &mut reader),
                false => self.model.read_record(actors, &self.dequantiser.grid, &mut reader),
            };
            if !reader.is_sound() {
                return Err(Cause::Malformed);
            }
            let actor = match item? {
                Item::End => {
                    self.stage = if is_refresh { Expecting::Between } else { Expecting::Refresh };
                    continue;
                }
                Item::Moved(actor) if actor.is(VOUCHED) => actor,
                Item::Moved(_) => {
                    self.withheld = self.withheld.saturating_add(1);
                    continue;
                }
                Item::Placed { actor, is_new } => {
                    self.expected = self.expected.saturating_add(is_new.into());
                    vouch(actor);
                    actor
                }
                Item::Refreshed { actor, is_forgotten } => {
                    vouch(actor);
                    if is_forgotten {
                        actor.marks |= FORGOTTEN;
                    }
                    if is_forgotten || actor.given_in == self.packet_number {
                        continue;
                    }
                    actor
                }
            };
            if let Some(slots) = &mut slots {
                let full = Cause::TooManyRecords { capacity: slots.len() as u16 };
                let slot = slots.get_mut(self.records).ok_or(full)?;
                let _ = actor.record(&self.dequantiser).write_to(slot);
            }
            (actor.given_in, actor.marks) = (self.packet_number, actor.marks & !FORGOTTEN);
            self.records += 1;
        }

        let (position, left) = (reader.position(), reader.left());
        self.packed.take(position / 8);
        self.position = (position % 8) as u8;
        if self.stage == Expecting::Between {
            let header = || Header { clocks: self.headers.clocks(), ..self.header };
            let is_sealed = |buffer| seal(&header(), self.records, buffer).is_some();
            if !is_last || left >= 8 || !buffer.is_none_or(is_sealed) {
                return Err(Cause::Malformed);
            }
            self.wire_len = 0;
            self.stats.packets += 1;
            self.stats.records += self.records as u64;
            self.stats.withheld += u64::from(self.withheld);
        }
        Ok(())
    }
}
