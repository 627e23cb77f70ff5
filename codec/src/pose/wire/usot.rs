//! Raw USOT: records are staged, and believed only when their packet ends well.

use super::sealed::Read;
use super::staging::{Buckets, Staged};
use crate::frame::Unkeyed;
use crate::pose::choice::Choice;
use crate::pose::sample::{Update, Verdict};
use crate::pose::sequence::Sequence;
use crate::pose::stored::Floats;
use crate::pose::table::Table;
use crate::stream::{AlignedRecord, Header, Part, RecordDecoder};

/// The choice is in the open packet.
const STAGED: u16 = 1;
/// It was in the strays right before, which may turn out to be a sender's first packets.
const KEPT: u16 = 2;

/// USOT as an editor sends it, in packets of any size.
///
/// It has no names and no checksum, so [some damage](crate::stream#damage) passes for a pose. Use it
/// on a wire that checks its bytes, such as USB or TCP.
#[derive(Debug, Default)]
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub struct Usot {
    /// A packet has begun, and is sound so far.
    is_open: bool,
    packet: Staging,
    buckets: Buckets,
    decoder: RecordDecoder,
    header: Header,
    sequence: Sequence,
}

#[derive(Clone, Copy, Debug, Default)]
struct Staging {
    /// An actor that comes twice is damage that the decoder cannot see.
    has_twice: bool,
    /// One more than the index of the latest record.
    next_index: u16,
}

impl Staging {
    const NEW: Self = Self { has_twice: false, next_index: 0 };

    #[cold]
    #[inline(always)]
    const fn note_twice(&mut self) {
        self.has_twice = true;
    }

    #[cfg_attr(target_has_atomic = "32", inline(always))]
    #[cfg_attr(not(target_has_atomic = "32"), inline(never))]
    fn stage(&mut self, record: &AlignedRecord, buckets: Buckets, slots: &mut [Staged]) {
        let index = record.index();
        if core::mem::replace(&mut self.next_index, index + 1) == index + 1 {
            self.note_twice();
        }
        buckets.each(
            slots,
            index,
            #[inline(always)]
            |slot| {
                if slot.marks & STAGED != 0 {
                    self.note_twice();
                }
                slot.marks |= STAGED;
                slot.pose.set(record);
            },
        );
    }
}

impl Usot {
    /// Has read nothing.
    pub const fn new() -> Self {
        let (decoder, sequence) = (RecordDecoder::new(), Sequence::new());
        Self {
            is_open: false,
            packet: Staging::NEW,
            buckets: Buckets::NONE,
            decoder,
            header: Header::ZERO,
            sequence,
        }
    }

    #[inline(never)]
    fn void<const N: usize>(&mut self, table: &mut Table<'_, N>, slots: &mut [Staged]) {
        slots.iter_mut().for_each(|slot| slot.marks = 0);
        table.note_fault();
        self.is_open = false;
        self.sequence.disturb();
    }

    /// Says whether there was one.
    #[inline(never)]
    fn take_part<const N: usize>(
        &mut self,
        bytes: &mut &[u8],
        table: &mut Table<'_, N>,
        slots: &mut [Staged],
    ) -> bool {
        let stage = |record: &_| self.packet.stage(record, self.buckets, slots);
        match self.decoder.next_part(bytes, stage) {
            None => return false,
            Some(Part::Record(_)) => {}
            Some(Part::Header(header)) => {
                if self.is_open {
                    self.void(table, slots);
                }
                self.is_open = true;
                self.packet = Staging::NEW;
                self.header = header;
            }
            Some(Part::End) if !self.packet.has_twice => self.end(table, slots),
            Some(Part::End | Part::Fault(_)) => self.void(table, slots),
        }
        true
    }

    #[inline(never)]
    fn end<const N: usize>(&mut self, table: &mut Table<'_, N>, slots: &mut [Staged]) {
        self.is_open = false;
        let verdict = self.sequence.judge(&self.header, table.state.now);
        let counted = if verdict.keeps_strays() { STAGED | KEPT } else { STAGED };
        let Some(sample) = table.take_packet(verdict, Sequence::reading(&self.header)) else {
            for slot in slots {
                slot.marks = if slot.marks & counted == 0 { 0 } else { KEPT };
            }
            return;
        };
        let rules = table.state.rules;
        let left_out = if verdict == Verdict::Fewer { Update::Withdrawn } else { Update::Still };
        let mut is_whole = true;
        for ((choice, history), slot) in
            table.choices.iter_mut().zip(&mut *table.histories).zip(slots)
        {
            let is_given = core::mem::take(&mut slot.marks) & counted != 0;
            let update = if is_given { Update::Given(&slot.pose) } else { left_out };
            is_whole &= choice.track.take::<Floats, N>(history, update, &sample, &rules);
        }
        if !is_whole {
            table.want_refresh(sample.still_since == sample.order);
        }
    }
}

impl Read for Usot {
    type Form = Floats;
    type Gate = Unkeyed;
    type Beside = Staged;
    const HAS_NAMES: bool = false;

    fn gate(&self) -> &Unkeyed {
        &Unkeyed
    }

    fn forget(&mut self) {
        self.sequence.forget();
    }

    fn choose(&mut self, choices: &[Choice], slots: &mut [Staged]) {
        self.buckets = Buckets::over(choices, slots);
    }

    fn read<const N: usize>(
        &mut self,
        mut bytes: &[u8],
        table: &mut Table<'_, N>,
        slots: &mut [Staged],
    ) {
        loop {
            let stage = |record: &_| self.packet.stage(record, self.buckets, slots);
            if !self.decoder.each_usual(&mut bytes, stage) {
                return;
            }
            // Copies, so that the loop above keeps its own in registers.
            let mut rest = bytes;
            if !self.take_part(&mut rest, table, slots) {
                return;
            }
            bytes = rest;
        }
    }
}
