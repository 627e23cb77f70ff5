//! The decoder for devices that cannot hold a packet.

use core::fmt;

use zerocopy::FromBytes;

use super::scan::{Scanner, Step, View};
use super::wire::{HEADER_LEN, MAX_ACTORS, RECORD_LEN, RawHeader};
use super::{DecoderStats, Fault, Header, Record};
use crate::io::{Fill, Window};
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
/// [`Chosen`](super::Chosen) turns its parts into poses.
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
pub struct RecordDecoder {
    scanner: Scanner,
    ended: bool,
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
    pub fn decode<'a, 'input: 'a>(&'a mut self, input: &mut &'input [u8]) -> Option<Part<'a>> {
        loop {
            let in_place = self.window.is_empty() && !self.ended;
            let bytes = if in_place { *input } else { self.window.held() };
            match self.scanner.step(View { bytes, ended: self.ended }, MAX_ACTORS, 1) {
                Step::Header => {
                    let header = RawHeader::ref_from_bytes(self.take(in_place, input, HEADER_LEN));
                    return Some(Part::Header(header.ok()?.value()));
                }
                Step::Records => {
                    let record = Record::ref_from_bytes(self.take(in_place, input, RECORD_LEN));
                    return Some(Part::Record(record.ok()?));
                }
                Step::End => return Some(Part::End),
                Step::Discard(len, fault) => {
                    self.take(in_place, input, len);
                    if let Some(fault) = fault {
                        return Some(Part::Fault(fault));
                    }
                }
                Step::Wait if self.ended => {
                    self.ended = false;
                    self.scanner.begin_input();
                }
                Step::Wait if input.is_empty() => return None,
                Step::Wait => self.window.extend(input, self.wanted()),
            }
        }
    }

    fn take<'a, 'input: 'a>(
        &'a mut self,
        in_place: bool,
        input: &mut &'input [u8],
        len: usize,
    ) -> &'a [u8] {
        if in_place { input.split_off(..len).unwrap_or_default() } else { self.window.take(len) }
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
