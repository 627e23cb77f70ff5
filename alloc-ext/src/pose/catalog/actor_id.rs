use alloc::string::String;
use core::fmt;

use serde::Serialize;

/// An actor's durable id: its object path, without the prefix that the map's name gains in play.
/// It holds across catalogs, and across the start and the end of play.
///
/// Under World Partition a playing actor is in a cell, whose path does not name the map's folder.
/// In a [`Catalog`](super::Catalog), which knows the map, it has the id that it has outside play.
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

    /// Moves an id from a World Partition cell of this map, `/Memory/CELL.MAP:…`, to the map itself.
    pub(super) fn bring_home(&mut self, map_path: &str) {
        let Some((_, object)) = self.0.strip_prefix("/Memory/").and_then(|it| it.split_once('.'))
        else {
            return;
        };
        let package = Self::from_path(map_path.split('.').next().unwrap_or(map_path));
        if object.split_once(':').is_some_and(|(map, _)| map == package.object_name()) {
            self.0 = [package.as_str(), ".", object].concat();
        }
    }

    /// The id of the actor with this object path, in a catalog of this map.
    pub(crate) fn in_map(path: &str, map_path: &str) -> Self {
        let mut id = Self::from_path(path);
        id.bring_home(map_path);
        id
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
