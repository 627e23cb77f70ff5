//! The names that a beacon or a link has said.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use usot_codec::internal::NameJoiner;

use crate::beacon::Names;

/// The names of one run.
#[derive(Clone, Debug, Default)]
pub(super) struct RunNames {
    pub(super) run: u32,
    pub(super) by_index: BTreeMap<u16, String>,
    pub(super) by_name: BTreeMap<String, u16>,
    joiner: NameJoiner,
    /// As much of a name as has come.
    open: Vec<u8>,
}

impl RunNames {
    pub(super) fn of(run: u32) -> Self {
        Self { run, ..Self::default() }
    }

    /// Whether the frame may say a name that is new.
    pub(super) fn would_learn(&self, names: &Names<'_>) -> bool {
        self.run != names.run() || names.pieces().any(|it| !self.by_index.contains_key(&it.index.0))
    }

    /// Gives the indices that are named for the first time.
    pub(super) fn learn(&mut self, names: &Names<'_>) -> Vec<u16> {
        let mut learnt = Vec::new();
        for piece in names.pieces() {
            let index = piece.index.0;
            if self.by_index.contains_key(&index) || !self.joiner.accepts(&piece) {
                continue;
            }
            self.open.truncate(piece.offset.into());
            self.open.extend(piece.bytes);
            if piece.is_last && !self.open.is_empty() {
                let name = String::from_utf8_lossy(&self.open).into_owned();
                self.by_name.entry(name.clone()).or_insert(index);
                self.by_index.insert(index, name);
                learnt.push(index);
            }
        }
        learnt
    }
}
