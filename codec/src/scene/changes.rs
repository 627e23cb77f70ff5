//! What a commit changed, found by comparing the nodes that it touched with their old selves.

use core::fmt;

use super::{RecordId, Scene, SceneStorage, Tile};

/// One difference between two scenes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Change {
    /// Forget all that was drawn, resource indices too, and read the scene afresh. It comes alone.
    Everything,
    /// A record is gone. A replaced one is removed, and its successor added.
    Removed(RecordId),
    /// A record is new.
    Added(RecordId),
    /// A record has other fields, or is in another tile.
    Updated(RecordId),
    /// A tile has other surfaces, other records or another order. It may be new, or gone.
    Tile(Tile),
}

/// The scene that has just been committed, and how it differs from the one before.
pub struct Changes<'a, S: SceneStorage> {
    pub(super) before: &'a Scene<S>,
    pub(super) after: &'a Scene<S>,
}

impl<'a, S: SceneStorage> Changes<'a, S> {
    /// The scene as it is now.
    pub const fn scene(&self) -> &'a Scene<S> {
        self.after
    }

    /// Each difference once, removals first. The cost follows the transaction, not the scene.
    pub fn iter(&self) -> impl Iterator<Item = Change> + use<'a, S> {
        let (before, after) = (self.before, self.after);
        let records = move |scene: &'a Scene<S>| {
            let nodes = after.records.touched().filter_map(|link| scene.records.get(link));
            nodes.filter(|record| record.is_live()).map(|record| record.id())
        };
        let tiles = move |scene: &'a Scene<S>| {
            let nodes = after.tiles.touched().filter_map(|link| scene.tiles.get(link));
            nodes.filter(|tile| !tile.is_empty()).map(|tile| tile.position.tile())
        };
        let ids = |scene: &'a Scene<S>, tile| scene.records(tile).map(|record| record.id);

        let removed =
            records(before).filter(move |&id| after.record(id).is_none()).map(Change::Removed);
        let added_or_updated = records(after).filter_map(move |id| match before.existing(id) {
            Err(_) => Some(Change::Added(id)),
            old => (old != after.existing(id)).then_some(Change::Updated(id)),
        });
        let gone = tiles(before).filter(move |&tile| after.find_tile(tile).is_none());
        let different = tiles(after).filter(move |&tile| {
            !before.surfaces(tile).eq(after.surfaces(tile))
                || !ids(before, tile).eq(ids(after, tile))
        });
        let everything = (!after.records.has_journal()).then_some(Change::Everything);
        everything
            .into_iter()
            .chain(removed)
            .chain(added_or_updated)
            .chain(gone.chain(different).map(Change::Tile))
    }
}

impl<S: SceneStorage> fmt::Debug for Changes<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
