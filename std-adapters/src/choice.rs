//! The actors that a user has named.

use usot_alloc::stream::ActorIndex;

use crate::editor::{Level, LookupError};

/// With no names, everyone is chosen.
#[derive(Debug)]
pub(crate) struct Choice {
    names: Vec<Name>,
    /// In the current table, sorted.
    indices: Vec<ActorIndex>,
    names_version: Option<u64>,
}

#[derive(Debug)]
struct Name {
    text: String,
    index: Option<ActorIndex>,
    /// Why it has given no actor with a pose in any table so far.
    failure: Option<LookupError>,
}

impl Choice {
    pub(crate) fn of(names: impl IntoIterator<Item: Into<String>>) -> Self {
        let name = |text: String| Name {
            failure: Some(LookupError::NotFound(text.clone())),
            text,
            index: None,
        };
        let names = names.into_iter().map(Into::into).map(name).collect();
        Self { names, indices: Vec::new(), names_version: None }
    }

    pub(crate) fn update(&mut self, level: &Level) {
        if self.names_version.replace(level.names_version()) != self.names_version {
            self.look_up(level);
        }
        for name in self.names.iter_mut().filter(|name| name.failure.is_some()) {
            if name.index.and_then(|index| level.tracker().pose(index)).is_some() {
                name.failure = None;
            }
        }
    }

    fn look_up(&mut self, level: &Level) {
        for name in &mut self.names {
            let found = level.index_of(&name.text);
            name.index = found.as_ref().ok().copied();
            if let (Some(failure), Err(latest), Some(catalog)) =
                (&mut name.failure, found, level.catalog())
                && !matches!(failure, LookupError::Ambiguous(..))
            {
                *failure = catalog.advise(latest);
            }
        }
        self.indices = self.names.iter().filter_map(|name| name.index).collect();
        self.indices.sort_unstable();
    }

    pub(crate) fn contains(&self, index: ActorIndex) -> bool {
        self.names.is_empty() || self.indices.binary_search(&index).is_ok()
    }

    #[cfg(feature = "recording")]
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|name| name.text.as_str())
    }

    pub(crate) fn failures(&self) -> impl Iterator<Item = &LookupError> {
        self.names.iter().filter_map(|name| name.failure.as_ref())
    }
}
