//! The records of one snapshot: checked first, and then written to the scene.

use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::assets::resource_name;
use super::layout::Figure;
use super::{Kind, Stage, StageError, World};
use crate::scene::{Cause, Instance, MAX_IN_TILE, Record, RecordId, Role, Scene, Tile};
use crate::space::{Transform, Vec3};
use crate::storage::Heap;
use crate::time::Instant;

/// One record, and its motion.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shown {
    pub(super) id: RecordId,
    pub(super) place: RecordId,
    role: Role,
    /// A position in [`Cast::resources`].
    model: usize,
    tile: Tile,
    /// Relative to the tile.
    translation: Vec3,
    pub(super) from: Transform,
    pub(super) to: Transform,
    pub(super) set_off: Instant,
    pub(super) walks_until: Instant,
    pub(super) talks_until: Instant,
    /// `None` unless it is a character.
    pub(super) is_working: Option<bool>,
}

#[derive(Debug, Default)]
pub(super) struct Cast {
    /// In the order of their keys.
    pub(super) shown: Vec<Shown>,
    /// The value of each id with its position, sorted.
    by_id: Vec<(u64, usize)>,
    resources: Vec<String>,
}

impl Cast {
    /// Leaves out each figure that a scene would refuse, and refuses what is too much as a whole.
    pub(super) fn plan(
        world: &World,
        figures: &[Figure<'_>],
        instance: &Instance,
    ) -> Result<(Self, Vec<StageError>), StageError> {
        if let Some(extra) = figures.get(Stage::LIMITS.records) {
            return Err(refuse(extra, Cause::TooManyRecords));
        }
        let (mut models, mut resources, mut crowding) =
            (BTreeMap::new(), Vec::new(), Crowding::default());
        let (mut shown, mut left_out) = (Vec::with_capacity(figures.len()), Vec::new());
        for figure in figures {
            let model = *models.entry(figure.model).or_insert_with(|| {
                resources.push(resource_name(figure.model));
                resources.len() - 1
            });
            if model == Stage::LIMITS.resources {
                return Err(refuse(figure, Cause::TooManyResources));
            }
            match place(world, figure, model, instance, &mut crowding) {
                Ok(placed) => shown.push(placed),
                Err(cause) => left_out.push(refuse(figure, cause)),
            }
        }
        let mut by_id: Vec<_> = shown.iter().map(|shown| shown.id.value).zip(0..).collect();
        by_id.sort_unstable();
        let shared = by_id.windows(2).find(|pair| pair[0].0 == pair[1].0).map(|pair| pair[0].0);
        let twin = shared.and_then(|id| figures.iter().rfind(|it| it.key.record_id().value == id));
        match twin {
            Some(twin) => Err(refuse(twin, Cause::DuplicateId)),
            None => Ok((Self { shown, by_id, resources }, left_out)),
        }
    }

    pub(super) fn position(&self, id: RecordId) -> Option<usize> {
        let found = self.by_id.binary_search_by_key(&id.value, |&(value, _)| value).ok()?;
        Some(self.by_id[found].1).filter(|&at| self.shown[at].id == id)
    }

    pub(super) fn find(&self, id: RecordId) -> Option<&Shown> {
        self.position(id).map(|at| &self.shown[at])
    }

    /// From one snapshot to the next, most things keep their position.
    pub(super) fn find_near(&self, at: usize, id: RecordId) -> Option<&Shown> {
        self.shown.get(at).filter(|shown| shown.id == id).or_else(|| self.find(id))
    }

    /// Edits a scene that shows `before`, so that it shows this.
    pub(super) fn replace(&self, before: &Self, scene: &mut Scene<Heap>) -> Result<(), Cause> {
        // All that leaves a tile goes first, so that no tile is over its limit on the way.
        for (at, old) in before.shown.iter().enumerate() {
            if self.find_near(at, old.id).is_none_or(|new| new.tile != old.tile) {
                scene.remove(old.id)?;
            }
        }
        let intern = |scene: &mut Scene<Heap>| -> Result<Vec<_>, Cause> {
            self.resources.iter().map(|name| scene.intern(name.as_str().try_into()?)).collect()
        };
        // A scene keeps names that are no longer in use until it is emptied.
        let resources = intern(scene).or_else(|_| {
            scene.clear();
            intern(scene)
        })?;
        self.shown.iter().try_for_each(|shown| {
            let record = Record::new(shown.id, shown.role, resources[shown.model]);
            let transform = Transform { translation: shown.translation, ..shown.to };
            scene.put(shown.tile, record.with_transform(transform))
        })
    }
}

fn refuse(figure: &Figure<'_>, cause: Cause) -> StageError {
    StageError { key: figure.key.to_string(), cause }
}

fn place(
    world: &World,
    figure: &Figure<'_>,
    model: usize,
    instance: &Instance,
    crowding: &mut Crowding,
) -> Result<Shown, Cause> {
    let local = figure.placement.map_or(Ok(Transform::IDENTITY), |placement| placement.transform());
    let local = local.map_err(|_| Cause::BadNumber)?;
    let (home, offset) = instance.locate(figure.position)?;
    let tile = crowding.admit(home);
    let to = Transform { translation: figure.position.map(|part| part as f32).into(), ..local };
    let status = match figure.key.kind {
        Kind::Npc => world.npcs.get(figure.key.id).map(|npc| &*npc.status),
        Kind::Player => Some(&*world.player.status),
        _ => None,
    };
    Ok(Shown {
        id: figure.key.record_id(),
        place: figure.place.record_id(),
        role: figure.role,
        model,
        tile,
        translation: offset + Vec3::RIGHT * ((home.x - tile.x) as f32 * instance.tile_size),
        from: to,
        to,
        set_off: Instant::ZERO,
        walks_until: Instant::ZERO,
        talks_until: Instant::ZERO,
        is_working: (figure.role == Role::Character).then_some(status == Some("working")),
    })
}

/// Files what a full tile cannot hold under the next tile along X that has room. The record's
/// translation makes up for that, so it does not move.
#[derive(Default)]
struct Crowding(BTreeMap<Tile, Load>);

#[derive(Default)]
struct Load {
    records: usize,
    /// How many tiles from here on are known to be full.
    full_ahead: i32,
}

impl Crowding {
    fn admit(&mut self, home: Tile) -> Tile {
        // Towards the origin, and so never out of range.
        let direction = if home.x > 0 { -1 } else { 1 };
        loop {
            let load = self.0.entry(home).or_default();
            let tile = Tile { x: home.x + direction * load.full_ahead, ..home };
            let load = if tile == home { load } else { self.0.entry(tile).or_default() };
            if load.records < MAX_IN_TILE {
                load.records += 1;
                return tile;
            }
            self.0.entry(home).or_default().full_ahead += 1;
        }
    }
}
