//! Why bytes were not taken for a packet.

use crate::error::{Error, Limit};

/// One run of damage, or one packet too large to hold. Its offset is the first byte discarded.
///
/// A run is reported as soon as it is noticed, with its first cause, and lasts until the next
/// sound packet. [`DecoderStats`](super::DecoderStats) counts the bytes that it costs.
pub type Fault = crate::error::Fault<Cause>;

/// What is wrong with a packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[repr(u32)] // With a narrower tag, a Cortex-M0 links `memcpy` to move the rest.
pub enum Cause {
    /// A packet should begin here, and none does.
    #[error("no packet begins here")]
    Magic,
    /// The version is not 1.
    #[error("version {0} is not supported, only version 1")]
    Version(u16),
    /// The header length is not 96.
    #[error("the header length is {0}, not 96")]
    HeaderLength(u16),
    /// The record length is not 48.
    #[error("the record length is {0}, not 48")]
    RecordLength(u16),
    /// The count is above [`MAX_ACTORS`](super::MAX_ACTORS).
    #[error("the record count is {0}, above the limit of 16384")]
    RecordCount(u32),
    /// The payload length does not match the count.
    #[error("the payload length is {0}, not 48 times the record count")]
    PayloadLength(u32),
    /// A reserved word of the header is not zero.
    #[error("a reserved word of the header is not zero")]
    Reserved,
    /// A clock is infinite or not a number.
    #[error("a clock in the header is not finite")]
    Clock,
    /// A record breaks a rule.
    #[error("record {position}: {error}")]
    Record {
        /// Its place in the packet, from 0.
        position: u16,
        /// The rule.
        error: RecordError,
    },
    /// Another header begins inside the packet.
    #[error("the packet is cut short: another header begins {after} bytes into it")]
    Cut {
        /// How many bytes of the packet came before that header.
        after: u32,
    },
    /// The input ends inside the packet.
    #[error("the input ends {after} bytes into a packet")]
    Truncated {
        /// How many bytes of the packet came.
        after: u32,
    },
    /// The header is sound, but this decoder cannot hold the packet.
    #[error("the packet has {records} records, and this decoder holds {capacity}")]
    TooLarge {
        /// The packet's count.
        records: u16,
        /// The decoder's capacity.
        capacity: u16,
    },
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        match cause {
            Cause::TooLarge { .. } => Self::LimitReached(Limit::Memory),
            _ => Self::InvalidArgument("the packet breaks a rule of USOT"),
        }
    }
}

/// What is wrong with a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum RecordError {
    /// The index is not below [`MAX_ACTORS`](super::MAX_ACTORS).
    #[error("the actor index is not below 16384")]
    Index,
    /// The flags are not zero.
    #[error("the flags are not zero")]
    Flags,
    /// The reserved word is not zero.
    #[error("the reserved word is not zero")]
    Reserved,
    /// A coordinate is infinite or not a number.
    #[error("the location is not finite")]
    Location,
    /// An angle is infinite or not a number.
    #[error("the rotation is not finite")]
    Rotation,
    /// The numbers spell the first ten bytes of a header, which takes values that no real pose
    /// has. A decoder may take that for a cut, so it is never written.
    #[error("the numbers spell the beginning of a header")]
    SpellsHeader,
}

impl From<RecordError> for Error {
    fn from(_: RecordError) -> Self {
        Self::InvalidArgument("no packet could carry the pose")
    }
}
