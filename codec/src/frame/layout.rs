//! The layout of a frame.
//!
//! ```text
//! 00  COBS( version << 4 | kind   counter   payload   CRC-32C )  00
//! ```
//!
//! Each frame has both of its zeros, so no damaged byte belongs to two frames.

use super::Cause;
use super::checksum::crc;
use super::stuffing::stuff;
use crate::io::copy;

/// The most bytes that a frame takes on the wire.
pub const MAX_FRAME_LEN: usize = 256;
/// The most bytes that a frame carries.
pub const MAX_PAYLOAD_LEN: usize = MAX_FRAME_LEN - OVERHEAD;

/// Two zeros, and the one byte that COBS adds to so short a body.
pub(super) const ENVELOPE: usize = 3;
pub(crate) const OVERHEAD: usize = ENVELOPE + 2 + size_of::<u32>();
pub(super) const KINDS: usize = 16;
const VERSION: u8 = 1;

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
        if let [_, _, head, ..] = frame { Some(Self(*head & 0x0F)) } else { None }
    }

    pub(super) const fn number(self) -> usize {
        self.0 as usize % KINDS
    }
}

/// A frame whose checksum holds.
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
    pub(crate) checksum: u32,
}

impl<'a> Frame<'a> {
    /// Looks at a body that has been through COBS, and believes nothing yet.
    pub(super) fn view(body: &'a [u8]) -> Option<Self> {
        let ([head, counter, payload @ ..], checksum) = body.split_last_chunk()? else {
            return None;
        };
        let (kind, checksum) = (Kind(head & 0x0F), u32::from_le_bytes(*checksum));
        Some(Self { kind, counter: *counter, missed: 0, offset: 0, payload, checksum })
    }
}

/// Whether a body is sound.
pub(super) fn check(body: &[u8]) -> Result<(), Cause> {
    let Some((checked @ &[head, _, ..], checksum)) = body.split_last_chunk() else {
        return Err(Cause::NotAFrame);
    };
    if crc(checked) != u32::from_le_bytes(*checksum) {
        return Err(Cause::Checksum);
    }
    match head >> 4 {
        VERSION => Ok(()),
        other => Err(Cause::Version(other)),
    }
}

/// Writes a frame whose payload is the two `parts`, and gives its length and its checksum.
pub(crate) fn emit(
    kind: Kind,
    counter: u8,
    parts: [&[u8]; 2],
    wire: &mut [u8],
) -> Option<(usize, u32)> {
    let len = parts[0].len().saturating_add(parts[1].len()).saturating_add(OVERHEAD);
    let [opening, stuffed @ .., closing] = wire.get_mut(..len)? else { return None };
    let (checked, trailer) = stuffed.get_mut(1..)?.split_last_chunk_mut()?;
    let (head, payload) = checked.split_first_chunk_mut()?;
    let (first, second) = payload.split_at_mut_checked(parts[0].len())?;
    *head = [VERSION << 4 | kind.0, counter];
    copy(first, parts[0]);
    copy(second, parts[1]);
    let checksum = crc(checked);
    (*opening, *trailer, *closing) = (0, checksum.to_le_bytes(), 0);
    stuff(stuffed);
    Some((len, checksum))
}
