//! USOT: all of [`usot_alloc::stream`], and readers for a host.

mod buffer;
#[cfg(feature = "tokio")]
mod codec;
mod event;
mod format;
mod reader;

#[cfg(feature = "tokio")]
pub use codec::Codec;
pub use event::{ReadCause, ReadEvent, ReadFault};
pub use format::Format;
pub use reader::Reader;
pub use usot_alloc::stream::*;

use crate::storage::Heap;

const WITHIN_LIMIT: &str = "MAX_ACTORS is the limit, and the heap has no other";

/// A decoder for any packet.
fn full_decoder() -> Decoder<Heap> {
    Decoder::new_in(Heap, MAX_ACTORS).expect(WITHIN_LIMIT)
}
