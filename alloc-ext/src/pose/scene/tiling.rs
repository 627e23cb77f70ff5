//! Actors as the records of a scene, laid out so that every tile fits one message.

use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::room::SceneRoom;
use crate::scene::{Cause, Instance, InstanceId, Record, RecordId, Resource, Role, Scene, Tile};
use crate::space::{Transform, UnrealFrame, Vec3};
use crate::storage::Heap;
use crate::stream::Pose;

const TILE_METRES: f32 = 16.0;
const STOREYS: i32 = 32;
const NAMESPACE: &str = "actor";
/// For the actors that the table of resources has no room to name.
const OTHER: &str = "other";
/// What a resource's entry takes in a message, besides its value.
const RESOURCE_LEN: usize = 10;

#[derive(Clone, Copy, Debug)]
struct Placed {
    pose: Pose,
    /// The tile under it, and the one that it is in.
    under: Tile,
    tile: Tile,
}

#[derive(Debug)]
pub(super) struct Tiling {
    room: SceneRoom,
    pub(super) scene: Scene<Heap>,
    /// By index.
    actors: Vec<(String, Option<Placed>)>,
    in_tile: BTreeMap<Tile, usize>,
}

impl Tiling {
    pub(super) fn new(room: SceneRoom, id: InstanceId) -> Self {
        let mut scene = Scene::new_in(Heap, room.limits).expect("a room is within the limits");
        let instance = Instance { id, generation: 1, tile_size: TILE_METRES };
        scene.restart(instance).expect("a new scene may become any instance");
        Self { room, scene, actors: Vec::new(), in_tile: BTreeMap::new() }
    }

    /// Empties the scene, as its next generation.
    pub(super) fn regenerate(&mut self) {
        let old = self.scene.instance();
        let next = Instance { generation: old.generation.saturating_add(1), ..old };
        if self.scene.restart(next).is_err() {
            self.scene.clear();
        }
        self.in_tile.clear();
        self.actors.iter_mut().for_each(|(_, placed)| *placed = None);
    }

    /// Names the actors at rising indices. A scene cannot drop a name, so another is a new generation.
    pub(super) fn name<'a>(&mut self, names: impl Iterator<Item = (usize, &'a str)> + Clone) {
        let (resources, known) = (self.room.limits.resources, self.actors.len());
        let len = names.clone().last().map_or(0, |(last, _)| last + 1).max(known);
        let named = if len <= resources { resources } else { resources - 1 };
        let longest = (self.room.message_len - RESOURCE_LEN).min(Resource::MAX_VALUE);
        let value = |(index, name)| match as_segment(name, longest) {
            _ if index >= named => (index, OTHER.into()),
            value if value.is_empty() => (index, usize::to_string(&index)),
            value => (index, value),
        };
        let values: Vec<(usize, String)> = names.map(value).collect();
        let is_renamed = |(index, new): &(usize, String)| {
            self.actors.get(*index).is_some_and(|(old, _)| !old.is_empty() && old != new)
        };
        if values.iter().any(is_renamed) || known == resources && len > known {
            self.regenerate();
            self.actors.clear();
        }
        self.actors.resize(len, Default::default());
        values.into_iter().for_each(|(index, value)| self.actors[index].0 = value);
    }

    pub(super) fn withdraw(&mut self, index: usize) {
        if let Some(placed) = self.actors.get_mut(index).and_then(|(_, placed)| placed.take()) {
            _ = self.scene.remove(id(index));
            self.leave(placed.tile);
        }
    }

    fn leave(&mut self, tile: Tile) {
        if let Some(others @ 1..) = self.in_tile.remove(&tile).map(|count| count - 1) {
            self.in_tile.insert(tile, others);
        }
    }

    /// Says whether the actor has moved.
    pub(super) fn place(&mut self, index: usize, pose: &Pose) -> Result<bool, Cause> {
        let (name, old) = self.actors.get(index).ok_or(Cause::UnknownRecord)?;
        let (old, instance) = (*old, self.scene.instance());
        if old.is_some_and(|old| old.pose == *pose) {
            return Ok(false);
        }
        let position = UnrealFrame::default().position(pose.location);
        let rotation = UnrealFrame::rotation(pose.rotation).map_err(|_| Cause::BadNumber)?;
        let (under, _) = instance.locate(position)?;
        let resource = self.scene.intern(Resource::new(NAMESPACE, name)?)?;
        let tile = self.tile_for(under, old)?;

        let origin = instance.origin(tile);
        let translation = Vec3::from([0, 1, 2].map(|n| (position[n] - origin[n]) as f32));
        let transform = Transform { translation, rotation, scale: Vec3::ONE };
        let record = Record::new(id(index), Role::Prop, resource).with_transform(transform);
        self.scene.put(tile, record)?;
        *self.in_tile.entry(tile).or_default() += 1;
        if let Some(old) = old {
            self.leave(old.tile);
        }
        self.actors[index].1 = Some(Placed { pose: *pose, under, tile });
        Ok(true)
    }

    /// The tile `under` an actor, or a storey above if that is full. Once the tiles have run out, it
    /// is any that has room.
    fn tile_for(&self, under: Tile, old: Option<Placed>) -> Result<Tile, Cause> {
        if let Some(old) = old.filter(|old| old.under == under) {
            return Ok(old.tile);
        }
        let has_room =
            |tile: &Tile| self.in_tile.get(tile).is_none_or(|&n| n < self.room.in_a_tile());
        let mut above =
            (0..).map(|n| Tile::new(under.x + n / STOREYS, under.y, (n % STOREYS) as i8));
        let has_tiles = self.in_tile.len() < self.room.limits.tiles;
        let nearest = above.find(has_room).filter(|it| has_tiles || self.in_tile.contains_key(it));
        let any =
            || old.map(|old| old.tile).or_else(|| self.in_tile.keys().copied().find(has_room));
        nearest.or_else(any).ok_or(Cause::TooManyTiles)
    }
}

const fn id(index: usize) -> RecordId {
    RecordId::new(index as u64 + 1)
}

/// In lower case, with `_` for whatever a resource's name may not hold.
fn as_segment(name: &str, longest: usize) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' };
    name.chars().take(longest).map(plain).collect::<String>().trim_matches('_').into()
}
