//! What can go wrong on a link.

use crate::stream::ActorIndex;

/// One run of damage or loss, or of actors that did not fit. Its offset is where the frame began,
/// or for a [`Packer`](super::Packer) the [offset](crate::stream::Packet::offset) of the packet.
pub type Fault = crate::error::Fault<Cause>;

/// What is wrong with a frame, or with what it carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Cause {
    /// The bytes between two zeros are too few, too many, or not COBS.
    #[error("these bytes are no frame")]
    NotAFrame,
    /// The CRC does not hold.
    #[error("the frame is damaged: its checksum does not hold")]
    Checksum,
    /// The frame is sound, and its version is not 1.
    #[error("link version {0} is not supported, only version 1")]
    Version(u8),
    /// The input ends inside a frame or a packet.
    #[error("the input ends inside a frame or a packet")]
    Truncated,
    /// A frame of motion does not follow on from the one before.
    #[error("frames of motion are missing before this one")]
    Lost,
    /// The first frame of motion depends on earlier ones.
    #[error("the motion began before the input did")]
    Joined,
    /// The frames are sound, and no packer writes what they hold.
    #[error("the packed motion breaks a rule of the format")]
    Malformed,
    /// The table is full.
    #[error("actor {index} is one too many for a table of {capacity}")]
    TooManyActors {
        /// The first that did not fit.
        index: ActorIndex,
        /// How many do.
        capacity: u16,
    },
    /// A packet names actors so often that its records do not fit.
    #[error("the packet has more than the {capacity} records that this unpacker holds")]
    TooManyRecords {
        /// The unpacker's capacity.
        capacity: u16,
    },
}
