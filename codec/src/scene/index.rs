//! Which places of a table are taken, and the lists, the hash index and the journal that run
//! through them. It knows no values, so its code exists once for all tables.
//!
//! The index is a linear hash table with one bucket in each node that has ever been used. So it
//! can grow a bucket at a time, is emptied in constant time, and touches memory in proportion to its
//! content and not its capacity.

use core::mem::replace;

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::storage::slot;

/// A node's position, or none.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Link(u32);

impl Link {
    pub(super) const NONE: Self = Self(0);

    #[inline]
    pub(super) const fn to(index: usize) -> Self {
        Self(index as u32 + 1)
    }

    /// For [`NONE`](Self::NONE), an index beyond any table.
    #[inline]
    pub(super) const fn index(self) -> usize {
        (self.0 as usize).wrapping_sub(1)
    }
}

/// A link takes three bytes in a table, because a record has five.
#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
pub(super) struct StoredLink([u8; 3]);

impl StoredLink {
    pub(super) const NONE: Self = Self([0; 3]);

    #[inline]
    pub(super) const fn new(link: Link) -> Self {
        let [bytes @ .., _] = link.0.to_le_bytes();
        Self(bytes)
    }

    #[inline]
    pub(super) const fn get(&self) -> Link {
        let [a, b, c] = self.0;
        Link(u32::from_le_bytes([a, b, c, 0]))
    }

    /// Gives the link that it was.
    #[inline]
    pub(super) const fn set(&mut self, link: Link) -> Link {
        replace(self, Self::new(link)).get()
    }
}

#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C, align(4))]
pub(super) struct Node {
    /// In whatever [`List`] the node is.
    pub(super) next: StoredLink,
    /// Not about this node: the head of the hash bucket with this node's number.
    pub(super) bucket: StoredLink,
    /// The next node in this node's bucket.
    pub(super) chain: StoredLink,
    /// The next node in the journal. The last one points to itself.
    pub(super) touched: StoredLink,
}

slot!(Node);

/// An ordered list of nodes of one table.
#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
pub(super) struct List {
    first: StoredLink,
    last: StoredLink,
}

impl List {
    pub(super) const EMPTY: Self = Self { first: StoredLink::NONE, last: StoredLink::NONE };

    #[inline]
    pub(super) const fn first(&self) -> Link {
        self.first.get()
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.first() == Link::NONE
    }
}

#[derive(Clone, Copy)]
pub(super) struct State {
    /// How many nodes have been handed out since the table was emptied.
    pub(super) used: usize,
    /// How many nodes have a bucket, which is at least those.
    buckets: usize,
    /// The low bits that can number every bucket.
    mask: usize,
    /// How many nodes have been handed out and not released.
    pub(super) len: usize,
    pub(super) journal: Link,
    pub(super) seed: u32,
    /// Released nodes, oldest first.
    free: List,
    /// Without a journal, any node may differ from the table that this one was copied to.
    pub(super) has_journal: bool,
}

impl State {
    /// Of an empty table. The seed picks the hash function.
    #[inline]
    pub(super) const fn new(seed: u32) -> Self {
        let (journal, free) = (Link::NONE, List::EMPTY);
        Self { used: 0, buckets: 0, mask: 0, len: 0, journal, seed, free, has_journal: false }
    }

    #[inline(never)]
    pub(super) const fn clear(&mut self) {
        *self = Self::new(self.seed);
    }

    #[inline]
    fn bucket_of(&self, key: u64) -> Link {
        let mix = |word: u32| {
            let product = (word ^ self.seed).wrapping_mul(0x9E37_79B9);
            product ^ product >> 16
        };
        let hash = mix(mix(mix(key as u32) ^ (key >> 32) as u32)) as usize & self.mask;
        Link::to(if hash < self.buckets { hash } else { hash & self.mask >> 1 })
    }

    /// An empty table has no bucket, so whatever this reads there leads to no used node.
    #[inline]
    pub(super) fn first_with(&self, key: u64, nodes: &[Node]) -> Link {
        nodes.get(self.bucket_of(key).index()).map_or(Link::NONE, |node| node.bucket.get())
    }
}

/// Gives the key of the value at a place.
pub(super) type Keys<'a> = &'a dyn Fn(Link) -> u64;

/// A table's bookkeeping, lent out for a change.
pub(super) struct Index<'a> {
    pub(super) state: &'a mut State,
    pub(super) nodes: &'a mut [Node],
}

impl Index<'_> {
    /// Every change to a node, or to its value, goes through here.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    pub(super) fn touch(&mut self, link: Link) -> Option<&mut Node> {
        let node = self.nodes.get_mut(link.index())?;
        if self.state.has_journal && node.touched.get() == Link::NONE {
            let last = replace(&mut self.state.journal, link);
            node.touched.set(if last == Link::NONE { link } else { last });
        }
        Some(node)
    }

    /// A place for a value with `key`: one never used if there is one, and else the one released
    /// longest ago.
    pub(super) fn insert(&mut self, key: u64, keys: Keys<'_>) -> Option<Link> {
        let mut link = Link::to(self.state.used);
        if self.state.used < self.nodes.len() {
            if self.state.used == self.state.buckets {
                self.add_bucket(keys);
            }
            self.state.used += 1;
        } else {
            let mut free = self.state.free;
            link = Some(free.first()).filter(|&first| first != Link::NONE)?;
            self.unlink(&mut free, link);
            self.state.free = free;
            self.unindex(link, keys(link));
        }
        self.index(link, key);
        self.state.len += 1;
        Some(link)
    }

    /// Gives back a node that is in no list. It can still be found, until it is unindexed or used
    /// again.
    pub(super) fn release(&mut self, link: Link) {
        let mut free = self.state.free;
        self.push(&mut free, link);
        self.state.free = free;
        self.state.len -= 1;
    }

    fn index(&mut self, link: Link, key: u64) {
        let first = self.touch(self.state.bucket_of(key)).map(|owner| owner.bucket.set(link));
        if let (Some(first), Some(node)) = (first, self.touch(link)) {
            node.chain.set(first);
        }
    }

    pub(super) fn unindex(&mut self, link: Link, key: u64) -> Option<Link> {
        let rest = self.nodes.get(link.index())?.chain.get();
        let bucket = self.state.bucket_of(key);
        let mut at = self.nodes.get(bucket.index())?.bucket.get();
        if at == link {
            return Some(self.touch(bucket)?.bucket.set(rest));
        }
        loop {
            let next = self.nodes.get(at.index())?.chain.get();
            if next == link {
                return Some(self.touch(at)?.chain.set(rest));
            }
            at = next;
        }
    }

    /// The new bucket takes its share from the one whose number differs in the top bit.
    fn add_bucket(&mut self, keys: Keys<'_>) -> Option<()> {
        let new = self.state.buckets;
        let node = self.nodes.get_mut(new)?;
        (node.bucket, node.touched) = (StoredLink::NONE, StoredLink::NONE);
        self.state.buckets += 1;
        self.state.mask |= new;
        let mut link = self.touch(Link::to(new & self.state.mask >> 1))?.bucket.set(Link::NONE);
        loop {
            let next = self.nodes.get(link.index())?.chain.get();
            self.index(link, keys(link));
            link = next;
        }
    }

    /// Adds many buckets at once, in a table that has only been inserted into since it was emptied.
    /// One pass in order costs far less than splitting each bucket.
    #[inline]
    pub(super) fn spread(&mut self, keys: impl Fn(Link) -> u64) {
        const GROWTH: usize = 4;
        let (used, capacity) = (self.state.used, self.nodes.len());
        if used < self.state.buckets || used >= capacity || used == 0 {
            return;
        }
        self.state.buckets = capacity.min(GROWTH * used);
        self.state.mask = self.state.buckets.next_power_of_two() - 1;
        for node in self.nodes.iter_mut().take(self.state.buckets) {
            (node.bucket, node.touched) = (StoredLink::NONE, StoredLink::NONE);
        }
        (0..used).map(Link::to).for_each(|link| self.index(link, keys(link)));
    }

    /// Puts `link` behind `previous`, or first if that is none.
    pub(super) fn link_after(&mut self, list: &mut List, previous: Link, link: Link) {
        let next = self.touch(previous).map_or(&mut list.first, |node| &mut node.next).set(link);
        if let Some(node) = self.touch(link) {
            node.next.set(next);
        }
        if next == Link::NONE {
            list.last.set(link);
        }
    }

    pub(super) fn push(&mut self, list: &mut List, link: Link) {
        self.link_after(list, list.last.get(), link);
    }

    /// Takes `link` out of a list that it is in.
    pub(super) fn unlink(&mut self, list: &mut List, link: Link) {
        let (mut previous, mut at) = (Link::NONE, list.first());
        while let Some(next) = self.nodes.get(at.index()).map(|node| node.next.get()) {
            if at == link {
                self.touch(previous).map_or(&mut list.first, |node| &mut node.next).set(next);
                if next == Link::NONE {
                    list.last.set(previous);
                }
                return;
            }
            (previous, at) = (at, next);
        }
    }

    /// Makes `twin` equal to this, and starts a journal in both. `copy` is told each place that has
    /// changed since they last were equal.
    pub(super) fn copy_to(&mut self, twin: &mut Index<'_>, copy: &mut dyn FnMut(usize)) {
        let mut unjournalled = 0..if self.state.has_journal { 0 } else { self.state.buckets };
        let mut link = self.state.journal;
        loop {
            let at = unjournalled.next().unwrap_or(link.index());
            let (Some(from), Some(to)) = (self.nodes.get_mut(at), twin.nodes.get_mut(at)) else {
                break;
            };
            let next = from.touched.set(Link::NONE);
            *to = *from;
            copy(at);
            link = if next == link { Link::NONE } else { next };
        }
        (self.state.has_journal, self.state.journal) = (true, Link::NONE);
        *twin.state = *self.state;
    }
}
