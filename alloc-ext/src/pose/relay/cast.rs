//! Which of a level's actors a relay gives each index.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::mem::replace;

use super::options::RelayNote;
use crate::editor::lookup::LookupError;
use crate::pose::level::Level;
use crate::stream::{MAX_ACTORS, Pose};

#[derive(Debug)]
struct Chosen {
    name: String,
    seat: Option<usize>,
    is_reported: bool,
}

/// With none chosen, each seat of the level is an index.
#[derive(Debug)]
pub(super) struct Cast(Vec<Chosen>);

impl Cast {
    pub(super) fn new(names: &[String]) -> Self {
        let chosen = |name: &String| Chosen { name: name.clone(), seat: None, is_reported: false };
        Self(names.iter().map(chosen).collect())
    }

    pub(super) fn len(&self, level: &Level) -> usize {
        if self.0.is_empty() { level.seats() } else { self.0.len().min(MAX_ACTORS) }
    }

    pub(super) fn vouched(&self, level: &Level, index: usize) -> Option<(i64, Pose)> {
        let seat = if self.0.is_empty() { index } else { self.0.get(index)?.seat? };
        level.vouched(seat).ok()
    }

    /// What the peer is told, which is empty for an actor that has only an index.
    pub(super) fn name<'a>(&'a self, level: &'a Level, index: usize) -> &'a str {
        match self.0.get(index) {
            Some(chosen) if level.is_index(&chosen.name) => "",
            Some(chosen) => &chosen.name,
            None => level.seat_name(index),
        }
    }

    /// What a person is told.
    pub(super) fn label(&self, level: &Level, index: usize) -> String {
        let name = self.0.get(index).map_or_else(|| level.seat_name(index), |it| &it.name);
        if name.is_empty() { index.to_string() } else { name.into() }
    }

    pub(super) fn has_left(&self, level: &Level, index: usize) -> bool {
        self.0.is_empty() && level.is_left(index)
    }

    pub(super) fn is_all_missing(&self) -> bool {
        !self.0.is_empty() && self.0.iter().all(|chosen| chosen.seat.is_none())
    }

    pub(super) fn is_by_name(&self, level: &Level) -> bool {
        !self.0.is_empty() && self.by_index(level).next().is_none()
    }

    pub(super) fn by_index(&self, level: &Level) -> impl Iterator<Item = &String> {
        self.0.iter().map(|chosen| &chosen.name).filter(|name| level.is_index(name))
    }

    /// Finds the actors anew. Says whether an index has gone to another.
    pub(super) fn find(&mut self, level: &Level) -> bool {
        let mut has_other_actors = false;
        for chosen in self.0.iter_mut().take(MAX_ACTORS) {
            let found = level.seat_named(&chosen.name).ok();
            has_other_actors |=
                replace(&mut chosen.seat, found).zip(found).is_some_and(|(a, b)| a != b);
            chosen.is_reported &= found.is_none();
        }
        has_other_actors
    }

    /// Each absence once.
    pub(super) fn report_missing(&mut self, level: &Level, notes: &mut Vec<RelayNote>) {
        for Chosen { name, seat, is_reported } in &mut self.0 {
            if seat.is_none() && !replace(is_reported, true) {
                let error = level.seat_named(name).err();
                notes
                    .push(RelayNote::Missing(error.unwrap_or(LookupError::NotFound(name.clone()))));
            }
        }
    }

    pub(super) fn report_again(&mut self) {
        self.0.iter_mut().for_each(|chosen| chosen.is_reported = false);
    }
}
