//! The one container that a scene is built from: a pool of nodes, with lists and a hash index
//! threaded through the nodes themselves.
//!
//! The index is a linear hash table with one bucket in each node that has ever been used. So it
//! can grow a bucket at a time, is emptied in constant time, and touches memory in proportion to its
//! content and not its capacity.

use core::marker::PhantomData;

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use crate::storage::{Slot, Storage};

/// A node's position, or none. It takes three bytes because a record has five of these.
#[derive(Clone, Copy, PartialEq, Eq, FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub(super) struct Link([u8; 3]);

impl Link {
    pub(super) const NONE: Self = Self([0; 3]);

    #[inline]
    pub(super) const fn to(index: usize) -> Self {
        let [a, b, c, _] = (index as u32 + 1).to_le_bytes();
        Self([a, b, c])
    }

    /// For [`NONE`](Self::NONE), an index beyond any table.
    #[inline]
    pub(super) const fn index(self) -> usize {
        let [a, b, c] = self.0;
        (u32::from_le_bytes([a, b, c, 0]) as usize).wrapping_sub(1)
    }
}

#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub(super) struct Node<T> {
    value: T,
    /// In whatever [`List`] the node is.
    next: Link,
    /// Not about this node: the head of the hash bucket with this node's number.
    bucket: Link,
    /// The next node in this node's bucket.
    chain: Link,
    /// The next node in the journal. The last one points to itself.
    touched: Link,
}

pub(super) trait Keyed: Copy {
    /// Equal values have equal keys. It does not change while the value is indexed.
    fn key(&self) -> u64;
}

/// An ordered list of nodes of one table.
#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub(super) struct List {
    pub(super) first: Link,
    last: Link,
}

impl List {
    pub(super) const EMPTY: Self = Self { first: Link::NONE, last: Link::NONE };

    pub(super) fn is_empty(self) -> bool {
        self.first == Link::NONE
    }
}

#[derive(Clone, Copy)]
struct State {
    /// How many nodes have been handed out since the table was emptied.
    used: usize,
    /// How many nodes have a bucket, which is at least those.
    buckets: usize,
    /// How many have been handed out and not released.
    len: usize,
    /// Released nodes, oldest first.
    free: List,
    /// Without a journal, any node may differ from the table that this one was copied to.
    has_journal: bool,
    journal: Link,
    seed: u64,
}

impl State {
    const EMPTY: Self = Self {
        used: 0,
        buckets: 0,
        len: 0,
        free: List::EMPTY,
        has_journal: false,
        journal: Link::NONE,
        seed: 0,
    };
}

pub(super) struct Table<S: Storage, T>
where
    Node<T>: Slot,
{
    state: State,
    nodes: S::Table<Node<T>>,
    value: PhantomData<T>,
}

impl<S: Storage, T: Keyed> Table<S, T>
where
    Node<T>: Slot,
{
    pub(super) const fn new(nodes: S::Table<Node<T>>) -> Self {
        Self { state: State::EMPTY, nodes, value: PhantomData }
    }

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
        self.state = State { seed: self.state.seed, ..State::EMPTY };
    }

    /// Empties the table and changes its hash function, so that keys chosen to collide do not.
    pub(super) fn reseed(&mut self, seed: u64) {
        self.state = State { seed, ..State::EMPTY };
    }

    #[inline]
    fn node(&self, link: Link) -> Option<&Node<T>> {
        self.nodes.as_ref().get(..self.state.used)?.get(link.index())
    }

    /// Every change to a node goes through here.
    #[inline]
    fn change(&mut self, link: Link, change: impl FnOnce(&mut Node<T>)) {
        if let Some(node) = self.node_mut(link) {
            change(node);
        }
    }

    fn node_mut(&mut self, link: Link) -> Option<&mut Node<T>> {
        let node = self.nodes.as_mut().get_mut(link.index())?;
        if self.state.has_journal && node.touched == Link::NONE {
            node.touched = if self.state.journal == Link::NONE { link } else { self.state.journal };
            self.state.journal = link;
        }
        Some(node)
    }

    #[inline]
    pub(super) fn get(&self, link: Link) -> Option<&T> {
        self.node(link).map(|node| &node.value)
    }

    #[inline]
    pub(super) fn get_mut(&mut self, link: Link) -> Option<&mut T> {
        self.node_mut(link).map(|node| &mut node.value)
    }

    /// Every node that has been used, released ones too.
    pub(super) fn all(&self) -> impl Iterator<Item = &T> + Clone {
        self.nodes.as_ref().iter().take(self.state.used).map(|node| &node.value)
    }

    /// Stores and indexes a value. It takes a node never used if there is one, and else the one
    /// released longest ago.
    pub(super) fn insert(&mut self, value: T) -> Option<Link> {
        let mut link = Link::to(self.state.used);
        if self.state.used < self.capacity() {
            if self.state.used == self.state.buckets {
                self.add_bucket();
            }
            self.state.used += 1;
        } else {
            let mut free = self.state.free;
            link = self.pop(&mut free)?;
            self.state.free = free;
            self.unindex(link);
        }
        self.change(link, |node| node.value = value);
        self.index(link, value.key());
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

    pub(super) fn remove(&mut self, link: Link) {
        self.unindex(link);
        self.release(link);
    }

    pub(super) fn find(&self, key: u64, is_it: impl Fn(&T) -> bool) -> Option<(Link, &T)> {
        let mut link = self.first_in(self.bucket_of(key));
        loop {
            let node = self.node(link)?;
            if is_it(&node.value) {
                return Some((link, &node.value));
            }
            link = node.chain;
        }
    }

    /// For values that are the same whenever their keys are.
    pub(super) fn find_key(&self, key: u64) -> Option<(Link, &T)> {
        self.find(key, |value| value.key() == key)
    }

    fn bucket_of(&self, key: u64) -> Link {
        const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
        let mixed = (key ^ self.state.seed).wrapping_mul(ODD);
        let hash = ((mixed ^ mixed >> 32).wrapping_mul(ODD) >> 32) as usize;
        let mask = self.state.buckets.next_power_of_two() - 1;
        Link::to(if hash & mask < self.state.buckets { hash & mask } else { hash & mask >> 1 })
    }

    /// An empty table has no bucket, so whatever this reads there leads to no node.
    #[inline]
    fn first_in(&self, bucket: Link) -> Link {
        self.nodes.as_ref().get(bucket.index()).map_or(Link::NONE, |node| node.bucket)
    }

    fn index(&mut self, link: Link, key: u64) {
        let mut first = Link::NONE;
        self.change(self.bucket_of(key), |node| first = core::mem::replace(&mut node.bucket, link));
        self.change(link, |node| node.chain = first);
    }

    pub(super) fn unindex(&mut self, link: Link) {
        let Some((key, rest)) = self.node(link).map(|node| (node.value.key(), node.chain)) else {
            return;
        };
        let bucket = self.bucket_of(key);
        let mut at = self.first_in(bucket);
        if at == link {
            return self.change(bucket, |node| node.bucket = rest);
        }
        while let Some(next) = self.node(at).map(|node| node.chain) {
            if next == link {
                return self.change(at, |node| node.chain = rest);
            }
            at = next;
        }
    }

    /// The new bucket takes its share from the one whose number differs in the top bit.
    fn add_bucket(&mut self) {
        let new = self.state.buckets;
        if let Some(node) = self.nodes.as_mut().get_mut(new) {
            (node.bucket, node.touched) = (Link::NONE, Link::NONE);
        }
        self.state.buckets += 1;
        let Some(top_bit) = new.checked_ilog2() else { return };
        let mut link = Link::NONE;
        self.change(Link::to(new ^ 1 << top_bit), |node| {
            link = core::mem::replace(&mut node.bucket, Link::NONE)
        });
        while let Some((key, next)) = self.node(link).map(|node| (node.value.key(), node.chain)) {
            self.index(link, key);
            link = next;
        }
    }

    /// Adds many buckets at once if none is spare, in a table that has only been inserted into since
    /// it was emptied. One pass in order costs far fewer cache misses than splitting each bucket.
    pub(super) fn spread(&mut self) {
        const GROWTH: usize = 4;
        let (used, capacity) = (self.state.used, self.capacity());
        if used < self.state.buckets || used >= capacity {
            return;
        }
        self.state.buckets = capacity.min(GROWTH * used);
        for node in self.nodes.as_mut().iter_mut().take(self.state.buckets) {
            (node.bucket, node.touched) = (Link::NONE, Link::NONE);
        }
        for link in (0..used).map(Link::to) {
            if let Some(key) = self.get(link).map(T::key) {
                self.index(link, key);
            }
        }
    }

    pub(super) fn walk(&self, list: List) -> impl Iterator<Item = (Link, &T)> + Clone {
        let mut next = list.first;
        core::iter::from_fn(move || {
            let (link, node) = (next, self.node(next)?);
            next = node.next;
            Some((link, &node.value))
        })
    }

    pub(super) fn next(&self, link: Link) -> Link {
        self.node(link).map_or(Link::NONE, |node| node.next)
    }

    /// Puts `link` behind `previous`, or first if that is none.
    pub(super) fn link_after(&mut self, list: &mut List, previous: Link, link: Link) {
        let next = match self.node_mut(previous) {
            Some(node) => core::mem::replace(&mut node.next, link),
            None => core::mem::replace(&mut list.first, link),
        };
        self.change(link, |node| node.next = next);
        if next == Link::NONE {
            list.last = link;
        }
    }

    pub(super) fn push(&mut self, list: &mut List, link: Link) {
        self.link_after(list, list.last, link);
    }

    pub(super) fn pop(&mut self, list: &mut List) -> Option<Link> {
        let first = Some(list.first).filter(|_| !list.is_empty())?;
        self.unlink(list, first);
        Some(first)
    }

    /// Takes `link` out of a list that it is in.
    pub(super) fn unlink(&mut self, list: &mut List, link: Link) {
        let before = self.walk(*list).take_while(|&(other, _)| other != link).last();
        let (previous, next) = (before.map_or(Link::NONE, |(link, _)| link), self.next(link));
        match self.node_mut(previous) {
            Some(node) => node.next = next,
            None => list.first = next,
        }
        if next == Link::NONE {
            list.last = previous;
        }
    }

    /// The nodes changed since the last [`copy_to`](Self::copy_to), if that is known.
    pub(super) fn touched(&self) -> impl Iterator<Item = Link> + Clone {
        let first = Some(self.state.journal).filter(|&link| link != Link::NONE);
        core::iter::successors(first, |&link| {
            Some(self.nodes.as_ref().get(link.index())?.touched).filter(|&next| next != link)
        })
    }

    pub(super) const fn has_journal(&self) -> bool {
        self.state.has_journal
    }

    /// Makes `twin` equal to this table, by copying what changed since they last were, and starts
    /// a journal in both.
    pub(super) fn copy_to(&mut self, twin: &mut Self) {
        let (from, to) = (self.nodes.as_mut(), twin.nodes.as_mut());
        if !self.state.has_journal {
            to.iter_mut().zip(&*from).take(self.state.buckets).for_each(|(to, from)| *to = *from);
        }
        let mut link = self.state.journal;
        while let (Some(from), Some(to)) = (from.get_mut(link.index()), to.get_mut(link.index())) {
            let next = core::mem::replace(&mut from.touched, Link::NONE);
            *to = *from;
            link = if next == link { Link::NONE } else { next };
        }
        (self.state.has_journal, self.state.journal) = (true, Link::NONE);
        twin.state = self.state;
    }
}
