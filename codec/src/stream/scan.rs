//! The one state machine that tells packets from damage. It holds no bytes: each decoder shows
//! it a window on the input, and keeps or drops what it accepts.
//!
//! Every decision depends on the bytes alone, never on how they were split. Accepted records are
//! never looked at again, since no header begins in them, so the work is linear in the input.

use core::ops::Range;

use zerocopy::FromBytes;

use super::signature::{MAGIC, find_signature};
use super::sizes::{HEADER_LEN, RECORD_LEN, packet_len, records_in};
use super::wire::{RawHeader, find_header};
use super::{Cause, Fault, Record, screen};
use crate::arith::HAS_VECTORS;
use crate::io::may_begin_with;

/// What a decoder has done with its input, which is always delivered + discarded + held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct DecoderStats {
    /// Packets delivered.
    pub packets: u64,
    /// Bytes in those packets.
    pub delivered_bytes: u64,
    /// Bytes that belong to no delivered packet.
    pub discarded_bytes: u64,
    /// Faults reported.
    pub faults: u64,
    /// Those among them that were for a packet above the decoder's capacity.
    pub too_large: u64,
}

/// One decision about the front of the window.
pub(super) enum Decision {
    /// Nothing can be said without more input.
    Wait,
    /// A header opens a packet.
    Header,
    /// The next record of the open packet is sound.
    Record,
    /// The open packet is whole.
    End,
    /// The open packet, if any, and this many more bytes are lost.
    Discard(usize, Option<Fault>),
}

/// The input from the first byte not yet accepted.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub(super) bytes: &'a [u8],
    /// No more will follow.
    pub(super) ended: bool,
}

/// The answer to a question about bytes that have not all arrived.
struct Unknown;

pub(super) struct Scanner {
    /// The declared length of the open packet, or 0 between packets.
    len: usize,
    /// How much of it has been accepted.
    accepted: usize,
    /// The lowest index that keeps its records in rising order.
    next_index: u32,
    unordered: bool,
    /// A run of damage has been reported, and goes on.
    damaged: bool,
    /// How much is left of a packet that was reported as too large.
    excused: usize,
    stats: DecoderStats,
}

impl Scanner {
    pub(super) const fn new() -> Self {
        Self {
            len: 0,
            accepted: 0,
            next_index: 0,
            unordered: false,
            damaged: false,
            excused: 0,
            stats: DecoderStats {
                packets: 0,
                delivered_bytes: 0,
                discarded_bytes: 0,
                faults: 0,
                too_large: 0,
            },
        }
    }

    pub(super) const fn stats(&self) -> &DecoderStats {
        &self.stats
    }

    /// Where the open packet begins in the stream, or the next one would.
    pub(super) const fn offset(&self) -> u64 {
        self.stats.delivered_bytes + self.stats.discarded_bytes
    }

    pub(super) const fn accepted(&self) -> usize {
        self.accepted
    }

    /// The length of the open packet, or of a header while none is open.
    pub(super) fn expected_len(&self) -> usize {
        self.len.max(HEADER_LEN)
    }

    /// Whether the indices of the latest packet rose throughout.
    pub(super) const fn was_ascending(&self) -> bool {
        !self.unordered
    }

    /// Makes damage in the next input a new event.
    pub(super) fn begin_input(&mut self) {
        self.damaged = false;
        self.excused = 0;
    }

    /// Whether the open packet has more records to come.
    pub(super) const fn expects_record(&self) -> bool {
        self.accepted < self.len
    }

    /// Accepts the expected record if it is sound and needs no search. If not, it takes a
    /// [`step`](Self::step).
    #[inline]
    pub(super) fn accept_if(&mut self, is_usual: bool) -> bool {
        if is_usual {
            self.accepted += RECORD_LEN;
        }
        is_usual
    }

    /// Decides on the front of `view`.
    #[inline]
    pub(super) fn step(&mut self, view: View<'_>, capacity: usize) -> Decision {
        let step = if self.len == 0 {
            self.header(view, capacity)
        } else if self.expects_record() {
            self.record(view)
        } else {
            Ok(self.end())
        };
        step.unwrap_or(Decision::Wait)
    }

    fn header(&mut self, view: View<'_>, capacity: usize) -> Result<Decision, Unknown> {
        if view.bytes.is_empty() {
            return Err(Unknown);
        }
        if self.damaged || self.excused > 0 {
            let reach = if self.damaged { usize::MAX } else { self.excused }.min(view.bytes.len());
            match find_header(view.bytes, 0..reach).unwrap_or(reach) {
                0 => {}
                noise => return Ok(self.discard(noise, None)),
            }
        }
        if !may_begin_with(view.bytes, &MAGIC) {
            return Ok(self.refuse(Cause::Magic));
        }
        let Ok((header, _)) = RawHeader::ref_from_prefix(view.bytes) else {
            return self.run_out(view);
        };
        let checked = header.check();
        let len = checked.map_or(0, packet_len);
        if let Some(at) = view.find_cut(1..HEADER_LEN, len)? {
            return Ok(self.refuse(Cause::Cut { after: at as u32 }));
        }
        Ok(match checked {
            Err(cause) => self.refuse(cause),
            Ok(records) if records > capacity => self.pass_over(records, capacity),
            Ok(_) => {
                (self.len, self.accepted, self.excused) = (len, HEADER_LEN, 0);
                (self.next_index, self.unordered) = (0, false);
                Decision::Header
            }
        })
    }

    fn record(&mut self, view: View<'_>) -> Result<Decision, Unknown> {
        let Ok((record, _)) = Record::ref_from_prefix(view.bytes) else {
            return self.run_out(view);
        };
        let checked = record.check();
        let end = if checked.is_ok() { self.len - self.accepted } else { 0 };
        if let Some(at) = view.find_cut(0..RECORD_LEN, end)? {
            return Ok(self.refuse(Cause::Cut { after: (self.accepted + at) as u32 }));
        }
        if let Err(error) = checked {
            let position = records_in(self.accepted - HEADER_LEN) as u16;
            return Ok(self.refuse(Cause::Record { position, error }));
        }
        self.note_order(record, record);
        self.accepted += RECORD_LEN;
        Ok(Decision::Record)
    }

    /// Accepts the records at the front of `bytes` that are sound and need no search, and gives
    /// what follows them.
    #[inline]
    pub(super) fn accept_all_usual<'a>(&mut self, mut bytes: &'a [u8]) -> &'a [u8] {
        if HAS_VECTORS {
            let payload = bytes.get(..self.len - self.accepted).unwrap_or(bytes);
            for batch in Record::all_in(payload).chunks(screen::BATCH) {
                let (Some(first), Some(last)) = (batch.first(), batch.last()) else { break };
                // Without this, a run of absurd records would have its batch screened each time.
                if !first.is_usual() || !screen::passes(batch) {
                    break;
                }
                self.note_order(first, last);
                self.accepted += size_of_val(batch);
                bytes = bytes.get(size_of_val(batch)..).unwrap_or_default();
            }
        }
        while self.expects_record()
            && let Ok((record, rest)) = Record::ref_from_prefix(bytes)
            && self.accept_if(record.is_usual())
        {
            self.note_order(record, record);
            bytes = rest;
        }
        bytes
    }

    #[inline]
    fn note_order(&mut self, first: &Record, last: &Record) {
        self.unordered |= u32::from(first.index().0) < self.next_index;
        self.next_index = u32::from(last.index().0) + 1;
    }

    fn end(&mut self) -> Decision {
        self.stats.packets += 1;
        self.stats.delivered_bytes += self.len as u64;
        (self.len, self.accepted, self.damaged) = (0, 0, false);
        Decision::End
    }

    fn run_out(&mut self, view: View<'_>) -> Result<Decision, Unknown> {
        if !view.ended {
            return Err(Unknown);
        }
        Ok(self.refuse(Cause::Truncated { after: (self.accepted + view.bytes.len()) as u32 }))
    }

    /// Gives up the candidate. The search for a header goes on from the part that failed, and
    /// from its second byte if that part is the header itself.
    fn refuse(&mut self, cause: Cause) -> Decision {
        let is_new = !self.damaged && self.excused == 0;
        if is_new {
            self.damaged = true;
            self.stats.faults += 1;
        }
        self.discard(usize::from(self.len == 0), is_new.then_some(cause))
    }

    /// Skips a packet by searching it, not by its length, because it may have been cut too.
    fn pass_over(&mut self, records: usize, capacity: usize) -> Decision {
        self.damaged = false;
        self.excused = packet_len(records);
        self.stats.faults += 1;
        self.stats.too_large += 1;
        self.discard(
            1,
            Some(Cause::TooLarge { records: records as u16, capacity: capacity as u16 }),
        )
    }

    fn discard(&mut self, len: usize, cause: Option<Cause>) -> Decision {
        let fault = cause.map(|cause| Fault { offset: self.offset(), cause });
        self.stats.discarded_bytes += (self.accepted + len) as u64;
        self.excused = self.excused.saturating_sub(len);
        (self.len, self.accepted) = (0, 0);
        Decision::Discard(len, fault)
    }
}

impl View<'_> {
    /// The first of `starts` at which another header begins. The candidate ends at `end`, which
    /// is 0 if it is lost in any case.
    fn find_cut(self, mut starts: Range<usize>, end: usize) -> Result<Option<usize>, Unknown> {
        while let Some(at) = find_signature(self.bytes, starts.clone()) {
            let is_header = match self.bytes.get(at..).map(RawHeader::ref_from_prefix) {
                Some(Ok((header, _))) => header.check().is_ok(),
                _ if self.ended => false,
                _ => return Err(Unknown),
            };
            // A header that was itself cut short is not valid either. But then the packet that
            // it seems to complete is followed by the rest of the stump, not by the next packet.
            let straddles_end = at < end && end < at + HEADER_LEN;
            if is_header || (straddles_end && !self.is_boundary(end)?) {
                return Ok(Some(at));
            }
            starts.start = at + 1;
        }
        Ok(None)
    }

    fn is_boundary(self, at: usize) -> Result<bool, Unknown> {
        let rest = self.bytes.get(at..).unwrap_or_default();
        if rest.len() < MAGIC.len() && !self.ended {
            return Err(Unknown);
        }
        Ok(may_begin_with(rest, &MAGIC))
    }
}
