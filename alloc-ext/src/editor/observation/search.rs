//! Finding the actors that the editor does not tell of: those that are loaded, shown or relabelled.
//!
//! It rebuilds its catalog for none of them, so only a snapshot shows that they are there.

use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;
use core::time::Duration;

use crate::editor::Catalog;
use crate::time::Instant;

/// Between two snapshots while a name is missing: at least this, and 20 times what one costs.
const FOR_A_NAME: (Duration, u32) = (Duration::from_secs(2), 20);
/// The same where every actor is wanted, and none is known to be missing.
const FOR_ANY: (Duration, u32) = (Duration::from_secs(5), 100);
/// The stream pauses while the editor makes a snapshot. A longer pause is not risked on a mere chance.
const HARMLESS_COST: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Next {
    #[default]
    Nothing,
    Snapshot(Instant),
    Reply,
    /// A snapshot has had an actor that is wanted, and the editor will have rested by then.
    Catalog(Instant),
}

#[derive(Debug, Default)]
pub(super) struct Search {
    /// With no names it is every actor.
    pub(super) wanted: Option<Vec<String>>,
    pub(super) next: Next,
}

impl Search {
    pub(super) const fn due(&self) -> Option<Instant> {
        match self.next {
            Next::Snapshot(due) | Next::Catalog(due) => Some(due),
            Next::Nothing | Next::Reply => None,
        }
    }

    /// `cost` is how long the editor took over its latest list of actors.
    pub(super) fn plan(&mut self, catalog: &Catalog, cost: Duration, now: Instant) {
        let pace = match self.wanted.as_deref() {
            None => None,
            Some([]) => (cost <= HARMLESS_COST).then_some(FOR_ANY),
            Some(names) => names.iter().any(|it| catalog.find(it).is_err()).then_some(FOR_A_NAME),
        };
        let due = pace.map(|(least, times)| now + least.max(times * cost));
        self.next = due.map_or(Next::Nothing, Next::Snapshot);
    }

    /// Whether `snapshot` has a wanted actor that `catalog` lacks, or knows by another label.
    pub(super) fn finds_more(&self, catalog: &Catalog, snapshot: &Catalog) -> bool {
        match self.wanted.as_deref() {
            None => false,
            Some([]) => {
                let known: BTreeSet<_> =
                    catalog.actors.iter().map(|it| (&it.path, &it.display_name)).collect();
                snapshot.actors.iter().any(|it| !known.contains(&(&it.path, &it.display_name)))
            }
            Some(names) => {
                names.iter().any(|it| catalog.find(it).is_err() && snapshot.find(it).is_ok())
            }
        }
    }
}
