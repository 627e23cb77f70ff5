//! The actors that a user has named.

use alloc::collections::BTreeSet;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::mem::replace;

use super::catalog::LookupError;
use super::level::{Level, Row, RowId};
use crate::stream::MAX_ACTORS;

#[derive(Clone, Debug)]
struct Chosen {
    name: String,
    row: Option<RowId>,
    /// Why it has given no actor with a pose in any table so far.
    failure: Option<LookupError>,
    /// It is missing, and that has been said.
    is_reported: bool,
}

/// Some actors of a [`Level`], by any name that [`Level::find`] takes. With no names, it is all.
///
/// Each has a *place*: that of its name in the list, or with no names that of its row.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    chosen: Vec<Chosen>,
    rows: BTreeSet<RowId>,
    /// The level's count of them when the names were last looked up.
    namings: Option<u64>,
    /// An index that may have gone to another actor finds nobody.
    pub(super) doubts_indices: bool,
}

impl Selection {
    /// These actors, which have yet to be looked for.
    pub fn new(names: impl IntoIterator<Item: Into<String>>) -> Self {
        let chosen = |name: String| Chosen {
            failure: Some(LookupError::NotFound(name.clone())),
            name,
            row: None,
            is_reported: false,
        };
        Self { chosen: names.into_iter().map(Into::into).map(chosen).collect(), ..Self::default() }
    }

    /// Finds the actors in `level` as it is now. Says whether a place has gone to another actor.
    pub fn update(&mut self, level: &Level) -> bool {
        let namings = Some(level.totals().namings);
        let has_other_actors =
            replace(&mut self.namings, namings) != namings && self.look_up(level);
        for chosen in self.chosen.iter_mut().filter(|chosen| chosen.failure.is_some()) {
            if chosen.row.is_some_and(|row| level.row(row).last_pose().is_some()) {
                chosen.failure = None;
            }
        }
        has_other_actors
    }

    fn look_up(&mut self, level: &Level) -> bool {
        let mut has_other_actors = false;
        for chosen in self.chosen.iter_mut().take(MAX_ACTORS) {
            let is_doubted = self.doubts_indices && level.is_reindexed(&chosen.name);
            let found = level.find(&chosen.name).ok().filter(|_| !is_doubted).map(|row| row.id());
            let last = replace(&mut chosen.row, found);
            has_other_actors |= last.zip(found).is_some_and(|(last, found)| last != found);
            chosen.is_reported &= found.is_none();
            if let Some(failure) = &mut chosen.failure
                && !matches!(failure, LookupError::Ambiguous(..))
                && let Some(advice) = level.advice_on(&chosen.name)
            {
                *failure = advice;
            }
        }
        self.rows = self.chosen.iter().filter_map(|chosen| chosen.row).collect();
        has_other_actors
    }

    /// Whether the row's actor is among them.
    #[inline]
    pub fn contains(&self, row: RowId) -> bool {
        self.chosen.is_empty() || self.rows.contains(&row)
    }

    /// Why each of the names that has given no actor with a pose so far has not.
    pub fn missing(&self) -> impl Iterator<Item = &LookupError> {
        self.chosen.iter().filter_map(|chosen| chosen.failure.as_ref())
    }

    /// The names that find no actor now, each once for each absence.
    pub(super) fn newly_missing(&mut self, level: &Level) -> Vec<LookupError> {
        let mut errors = Vec::new();
        for Chosen { name, row, is_reported, .. } in &mut self.chosen {
            if row.is_none() && !replace(is_reported, true) {
                errors.push(if level.is_reindexed(name) {
                    LookupError::Reindexed(name.clone())
                } else {
                    level.advice_on(name).unwrap_or(LookupError::NotFound(name.clone()))
                });
            }
        }
        errors
    }

    pub(super) fn has_name(&self, name: &str) -> bool {
        self.chosen.is_empty() || self.chosen.iter().any(|chosen| chosen.name == name)
    }

    /// The places that are worth a look, rising.
    pub(super) fn places(&self, level: &Level) -> Vec<u16> {
        match self.chosen.len() {
            0 => level.living().collect(),
            len => (0..len.min(MAX_ACTORS) as u16).collect(),
        }
    }

    pub(super) fn row<'a>(&self, level: &'a Level, place: usize) -> Option<Row<'a>> {
        let id = if self.chosen.is_empty() {
            RowId(place as u16)
        } else {
            self.chosen.get(place)?.row?
        };
        Some(level.row(id))
    }

    /// What a peer is told, which is empty for an actor that has only an index.
    pub(super) fn name<'a>(&'a self, level: &'a Level, place: usize) -> &'a str {
        match self.chosen.get(place) {
            Some(chosen) if level.is_index(&chosen.name) => "",
            Some(chosen) => &chosen.name,
            None => level.row(RowId(place as u16)).unique_name(),
        }
    }

    /// What a person is told.
    pub(super) fn label(&self, level: &Level, place: usize) -> String {
        let name = self.chosen.get(place).map_or_else(|| self.name(level, place), |it| &it.name);
        if name.is_empty() { place.to_string() } else { name.into() }
    }

    /// Whether the place is one that nobody chose, of an actor that the catalog no longer has.
    pub(super) fn has_left(&self, level: &Level, place: usize) -> bool {
        self.chosen.is_empty() && level.row(RowId(place as u16)).index().is_none()
    }

    pub(super) fn finds_nobody(&self) -> bool {
        !self.chosen.is_empty() && self.rows.is_empty()
    }

    pub(super) fn is_by_name(&self, level: &Level) -> bool {
        !self.chosen.is_empty() && !self.chosen.iter().any(|chosen| level.is_index(&chosen.name))
    }
}
