//! Telling new items from those that snapshots repeat.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

/// The keys that have been seen lately: at least the last [`KEPT`], and all of the last snapshot.
#[derive(Clone, Debug, Default)]
pub(crate) struct Seen<K> {
    newer: BTreeSet<K>,
    older: BTreeSet<K>,
}

const KEPT: usize = 4096;

impl<K: Ord> Seen<K> {
    /// Those of one snapshot's items that have not been seen.
    pub(crate) fn fresh<'a, T>(&mut self, items: &'a [T], key: impl Fn(&T) -> K) -> Vec<&'a T> {
        if self.newer.len() >= KEPT {
            self.older = core::mem::take(&mut self.newer);
        }
        let is_fresh = |item: &&T| {
            let key = key(item);
            let is_old = self.older.contains(&key);
            self.newer.insert(key) && !is_old
        };
        items.iter().filter(is_fresh).collect()
    }
}
