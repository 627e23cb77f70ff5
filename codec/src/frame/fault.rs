//! What can be wrong with a frame.

use crate::error::Error;

/// One run of damage. Its offset is where the first damaged frame began.
pub type Fault = crate::error::Fault<Cause>;

/// What is wrong with a frame.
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
    /// The frame has no tag, or one of another key, where the reader has a key. Damage looks the same.
    #[error("the frame has another key, or none, or is damaged")]
    Key,
    /// The frame is sound, and its version is not 1.
    #[error("link version {0} is not supported, only version 1")]
    Version(u8),
    /// The input ends inside a frame, or inside a packet that takes several frames.
    #[error("the input ends inside a frame or a packet")]
    Truncated,
}

impl From<Cause> for Error {
    fn from(_: Cause) -> Self {
        Self::InvalidArgument("the bytes are no sound frame")
    }
}
