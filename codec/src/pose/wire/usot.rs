//! Raw USOT: records are staged, and believed only when their packet ends well.

use super::sealed::Report;
use crate::pose::choice::{Buckets, Choice};
use crate::pose::ledger::Ledger;
use crate::pose::sequence::{Sequence, Verdict};
use crate::pose::stored::Floats;
use crate::stream::{AlignedRecord, Header, Part, RecordDecoder};

/// The choice is in the open packet.
const STAGED: u8 = 1;
/// It was in the strays right before, which may turn out to be a sender's first packets.
const KEPT: u8 = 2;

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
    fn stage(&mut self, record: &AlignedRecord, buckets: Buckets, choices: &mut [Choice]) {
        let index = record.index();
        if core::mem::replace(&mut self.next_index, index + 1) == index + 1 {
            self.note_twice();
        }
        buckets.each(
            choices,
            index,
            #[inline(always)]
            |_, choice| {
                if choice.marks & STAGED != 0 {
                    self.note_twice();
                }
                choice.marks |= STAGED;
                choice.staged.set(record);
            },
        );
    }
}

impl Usot {
    /// Has read nothing.
    pub const fn new() -> Self {
        let (decoder, sequence) = (RecordDecoder::new(), Sequence::new());
        Self { is_open: false, packet: Staging::NEW, decoder, header: Header::ZERO, sequence }
    }

    #[inline(never)]
    fn void<const N: usize>(&mut self, ledger: &mut Ledger<'_, N>) {
        ledger.choices.iter_mut().for_each(|choice| choice.marks = 0);
        ledger.note_fault();
        self.is_open = false;
        self.sequence.disturb();
    }

    /// Says whether there was one.
    #[inline(never)]
    fn take_part<const N: usize>(&mut self, bytes: &mut &[u8], ledger: &mut Ledger<'_, N>) -> bool {
        let stage = |record: &_| self.packet.stage(record, ledger.state.buckets, ledger.choices);
        match self.decoder.next_part(bytes, stage) {
            None => return false,
            Some(Part::Record(_)) => {}
            Some(Part::Header(header)) => {
                if self.is_open {
                    self.void(ledger);
                }
                (self.is_open, self.packet, self.header) = (true, Staging::NEW, header);
            }
            Some(Part::End) if !self.packet.has_twice => self.end(ledger),
            Some(Part::End | Part::Fault(_)) => self.void(ledger),
        }
        true
    }

    #[inline(never)]
    fn end<const N: usize>(&mut self, ledger: &mut Ledger<'_, N>) {
        self.is_open = false;
        let verdict = self.sequence.judge(&self.header, ledger.now);
        let counted = match verdict {
            Verdict::Stray { follows_on: true } | Verdict::NewStart { follows_on: true, .. } => {
                STAGED | KEPT
            }
            _ => STAGED,
        };
        let Some((at, since)) = ledger.begin_packet(Sequence::reading(&self.header), verdict)
        else {
            for choice in &mut *ledger.choices {
                choice.marks = if choice.marks & counted == 0 { 0 } else { KEPT };
            }
            return;
        };
        let (mut is_whole, rules) = (true, ledger.state.rules);
        for (choice, history) in ledger.choices.iter_mut().zip(&mut *ledger.histories) {
            if core::mem::take(&mut choice.marks) & counted != 0 {
                choice.track.place::<Floats, N>(history, &choice.staged, at, &rules);
            } else {
                is_whole &= choice.track.hold(history, since, at);
            }
        }
        if !is_whole {
            ledger.want_refresh(since == at.order);
        }
    }
}

impl Report for Usot {
    type Form = Floats;
    const HAS_NAMES: bool = false;

    fn report<const N: usize>(&mut self, mut bytes: &[u8], ledger: &mut Ledger<'_, N>) {
        loop {
            let stage =
                |record: &_| self.packet.stage(record, ledger.state.buckets, ledger.choices);
            if !self.decoder.each_usual(&mut bytes, stage) {
                return;
            }
            // Copies, so that the loop above keeps its own in registers.
            let mut rest = bytes;
            if !self.take_part(&mut rest, &mut ledger.reborrow()) {
                return;
            }
            bytes = rest;
        }
    }
}
