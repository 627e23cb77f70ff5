use core::fmt;

use super::stable::hash_joined;
use crate::json::names;
use crate::scene::RecordId;

names! {
    /// What a [`Key`] names.
    #[derive(PartialOrd, Ord)]
    Kind {
        /// A [`Location`](super::Location).
        Location = "location",
        /// A [`Room`](super::Room).
        Room = "room",
        /// The [`Player`](super::Player).
        Player = "player",
        /// An [`Npc`](super::Npc).
        Npc = "npc",
        /// An [`Entity`](super::Entity).
        Entity = "entity",
        /// A [`Quest`](super::Quest).
        Quest = "quest",
    }
}

/// Names one thing in a world. Its text form is `KIND:ID`, as in `npc:guard`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key<'a> {
    /// What it is.
    pub kind: Kind,
    /// Its id among those of its kind.
    pub id: &'a str,
}

impl<'a> Key<'a> {
    /// A key with these fields.
    pub const fn new(kind: Kind, id: &'a str) -> Self {
        Self { kind, id }
    }

    /// The id of its record in a scene: the 64-bit FNV-1a hash of the text form. So a device can
    /// find a thing with no table of names.
    pub fn record_id(self) -> RecordId {
        RecordId::new(hash_joined(&[self.kind.name(), ":", self.id]))
    }
}

impl fmt::Display for Key<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.kind, self.id)
    }
}

impl serde::Serialize for Key<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
