//! Writing packets, under the rules that the decoders read them by.

use zerocopy::{FromBytes, IntoBytes};

use super::signature::find_signature;
use super::sizes::{HEADER_LEN, packet_len};
use super::wire::RawHeader;
use super::{Cause, Header, Record, screen};
use crate::arith::HAS_VECTORS;
use crate::error::{Error, Limit};
use crate::io::{Aligned, copy};

/// Why a packet was not encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum EncodeError {
    /// A decoder would refuse the packet, for this cause.
    #[error("a decoder would refuse this packet: {0}")]
    Invalid(Cause),
    /// The buffer is too short.
    #[error("the packet needs a buffer of {needed} bytes")]
    BufferTooSmall {
        /// The packet's length.
        needed: usize,
    },
}

impl From<EncodeError> for Error {
    fn from(error: EncodeError) -> Self {
        match error {
            EncodeError::Invalid(_) => Self::InvalidArgument("the packet breaks a rule of USOT"),
            EncodeError::BufferTooSmall { .. } => Self::LimitReached(Limit::Memory),
        }
    }
}

/// Why a packet was not written in full.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum WriteError<E> {
    /// A decoder would refuse the packet, as in [`EncodeError::Invalid`]. Nothing was written.
    #[error("a decoder would refuse this packet: {0}")]
    Invalid(Cause),
    /// The writer failed, perhaps inside the packet.
    #[error(transparent)]
    Io(E),
    /// The writer took no more bytes, perhaps inside the packet.
    #[error("the writer takes no more bytes")]
    Closed,
}

impl<E> From<WriteError<E>> for Error {
    fn from(error: WriteError<E>) -> Self {
        match error {
            WriteError::Invalid(cause) => cause.into(),
            _ => Self::Internal("the writer failed"),
        }
    }
}

/// Encodes one packet at the front of `buffer`, and gives its length.
///
/// After an error `buffer` is as it was.
///
/// ```
/// use usot_codec::stream::{ActorIndex, Header, Packet, Pose, Record, encode, packet_len};
///
/// let mut buffer = [0; packet_len(1)];
/// let header = Header { sequence: 7, ..Header::default() };
/// let len = encode(&header, &[Record::new(ActorIndex(0), Pose::default())], &mut buffer)?;
/// assert_eq!(Packet::parse(&buffer[..len])?.header(), header);
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
pub fn encode(
    header: &Header,
    records: &[Record],
    buffer: &mut [u8],
) -> Result<usize, EncodeError> {
    let header = checked(header, records).map_err(EncodeError::Invalid)?;
    let needed = packet_len(records.len());
    let too_small = EncodeError::BufferTooSmall { needed };
    let (front, rest) = RawHeader::mut_from_prefix(buffer).map_err(|_| too_small)?;
    records.write_to_prefix(rest).map_err(|_| too_small)?;
    copy(front.as_mut_bytes(), header.0.as_bytes());
    Ok(needed)
}

/// Checks one packet, then writes it with no buffer of its own. It does not flush.
///
/// For a transport that may stall, use a [`Producer`](super::Producer), which keeps its place.
pub fn encode_to<W: embedded_io::Write + ?Sized>(
    header: &Header,
    records: &[Record],
    writer: &mut W,
) -> Result<(), WriteError<W::Error>> {
    let header = checked(header, records).map_err(WriteError::Invalid)?;
    write_all(writer, header.0.as_bytes())?;
    write_all(writer, records.as_bytes())
}

/// Checks the first `records` records that lie in `buffer` behind the room for a header, and puts
/// `header` there.
pub(crate) fn seal(header: &Header, records: usize, buffer: &mut [u8]) -> Option<()> {
    let (front, payload) = RawHeader::mut_from_prefix(buffer).ok()?;
    *front = checked(header, Record::all_in(payload).get(..records)?).ok()?.0;
    Some(())
}

/// `Write::write_all` panics when the writer takes nothing.
fn write_all<W: embedded_io::Write + ?Sized>(
    writer: &mut W,
    mut bytes: &[u8],
) -> Result<(), WriteError<W::Error>> {
    while !bytes.is_empty() {
        match writer.write(bytes).map_err(WriteError::Io)? {
            0 => return Err(WriteError::Closed),
            len => bytes = bytes.get(len..).unwrap_or_default(),
        }
    }
    Ok(())
}

pub(super) fn checked_header(header: &Header, records: usize) -> Result<Aligned<RawHeader>, Cause> {
    let raw = Aligned(RawHeader::new(header, records));
    raw.0.check()?;
    match find_signature(raw.0.as_bytes(), 1..HEADER_LEN) {
        Some(at) => Err(Cause::Cut { after: at as u32 }),
        None => Ok(raw),
    }
}

fn checked(header: &Header, records: &[Record]) -> Result<Aligned<RawHeader>, Cause> {
    let header = checked_header(header, records.len())?;
    if !(HAS_VECTORS && screen::passes(records)) {
        for (record, position) in records.iter().zip(0..u16::MAX) {
            record.check_for_writing().map_err(|error| Cause::Record { position, error })?;
        }
    }
    Ok(header)
}
