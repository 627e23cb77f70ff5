//! The plain values of a scene. A [`Scene`](super::Scene) checks them as it takes them.

use core::fmt;

use super::fault::require;
use super::{Cause, ResourceIndex};
use crate::space::{Color, Transform, Vec3};

/// Names one running copy of a map. It is not all zeros. Its text form is 32 hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct InstanceId(pub [u8; 16]);

impl fmt::Display for InstanceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::hex::write(&self.0, f)
    }
}

/// Names one run of a publisher's revisions. It is not 0, and a producer that starts again picks a
/// new one: a random number, the time, or a count of its boots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Session(pub u64);

/// Counts the transactions of one [`Session`], from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Revision(pub u64);

/// Which world a scene shows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Instance {
    /// The map instance.
    pub id: InstanceId,
    /// From 1. It rises when the instance is built anew.
    pub generation: u32,
    /// The side of a tile, in metres.
    pub tile_size: f32,
}

impl Instance {
    /// What a new scene shows: instance 1, in its first generation, with tiles of one metre.
    pub const FIRST: Self =
        Self { id: InstanceId(1u128.to_be_bytes()), generation: 1, tile_size: 1.0 };

    pub(super) fn check(&self) -> Result<(), Cause> {
        require(self.id.0 != [0; 16] && self.generation != 0, Cause::BadId)?;
        require((1..f32::INFINITY.to_bits()).contains(&self.tile_size.to_bits()), Cause::BadNumber)
    }

    /// The origin of `tile`, in metres.
    pub fn origin(&self, tile: Tile) -> [f64; 3] {
        [tile.x, 0, tile.y].map(|tiles| f64::from(tiles) * f64::from(self.tile_size))
    }

    /// The tile on level 0 under a position in metres, and the position relative to it.
    pub fn locate(&self, position: [f64; 3]) -> Result<(Tile, Vec3), Cause> {
        let [x, up, y] = position;
        let tiles = |metres: f64| libm::floor(metres / f64::from(self.tile_size)) as i32;
        let tile = Tile::new(tiles(x), tiles(y), 0);
        let [x0, _, y0] = self.origin(tile);
        let offset = Vec3::new((x - x0) as f32, up as f32, (y - y0) as f32);
        tile.check()?;
        require(offset.is_finite(), Cause::BadNumber)?;
        Ok((tile, offset))
    }
}

/// A tile's position. They sort by level, then y, then x.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Tile {
    /// The physical level, or storey: −32 to 31. It does not change the tile's origin.
    pub level: i8,
    /// Along +Z: −1,048,576 to 1,048,575.
    pub y: i32,
    /// Along +X, in the same range.
    pub x: i32,
}

impl Tile {
    pub(super) const REACH: i32 = 1 << 20;
    pub(super) const LEVELS: i8 = 32;

    /// The tile at these coordinates.
    pub const fn new(x: i32, y: i32, level: i8) -> Self {
        Self { level, y, x }
    }

    pub(super) fn check(self) -> Result<(), Cause> {
        let reach = -Self::REACH..Self::REACH;
        let in_range = reach.contains(&self.x) && reach.contains(&self.y);
        require(in_range && (-Self::LEVELS..Self::LEVELS).contains(&self.level), Cause::BadTile)
    }
}

/// Names a surface within its tile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SurfaceId(pub u8);

/// Something in a tile that records can rest on: the ground, a bridge, a table top.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Surface {
    /// Which.
    pub id: SurfaceId,
    /// Its height, in metres.
    pub elevation: f32,
    /// The light that falls on it.
    pub light: Color,
}

impl Surface {
    /// A surface with these fields.
    pub const fn new(id: SurfaceId, elevation: f32, light: Color) -> Self {
        Self { id, elevation, light }
    }

    pub(super) fn check(&self) -> Result<(), Cause> {
        let Color { r, g, b, a } = self.light;
        require([self.elevation, r, g, b, a].iter().all(|n| n.is_finite()), Cause::BadNumber)
    }
}

/// A record's identity. Neither number is 0. A scene holds each value once, and a value that is
/// used again for another thing gets a higher generation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct RecordId {
    /// Stable for as long as the thing exists.
    pub value: u64,
    /// From 1.
    pub generation: u32,
}

impl RecordId {
    /// The first generation of `value`.
    pub const fn new(value: u64) -> Self {
        Self { value, generation: 1 }
    }

    pub(super) fn check(self) -> Result<(), Cause> {
        require(self.value != 0 && self.generation != 0, Cause::BadId)
    }
}

/// What kind of thing a record is. A renderer picks its layer by this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Role {
    /// Ground, water, a place.
    Terrain = 1,
    /// A wall, a roof, a room.
    Structure,
    /// Furniture and scenery.
    Prop,
    /// What can be picked up.
    Item,
    /// A living thing.
    Character,
    /// Light, smoke, magic.
    Effect,
    /// What flies or is thrown.
    Airborne,
    /// A point of interest with no body.
    Marker,
}

impl Role {
    const NAMES: [(Self, &'static str); 8] = [
        (Self::Terrain, "terrain"),
        (Self::Structure, "structure"),
        (Self::Prop, "prop"),
        (Self::Item, "item"),
        (Self::Character, "character"),
        (Self::Effect, "effect"),
        (Self::Airborne, "airborne"),
        (Self::Marker, "marker"),
    ];

    pub(super) fn from_number(number: u32) -> Option<Self> {
        Some(Self::NAMES.get((number as usize).checked_sub(1)?)?.0)
    }

    /// The role's name, in lower case.
    pub const fn name(self) -> &'static str {
        Self::NAMES[self as usize - 1].1
    }
}

/// What gives a record its height.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Support {
    /// It rests on this surface of its tile.
    Surface(SurfaceId),
    /// It has an elevation of its own, in metres.
    Free(f32),
}

/// Makes a record one of several that show a larger object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Part {
    /// The same for all its parts, and not 0.
    pub object: u64,
    /// Which part, from 0.
    pub index: u8,
    /// How many there are, in view or not.
    pub count: u8,
}

/// One thing in a tile.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Record {
    /// Which.
    pub id: RecordId,
    /// What kind.
    pub role: Role,
    /// What it looks like.
    pub resource: ResourceIndex,
    /// How high it is.
    pub support: Support,
    /// Relative to its tile's origin, at that height.
    pub transform: Transform,
    /// What it belongs to, if it is not whole by itself.
    pub part: Option<Part>,
}

impl Record {
    /// A whole object at its tile's origin, at a free elevation of 0.
    pub const fn new(id: RecordId, role: Role, resource: ResourceIndex) -> Self {
        Self {
            id,
            role,
            resource,
            support: Support::Free(0.0),
            transform: Transform::IDENTITY,
            part: None,
        }
    }

    /// Sets [`support`](Self::support).
    #[must_use]
    pub const fn with_support(self, support: Support) -> Self {
        Self { support, ..self }
    }

    /// Sets [`transform`](Self::transform).
    #[must_use]
    pub const fn with_transform(self, transform: Transform) -> Self {
        Self { transform, ..self }
    }

    /// Sets [`part`](Self::part).
    #[must_use]
    pub const fn with_part(self, part: Part) -> Self {
        Self { part: Some(part), ..self }
    }

    pub(super) fn check(&self) -> Result<(), Cause> {
        self.id.check()?;
        let is_finite = self.transform.translation.is_finite()
            && self.transform.scale.is_finite()
            && !matches!(self.support, Support::Free(elevation) if !elevation.is_finite());
        require(is_finite, Cause::BadNumber)?;
        require(
            self.part.is_none_or(|part| part.object != 0 && part.index < part.count),
            Cause::BadPart,
        )
    }
}
