//! The one container that a scene is built from: a pool of values, each with a node of an [`Index`].

use super::index::{Index, Link, List, Node, State};
use crate::storage::{Fixed, Reserve, Slot, Storage, StorageError, table_bytes};

pub(super) trait Keyed: Slot {
    /// Equal values have equal keys. It does not change while the value is indexed.
    fn key(&self) -> u64;
}

#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub(super) struct Table<S: Storage, T: Keyed> {
    state: State,
    nodes: S::Table<Node>,
    values: S::Table<T>,
}

/// What a table of `T` takes, in bytes.
pub(super) const fn pool_bytes<T>(capacity: usize) -> usize {
    table_bytes::<Node>(capacity) + table_bytes::<T>(capacity)
}

impl<const N: usize, T: Keyed> Table<Fixed<N>, T> {
    pub(super) const fn new() -> Self {
        Self { state: State::new(0), nodes: [Slot::EMPTY; N], values: [Slot::EMPTY; N] }
    }
}

impl<S: Reserve, T: Keyed> Table<S, T> {
    pub(super) fn reserve(storage: &mut S, capacity: usize) -> Result<Self, StorageError> {
        let (nodes, values) = (storage.table(capacity)?, storage.table(capacity)?);
        Ok(Self { state: State::new(0), nodes, values })
    }
}

impl<S: Storage, T: Keyed> Table<S, T> {
    pub(super) fn capacity(&self) -> usize {
        self.nodes.as_ref().len()
    }

    pub(super) const fn len(&self) -> usize {
        self.state.len
    }

    pub(super) fn is_full(&self) -> bool {
        self.len() == self.capacity()
    }

    pub(super) fn clear(&mut self) {
        self.state.clear();
    }

    /// Changes an empty table's hash function, so that keys chosen to collide do not.
    pub(super) fn reseed(&mut self, seed: u32) {
        self.state.seed = seed;
    }

    /// For changes to lists, and for releasing a node.
    #[inline]
    pub(super) fn index(&mut self) -> Index<'_> {
        self.parts().0
    }

    #[inline(always)]
    fn parts(&mut self) -> (Index<'_>, &mut [T]) {
        (Index { state: &mut self.state, nodes: self.nodes.as_mut() }, self.values.as_mut())
    }

    #[inline]
    pub(super) fn get(&self, link: Link) -> Option<&T> {
        self.values.as_ref().get(link.index()).filter(|_| link.index() < self.state.used)
    }

    #[inline]
    pub(super) fn get_mut(&mut self, link: Link) -> Option<&mut T> {
        self.index().touch(link)?;
        self.values.as_mut().get_mut(link.index())
    }

    /// Every value that has been stored, released ones too.
    pub(super) fn all(&self) -> impl Iterator<Item = &T> + Clone {
        self.values.as_ref().iter().take(self.state.used)
    }

    /// Stores and indexes a value.
    pub(super) fn insert(&mut self, value: &T) -> Option<Link> {
        let (mut index, values) = self.parts();
        let link = index.insert(value.key(), &|link| key_at(values, link))?;
        *values.get_mut(link.index())? = *value;
        Some(link)
    }

    pub(super) fn unindex(&mut self, link: Link) {
        if let Some(key) = self.get(link).map(T::key) {
            self.index().unindex(link, key);
        }
    }

    pub(super) fn remove(&mut self, link: Link) {
        self.unindex(link);
        self.index().release(link);
    }

    #[inline]
    pub(super) fn find(&self, key: u64, is_it: impl Fn(&T) -> bool) -> Option<(Link, &T)> {
        let nodes = self.nodes.as_ref();
        let mut link = self.state.first_with(key, nodes);
        loop {
            let value = self.get(link)?;
            if is_it(value) {
                return Some((link, value));
            }
            link = nodes.get(link.index())?.chain.get();
        }
    }

    /// For values that are the same whenever their keys are.
    pub(super) fn find_key(&self, key: u64) -> Option<(Link, &T)> {
        self.find(key, |value| value.key() == key)
    }

    /// See [`Index::spread`].
    pub(super) fn spread(&mut self) {
        let (mut index, values) = self.parts();
        index.spread(|link| key_at(values, link));
    }

    pub(super) fn walk(&self, list: List) -> impl Iterator<Item = (Link, &T)> + Clone {
        let mut next = list.first();
        core::iter::from_fn(move || {
            let (link, value) = (next, self.get(next)?);
            next = self.next(link);
            Some((link, value))
        })
    }

    #[inline]
    pub(super) fn next(&self, link: Link) -> Link {
        self.nodes.as_ref().get(link.index()).map_or(Link::NONE, |node| node.next.get())
    }

    /// The nodes changed since the last [`copy_to`](Self::copy_to), if that is known.
    pub(super) fn touched(&self) -> impl Iterator<Item = Link> + Clone {
        let first = Some(self.state.journal).filter(|&link| link != Link::NONE);
        core::iter::successors(first, |&link| {
            Some(self.nodes.as_ref().get(link.index())?.touched.get()).filter(|&next| next != link)
        })
    }

    pub(super) const fn has_journal(&self) -> bool {
        self.state.has_journal
    }

    /// Makes `twin` equal to this table, by copying what changed since they last were.
    pub(super) fn copy_to(&mut self, twin: &mut Self) {
        let ((mut index, from), (mut twin, to)) = (self.parts(), twin.parts());
        index.copy_to(&mut twin, &mut |at| {
            if let (Some(from), Some(to)) = (from.get(at), to.get_mut(at)) {
                *to = *from;
            }
        });
    }
}

#[inline]
fn key_at<T: Keyed>(values: &[T], link: Link) -> u64 {
    values.get(link.index()).map_or(0, T::key)
}
