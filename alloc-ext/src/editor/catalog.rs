//! The actors of a level, and finding one among them.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use serde::Serialize;

use crate::json::names;
use crate::stream::{ActorIndex, Pose, Status};

names! {
    /// Which of the editor's worlds is shown.
    WorldKind {
        /// The one being edited.
        Editor = "editor",
        /// The copy that is being played.
        Play = "pie",
    }
}

/// An actor's durable id: its object path, without the prefix that the map's name gains in play.
/// It holds across catalogs, and across the start and the end of play.
///
/// ```
/// use usot_alloc::editor::ActorId;
///
/// let in_play = ActorId::from_path("/Game/UEDPIE_0_Town.Town:PersistentLevel.Cart_2");
/// assert_eq!(in_play.as_str(), "/Game/Town.Town:PersistentLevel.Cart_2");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct ActorId(String);

impl ActorId {
    /// The id of the actor with this object path, in either world.
    pub fn from_path(path: &str) -> Self {
        let package = path.split('.').next().unwrap_or(path);
        let (folder, map) = path.split_at(package.rfind('/').map_or(0, |slash| slash + 1));
        let unprefixed = map.strip_prefix("UEDPIE_").and_then(|rest| {
            let name = rest.trim_start_matches(|c: char| c.is_ascii_digit());
            name.strip_prefix('_').filter(|_| name.len() < rest.len())
        });
        Self([folder, unprefixed.unwrap_or(map)].concat())
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The last part of the path, which can repeat across sublevels.
    pub fn object_name(&self) -> &str {
        self.0.rsplit(['.', ':', '/']).next().unwrap_or_default()
    }
}

impl fmt::Display for ActorId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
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
}

/// Why a name gives no actor, or no pose.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LookupError {
    /// No actor has this name, or no catalog is known.
    NotFound(String),
    /// Several have this name. These are their ids.
    Ambiguous(String, Vec<ActorId>),
    /// The level has no pose that can be believed.
    NotLive(Status),
}

impl fmt::Display for LookupError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LISTED: usize = 10;
        match self {
            Self::NotFound(name) => write!(f, "no actor is named {name:?}"),
            Self::NotLive(status) => write!(f, "the level is {status}, not live"),
            Self::Ambiguous(name, ids) => {
                write!(
                    f,
                    "{name:?} is ambiguous: {} actors have that name. Use one of their ids:",
                    ids.len()
                )?;
                ids.iter().take(LISTED).try_for_each(|id| write!(f, " {:?}", id.0))?;
                if ids.len() > LISTED { f.write_str(" …") } else { Ok(()) }
            }
        }
    }
}

impl core::error::Error for LookupError {}

impl From<LookupError> for crate::error::Error {
    fn from(error: LookupError) -> Self {
        match error {
            LookupError::NotFound(_) => Self::NotFound,
            LookupError::NotLive(_) => Self::NotReady,
            LookupError::Ambiguous(..) => Self::InvalidArgument("several actors have that name"),
        }
    }
}

impl Catalog {
    /// A catalog at world time 0, with no capture time.
    pub fn new(map_path: String, world_kind: WorldKind, actors: Vec<Actor>) -> Self {
        Self { actors, map_path, world_kind, world_seconds: 0.0, captured_at: String::new() }
    }

    /// Finds an actor by its path, else by its durable id, else by its label, else by the last part
    /// of its path. The first of these that any actor matches must match only one.
    pub fn find(&self, name: &str) -> Result<(ActorIndex, &Actor), LookupError> {
        let id = ActorId::from_path(name);
        let rules: [&dyn Fn(&Actor) -> bool; 4] = [
            &|actor| actor.path == name,
            &|actor| actor.id == id,
            &|actor| actor.display_name == name,
            &|actor| actor.id.object_name() == name,
        ];
        for rule in rules {
            let indexed = (0..=u16::MAX).map(ActorIndex).zip(&self.actors);
            match indexed.filter(|(_, actor)| rule(actor)).collect::<Vec<_>>()[..] {
                [] => {}
                [only] => return Ok(only),
                ref many => {
                    let ids = many.iter().map(|(_, actor)| actor.id.clone()).collect();
                    return Err(LookupError::Ambiguous(name.into(), ids));
                }
            }
        }
        Err(LookupError::NotFound(name.into()))
    }
}
