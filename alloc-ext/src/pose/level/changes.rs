//! What the latest step did to a level.

use alloc::vec::Vec;

/// An actor's place in a [`Level`](super::Level). It is the stream's index, or for an editor a number
/// that the actor keeps through every catalog. It passes to another actor only with a
/// [`Change::Named`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RowId(pub u16);

impl From<RowId> for usize {
    fn from(row: RowId) -> Self {
        row.0.into()
    }
}

/// One thing that a step did. Those of a step come in the order of the variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// No actor travelled from its last pose to its next.
    Jump,
    /// The actor had a pose to act on, and has none now.
    Lost(RowId),
    /// The row has a name, has another, or is described by a new catalog.
    Named(RowId),
    /// The actor has been given a pose, or its last one is vouched for again after it was lost.
    Moved(RowId),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Changes {
    /// The step was a sample, and is believed.
    pub(super) is_sample: bool,
    pub(super) has_jumped: bool,
    pub(super) lost: Vec<RowId>,
    pub(super) named: Vec<RowId>,
    pub(super) moved: Vec<RowId>,
    /// So many rows from the first on have moved, and are not listed.
    pub(super) all_moved: u16,
}

impl Changes {
    pub(super) fn clear(&mut self) {
        self.is_sample = false;
        self.has_jumped = false;
        self.lost.clear();
        self.named.clear();
        self.moved.clear();
        self.all_moved = 0;
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Change> {
        (self.has_jumped.then_some(Change::Jump).into_iter())
            .chain(self.lost.iter().copied().map(Change::Lost))
            .chain(self.named.iter().copied().map(Change::Named))
            .chain(self.moved.iter().copied().map(Change::Moved))
            .chain((0..self.all_moved).map(RowId).map(Change::Moved))
    }
}

/// The changes so far, for a consumer that wants only the latest state and may miss steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::pose) struct Totals {
    pub(in crate::pose) samples: u64,
    pub(in crate::pose) jumps: u64,
    /// Steps after which a name may find another row.
    pub(in crate::pose) namings: u64,
    /// Steps after which a row may be another actor's.
    pub(in crate::pose) reindexings: u64,
    /// Steps from which on a live source's times owe nothing to those before.
    pub(in crate::pose) clocks: u64,
}

/// What has become of a source's packets, or of its frames of poses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LevelStats {
    /// Those that were believed, heartbeats included and resets not.
    pub packets: u64,
    /// Poses in those.
    pub records: u64,
    /// Resets obeyed.
    pub resets: u64,
    /// Sound packets refused.
    pub rejected: u64,
    /// Places where the sequence skipped.
    pub sequence_gaps: u64,
    /// Sequence numbers skipped in all.
    pub missed_packets: u64,
    /// Frames of another sender than the one that is followed.
    pub foreign_frames: u64,
    /// Catalogs of an editor or an import.
    pub catalogs: u64,
    /// Times that the sender started again.
    pub restarts: u64,
}
