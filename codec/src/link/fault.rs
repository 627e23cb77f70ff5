//! What can go wrong on a link.

use crate::error::{Error, Limit};
use crate::frame;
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
    /// The frame itself is damaged or cut short.
    #[error(transparent)]
    Frame(#[from] frame::Cause),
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

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        match cause {
            Cause::Frame(cause) => cause.into(),
            Cause::Lost | Cause::Joined => Self::NotReady,
            Cause::TooManyActors { .. } => Self::LimitReached(Limit::Prims),
            Cause::TooManyRecords { .. } => Self::LimitReached(Limit::Memory),
            _ => Self::InvalidArgument("the bytes break a rule of the link format"),
        }
    }
}

impl From<frame::Fault> for Fault {
    fn from(fault: frame::Fault) -> Self {
        Self { offset: fault.offset, cause: fault.cause.into() }
    }
}
