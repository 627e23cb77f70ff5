//! The names that a beacon or a link has said.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use usot_codec::internal::NameJoiner;

use crate::beacon::Names;
use crate::storage::Shared;

/// How many other senders on a channel have their names kept.
const OTHER_RUNS: usize = 8;
/// And how many names of each besides the chosen ones, so that strangers cannot fill the memory.
/// The latest to be heard keeps all: a sender says its names before its first pose, in a file only once.
const OTHER_NAMES: usize = 512;

/// The names of one run.
#[derive(Clone, Debug, Default)]
pub(super) struct RunNames {
    run: u32,
    pub(super) by_index: BTreeMap<u16, String>,
    pub(super) by_name: BTreeMap<String, u16>,
    joiner: NameJoiner,
    /// As much of a name as has come.
    open: Vec<u8>,
}

impl RunNames {
    /// Whether the frame may say a name that is new.
    fn would_learn(&self, names: &Names<'_>) -> bool {
        names.pieces().any(|it| !self.by_index.contains_key(&it.index.0))
    }

    /// Gives the indices that are named for the first time.
    fn learn(&mut self, names: &Names<'_>) -> Vec<u16> {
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

/// The names of the table's run, and of others that may become it.
#[derive(Clone, Debug, Default)]
pub(super) struct NamesByRun {
    pub(super) current: Shared<RunNames>,
    has_current: bool,
    /// The names by which a run claims the level.
    pub(super) chosen: Shared<[String]>,
    /// The one that was heard longest ago is first.
    others: Vec<Shared<RunNames>>,
}

impl NamesByRun {
    pub(super) fn is_current(&self, run: u32) -> bool {
        self.has_current && self.current.run == run
    }

    pub(super) fn of(&self, run: u32) -> Option<&RunNames> {
        let other = || self.others.iter().find(|other| other.run == run);
        Some(&self.current).filter(|_| self.is_current(run)).or_else(other).map(|names| &**names)
    }

    fn take_other(&mut self, run: u32) -> Shared<RunNames> {
        match self.others.iter().position(|other| other.run == run) {
            Some(at) => self.others.remove(at),
            None => Shared::new(RunNames { run, ..RunNames::default() }),
        }
    }

    fn keep_other(&mut self, names: Shared<RunNames>) {
        if let Some(earlier) = self.others.last_mut()
            && earlier.by_index.len() > OTHER_NAMES + self.chosen.len()
        {
            let RunNames { by_index, by_name, .. } = Shared::make_mut(earlier);
            let mut places = 0..OTHER_NAMES;
            by_index.retain(|_, name| places.next().is_some() || self.chosen.contains(name));
            by_name.retain(|_, index| by_index.contains_key(index));
        }
        self.others.drain(..self.others.len().saturating_sub(OTHER_RUNS - 1));
        self.others.push(names);
    }

    /// Makes `run` the table's, or none for a table that has a catalog.
    pub(super) fn switch_to(&mut self, run: Option<u32>) {
        let next = run.map(|run| self.take_other(run));
        let had_current = core::mem::replace(&mut self.has_current, run.is_some());
        let last = core::mem::replace(&mut self.current, next.unwrap_or_default());
        if had_current {
            self.keep_other(last);
        }
    }

    /// Gives the indices of the table that are named for the first time.
    pub(super) fn learn(&mut self, names: &Names<'_>) -> Vec<u16> {
        let learn = |known: &mut Shared<RunNames>| {
            if known.would_learn(names) { Shared::make_mut(known).learn(names) } else { Vec::new() }
        };
        if self.is_current(names.run()) {
            return learn(&mut self.current);
        }
        let mut other = self.take_other(names.run());
        learn(&mut other);
        self.keep_other(other);
        Vec::new()
    }
}
