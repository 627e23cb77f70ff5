//! Tables that grow, so that a host with many peers holds for each only what its actors need.

use crate::storage::{Reserve, StorageError};

/// It keeps what it holds, at any point of its work.
pub trait Grow<S: Reserve> {
    /// Moves to tables for `capacity` actors, which must be no fewer than it has room for.
    fn grow_in(&mut self, storage: &mut S, capacity: usize) -> Result<(), StorageError>;
}

pub(crate) fn move_to<T: Copy, A: AsRef<[T]> + AsMut<[T]>>(table: &mut A, mut larger: A) {
    larger.as_mut().iter_mut().zip(table.as_ref()).for_each(|(new, old)| *new = *old);
    *table = larger;
}
