//! What every kind of export is made from.

use std::borrow::Cow;
use std::time::{Duration, SystemTime};

use crate::editor::Actor;
use crate::stream::{ActorIndex, Pose};

/// One actor's pose at one moment.
#[derive(Clone, Copy, Debug)]
pub struct Sample<'a> {
    /// Its place in the table.
    pub index: ActorIndex,
    /// Who it is, if the source says.
    pub actor: Option<&'a Actor>,
    /// Where it is.
    pub pose: Pose,
}

impl<'a> Sample<'a> {
    /// The same for one actor throughout, as far as that can be known.
    pub(super) fn key(&self) -> Cow<'a, str> {
        self.actor.map_or_else(
            || format!("actor {}", self.index).into(),
            |actor| actor.id.as_str().into(),
        )
    }

    pub(super) fn label(&self) -> Cow<'a, str> {
        self.actor.map_or_else(|| self.key(), |actor| actor.display_name.as_str().into())
    }
}

/// When some samples were taken.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moment {
    /// From the start of the stream.
    pub time: Duration,
    /// When that start was, if that is known.
    pub start: Option<SystemTime>,
    /// Unreal's world time.
    pub world_seconds: f64,
    /// The samples are all that is known of a new table.
    pub is_new_table: bool,
}
