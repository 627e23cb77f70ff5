//! Coordinates for a world that has none.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::{string::String, vec::Vec};
use core::f64::consts::{FRAC_PI_2, TAU};

use super::{Key, Kind, Placement, World};
use crate::json::{self, Document};
use crate::scene::Role;

/// Where the locations and rooms are, in metres.
///
/// | Without an anchor | Lies |
/// | --- | --- |
/// | Location i of n, by id | On an ellipse at the angle 2πi/n − π/2, with radii of 8n (at least 24) along X and 0.68 of that along Z. A lone one is at the origin |
/// | A location that does not exist | At the origin |
/// | A room | On a spiral around its location, from 6 m out |
/// | A character | On a spiral around its location or room, from 1.2 m out. It has the same spot everywhere |
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    locations: BTreeMap<String, [f64; 3]>,
    rooms: BTreeMap<String, [f64; 3]>,
}

/// One thing that is to be shown.
pub(super) struct Figure<'a> {
    pub(super) key: Key<'a>,
    pub(super) place: Key<'a>,
    pub(super) role: Role,
    pub(super) model: &'a str,
    /// With any offset.
    pub(super) position: [f64; 3],
    pub(super) placement: Option<&'a Placement>,
}

impl Layout {
    /// The default layout, with no anchors.
    pub fn new() -> Self {
        Self::default()
    }

    /// Fixes a location or a room. Nothing else has an anchor, so other keys have no effect.
    #[must_use]
    pub fn with_anchor(mut self, key: Key<'_>, position: [f64; 3]) -> Self {
        match key.kind {
            Kind::Location => self.locations.insert(key.id.into(), position),
            Kind::Room => self.rooms.insert(key.id.into(), position),
            _ => None,
        };
        self
    }

    /// Reads anchors such as `{"location:yard": [10, 0, 0], "room:forge": [0, 4, 0]}`. A bare id is
    /// that of a location.
    pub fn from_json(text: impl AsRef<[u8]>) -> Result<Self, json::Error> {
        let document = Document::parse(text.as_ref())?;
        let mut keys = BTreeSet::new();
        document.root().distinct_entries()?.try_fold(Self::new(), |layout, (name, position)| {
            let key = match name.split_once(':').unwrap_or(("location", name)) {
                ("location", id) => Key::new(Kind::Location, id),
                ("room", id) => Key::new(Kind::Room, id),
                _ => return Err(position.error("expected the key location:ID or room:ID")),
            };
            if !keys.insert(key) {
                return Err(position.error("this anchor is also given in its other spelling"));
            }
            Ok(layout.with_anchor(key, position.read()?))
        })
    }

    /// All that `world` shows, sorted by key. A closed room is left out once it is empty.
    pub(super) fn arrange<'a>(&'a self, world: &'a World) -> Vec<Figure<'a>> {
        let or = |model: &'a str, default| if model.is_empty() { default } else { model };
        let location = |id| Key::new(Kind::Location, id);
        let places = world.places();
        let mut figures = Vec::with_capacity(world.locations.len() + places.len());
        let mut anchors: BTreeMap<_, _> =
            self.locations.iter().map(|(id, anchor)| (location(id), *anchor)).collect();
        for (at, (id, it)) in world.locations.iter().enumerate() {
            let (key, model) = (location(id), or(&it.model, "location.plaza"));
            let position = *anchors.entry(key).or_insert(ellipse(at, world.locations.len()));
            let role = Role::Terrain;
            figures.push(Figure { key, place: key, role, model, position, placement: None });
        }

        let rooms: BTreeMap<_, _> = world.rooms.iter().map(|room| (&*room.id, room)).collect();
        let occupied: BTreeSet<_> = places
            .iter()
            .map(|(_, place)| place)
            .filter(|place| place.kind == Kind::Room)
            .collect();
        let (mut rooms_in, mut characters) = (BTreeMap::new(), 0);
        let mut entities = world.entities.values();
        for &(key, place) in &places {
            let anchor = anchors.get(&place).copied().unwrap_or_default();
            let (role, model, position, placement) = match key.kind {
                Kind::Room => {
                    let spot = spiral(rooms_in.entry(place).or_insert(0), 6.0, 3.0);
                    let position = self.rooms.get(key.id).copied().unwrap_or(sum(anchor, spot));
                    anchors.insert(key, position);
                    if rooms[key.id].status == "closed" && !occupied.contains(&key) {
                        continue;
                    }
                    (Role::Structure, or(&rooms[key.id].model, "room.task"), position, None)
                }
                Kind::Entity => {
                    let placement = entities.next().and_then(|entity| entity.placement.as_ref());
                    let (model, offset) =
                        placement.map_or(("", [0.0; 3]), |it| (&it.model, it.offset));
                    (Role::Prop, or(model, "entity.landmark"), sum(anchor, offset), placement)
                }
                _ => {
                    let model = match (key.kind, key.id) {
                        (Kind::Player, _) => "player.base",
                        (_, "main") => "npc.main",
                        _ => "npc.base",
                    };
                    (Role::Character, model, sum(anchor, spiral(&mut characters, 1.2, 0.5)), None)
                }
            };
            figures.push(Figure { key, place, role, model, position, placement });
        }
        figures
    }
}

fn sum(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    core::array::from_fn(|axis| a[axis] + b[axis])
}

/// To the millimetre, so that a point on an axis is not pushed into the next tile by rounding.
fn polar(angle: f64, along_x: f64, along_z: f64) -> [f64; 3] {
    let (sin, cos) = libm::sincos(angle);
    [cos * along_x, 0.0, sin * along_z].map(|metres| libm::round(metres * 1000.0) / 1000.0 + 0.0)
}

fn ellipse(at: usize, count: usize) -> [f64; 3] {
    let radius = if count == 1 { 0.0 } else { (8.0 * count as f64).max(24.0) };
    polar(TAU * at as f64 / count as f64 - FRAC_PI_2, radius, 0.68 * radius)
}

/// The next free spot, as seeds lie in a sunflower: evenly spread however many there are, and none moves when one is added.
fn spiral(taken: &mut u32, inner_radius: f64, spacing: f64) -> [f64; 3] {
    const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
    let number = core::mem::replace(taken, *taken + 1);
    let radius = libm::hypot(inner_radius, spacing * libm::sqrt(number.into()));
    polar(GOLDEN_ANGLE * f64::from(number), radius, radius)
}
