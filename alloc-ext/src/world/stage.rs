//! A world as a scene, and as poses and animations between its snapshots.

use alloc::{string::String, vec::Vec};
use core::time::Duration;

use super::cast::{Cast, Shown};
use super::stable::instance_id;
use super::{Key, Kind, Layout, World};
use crate::json::names;
use crate::scene::{Cause, Instance, Limits, RecordId, Scene};
use crate::seen::Seen;
use crate::space::Transform;
use crate::storage::{Heap, StorageError};
use crate::time::Instant;

const TILE_SIZE: f32 = 4.0;
/// One tick of the server.
const TALK: Duration = Duration::from_secs(3);

names! {
    /// What a character is seen to do. Of those that apply, it is the last.
    Animation {
        /// Nothing.
        Idle = "Idle",
        /// It is on its way to another location or room.
        Walk = "Walk",
        /// It has spoken in the last three seconds.
        Talk = "Talk",
        /// Its status is `working`.
        Interact = "Interact",
    }
}

/// Why a world, or one thing of it, cannot be shown.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{key:?} does not fit the scene: {cause}")]
#[non_exhaustive]
pub struct StageError {
    /// The first thing that does not fit, as the text of its [`Key`].
    pub key: String,
    /// Why.
    pub cause: Cause,
}

impl From<StageError> for crate::error::Error {
    fn from(error: StageError) -> Self {
        error.cause.into()
    }
}

fn instance_of(world: &World) -> Instance {
    Instance { id: instance_id(&world.id), generation: 1, tile_size: TILE_SIZE }
}

/// Keeps a [`Scene`] in step with a world's snapshots.
///
/// Call [`update`](Self::update) with each snapshot. It edits only what differs, so a
/// [`Publisher`](crate::scene::Publisher) of [`scene`](Self::scene) sends small deltas. The scene has
/// the server's latest word. A renderer asks for each [`pose`](Self::pose) and
/// [`animation`](Self::animation) at its own frame rate.
///
/// ```
/// use usot_alloc::time::Instant;
/// use usot_alloc::world::{Key, Kind, Layout, Stage, World};
///
/// let (mut stage, yard) = (Stage::new(Layout::new())?, Key::new(Kind::Location, "yard"));
/// let world = World::from_json(r#"{"locations": {"yard": {"id": "yard"}}}"#)?.unwrap();
/// stage.update(&world, Instant::ZERO)?;
/// assert!(stage.scene().record(yard.record_id()).is_some());
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Stage {
    layout: Layout,
    transition: Duration,
    scene: Scene<Heap>,
    cast: Cast,
    speeches: Seen<String>,
}

impl Stage {
    /// The limits of its scene, and so enough for any publisher or replica of it.
    pub const LIMITS: Limits =
        Limits::new(Limits::MAX.records, Limits::MAX.records, 0, Limits::MAX.resources);

    /// An empty stage.
    pub fn new(layout: Layout) -> Result<Self, StorageError> {
        let (scene, transition) = (Scene::new_in(Heap, Self::LIMITS)?, Duration::from_secs(2));
        Ok(Self { layout, transition, scene, cast: Cast::default(), speeches: Seen::default() })
    }

    /// Sets how long a change of pose takes: by default 2 s, the time between two snapshots.
    pub fn set_transition(&mut self, transition: Duration) {
        self.transition = transition;
    }

    /// The scene. [`Key::record_id`] gives the id of each record.
    pub const fn scene(&self) -> &Scene<Heap> {
        &self.scene
    }

    /// Where a record is to be drawn at `now`, relative to the world's origin.
    pub fn pose(&self, id: RecordId, now: Instant) -> Option<Transform> {
        self.cast.find(id).map(|shown| self.interpolate(shown, now))
    }

    /// What a record does at `now`, if it is a character.
    pub fn animation(&self, id: RecordId, now: Instant) -> Option<Animation> {
        let shown = self.cast.find(id)?;
        Some(match shown.is_working? {
            true => Animation::Interact,
            _ if now < shown.talks_until => Animation::Talk,
            _ if now < shown.walks_until => Animation::Walk,
            _ => Animation::Idle,
        })
    }

    fn interpolate(&self, shown: &Shown, now: Instant) -> Transform {
        match now.duration_since(shown.set_off) {
            elapsed if elapsed >= self.transition || shown.from == shown.to => shown.to,
            elapsed => shown.from.lerp(shown.to, elapsed.div_duration_f32(self.transition)),
        }
    }

    /// Shows the next snapshot, whole or not at all. One with another world id starts a new instance.
    pub fn update(&mut self, world: &World, now: Instant) -> Result<(), StageError> {
        let (next, left_out) = self.plan(world)?;
        left_out.into_iter().next().map_or(Ok(()), Err)?;
        self.replace(next, world, now);
        Ok(())
    }

    /// Like [`update`](Self::update), but a thing that is too far out or has a bad number is left
    /// out, and these are given. Only a world that is too large as a whole changes nothing.
    pub fn update_what_fits(
        &mut self,
        world: &World,
        now: Instant,
    ) -> Result<Vec<StageError>, StageError> {
        let (next, left_out) = self.plan(world)?;
        self.replace(next, world, now);
        Ok(left_out)
    }

    fn plan(&self, world: &World) -> Result<(Cast, Vec<StageError>), StageError> {
        Cast::plan(world, &self.layout.arrange(world), &instance_of(world))
    }

    fn replace(&mut self, mut next: Cast, world: &World, now: Instant) {
        let instance = instance_of(world);
        let is_first = self.scene.instance() != instance;
        if is_first {
            self.scene.restart(instance).expect("the instance is another");
            self.cast = Cast::default();
        }
        next.replace(&self.cast, &mut self.scene).expect("the plan has checked all that can fail");
        self.carry_motion(&mut next, now);
        self.cast = next;
        self.hear(world, is_first, now);
    }

    fn carry_motion(&self, next: &mut Cast, now: Instant) {
        for (at, new) in next.shown.iter_mut().enumerate() {
            let Some(old) = self.cast.find_near(at, new.id) else { continue };
            (new.from, new.set_off) = if old.to == new.to {
                (old.from, old.set_off)
            } else {
                (self.interpolate(old, now), now)
            };
            new.walks_until =
                if old.place == new.place { old.walks_until } else { now + self.transition };
            new.talks_until = old.talks_until;
        }
    }

    fn hear(&mut self, world: &World, is_first: bool, now: Instant) {
        let fresh = self.speeches.fresh(&world.recent_events, |event| event.id.clone());
        // A first snapshot brings the history with it.
        for event in fresh.into_iter().filter(|event| !is_first || event.tick >= world.tick) {
            let kind = match &*event.kind {
                "npc_speak" => Kind::Npc,
                "user_input" => Kind::Player,
                _ => continue,
            };
            let id = Key::new(kind, &event.actor_id).record_id();
            if let Some(at) = self.cast.position(id) {
                self.cast.shown[at].talks_until = now + TALK;
            }
        }
    }
}
