//! Each peer's tables begin small, and double as its actors need.

use usot_codec::internal::Grow;

use crate::storage::Heap;
use crate::stream::MAX_ACTORS;

/// For so many actors at first.
pub(super) const FIRST: usize = 32;
pub(super) const WITHIN_LIMIT: &str = "MAX_ACTORS is the limit, and the heap has no other";

/// Gives `tables`, which hold `capacity` actors, room for `len`, or for as many as there can be.
pub(super) fn make_room(tables: &mut impl Grow<Heap>, capacity: usize, len: usize) {
    if capacity < len.min(MAX_ACTORS) {
        tables.grow_in(&mut Heap, len.next_power_of_two().min(MAX_ACTORS)).expect(WITHIN_LIMIT);
    }
}
