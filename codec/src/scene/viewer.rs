//! What one viewer may see, and how soon.

use super::{Record, Tile};

/// How soon a changed tile should be sent, when the budget does not reach for all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Priority {
    /// Yields to others for up to 32 ticks.
    Low,
    /// Yields to others for up to 8 ticks.
    #[default]
    Normal,
    /// Yields only to tiles that have waited longer than that.
    High,
}

/// What one viewer may see.
///
/// A closure `|tile: Tile, record: &Record| -> bool` is a viewer too. It hides only records, so to
/// hide surfaces, implement [`sees_tile`](Self::sees_tile).
///
/// What it hides never reaches the wire: not the record, nor a resource name or a tile that only
/// hidden records have. When its answers change, call [`Publisher::refilter`](super::Publisher::refilter).
pub trait Viewer {
    /// Whether this record may be sent, in a tile that may.
    fn sees(&self, tile: Tile, record: &Record) -> bool;

    /// Whether anything of this tile may be sent, its surfaces included.
    fn sees_tile(&self, tile: Tile) -> bool {
        let _ = tile;
        true
    }

    /// How urgent a change in this tile is.
    fn priority(&self, tile: Tile) -> Priority {
        let _ = tile;
        Priority::Normal
    }
}

impl<F: Fn(Tile, &Record) -> bool> Viewer for F {
    fn sees(&self, tile: Tile, record: &Record) -> bool {
        self(tile, record)
    }
}

/// The viewer from whom nothing is hidden.
#[derive(Clone, Copy, Debug, Default)]
pub struct SeesAll;

impl Viewer for SeesAll {
    fn sees(&self, _: Tile, _: &Record) -> bool {
        true
    }
}
