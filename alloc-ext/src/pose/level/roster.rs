//! The rows that an editor's actors keep, while each catalog gives out its indices anew.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec::Vec;
use core::mem::take;

use crate::beacon::MAX_NAME_LEN;
use crate::pose::catalog::{Actor, ActorId, Catalog};
use crate::stream::MAX_ACTORS;

#[derive(Clone, Debug)]
struct Owner {
    id: ActorId,
    /// No other row has it. It is empty if the actor has no name to spare.
    name: String,
    /// In the current catalog, if it is there.
    index: Option<u16>,
}

/// With no catalog it is empty, and each index is its own row.
#[derive(Clone, Debug, Default)]
pub(super) struct Roster {
    /// By row.
    owners: Vec<Owner>,
    /// For each index of the current catalog.
    pub(super) rows: Vec<u16>,
    by_id: BTreeMap<ActorId, usize>,
    by_name: BTreeMap<String, usize>,
    /// Rows with no owner any more. The lowest is last.
    free: Vec<usize>,
    /// Names that a catalog has said are yet to come.
    awaited: BTreeSet<String>,
}

/// What a catalog did to the rows, besides filling and emptying them.
#[derive(Default)]
pub(super) struct Reassignment {
    /// Another actor has taken a row that was not empty in the catalog before.
    pub(super) has_replaced: bool,
    /// The rows ran out, and those of actors that had left are given out again.
    pub(super) has_renamed: bool,
}

impl Roster {
    pub(super) const fn len(&self) -> usize {
        self.owners.len()
    }

    /// The name that a relay gives the row's actor.
    pub(super) fn name(&self, row: usize) -> Option<&str> {
        self.owners.get(row).map(|owner| owner.name.as_str())
    }

    pub(super) fn index(&self, row: usize) -> Option<u16> {
        self.owners.get(row)?.index
    }

    /// The names of the actors that have left or have yet to come.
    pub(super) fn absentees(&self) -> impl Iterator<Item = &String> {
        let left = self.owners.iter().filter(|it| it.index.is_none()).map(|it| &it.name);
        let left = left.filter(|name| !name.is_empty());
        left.chain(self.awaited.iter().filter(|name| !self.by_name.contains_key(*name)))
    }

    pub(super) fn is_absent(&self, name: &str, map_path: &str) -> bool {
        let row = self.by_id.get(&ActorId::in_map(name, map_path)).or(self.by_name.get(name));
        row.map_or(self.awaited.contains(name), |&row| self.index(row).is_none())
    }

    /// Gives each actor the row that it had, or else that of an actor of its name that has left.
    pub(super) fn assign(&mut self, catalog: &Catalog) -> Reassignment {
        self.awaited.extend(catalog.awaited.iter().take(MAX_ACTORS - self.awaited.len()).cloned());
        let mut were_filled = take(&mut self.rows);
        were_filled.iter().for_each(|&row| self.owners[usize::from(row)].index = None);
        were_filled.sort_unstable();
        // An id that comes twice keeps its row only the first time.
        let claim = |(index, actor): (u16, &Actor)| {
            let row = *self.by_id.get(&actor.id)?;
            (*self.owners[row].index.get_or_insert(index) == index).then_some(row)
        };
        let kept: Vec<_> = (0..).zip(&catalog.actors).map(claim).collect();

        let mut reassignment = Reassignment::default();
        for ((index, actor), kept) in (0..).zip(&catalog.actors).zip(kept) {
            let row = kept.unwrap_or_else(|| {
                let is_free = |row: &usize| self.owners[*row].index.is_none();
                let namesake = self.by_name.get(actor.label()).copied().filter(is_free);
                let row = namesake.unwrap_or_else(|| self.free_row(&mut reassignment));
                reassignment.has_replaced |= were_filled.binary_search(&(row as u16)).is_ok();
                self.give(row, index, actor);
                row
            });
            self.rows.push(row as u16);
        }
        reassignment
    }

    /// When the rows run out, all that are empty are freed at once, so that it is long until they do again.
    fn free_row(&mut self, reassignment: &mut Reassignment) -> usize {
        if self.owners.len() < MAX_ACTORS {
            return self.owners.len();
        }
        if self.free.is_empty() {
            reassignment.has_renamed = true;
            self.free.extend((0..MAX_ACTORS).rev().filter(|&row| self.owners[row].index.is_none()));
            self.free.clone().into_iter().for_each(|row| self.disown(row));
        }
        self.free.pop().unwrap_or(0)
    }

    fn disown(&mut self, row: usize) {
        if let Some(old) = self.owners.get_mut(row) {
            self.by_name.remove(&take(&mut old.name));
            if self.by_id.get(&old.id) == Some(&row) {
                self.by_id.remove(&old.id);
            }
        }
    }

    fn give(&mut self, row: usize, index: u16, actor: &Actor) {
        self.disown(row);
        let is_free = |name: &&str| name.len() <= MAX_NAME_LEN && !self.by_name.contains_key(*name);
        let names = [actor.label(), actor.id.object_name(), actor.id.as_str()];
        let name = String::from(names.into_iter().find(is_free).unwrap_or_default());
        if !name.is_empty() {
            self.by_name.insert(name.clone(), row);
        }
        self.by_id.entry(actor.id.clone()).or_insert(row);
        let owner = Owner { id: actor.id.clone(), name, index: Some(index) };
        match self.owners.get_mut(row) {
            Some(old) => *old = owner,
            None => self.owners.push(owner),
        }
    }
}
