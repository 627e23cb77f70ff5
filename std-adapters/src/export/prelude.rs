//! The start of a beacon that is joined in mid-flight, when poses come before their names.

use std::time::Duration;

use usot_alloc::stream::{Epoch, Status};

use super::moment::Moment;
use crate::editor::Level;
use crate::roster::Identity;

/// A sender says each name at least twice in this time.
const NAMING: Duration = Duration::from_millis(1500);
/// Samples and moments together, for a source whose clock stands still.
const MOST_HELD: usize = 1 << 16;

/// The moments of every actor, held back until it is known who they are.
#[derive(Default)]
pub(super) struct Prelude {
    pub(super) moments: Vec<Moment>,
    epoch: Option<Epoch>,
    size: usize,
}

impl Prelude {
    /// Whether the step that has left `level` as it is belongs to the prelude.
    pub(super) fn goes_on(&self, level: &Level) -> bool {
        let is_same_table = self.epoch.is_none_or(|it| Some(it) == level.tracker().epoch());
        match level.status() {
            Status::Waiting => true,
            status => status == Status::Live && level.is_beacon() && is_same_table,
        }
    }

    /// Holds the moment, and says whether there is still reason to wait.
    pub(super) fn hold(&mut self, moment: &Moment, level: &Level, actors: &[Identity]) -> bool {
        if actors.is_empty() {
            return true;
        }
        self.moments.push(moment.clone());
        (self.epoch, self.size) = (level.tracker().epoch(), self.size + moment.samples.len() + 1);
        actors.iter().any(|who| who.actor.is_none())
            && moment.time - self.moments[0].time < NAMING
            && self.size < MOST_HELD
    }
}
