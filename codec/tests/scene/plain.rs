//! A slow and obvious scene, and random edits that are made to it and to a real one alike.

use std::collections::BTreeMap;

use arbitrary::{Result, Unstructured};
use usot_codec::scene::*;
use usot_codec::space::{Color, Quat, Transform, Vec3};

/// A record with its resource's name in place of the index.
pub(crate) type Named = (Record, String);

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct PlainTile {
    pub(crate) surfaces: BTreeMap<SurfaceId, Surface>,
    pub(crate) records: Vec<Named>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Plain {
    pub(crate) instance: Instance,
    pub(crate) tiles: BTreeMap<Tile, PlainTile>,
}

pub(crate) fn named<S: SceneStorage>(scene: &Scene<S>, record: Record) -> Named {
    let mut plain = record;
    plain.resource = ResourceIndex(0);
    (plain, scene.resource(record.resource).unwrap().to_string())
}

impl Plain {
    pub(crate) fn of<S: SceneStorage>(scene: &Scene<S>) -> Self {
        let tile = |tile| PlainTile {
            surfaces: scene.surfaces(tile).map(|surface| (surface.id, surface)).collect(),
            records: scene.records(tile).map(|record| named(scene, record)).collect(),
        };
        Self { instance: scene.instance(), tiles: scene.tiles().map(|at| (at, tile(at))).collect() }
    }

    pub(crate) fn seen_by(&self, viewer: &impl Viewer) -> Self {
        let mut seen = self.clone();
        seen.tiles.retain(|&at, tile| {
            tile.records.retain(|(record, _)| viewer.sees(at, record));
            viewer.sees_tile(at) && *tile != PlainTile::default()
        });
        seen
    }

    fn find(&self, value: u64) -> Option<(Tile, usize, RecordId)> {
        self.tiles.iter().find_map(|(&at, tile)| {
            let place = tile.records.iter().position(|(record, _)| record.id.value == value)?;
            Some((at, place, tile.records[place].0.id))
        })
    }

    fn tile(&mut self, at: Tile) -> &mut PlainTile {
        self.tiles.entry(at).or_default()
    }

    fn is_sound(&self, limits: Limits) -> bool {
        let rests_well = |tile: &PlainTile| {
            let is_missing = |support| matches!(support, Support::Surface(id) if !tile.surfaces.contains_key(&id));
            !tile.records.iter().any(|(record, _)| is_missing(record.support))
        };
        self.tiles.len() <= limits.tiles
            && self.tiles.values().map(|tile| tile.records.len()).sum::<usize>() <= limits.records
            && self.tiles.values().map(|tile| tile.surfaces.len()).sum::<usize>() <= limits.surfaces
            && self.tiles.values().all(rests_well)
    }
}

/// Records with this in their id, and only they, have the resource `top:secret`.
pub(crate) const SECRET: u64 = u64::from_le_bytes(*b"\0secret!");

/// Makes one random edit to both scenes, and checks that they take or refuse it alike.
pub(crate) fn edit<S: SceneStorage>(
    u: &mut Unstructured<'_>,
    real: &mut Scene<S>,
    plain: &mut Plain,
) -> Result<()> {
    let tile = Tile::new(u.int_in_range(-2..=1)?, 0, u.int_in_range(-1..=0)?);
    let value = u.int_in_range(1..=16)? | if u.ratio(1, 8)? { SECRET } else { 0 };
    let (found, surface) = (plain.find(value), SurfaceId(u.int_in_range(0..=2)?));
    let generation =
        (found.map_or(1, |(.., id)| id.generation) + *u.choose(&[1, 1, 1, 1, 2, 0])?).max(2) - 1;
    let (id, number) = (RecordId { value, generation }, f32::from(u.int_in_range(0..=3u8)?));
    let existing = found.filter(|&(.., other)| other == id);

    let mut next = plain.clone();
    let (result, is_allowed) = match u.int_in_range(0..=39)? {
        0..=19 => {
            let name =
                if value > 16 { "top:secret" } else { *u.choose(&["a:b", "a:b", "a:b", "a:c/d"])? };
            let resource = real.intern(name.try_into().unwrap()).unwrap();
            let rotation = Quat::from_axis_angle(Vec3::UP, number).unwrap();
            let record = Record::new(id, Role::Prop, resource)
                .with_support(if u.ratio(1, 3)? {
                    Support::Surface(surface)
                } else {
                    Support::Free(number)
                })
                .with_transform(Transform {
                    rotation,
                    ..Transform::from_translation(Vec3::UP * number)
                });
            let tile = found.filter(|_| number < 2.0).map_or(tile, |(at, ..)| at);
            match found {
                Some((at, place, _)) if at == tile => {
                    next.tile(at).records[place] = named(real, record)
                }
                _ => {
                    found.map(|(at, place, _)| next.tile(at).records.remove(place));
                    next.tile(tile).records.push(named(real, record));
                }
            }
            match real.put(tile, record) {
                // How long a tombstone is remembered is the scene's own affair.
                Err(Cause::StaleGeneration) if found.is_none() => {
                    (Err(Cause::StaleGeneration), false)
                }
                result => (result, found.is_none_or(|(.., old)| old.generation <= generation)),
            }
        }
        action @ 20..=25 => {
            existing.map(|(at, place, _)| next.tile(at).records.remove(place));
            (if action < 24 { real.remove(id) } else { real.tombstone(id) }, existing.is_some())
        }
        26..=29 => {
            let moved =
                existing.filter(|&(at, ..)| (number as usize) < plain.tiles[&at].records.len());
            if let Some((at, place, _)) = moved {
                let record = next.tile(at).records.remove(place);
                next.tile(at).records.insert(number as usize, record);
            }
            (real.reorder(id, number as usize), moved.is_some())
        }
        30..=34 => {
            next.tile(tile).surfaces.insert(surface, Surface::new(surface, number, Color::WHITE));
            (real.put_surface(tile, Surface::new(surface, number, Color::WHITE)), true)
        }
        39 if number == 0.0 => {
            next.tiles.clear();
            real.clear();
            (Ok(()), true)
        }
        39 if number == 1.0 => {
            let (id, generation) = (InstanceId([surface.0 + 1; 16]), plain.instance.generation + 1);
            next = Plain {
                instance: Instance { id, generation, tile_size: generation as f32 },
                tiles: BTreeMap::new(),
            };
            (real.restart(next.instance), true)
        }
        _ => (
            real.remove_surface(tile, surface),
            next.tile(tile).surfaces.remove(&surface).is_some(),
        ),
    };
    next.tiles.retain(|_, tile| *tile != PlainTile::default());
    assert_eq!(result.is_ok(), is_allowed && next.is_sound(real.limits()), "{result:?}");
    if result.is_ok() {
        *plain = next;
    }
    assert_eq!(Plain::of(real), *plain);
    Ok(())
}
