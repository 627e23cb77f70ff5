//! USOT: all of [`usot_alloc::stream`], and readers for a host.

#[cfg(feature = "tokio")]
mod codec;
mod format;
mod reader;

#[cfg(feature = "tokio")]
pub use codec::Codec;
pub use format::Format;
pub use reader::{Event, Reader};
pub use usot_alloc::stream::*;

use crate::storage::Heap;

const WITHIN_LIMIT: &str = "MAX_ACTORS is the limit, and the heap has no other";

/// A decoder for any packet.
pub(crate) fn full_decoder() -> Decoder<Heap> {
    Decoder::new_in(Heap, MAX_ACTORS).expect(WITHIN_LIMIT)
}
