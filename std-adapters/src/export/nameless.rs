//! The start of a stream, when poses may come before their names.

use usot_alloc::pose::{Change, Level};

use super::moment::Moment;
use crate::info::members::Identity;
use crate::stream::Status;

/// Samples and moments together, for a source whose clock stands still.
const MOST_HELD: usize = 1 << 16;

/// The moments of every actor, held back until it is known who they are.
#[derive(Default)]
pub(super) struct Nameless {
    pub(super) moments: Vec<Moment>,
    size: usize,
}

impl Nameless {
    /// Whether the names that are awaited could still come after the level's latest step.
    pub(super) fn goes_on(&self, level: &Level) -> bool {
        let has_jumped = level.changes().next() == Some(Change::Jump);
        level.awaits_names() && (self.moments.is_empty() || !has_jumped)
    }

    /// Holds the moment, and says whether there is still reason to wait.
    pub(super) fn hold(&mut self, moment: &Moment, level: &Level, actors: &[Identity]) -> bool {
        if level.status() == Status::Waiting {
            return true;
        }
        self.moments.push(moment.clone());
        self.size += moment.samples.len() + 1;
        let lacks_names = actors.is_empty() || actors.iter().any(|who| who.name.is_none());
        lacks_names && self.size < MOST_HELD
    }
}
