//! The actors of a level.

mod actor_id;
mod lookup;

use alloc::string::String;
use alloc::vec::Vec;

pub use self::actor_id::ActorId;
pub use self::lookup::LookupError;

use crate::json::names;
use crate::stream::Pose;

names! {
    /// Which of the editor's worlds is shown.
    WorldKind {
        /// The one being edited.
        Editor = "editor",
        /// The copy that is being played.
        Play = "pie",
    }
}

/// A box along the world's axes, as it was when the catalog was made. In centimetres.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    /// Its middle.
    pub center: [f64; 3],
    /// Half its size.
    pub extent: [f64; 3],
}

/// One actor of a catalog. Its texts are whatever a user typed, so escape them for display.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Actor {
    /// Its durable id.
    pub id: ActorId,
    /// Its exact object path in this world, which focusing needs.
    pub path: String,
    /// Its label. Labels repeat freely.
    pub display_name: String,
    /// Its class.
    pub class_name: String,
    /// Where it was when the catalog was made. For an actor that never moves, no packet says.
    pub pose: Pose,
    /// Its box.
    pub bounds: Bounds,
    /// Its GUID. This and the fields below come only from newer editors.
    pub guid: Option<String>,
    /// Its class's object path.
    pub class_path: Option<String>,
    /// Its folder in the outliner.
    pub folder_path: Option<String>,
    /// The package of its level.
    pub level_package: Option<String>,
    /// Its tags.
    pub tags: Vec<String>,
    /// Whether it has more tags than those.
    pub tags_truncated: bool,
}

impl Actor {
    /// An actor with an empty box at its location, and none of the newer fields.
    pub fn new(path: String, display_name: String, class_name: String, pose: Pose) -> Self {
        Self {
            id: ActorId::from_path(&path),
            path,
            display_name,
            class_name,
            pose,
            bounds: Bounds { center: pose.location, extent: [0.0; 3] },
            guid: None,
            class_path: None,
            folder_path: None,
            level_package: None,
            tags: Vec::new(),
            tags_truncated: false,
        }
    }

    /// Its label or, if it has none, the last part of its path.
    pub fn label(&self) -> &str {
        if self.display_name.is_empty() { self.id.object_name() } else { &self.display_name }
    }

    /// Whether all its numbers are finite. An [`Observation`](crate::editor::Observation) leaves out any
    /// other actor.
    pub fn is_finite(&self) -> bool {
        let Bounds { center, extent } = self.bounds;
        let triples = [self.pose.location, self.pose.rotation.map(f64::from), center, extent];
        triples.as_flattened().iter().all(|number| number.is_finite())
    }
}

/// The actors of a level at one moment.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Catalog {
    /// By stream index, which is no identity: the next catalog may order them otherwise.
    pub actors: Vec<Actor>,
    /// The map's package.
    pub map_path: String,
    /// Which world they are in.
    pub world_kind: WorldKind,
    /// That world's time.
    pub world_seconds: f64,
    /// The wall clock, in ISO 8601.
    pub captured_at: String,
    /// The names of actors that have no pose yet, and may come in a later catalog of an import.
    pub awaited: Vec<String>,
}

impl Catalog {
    /// A catalog at world time 0, with no capture time.
    pub fn new(map_path: String, world_kind: WorldKind, mut actors: Vec<Actor>) -> Self {
        actors.iter_mut().for_each(|actor| actor.id.bring_home(&map_path));
        let (captured_at, awaited) = Default::default();
        Self { actors, map_path, world_kind, world_seconds: 0.0, captured_at, awaited }
    }
}
