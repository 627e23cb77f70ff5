//! Where a type keeps its tables: all of [`usot_codec::storage`], and the [`Heap`].

use alloc::boxed::Box;
#[cfg(not(target_has_atomic = "ptr"))]
pub(crate) use alloc::rc::Rc as Shared;
#[cfg(target_has_atomic = "ptr")]
pub(crate) use alloc::sync::Arc as Shared;

use zerocopy::FromZeros;

pub use usot_codec::storage::*;

/// Tables on the heap. They are allocated once, and never pass through the stack.
///
/// They are allocated as zeros, so on a desktop a large table takes memory only as it fills.
///
/// ```
/// use usot_alloc::storage::Heap;
/// use usot_alloc::stream::{MAX_ACTORS, Tracker};
///
/// let tracker = Tracker::new_in(Heap, MAX_ACTORS)?;
/// assert_eq!(tracker.capacity(), 16_384);
/// # Ok::<(), usot_alloc::storage::StorageError>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Heap;

impl Storage for Heap {
    type Table<T: Slot> = Box<[T]>;
    type Bytes<const EACH: usize, const EXTRA: usize> = Box<[u8]>;
}

impl Reserve for Heap {
    fn table<T: Slot>(&mut self, capacity: usize) -> Result<Box<[T]>, StorageError> {
        <[T]>::new_box_zeroed_with_elems(capacity).map_err(|_| StorageError::TooSmall)
    }

    fn bytes<const EACH: usize, const EXTRA: usize>(
        &mut self,
        capacity: usize,
    ) -> Result<Box<[u8]>, StorageError> {
        self.table(capacity.saturating_mul(EACH).saturating_add(EXTRA))
    }
}

#[cfg(test)]
mod tests {
    extern crate std;

    use super::*;
    use crate::stream::{Decoder, MAX_ACTORS, Tracker};

    #[test]
    fn a_full_size_decoder_and_tracker_are_built_on_a_small_stack() {
        let build = || {
            let decoder = Decoder::new_in(Heap, MAX_ACTORS).unwrap();
            let tracker = Tracker::new_in(Heap, MAX_ACTORS).unwrap();
            (decoder.capacity(), tracker.capacity())
        };
        let thread = std::thread::Builder::new().stack_size(64 << 10).spawn(build).unwrap();
        assert_eq!(thread.join().unwrap(), (MAX_ACTORS, MAX_ACTORS));
    }
}
