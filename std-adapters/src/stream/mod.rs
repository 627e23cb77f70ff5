//! USOT: all of [`usot_alloc::stream`], and readers for a host.

mod buffer;
#[cfg(feature = "tokio")]
mod codec;
mod event;
mod format;
mod full;
mod reader;
pub(crate) mod steps;

#[cfg(feature = "tokio")]
pub use codec::Codec;
pub use event::{ReadCause, ReadEvent, ReadFault};
pub use format::Format;
pub use reader::Reader;
pub use usot_alloc::stream::*;
