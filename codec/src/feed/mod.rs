//! The messages of the flybrain feed, split and built in place.
//!
//! Lengths are 32-bit little-endian, and nothing is padded.
//!
//! | Part | Bytes |
//! | --- | --- |
//! | The header's length, and the header as JSON | 4 + H |
//! | For each name in the header's `attachments`: a length, and the payload | 4 + N |
//!
//! The header stays text here, and `usot-alloc` reads it. Nothing in this module can panic.
//!
//! ```
//! use usot_codec::feed::{Kind, Message, Spikes, encode};
//!
//! let mut buffer = [0; 64];
//! let len = encode(br#"{"attachments":["spikes"]}"#, &[&[0b1001, 0b10]], &mut buffer)?;
//!
//! let attachments = Message::parse(&buffer[..len])?.attachments(["spikes"])?;
//! let spikes = Spikes::new(attachments.get(Kind::Spikes).unwrap());
//! assert!(spikes.fired().eq([0, 3, 9]));
//! # Ok::<(), usot_codec::feed::MessageError>(())
//! ```

use crate::error::{Error, Limit};

mod message;
mod view;

pub use message::{Attachments, Kind, Message, encode, encode_with, message_len};
pub use view::{Audio, Picture, Spikes};

/// Why bytes are not a message, or a payload not of its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum MessageError {
    /// The header or its length runs past the end.
    #[error("the message ends inside its header")]
    HeaderCut,
    /// The attachment whose length is at this offset runs past the end.
    #[error("the message ends inside the attachment at its byte {0}")]
    AttachmentCut(usize),
    /// This kind is named twice.
    #[error("the attachment \"{0}\" is named twice")]
    Repeated(Kind),
    /// This many bytes follow the last attachment that is named.
    #[error("{0} bytes follow the last attachment")]
    Trailing(usize),
    /// A payload of this kind cannot have this length.
    #[error("the attachment \"{0}\" cannot be {1} bytes long")]
    WrongSize(Kind, usize),
    /// A part is too long for its length field.
    #[error("a part of the message is 4 GiB or longer")]
    TooLong,
    /// The buffer is too short.
    #[error("the message needs a buffer of {needed} bytes")]
    BufferTooSmall {
        /// The message's length.
        needed: usize,
    },
}

impl From<MessageError> for Error {
    fn from(error: MessageError) -> Self {
        match error {
            MessageError::BufferTooSmall { .. } => Self::LimitReached(Limit::Memory),
            _ => Self::InvalidArgument("the message breaks the feed's framing"),
        }
    }
}
