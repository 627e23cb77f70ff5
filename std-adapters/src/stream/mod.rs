//! USOT: all of [`usot_alloc::stream`], and readers for a host.

pub use usot_alloc::stream::*;

#[cfg(feature = "tokio")]
pub use crate::source::Codec;
pub use crate::source::{Format, ReadCause, ReadEvent, ReadFault, Reader};
