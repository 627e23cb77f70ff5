//! A level as a scene.

mod room;
mod tiling;

use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;

pub use self::room::SceneRoom;

use self::tiling::Tiling;
use super::level::{Level, Totals};
use super::selection::Selection;
use crate::scene::{Cause, InstanceId, Scene};
use crate::storage::Heap;
use crate::stream::Status;
use crate::time::Instant;

/// Keeps a [`Scene`] in step with a [`Level`], for a [`Publisher`](crate::scene::Publisher).
///
/// Each actor is a [`Role::Prop`](crate::scene::Role::Prop) whose record id is its place in the
/// [`Selection`] plus 1, and whose resource is `actor:` and its name. A scene has no ages, so an actor
/// is in it only while the level gives its pose. A jump begins a new generation.
///
/// ```
/// use usot_alloc::pose::*;
/// use usot_alloc::scene::{InstanceId, RecordId};
/// use usot_alloc::{stream::Pose, time::Instant};
///
/// let pose = Pose { location: [0.0, 2500.0, 100.0], ..Pose::default() };
/// let cart = Actor::new("/Town.Cart".into(), "Cart".into(), "Pawn".into(), pose);
/// let catalog = Catalog::new("/Town".into(), WorldKind::Editor, vec![cart]);
/// let mut level = Level::new();
/// level.take(&Timed::new(Step::Catalog(Default::default(), catalog.into()), Instant::ZERO))?;
///
/// let mut shown = LevelScene::new(InstanceId([1; 16]), SceneRoom::default(), Selection::default());
/// shown.update(&level, Instant::ZERO);
/// assert_eq!(shown.scene().position_of(RecordId::new(1)), Some([25.0, 1.0, 0.0]));
/// shown.update(&level, Instant::from_millis(300));
/// assert_eq!(shown.scene().position_of(RecordId::new(1)), None);
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct LevelScene {
    tiling: Tiling,
    selection: Selection,
    places: Vec<usize>,
    /// The level's, at the last update.
    seen: Option<Totals>,
    /// The places of the actors that do not fit, and have been reported.
    left_out: BTreeSet<usize>,
    pub(super) moves: u64,
}

impl LevelScene {
    /// An empty scene, which will stay within `room`. The id must not be all zeros.
    pub fn new(id: InstanceId, room: SceneRoom, selection: Selection) -> Self {
        let tiling = Tiling::new(room, id);
        Self {
            tiling,
            selection,
            places: Vec::new(),
            seen: None,
            left_out: BTreeSet::new(),
            moves: 0,
        }
    }

    /// The scene.
    pub const fn scene(&self) -> &Scene<Heap> {
        &self.tiling.scene
    }

    /// Edits the scene to show `level` at `now`. Gives the actors that have just begun not to fit.
    pub fn update(&mut self, level: &Level, now: Instant) -> Vec<(String, Cause)> {
        let totals = level.totals();
        let seen = self.seen.replace(totals);
        let has_other_actors = self.selection.update(level);
        if has_other_actors || seen.is_some_and(|seen| seen.jumps != totals.jumps) {
            self.tiling.regenerate();
        }
        let places = self.selection.places(level).into_iter().map(usize::from).collect();
        let last = core::mem::replace(&mut self.places, places);
        let places = self.places.iter().copied();
        if seen.is_none_or(|seen| seen.namings != totals.namings) || last != self.places {
            self.tiling
                .name(places.clone().map(|place| (place, self.selection.name(level, place))));
        }

        let pose_at = |place| {
            let row =
                self.selection.row(level, place).filter(|_| level.status() == Status::Live)?;
            row.pose(now).ok().map(|reading| reading.pose())
        };
        let poses: Vec<_> = places.filter_map(|place| Some((place, pose_at(place)?))).collect();
        // Those that leave make room first.
        let has_left = |place: &usize| poses.binary_search_by_key(place, |it| it.0).is_err();
        last.into_iter().filter(has_left).for_each(|place| self.tiling.withdraw(place));
        let mut refused = Vec::new();
        for &(place, ref pose) in &poses {
            match self.tiling.place(place, pose) {
                Ok(has_moved) => {
                    self.moves += u64::from(has_moved);
                    self.left_out.remove(&place);
                }
                Err(cause) => {
                    self.tiling.withdraw(place);
                    if self.left_out.insert(place) {
                        refused.push((self.selection.label(level, place), cause));
                    }
                }
            }
        }
        refused
    }
}
