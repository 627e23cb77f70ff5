//! Everything that changes an observation's table, for a recorder.

use alloc::boxed::Box;
use core::fmt;

use super::Level;
use crate::stream::Packet;
use crate::time::Instant;

/// One change to an observation's table. Unlike an [`Event`](super::Event), none is ever dropped.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Entry<'a> {
    /// A catalog has been installed, and this is the level with nothing else in it.
    Catalog(&'a Level),
    /// A packet has been applied. While polling, packets are made from the snapshots.
    Packet(&'a Packet<'a>),
    /// The table has gone stale.
    Stale,
}

type Write = dyn FnMut(Entry<'_>, Instant) + Send;

#[derive(Default)]
pub(super) struct Journal {
    pub(super) write: Option<Box<Write>>,
    latest: Instant,
}

impl Journal {
    /// The times never run backwards, though a packet that beat its catalog is written after it.
    pub(super) fn note(&mut self, entry: Entry<'_>, time: Instant) {
        self.latest = self.latest.max(time);
        if let Some(write) = &mut self.write {
            write(entry, self.latest);
        }
    }
}

impl fmt::Debug for Journal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Journal").field("latest", &self.latest).finish_non_exhaustive()
    }
}
