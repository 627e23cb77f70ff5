//! The tiles that wait to be sent, earliest deadline first.
//!
//! A priority is only a nearer or farther deadline, so a tile that has waited long enough comes
//! before all that changed after it, and none starves.

use zerocopy::little_endian::U64;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use super::Priority;
use super::index::List;
use super::stored::TileKey;
use super::table::{Keyed, Table};
use crate::storage::{Storage, slot};

#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub(super) struct Waiting {
    tile: TileKey,
    deadline: U64,
}

slot!(Waiting);

impl Keyed for Waiting {
    fn key(&self) -> u64 {
        self.tile.key()
    }
}

pub(super) struct Queue<S: Storage> {
    /// One for each priority, and each in the order of its deadlines.
    lanes: [List; 3],
    table: Table<S, Waiting>,
}

impl<S: Storage> Queue<S> {
    pub(super) const fn new(table: Table<S, Waiting>) -> Self {
        Self { lanes: [List::EMPTY; 3], table }
    }

    pub(super) fn clear(&mut self) {
        self.lanes = [List::EMPTY; 3];
        self.table.clear();
    }

    pub(super) const fn is_empty(&self) -> bool {
        self.table.len() == 0
    }

    /// A tile that is waiting already keeps its turn. `None` if the queue is full.
    pub(super) fn push(&mut self, tile: TileKey, priority: Priority, tick: u64) -> Option<()> {
        if self.table.find_key(tile.key()).is_none() {
            let [high, normal, low] = &mut self.lanes;
            let (lane, ticks) = match priority {
                Priority::High => (high, 0),
                Priority::Normal => (normal, 8),
                Priority::Low => (low, 32),
            };
            let link = self.table.insert(&Waiting { tile, deadline: (tick + ticks).into() })?;
            self.table.index().push(lane, link);
        }
        Some(())
    }

    pub(super) fn pop(&mut self) -> Option<TileKey> {
        let heads =
            self.lanes.iter_mut().filter_map(|lane| Some((*self.table.get(lane.first())?, lane)));
        let (waiting, lane) = heads.min_by_key(|(waiting, _)| waiting.deadline.get())?;
        let link = lane.first();
        self.table.index().unlink(lane, link);
        self.table.remove(link);
        if self.is_empty() {
            // Starting again at the first node keeps a short queue in a few cache lines.
            self.clear();
        }
        Some(waiting.tile)
    }
}
