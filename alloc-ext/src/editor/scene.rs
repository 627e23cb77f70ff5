//! An observed level as a scene.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::{format, vec::Vec};

use super::{ActorId, Catalog, Level};
use crate::scene::{
    Cause, Instance, Limits, Record, RecordId, Resource, ResourceIndex, Role, Scene, Tile,
};
use crate::space::{Transform, UnrealFrame};
use crate::stable::{hash, instance_id, resource_value};
use crate::storage::Heap;
use crate::stream::{Epoch, MAX_ACTORS, Pose};

/// Where a level did not convert as it stands.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SceneNote {
    /// A class's name is no valid resource name, even in lower case, so it has this one.
    Renamed {
        /// The class.
        class_name: String,
        /// The resource's value.
        resource: String,
    },
    /// An actor's tile is full, so it is on another level of that tile, at the same position.
    Crowded(ActorId),
    /// An actor's record id is not the hash of its id, because another actor has that one.
    IdTaken(ActorId),
    /// An actor is not in the scene: it lies beyond the last tile.
    LeftOut(ActorId, Cause),
}

/// Keeps a [`Scene`] in step with a [`Level`], for a [`Publisher`](crate::scene::Publisher).
///
/// Each actor is a [`Role::Prop`] whose record id is a hash of its durable id, and whose resource
/// is `unreal:` and its class in lower case. A tile's 64 levels hold a full catalog between them,
/// so no crowd is too large.
///
/// ```
/// use usot_alloc::editor::*;
/// use usot_alloc::space::UnrealFrame;
/// use usot_alloc::stream::{Epoch, Pose};
///
/// let pose = Pose { location: [0.0, 2500.0, 100.0], ..Pose::default() };
/// let cart = Actor::new("/Game/Town.Town:Level.Cart".into(), "Cart".into(), "Pawn".into(), pose);
/// let mut level = Level::new();
/// level.install(Epoch::default(), Catalog::new("/Game/Town".into(), WorldKind::Editor, vec![cart.clone()]))?;
///
/// let mut converter = LevelScene::new(UnrealFrame::default(), 10.0)?;
/// assert_eq!(converter.update(&level), []);
/// let id = converter.record_id(&cart.id).unwrap();
/// assert_eq!(converter.scene().position_of(id), Some([25.0, 1.0, 0.0]));
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct LevelScene {
    frame: UnrealFrame,
    scene: Scene<Heap>,
    epoch: Option<Epoch>,
    /// By stream index.
    records: Vec<Record>,
    ids: BTreeMap<ActorId, RecordId>,
}

impl LevelScene {
    /// An empty scene with tiles of `tile_size` metres, whose origin is that of `frame`.
    pub fn new(frame: UnrealFrame, tile_size: f32) -> Result<Self, Cause> {
        let limits = Limits::new(MAX_ACTORS, MAX_ACTORS, 0, MAX_ACTORS);
        let mut scene = Scene::new_in(Heap, limits).map_err(|_| Cause::TooManyRecords)?;
        scene.restart(Instance { tile_size, ..Instance::FIRST })?;
        Ok(Self { frame, scene, epoch: None, records: Vec::new(), ids: BTreeMap::new() })
    }

    /// The scene.
    pub fn scene(&self) -> &Scene<Heap> {
        &self.scene
    }

    /// The record of an actor of the latest catalog.
    pub fn record_id(&self, actor: &ActorId) -> Option<RecordId> {
        self.ids.get(actor).copied()
    }

    /// Edits the scene to show `level`, and says what did not convert as it stands. A level with
    /// no catalog has no ids to go by, and changes nothing.
    pub fn update(&mut self, level: &Level) -> Vec<SceneNote> {
        let mut notes = Vec::new();
        let Some(catalog) = level.catalog() else { return notes };
        if core::mem::replace(&mut self.epoch, level.tracker().epoch()) != self.epoch {
            self.take_catalog(catalog, &mut notes);
        }
        for (placed, actor) in level.actors() {
            let (Some(actor), Some(&record)) =
                (actor, self.records.get(usize::from(placed.index())))
            else {
                continue;
            };
            match self.put(record, &placed.pose()) {
                Ok(tile) if tile.level == 0 => {}
                Ok(_) => notes.push(SceneNote::Crowded(actor.id.clone())),
                Err(cause) => {
                    let _ = self.scene.remove(record.id);
                    notes.push(SceneNote::LeftOut(actor.id.clone(), cause));
                }
            }
        }
        notes
    }

    fn take_catalog(&mut self, catalog: &Catalog, notes: &mut Vec<SceneNote>) {
        let id = instance_id(&catalog.map_path);
        // This is refused, rightly, for as long as the map is the same.
        let _ = self.scene.restart(Instance { id, ..self.scene.instance() });
        let classes: BTreeSet<_> =
            catalog.actors.iter().map(|actor| actor.class_name.as_str()).collect();
        if self.scene.usage().resources + classes.len() > self.scene.limits().resources {
            self.scene.clear();
        }
        let resources: BTreeMap<_, _> =
            classes.into_iter().map(|class| (class, self.intern(class, notes))).collect();

        let (old, mut taken) = (core::mem::take(&mut self.records), BTreeSet::new());
        self.ids.clear();
        for actor in &catalog.actors {
            let mut id = RecordId::new(hash(actor.id.as_str()));
            if !taken.insert(id) {
                notes.push(SceneNote::IdTaken(actor.id.clone()));
                id = RecordId::new(hash(&format!("{} {}", actor.id, taken.len())));
                taken.insert(id);
            }
            self.ids.entry(actor.id.clone()).or_insert(id);
            self.records.push(Record::new(id, Role::Prop, resources[actor.class_name.as_str()]));
        }
        for gone in old.iter().filter(|record| !taken.contains(&record.id)) {
            let _ = self.scene.remove(gone.id);
        }
    }

    fn intern(&mut self, class_name: &str, notes: &mut Vec<SceneNote>) -> ResourceIndex {
        let value = resource_value(class_name);
        let index =
            Resource::new("unreal", &value).and_then(|resource| self.scene.intern(resource));
        if !value.eq_ignore_ascii_case(class_name) {
            notes.push(SceneNote::Renamed { class_name: class_name.into(), resource: value });
        }
        index.expect("the name is valid, and the table has room")
    }

    fn put(&mut self, record: Record, pose: &Pose) -> Result<Tile, Cause> {
        let (ground, translation) =
            self.scene.instance().locate(self.frame.position(pose.location))?;
        let rotation = UnrealFrame::rotation(pose.rotation).map_err(|_| Cause::BadNumber)?;
        let record = record
            .with_transform(Transform { rotation, ..Transform::from_translation(translation) });
        for level in (0..32).chain(-32..0) {
            let tile = Tile { level, ..ground };
            match self.scene.put(tile, record) {
                Err(Cause::TileFull) => {}
                result => return result.map(|()| tile),
            }
        }
        Err(Cause::TileFull)
    }
}
