//! Readers with room for any level.

use usot_alloc::stream::{Decoder, MAX_ACTORS};

use crate::link::Unpacker;
use crate::storage::Heap;

const WITHIN_LIMIT: &str = "MAX_ACTORS is the limit, and the heap has no other";

pub(super) fn full_decoder() -> Decoder<Heap> {
    Decoder::new_in(Heap, MAX_ACTORS).expect(WITHIN_LIMIT)
}

pub(super) fn full_unpacker() -> Unpacker<Heap> {
    Unpacker::new_in(Heap, MAX_ACTORS).expect(WITHIN_LIMIT)
}
