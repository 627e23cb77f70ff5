//! The rows that are worth a look, so that actors that have left cost nothing.

use core::ops::Range;

use fixedbitset::{Block, FixedBitSet};

/// In microseconds. A source says each name several times in this, and a relay each withdrawal.
const TERM: i64 = 3_000_000;

/// The rows that have a pose, and those that the source has lately named or withdrawn.
#[derive(Clone, Debug, Default)]
pub(super) struct Living {
    rows: FixedBitSet,
    /// In the current term.
    mentioned: FixedBitSet,
    term_began: i64,
    /// Some row has left since this was last taken.
    pub(super) has_retired: bool,
}

impl Living {
    /// For a row that has a pose.
    #[inline]
    pub(super) fn insert(&mut self, row: usize) {
        self.rows.grow_and_insert(row);
    }

    pub(super) fn mention(&mut self, row: usize) {
        self.insert(row);
        self.mentioned.grow_and_insert(row);
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        self.spans(0..self.rows.len()).flatten().filter(|&row| self.rows.contains(row))
    }

    /// Stretches of `range` that hold all of its living rows, and few others.
    #[inline]
    pub(super) fn spans(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> + Clone {
        const BITS: usize = Block::BITS as usize;
        let blocks = self.rows.as_slice().iter().enumerate();
        let blocks = blocks.take(range.end.div_ceil(BITS)).skip(range.start / BITS);
        blocks.filter(|(_, block)| **block != 0).map(move |(at, block)| {
            let (first, end) = (block.trailing_zeros(), Block::BITS - block.leading_zeros());
            let start = (at * BITS + first as usize).max(range.start);
            start.min(range.end)..(at * BITS + end as usize).clamp(start.min(range.end), range.end)
        })
    }

    pub(super) const fn is_term_over(&self, now: i64) -> bool {
        now < self.term_began || now - self.term_began > TERM
    }

    /// The rows that go on into the next term. The last to leave stay, so that a relay of them still
    /// shows that its source is there.
    pub(super) fn next_term(&self, now: i64, has_pose: impl Fn(usize) -> bool) -> Self {
        let stays = |&row: &usize| has_pose(row) || self.mentioned.contains(row);
        let rows: FixedBitSet = self.iter().filter(stays).collect();
        let rows = if rows.is_clear() { self.rows.clone() } else { rows };
        let has_retired = self.has_retired || rows.count_ones(..) < self.rows.count_ones(..);
        Self { rows, mentioned: FixedBitSet::new(), term_began: now, has_retired }
    }
}
