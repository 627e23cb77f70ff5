//! The layout of a frame.
//!
//! ```text
//! 00  COBS( version << 4 | kind   counter   payload   CRC-32C or tag )  00
//! ```
//!
//! Each frame has both of its zeros, so no damaged byte belongs to two frames.

use super::Cause;
use super::seal::{End, Seal, UNKEYED, Unkeyed};
use super::stuffing::stuff;
use crate::io::copy;

/// The most bytes that a frame takes on the wire.
pub const MAX_FRAME_LEN: usize = 256;
/// The most bytes that a frame carries. One with a key carries 4 fewer.
pub const MAX_PAYLOAD_LEN: usize = MAX_FRAME_LEN - OVERHEAD;

/// Two zeros, and the one byte that COBS adds to so short a body.
const ENVELOPE: usize = 3;
pub(crate) const OVERHEAD: usize = ENVELOPE + 2 + size_of::<u32>();
pub(super) const KINDS: usize = 16;

/// The bytes of a frame besides its payload.
#[inline(always)]
pub fn overhead(seal: &(impl Seal + ?Sized)) -> usize {
    OVERHEAD - size_of::<u32>() + sum_len(seal)
}

#[inline(always)]
fn sum_len(seal: &(impl Seal + ?Sized)) -> usize {
    if seal.is_keyed() { size_of::<u64>() } else { size_of::<u32>() }
}

#[inline(always)]
fn split_sum<'a>(body: &'a [u8], seal: &(impl Seal + ?Sized)) -> Option<(&'a [u8], &'a [u8])> {
    body.split_at_checked(body.len().checked_sub(sum_len(seal))?)
}

/// What a frame carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Kind(u8);

impl Kind {
    /// Part of a packed packet.
    pub const MOTION: Self = Self(0);
    /// Bytes between a [`Publisher`](crate::scene::Publisher) and a
    /// [`Replica`](crate::scene::Replica), in either direction.
    pub const SCENE: Self = Self(1);
    /// A receiver's wish for [`Packer::refresh`](crate::link::Packer::refresh) or
    /// [`Sender::refresh`](crate::pose::Sender::refresh).
    pub const REFRESH: Self = Self(2);
    /// Poses of the [beacon](crate::beacon).
    pub const POSES: Self = Self(3);
    /// Names of the actors of a [beacon](crate::beacon), or of packed motion.
    pub const NAMES: Self = Self(4);
    /// A receiver's [`Ping`](crate::pose::Ping).
    pub const PING: Self = Self(5);
    /// A sender's clock, in answer to pings.
    pub const ANSWER: Self = Self(6);
    /// The kinds that this library will never give a meaning.
    pub const USER: [Self; 8] =
        [Self(8), Self(9), Self(10), Self(11), Self(12), Self(13), Self(14), Self(15)];

    /// The kind of a frame as a writer has just given it. Nothing is checked.
    pub const fn of_written(frame: &[u8]) -> Option<Self> {
        if let [_, _, head, ..] = frame { Some(Self::of_head(*head)) } else { None }
    }

    /// What a head says, if its version is right.
    pub(crate) const fn of_head(head: u8) -> Self {
        Self(head & 0x0F)
    }

    pub(crate) const fn number(self) -> usize {
        self.0 as usize % KINDS
    }
}

/// A frame whose checksum or tag holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Frame<'a> {
    /// What it carries.
    pub kind: Kind,
    /// How many frames of its kind were sent before it, modulo 256.
    pub counter: u8,
    /// How many frames of its kind are missing right before it, modulo 256. It is 0 for the first.
    pub missed: u8,
    /// Where its first byte other than zero was, counted from the start of the input.
    pub offset: u64,
    /// The bytes carried.
    pub payload: &'a [u8],
    /// Or the first bytes of the tag.
    pub(crate) checksum: u32,
}

impl<'a> Frame<'a> {
    /// Looks at a body that has been through COBS, and believes nothing yet.
    #[inline(always)]
    pub(crate) fn view(body: &'a [u8], seal: &(impl Seal + ?Sized)) -> Option<Self> {
        let (checked, sum) = split_sum(body, seal)?;
        let [head, counter, payload @ ..] = checked else { return None };
        let (kind, checksum) = (Kind::of_head(*head), u32::from_le_bytes(*sum.first_chunk()?));
        Some(Self { kind, counter: *counter, missed: 0, offset: 0, payload, checksum })
    }

    /// Checks such a body.
    #[doc(hidden)]
    #[inline(always)]
    pub fn open(body: &'a [u8], seal: &(impl Seal + ?Sized)) -> Result<Self, Cause> {
        let frame = Self::view(body, seal).ok_or(Cause::NotAFrame)?;
        let (checked, said) = split_sum(body, seal).ok_or(Cause::NotAFrame)?;
        let version = body.first().map_or(0, |head| head >> 4);
        if !seal.is_keyed() {
            return match seal.sum(checked) as u32 == frame.checksum {
                true if version == UNKEYED => Ok(frame),
                true => Err(Cause::Version(version)),
                false => Err(Cause::Checksum),
            };
        }
        let is_from_the_other_end =
            version + seal.version() == End::Sender as u8 + End::Receiver as u8;
        let said = u64::from_le_bytes(*said.first_chunk().ok_or(Cause::NotAFrame)?);
        match seal.sum(checked) == said && seal.version() != 0 {
            true if is_from_the_other_end => Ok(frame),
            true => Err(Cause::Version(version)),
            false => Err(Cause::Key),
        }
    }

    /// Whether a body that has failed its checksum says that it has a tag from this end.
    #[doc(hidden)]
    pub fn looks_keyed(body: &[u8], end: End) -> bool {
        body.len() >= 2 + size_of::<u64>() && body[0] >> 4 == end as u8
    }
}

/// The checksum that a frame has with no key.
pub(crate) fn plain_checksum(kind: Kind, counter: u8, payload: &[u8]) -> u32 {
    let mut wire = [0; MAX_FRAME_LEN];
    emit(&Unkeyed, kind, counter, [payload, &[]], &mut wire).map_or(0, |(_, checksum)| checksum)
}

/// Writes a frame whose payload is the two `parts`, and gives its length, and its checksum or the
/// first bytes of its tag.
pub fn emit(
    seal: &(impl Seal + ?Sized),
    kind: Kind,
    counter: u8,
    parts: [&[u8]; 2],
    wire: &mut [u8],
) -> Option<(usize, u32)> {
    let len = parts[0].len().checked_add(parts[1].len())?;
    let payload = wire.get_mut(PAYLOAD_AT..)?.get_mut(..len)?;
    let (first, second) = payload.split_at_mut_checked(parts[0].len())?;
    copy(first, parts[0]);
    copy(second, parts[1]);
    close(seal, kind, counter, len, wire)
}

/// Where the payload is in a frame that is being made.
pub(super) const PAYLOAD_AT: usize = 4;

/// The same for a payload of `len` bytes that is in its place already.
pub(super) fn close(
    seal: &(impl Seal + ?Sized),
    kind: Kind,
    counter: u8,
    len: usize,
    wire: &mut [u8],
) -> Option<(usize, u32)> {
    let frame = wire.get_mut(..len.checked_add(overhead(seal))?)?;
    let frame_len = frame.len();
    let [opening, stuffed @ .., closing] = frame else { return None };
    let (checked, trailer) = stuffed.get_mut(1..)?.split_at_mut_checked(2 + len)?;
    *checked.first_chunk_mut()? = [seal.version() << 4 | kind.0, counter];
    let sum = seal.sum(checked);
    if seal.is_keyed() {
        *trailer.first_chunk_mut()? = sum.to_le_bytes();
    } else {
        *trailer.first_chunk_mut()? = (sum as u32).to_le_bytes();
    }
    *opening = 0;
    *closing = 0;
    stuff(stuffed);
    Some((frame_len, sum as u32))
}
