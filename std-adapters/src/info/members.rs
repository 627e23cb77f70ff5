//! The actors that a source has had, across its tables, in the order of their first poses.

use std::collections::HashMap;

use usot_alloc::pose::{Actor, Change, Level, Row, RowId};

use crate::stream::{ActorIndex, Pose};

pub(crate) struct Identity {
    /// The same for one actor throughout, as far as that can be known.
    pub(crate) key: String,
    pub(crate) name: Option<String>,
    /// As the latest catalog has it.
    pub(crate) actor: Option<Actor>,
}

impl Identity {
    fn of(row: Row<'_>) -> Self {
        let key = row.key().map_or_else(|| format!("actor {}", row.id().0), String::from);
        Self { key, name: row.name().map(String::from), actor: row.actor().cloned() }
    }

    pub(crate) fn label(&self) -> &str {
        self.name.as_ref().unwrap_or(&self.key)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Move {
    pub(crate) member: usize,
    pub(crate) row: RowId,
    pub(crate) index: ActorIndex,
    pub(crate) pose: Pose,
    /// The actor was known all the time since its pose before.
    pub(crate) is_continuous: bool,
    /// It also travelled here from that pose: the source has told of no jump since.
    pub(crate) has_travelled: bool,
}

/// A level's [`Change`], of a member.
pub(crate) enum MemberChange {
    Moved(Move),
    Lost(usize),
    /// It has come by its name, and so by another key.
    Named(usize),
}

#[derive(Default)]
pub(crate) struct Members {
    pub(crate) identities: Vec<Identity>,
    /// By member, unless it is lost: how many jumps there had been at its latest pose.
    placed_after: Vec<Option<u64>>,
    by_key: HashMap<String, u32>,
    by_row: Vec<Option<u32>>,
    /// `None` before the first step.
    jumps: Option<u64>,
}

impl Members {
    /// Tells what the level's latest step has changed. The first call gives every pose that it has.
    #[inline]
    pub(crate) fn update(
        &mut self,
        level: &Level,
        is_chosen: impl Fn(RowId) -> bool,
        mut tell: impl FnMut(MemberChange),
    ) {
        if self.jumps.is_none() {
            self.jumps = Some(0);
            let known = level.rows().filter(|(.., row)| row.is_known() && is_chosen(row.id()));
            return known.for_each(|(.., row)| self.place(row, &mut tell));
        }
        let mut unplaced = Vec::new();
        level.changes().for_each(|change| match change {
            Change::Jump => self.jumps = self.jumps.map(|jumps| jumps + 1),
            Change::Moved(row) if is_chosen(row) => self.place(level.row(row), &mut tell),
            Change::Lost(row) => self.lose(row, &mut tell),
            Change::Named(row) => {
                self.rename(level.row(row), is_chosen(row), &mut tell);
                unplaced.push(row);
            }
            _ => {}
        });
        for row in unplaced.into_iter().filter(|&row| is_chosen(row) && level.row(row).is_known()) {
            if self.of(row).is_none_or(|member| self.placed_after[member].is_none()) {
                self.place(level.row(row), &mut tell);
            }
        }
    }

    /// Like [`update`](Self::update), for a caller that misses steps: gives the pose of every row that `is_shown`, and
    /// loses the others.
    #[cfg(feature = "foxglove")]
    pub(crate) fn catch_up(
        &mut self,
        level: &Level,
        is_shown: impl Fn(Row<'_>) -> bool,
        mut tell: impl FnMut(MemberChange),
    ) {
        self.jumps = Some(0);
        for row in (0..self.by_row.len() as u16).map(|row| level.row(RowId(row))) {
            let Some(who) = self.of(row.id()).map(|it| &self.identities[it]) else { continue };
            if (who.name.as_deref(), who.actor.as_ref()) != (row.name(), row.actor()) {
                self.rename(row, true, &mut tell);
            }
            if !is_shown(row) {
                self.lose(row.id(), &mut tell);
            }
        }
        let shown = level.rows().filter(|&(.., row)| is_shown(row));
        shown.for_each(|(.., row)| self.place(row, &mut tell));
    }

    #[inline]
    fn of(&self, row: RowId) -> Option<usize> {
        self.by_row.get(usize::from(row))?.map(|member| member as usize)
    }

    #[inline]
    fn place(&mut self, row: Row<'_>, tell: &mut impl FnMut(MemberChange)) {
        let (Some(index), Some(pose)) = (row.index(), row.last_pose()) else { return };
        let member = self.of(row.id()).unwrap_or_else(|| self.meet(row));
        let before = std::mem::replace(&mut self.placed_after[member], self.jumps);
        let (is_continuous, has_travelled) = (before.is_some(), before == self.jumps);
        let row = row.id();
        tell(MemberChange::Moved(Move { member, row, index, pose, is_continuous, has_travelled }));
    }

    fn lose(&mut self, row: RowId, tell: &mut impl FnMut(MemberChange)) {
        if let Some(member) = self.of(row)
            && self.placed_after[member].take().is_some()
        {
            tell(MemberChange::Lost(member));
        }
    }

    #[cold]
    fn meet(&mut self, row: Row<'_>) -> usize {
        let identity = Identity::of(row);
        let member =
            *self.by_key.entry(identity.key.clone()).or_insert(self.identities.len() as u32);
        match self.identities.get_mut(member as usize) {
            Some(known) => *known = identity,
            None => {
                self.identities.push(identity);
                self.placed_after.push(None);
            }
        }
        *entry(&mut self.by_row, row.id().into()) = Some(member);
        member as usize
    }

    /// A stream's names can come after its poses.
    fn rename(&mut self, row: Row<'_>, is_chosen: bool, tell: &mut impl FnMut(MemberChange)) {
        let Some(member) = self.of(row.id()) else { return };
        let (old, new) = (&self.identities[member], Identity::of(row));
        let was_nameless = old.name.is_none() && self.placed_after[member].is_some();
        if is_chosen && old.key == new.key {
            self.identities[member] = new;
        } else if is_chosen && was_nameless && !self.by_key.contains_key(&new.key) {
            self.by_key.remove(&old.key);
            self.by_key.insert(new.key.clone(), member as u32);
            self.identities[member] = new;
            tell(MemberChange::Named(member));
        } else {
            self.lose(row.id(), tell);
            self.by_row[usize::from(row.id())] = None;
        }
    }

    /// The members that are not lost, though the level's latest sample does not vouch for them.
    /// Until that sample is whole, only those that have just `moved` or been named are looked at.
    #[cfg(feature = "export")]
    pub(crate) fn lagging(&self, level: &Level, moved: &[Move]) -> Vec<usize> {
        let lags = |row: RowId| {
            let member = self.of(row).filter(|&member| self.placed_after[member].is_some())?;
            (!level.row(row).is_current()).then_some(member)
        };
        if level.has_whole_sample() {
            return level.rows().filter_map(|(.., row)| lags(row.id())).collect();
        }
        let named = |change| if let Change::Named(row) = change { Some(row) } else { None };
        let rows = moved.iter().map(|sample| sample.row).chain(level.changes().filter_map(named));
        rows.filter_map(lags).collect()
    }

    /// Forgets all but the members of the chosen rows, and gives each member's new number.
    #[cfg(feature = "export")]
    pub(crate) fn retain(&mut self, is_chosen: impl Fn(RowId) -> bool) -> Vec<Option<usize>> {
        let mut numbers = vec![None; self.identities.len()];
        for (row, member) in (0..).map(RowId).zip(&self.by_row) {
            if let Some(member) = member.filter(|_| is_chosen(row)) {
                numbers[member as usize] = Some(0);
            }
        }
        numbers.iter_mut().flatten().enumerate().for_each(|(new, number)| *number = new);
        let is_kept = || numbers.iter().map(Option::is_some);
        let (mut placed, mut identities) = (is_kept(), is_kept());
        self.placed_after.retain(|_| placed.next() == Some(true));
        self.identities.retain(|_| identities.next() == Some(true));
        self.by_key = self.identities.iter().map(|it| it.key.clone()).zip(0..).collect();
        for member in &mut self.by_row {
            *member = member.and_then(|old| numbers[old as usize]).map(|new| new as u32);
        }
        numbers
    }
}

/// The entry of a member in a table that grows as they come.
#[inline]
pub(crate) fn entry<T: Default>(table: &mut Vec<T>, member: usize) -> &mut T {
    if table.len() <= member {
        table.resize_with(member + 1, T::default);
    }
    &mut table[member]
}
