//! The names that a beacon or a link has said, as a catalog.

use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use crate::beacon::Names;
use crate::editor::catalog::{Actor, Catalog};
use crate::stream::Pose;

/// The names of one run.
#[derive(Clone, Debug, Default)]
pub(super) struct Announced {
    pub(super) run: u32,
    pub(super) names: BTreeMap<u16, String>,
    /// Whose name is coming in pieces, and how much of it has.
    piece: (u16, Vec<u8>),
}

impl Announced {
    pub(super) fn of(run: u32) -> Self {
        Self { run, ..Self::default() }
    }

    /// Gives the indices that are named for the first time.
    pub(super) fn learn(&mut self, names: &Names<'_>) -> Vec<u16> {
        let mut learnt = Vec::new();
        for piece in names.pieces().filter(|piece| !self.names.contains_key(&piece.index.0)) {
            let (index, bytes) = &mut self.piece;
            if piece.offset == 0 {
                (*index, *bytes) = (piece.index.0, Vec::new());
            } else if (*index, bytes.len()) != (piece.index.0, piece.offset.into()) {
                continue;
            }
            bytes.extend(piece.bytes);
            if piece.is_last {
                learnt
                    .push((*index, String::from_utf8_lossy(&core::mem::take(bytes)).into_owned()));
            }
        }
        let indices = learnt.iter().map(|&(index, _)| index).collect();
        self.names.extend(learnt);
        indices
    }

    /// Makes `catalog` have at least `len` actors. One with no name goes by its index.
    pub(super) fn extend(&self, catalog: &mut Catalog, len: usize) {
        let indices = catalog.actors.len() as u16..len as u16;
        catalog.actors.extend(indices.map(|index| self.actor(index)));
    }

    pub(super) fn actor(&self, index: u16) -> Actor {
        let name = self.names.get(&index).cloned();
        let path = name.clone().unwrap_or_else(|| index.to_string());
        Actor::new(path, name.unwrap_or_default(), String::new(), Pose::default())
    }
}
