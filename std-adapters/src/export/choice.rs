//! The actors that a user has named.

use crate::editor::{Level, LookupError};
use crate::stream::ActorIndex;

/// With no names, everyone is chosen.
#[derive(Debug, Default)]
pub(super) struct Choice {
    names: Vec<Name>,
    /// In the latest table, sorted.
    indices: Vec<ActorIndex>,
}

#[derive(Debug)]
struct Name {
    text: String,
    /// Why it has given no actor in any table so far.
    failure: Option<LookupError>,
    /// In a table with no names, the index that it stands for, until that has a pose.
    awaited: Option<ActorIndex>,
}

impl Choice {
    pub(super) fn add(&mut self, text: String) {
        let failure = Some(LookupError::NotFound(text.clone()));
        self.names.push(Name { text, failure, awaited: None });
    }

    pub(super) fn look_up(&mut self, level: &Level) {
        self.indices.clear();
        for name in &mut self.names {
            let found = level.index_of(&name.text);
            self.indices.extend(found.as_ref().ok());
            name.awaited = found.as_ref().ok().copied();
            if let (Some(failure), Err(latest)) = (&mut name.failure, found)
                && !matches!(failure, LookupError::Ambiguous(..))
            {
                *failure = match level.catalog() {
                    Some(catalog) => catalog.advise(latest),
                    None => latest,
                };
            }
        }
        self.indices.sort_unstable();
    }

    pub(super) fn note_poses(&mut self, level: &Level) {
        for name in self.names.iter_mut().filter(|name| name.failure.is_some()) {
            if name.awaited.and_then(|index| level.tracker().pose(index)).is_some() {
                name.failure = None;
            }
        }
    }

    pub(super) fn contains(&self, index: ActorIndex) -> bool {
        self.names.is_empty() || self.indices.binary_search(&index).is_ok()
    }

    pub(super) fn failures(&self) -> impl Iterator<Item = &LookupError> {
        self.names.iter().filter_map(|name| name.failure.as_ref())
    }
}
