//! The decoder for devices that cannot hold a packet.

use core::fmt;

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::record::AlignedRecord;
use super::scan::{Decision, Scanner, View};
use super::sizes::{HEADER_LEN, MAX_ACTORS, RECORD_LEN};
use super::wire::RawHeader;
use super::{DecoderStats, Fault, Header, Record};
use crate::io::{Fill, Window, copy_blocks};
use crate::storage::inline;

/// One piece of a stream. A packet is a `Header`, its `Record`s and an `End`.
///
/// Believe nothing of a packet before its `End`. A `Fault` or the next `Header` voids it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Part<'a> {
    /// A packet begins.
    Header(Header),
    /// Its next record.
    Record(&'a Record),
    /// It was sound to its last byte.
    End,
    /// A run of damage begins.
    Fault(Fault),
}

/// Decodes packets of any size, a record at a time, in under 512 bytes.
///
/// It is fed like a [`Decoder`](super::Decoder), makes the same checks and finds the same packets
/// and faults. Like that one, it takes any valid header that begins inside a packet for a cut.
/// To follow a few actors of such a stream, use a [`Receiver`](crate::pose::Receiver).
///
/// ```
/// use usot_codec::stream::*;
///
/// let record = Record::new(ActorIndex(9000), Pose::default());
/// let mut wire = [0; packet_len(1)];
/// encode(&Header::default(), &[record], &mut wire)?;
///
/// let (mut decoder, mut input) = (RecordDecoder::new(), &wire[..]);
/// assert_eq!(decoder.decode(&mut input), Some(Part::Header(Header::default())));
/// assert_eq!(decoder.decode(&mut input), Some(Part::Record(&record)));
/// assert_eq!(decoder.decode(&mut input), Some(Part::End));
/// assert_eq!(decoder.decode(&mut input), None);
/// # Ok::<(), EncodeError>(())
/// ```
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub struct RecordDecoder {
    ended: bool,
    scanner: Scanner,
    /// A header, and another that may begin in its last byte.
    window: Window<inline::Bytes<2, HEADER_LEN, 0>>,
}

const _: () = assert!(size_of::<RecordDecoder>() < 512);

impl RecordDecoder {
    /// An empty decoder.
    pub const fn new() -> Self {
        Self { scanner: Scanner::new(), ended: false, window: Window::new(inline::Bytes::EMPTY) }
    }

    /// What has become of the input so far.
    pub const fn stats(&self) -> &DecoderStats {
        self.scanner.stats()
    }

    /// How many bytes of input are neither delivered nor discarded yet. That includes the parts
    /// given so far of a packet that has not ended.
    pub const fn held(&self) -> usize {
        self.scanner.accepted() + self.window.len()
    }

    /// The next part among the bytes held. `None` asks for more input.
    pub fn poll(&mut self) -> Option<Part<'_>> {
        self.decode(&mut &[][..])
    }

    /// The next part, taking bytes off the front of `input` as needed. `None` means that all of
    /// `input` has been taken.
    #[inline]
    pub fn decode<'a, 'input: 'a>(&'a mut self, input: &mut &'input [u8]) -> Option<Part<'a>> {
        if self.scanner.expects_record() && !self.ended {
            if self.window.is_empty()
                && let Ok((record, rest)) = Record::ref_from_prefix(input)
            {
                if self.scanner.accept_if(record.is_usual()) {
                    *input = rest;
                    return Some(Part::Record(record));
                }
            } else {
                if !input.is_empty() {
                    self.window.extend(input, RECORD_LEN.saturating_sub(self.window.len()));
                }
                let (record, _) = Record::ref_from_prefix(self.window.held()).ok()?;
                if self.scanner.accept_if(record.is_usual()) {
                    return self.take().map(Part::Record);
                }
            }
        }
        let step = self.step(input);
        self.part(step)
    }

    /// Gives `take` the usual records that come next, in fewer instructions than [`decode`](Self::decode)
    /// would. Says whether [`next_part`](Self::next_part) needs to go on from there. The input must
    /// not have been finished.
    #[inline(always)]
    pub(crate) fn each_usual(
        &mut self,
        input: &mut &[u8],
        mut take: impl FnMut(&AlignedRecord),
    ) -> bool {
        let (mut rest, mut held) = (*input, self.window.len());
        if self.window.start() > 0 && held > 0 {
            return true;
        }
        let Some(room) = self.window.front::<AlignedRecord>() else { return true };
        let goes_on = loop {
            if !self.scanner.expects_record() {
                break true;
            }
            let (record, after) = if let Ok(in_place) = AlignedRecord::ref_from_prefix(rest)
                && held == 0
            {
                in_place
            } else {
                let Some(space) = room.as_mut_bytes().get_mut(held..) else { break true };
                let Some((part, after)) = rest.split_at_checked(space.len()) else {
                    copy_blocks(space, rest);
                    (held, rest) = (held + rest.len(), &[]);
                    break false;
                };
                copy_blocks(space, part);
                (&*room, after)
            };
            if !self.scanner.accept_if(record.is_usual()) {
                break true;
            }
            take(record);
            (held, rest) = (0, after);
            if rest.is_empty() {
                break !self.scanner.expects_record();
            }
        };
        self.window.hold_front(held);
        *input = rest;
        goes_on
    }

    /// [`decode`](Self::decode) with no short cut. A record also goes to `take`.
    #[inline(always)]
    pub(crate) fn next_part(
        &mut self,
        input: &mut &[u8],
        take: impl FnOnce(&AlignedRecord),
    ) -> Option<Part<'_>> {
        let step = self.step(input);
        if let Decision::Record = step {
            self.window.move_to_front();
            take(self.window.front()?);
        }
        self.part(step)
    }

    #[inline(always)]
    fn part(&mut self, step: Decision) -> Option<Part<'_>> {
        match step {
            Decision::Header => Some(Part::Header(self.take::<RawHeader>()?.value())),
            Decision::Record => self.take().map(Part::Record),
            Decision::End => Some(Part::End),
            Decision::Discard(_, fault) => fault.map(Part::Fault),
            Decision::Wait => None,
        }
    }

    /// Goes on to a step that makes a part, or to the end of `input`. It is kept apart, so that
    /// the path of a usual record has the registers to itself.
    #[inline(never)]
    fn step(&mut self, input: &mut &[u8]) -> Decision {
        loop {
            let view = View { bytes: self.window.held(), ended: self.ended };
            let step = self.scanner.step(view, MAX_ACTORS);
            match step {
                Decision::Discard(len, fault) => {
                    self.window.take(len);
                    if fault.is_some() {
                        return step;
                    }
                }
                Decision::Wait if self.ended => {
                    self.ended = false;
                    self.scanner.begin_input();
                }
                Decision::Wait if !input.is_empty() => self.window.extend(input, self.wanted()),
                _ => return step,
            }
        }
    }

    fn take<T: FromBytes + KnownLayout + Immutable>(&mut self) -> Option<&T> {
        T::ref_from_bytes(self.window.take(size_of::<T>())).ok()
    }

    /// As little as completes the next part, so that the parts behind it stay in place.
    fn wanted(&self) -> usize {
        let part = if self.scanner.accepted() == 0 { HEADER_LEN } else { RECORD_LEN };
        if self.window.len() < part { part - self.window.len() } else { RECORD_LEN }
    }
}

impl Default for RecordDecoder {
    fn default() -> Self {
        Self::new()
    }
}

impl Fill for RecordDecoder {
    fn space(&mut self) -> &mut [u8] {
        if self.ended { &mut [] } else { self.window.space() }
    }

    fn filled(&mut self, len: usize) {
        if !self.ended {
            self.window.filled(len);
        }
    }

    fn finish(&mut self) {
        self.ended = true;
    }
}

impl fmt::Debug for RecordDecoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RecordDecoder")
            .field("held", &self.held())
            .field("stats", self.stats())
            .finish()
    }
}
