//! Checked packets, borrowed from the bytes that hold them.

use core::fmt;

use zerocopy::FromBytes;

use super::scan::{Decision, Scanner, View};
use super::sizes::{MAX_ACTORS, RECORD_LEN};
use super::wire::RawHeader;
use super::{Cause, DecoderStats, Fault, Header, Record};

/// A packet that has passed every check, read in place at any alignment.
#[derive(Clone, Copy)]
pub struct Packet<'a> {
    bytes: &'a [u8],
    header: &'a RawHeader,
    records: &'a [Record],
    offset: u64,
    ascending: bool,
}

impl<'a> Packet<'a> {
    /// Checks the packet that `bytes` begins with. What follows it is left alone.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Cause> {
        let first = Packets::new(bytes).next().ok_or(Cause::Truncated { after: 0 })?;
        first.map_err(|fault| fault.cause)
    }

    /// The packet that `scanner` has just ended.
    #[inline]
    pub(super) fn accepted(bytes: &'a [u8], scanner: &Scanner) -> Option<Self> {
        let (header, payload) = RawHeader::ref_from_prefix(bytes).ok()?;
        Some(Self {
            bytes,
            header,
            records: Record::all_in(payload),
            offset: scanner.offset() - bytes.len() as u64,
            ascending: scanner.was_ascending(),
        })
    }

    /// The packet that [`seal`](super::seal) has made of `bytes`.
    pub(crate) fn sealed(bytes: &'a [u8], offset: u64) -> Option<Self> {
        let (header, payload) = RawHeader::ref_from_prefix(bytes).ok()?;
        let records = Record::all_in(payload);
        let ascending = records.is_sorted_by(|a, b| a.index() < b.index());
        Some(Self { bytes, header, records, offset, ascending })
    }

    /// A packet again, from a copy of its bytes and what it said of its order.
    #[inline]
    pub(crate) fn kept(bytes: &'a [u8], ascending: bool) -> Option<Self> {
        let (header, payload) = RawHeader::ref_from_prefix(bytes).ok()?;
        Some(Self { bytes, header, records: Record::all_in(payload), offset: 0, ascending })
    }

    /// The header's fields.
    #[inline]
    pub fn header(&self) -> Header {
        self.header.value()
    }

    /// The records, in the order sent. A heartbeat has none.
    pub const fn records(&self) -> &'a [Record] {
        self.records
    }

    /// The whole packet, as it was on the wire.
    pub const fn as_bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// Where the packet began, counted from the start of the stream.
    pub const fn offset(&self) -> u64 {
        self.offset
    }

    /// The same packet, said to begin at `offset`: for one that was taken out of a container.
    #[must_use]
    pub const fn with_offset(self, offset: u64) -> Self {
        Self { offset, ..self }
    }

    /// Whether every index is higher than the one before, as Unreal sends them.
    pub const fn is_ascending(&self) -> bool {
        self.ascending
    }
}

impl fmt::Debug for Packet<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Packet")
            .field("offset", &self.offset)
            .field("header", &self.header())
            .field("records", &self.records.len())
            .finish()
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Packet<'_> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "{} with {=usize} records", self.header(), self.records.len());
    }
}

/// What lies at the front of some bytes that begin with the open packet.
pub(super) struct Found {
    /// How many bytes are lost, in front of the packet if there is one.
    pub(super) discarded: usize,
    /// The length of a packet, or a fault, or nothing until more input comes.
    pub(super) outcome: Option<Result<usize, Fault>>,
}

impl Found {
    pub(super) fn next(scanner: &mut Scanner, view: View<'_>, capacity: usize) -> Self {
        let mut discarded = 0;
        loop {
            let bytes = view.bytes.get(discarded + scanner.accepted()..).unwrap_or_default();
            let bytes = scanner.accept_all_usual(bytes);
            if scanner.expects_record() && bytes.len() < RECORD_LEN && !view.ended {
                return Self { discarded, outcome: None };
            }
            let accepted = scanner.accepted();
            match scanner.step(View { bytes, ..view }, capacity) {
                Decision::Header | Decision::Record => {}
                Decision::Wait => return Self { discarded, outcome: None },
                Decision::End => return Self { discarded, outcome: Some(Ok(accepted)) },
                Decision::Discard(len, fault) => {
                    discarded += accepted + len;
                    if let Some(Fault { offset, cause }) = fault {
                        return Self { discarded, outcome: Some(Err(Fault { offset, cause })) };
                    }
                }
            }
        }
    }

    /// Takes the discarded bytes and the packet off the front of `input`.
    #[inline]
    pub(super) fn split_off<'a>(
        self,
        input: &mut &'a [u8],
        scanner: &Scanner,
    ) -> Option<Result<Packet<'a>, Fault>> {
        input.split_off(..self.discarded)?;
        match self.outcome? {
            Ok(len) => Packet::accepted(input.split_off(..len)?, scanner).map(Ok),
            Err(fault) => Some(Err(fault)),
        }
    }
}

/// The packets and faults of a slice that holds a whole stream. It needs no buffer.
///
/// ```
/// use usot_codec::stream::{Cause, Header, Packets, encode};
///
/// let mut stream = [0xFF; 100];
/// encode(&Header::default(), &[], &mut stream[4..])?;
///
/// let mut packets = Packets::new(&stream);
/// assert_eq!(packets.next().unwrap().unwrap_err().cause, Cause::Magic);
/// assert_eq!(packets.next().unwrap()?.offset(), 4);
/// assert_eq!(packets.stats().discarded_bytes, 4);
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
pub struct Packets<'a> {
    rest: &'a [u8],
    scanner: Scanner,
}

impl<'a> Packets<'a> {
    /// Starts at the front of `stream`.
    pub const fn new(stream: &'a [u8]) -> Self {
        Self { rest: stream, scanner: Scanner::new() }
    }

    /// What has become of the bytes so far.
    pub const fn stats(&self) -> &DecoderStats {
        self.scanner.stats()
    }
}

impl<'a> Iterator for Packets<'a> {
    type Item = Result<Packet<'a>, Fault>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let view = View { bytes: self.rest, ended: true };
        Found::next(&mut self.scanner, view, MAX_ACTORS).split_off(&mut self.rest, &self.scanner)
    }
}

impl fmt::Debug for Packets<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Packets").field("stats", self.stats()).finish_non_exhaustive()
    }
}
