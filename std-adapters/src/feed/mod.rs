//! The flybrain feed: all of [`usot_alloc::feed`] and, with the feature `feed`, a client and
//! `.flyfeed` recordings.

#[cfg(feature = "feed")]
mod client;
#[cfg(feature = "feed")]
mod reader;
#[cfg(feature = "feed")]
mod writer;

pub use usot_alloc::feed::*;
#[cfg(feature = "feed")]
pub use {
    client::{Client, ClientEvent, ClientOptions},
    reader::{ReadError, Reader},
    writer::Writer,
};

/// The longest message that a client takes by default, or a recording holds. The protocol has no
/// limit; this is 130 times a usual message, or 40 seconds of sound.
pub const MAX_MESSAGE_LEN: usize = 16 << 20;
