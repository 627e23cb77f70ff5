//! The entries of a transaction in postcard's encoding, not yet checked. The order of
//! variants and fields is the format.

use postcard::fixint::le;
use serde::Serialize;

use super::cursor::{Cursor, Read, take};
use super::message::Id16;
use super::{
    Cause, Part, Record, RecordId, ResourceIndex, Role, Support, Surface, SurfaceId, Tile,
};
use crate::space::{Quat, Vec3, is_unit};

/// The most bytes that each takes, for the size of a buffer.
pub(super) const MAX_RESOURCE: usize = 1 + 1 + 32 + 2 + 160;
pub(super) const MAX_TILE: usize = 1 + 7 + 2 + 2;
pub(super) const MAX_SURFACE: usize = 1 + 4 + 16;
pub(super) const MAX_RECORD: usize = 13 + 1 + 2 + 5 + 12 + 17 + 13 + 11;
pub(super) const MAX_TRANSITION: usize = 1 + 16 + 5 + 4;

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(serde::Deserialize))]
pub(super) enum WireEntry<'a> {
    Resource {
        namespace: &'a [u8],
        value: &'a [u8],
    },
    /// That many surfaces and records follow.
    Tile {
        tile: WireTile,
        surfaces: u16,
        records: u16,
    },
    PutSurface(WireTile, WireSurface),
    RemoveSurface(WireTile, u8),
    Add(Placed),
    Update(Placed),
    Replace(Placed),
    Move {
        id: WireId,
        tile: WireTile,
        place: u8,
        stance: Stance,
    },
    Remove(WireId),
    Tombstone(WireId),
    Reorder(WireId, u8),
    VisibilityReset,
    Transition {
        instance: Id16,
        generation: u32,
        tile_size: f32,
    },
    Regenerate {
        generation: u32,
        tile_size: f32,
    },
    Extension {
        feature: u32,
        required: bool,
        data: &'a [u8],
    },
}

impl<'a> WireEntry<'a> {
    /// Out of line, so that its temporaries have left the stack when the entry is applied.
    #[inline(never)]
    pub(super) fn take(bytes: &mut &'a [u8]) -> Result<Self, Cause> {
        take(bytes)
    }

    /// How many records it counts for in a transaction's head.
    pub(super) const fn records(&self) -> u32 {
        match self {
            Self::Tile { records, .. } => *records as u32,
            Self::Add(_) | Self::Update(_) | Self::Replace(_) => 1,
            _ => 0,
        }
    }
}

impl<'a> Read<'a> for WireEntry<'a> {
    #[inline]
    fn read(c: &mut Cursor<'a>) -> Self {
        match c.read::<u32>() {
            0 => Self::Resource { namespace: c.bytes(), value: c.bytes() },
            1 => Self::Tile { tile: c.read(), surfaces: c.read(), records: c.read() },
            2 => Self::PutSurface(c.read(), c.read()),
            3 => Self::RemoveSurface(c.read(), c.byte()),
            number @ 4..=6 => {
                let placed = Placed { tile: c.read(), place: c.byte(), record: c.read() };
                match number {
                    4 => Self::Add(placed),
                    5 => Self::Update(placed),
                    _ => Self::Replace(placed),
                }
            }
            7 => Self::Move { id: c.read(), tile: c.read(), place: c.byte(), stance: c.read() },
            8 => Self::Remove(c.read()),
            9 => Self::Tombstone(c.read()),
            10 => Self::Reorder(c.read(), c.byte()),
            11 => Self::VisibilityReset,
            12 => {
                Self::Transition { instance: c.read(), generation: c.read(), tile_size: c.read() }
            }
            13 => Self::Regenerate { generation: c.read(), tile_size: c.read() },
            14 => Self::Extension { feature: c.read(), required: c.read(), data: c.bytes() },
            _ => c.refuse(Self::VisibilityReset),
        }
    }
}

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(serde::Deserialize))]
pub(super) struct Placed {
    pub(super) tile: WireTile,
    pub(super) place: u8,
    pub(super) record: WireRecord,
}

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(serde::Deserialize))]
pub(super) struct WireTile(i32, i32, i32);

impl Read<'_> for WireTile {
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    fn read(c: &mut Cursor<'_>) -> Self {
        Self(c.read(), c.read(), c.read())
    }
}

impl From<Tile> for WireTile {
    fn from(tile: Tile) -> Self {
        Self(tile.x, tile.y, tile.level.into())
    }
}

impl WireTile {
    pub(super) fn value(self) -> Result<Tile, Cause> {
        Ok(Tile::new(self.0, self.1, self.2.try_into().map_err(|_| Cause::BadTile)?))
    }
}

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(serde::Deserialize))]
pub(super) struct WireSurface(u8, f32, [f32; 4]);

impl Read<'_> for WireSurface {
    #[inline]
    fn read(c: &mut Cursor<'_>) -> Self {
        Self(c.byte(), c.read(), c.read())
    }
}

impl From<Surface> for WireSurface {
    fn from(surface: Surface) -> Self {
        Self(surface.id.0, surface.elevation, surface.light.into())
    }
}

impl WireSurface {
    pub(super) fn value(self) -> Surface {
        Surface::new(SurfaceId(self.0), self.1, self.2.into())
    }
}

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(serde::Deserialize))]
pub(super) struct WireId(#[serde(with = "le")] u64, u32);

impl Read<'_> for WireId {
    #[inline]
    fn read(c: &mut Cursor<'_>) -> Self {
        Self(c.fixed(), c.read())
    }
}

impl From<RecordId> for WireId {
    fn from(id: RecordId) -> Self {
        Self(id.value, id.generation)
    }
}

impl WireId {
    pub(super) const fn value(self) -> RecordId {
        RecordId { value: self.0, generation: self.1 }
    }
}

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(serde::Deserialize))]
enum WireSupport {
    Surface(u8),
    Free(f32),
}

/// The fields of a record that a move changes.
#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(serde::Deserialize))]
pub(super) struct Stance {
    support: WireSupport,
    translation: [f32; 3],
    rotation: Option<[f32; 4]>,
}

impl Read<'_> for Stance {
    #[inline(always)]
    fn read(c: &mut Cursor<'_>) -> Self {
        let support = match c.read::<u32>() {
            0 => WireSupport::Surface(c.byte()),
            1 => WireSupport::Free(c.read()),
            _ => c.refuse(WireSupport::Surface(0)),
        };
        Self { support, translation: c.read(), rotation: c.read() }
    }
}

impl Stance {
    #[inline]
    pub(super) fn of(record: &Record) -> Self {
        let rotation = record.transform.rotation;
        Self {
            support: match record.support {
                Support::Surface(id) => WireSupport::Surface(id.0),
                Support::Free(elevation) => WireSupport::Free(elevation),
            },
            translation: record.transform.translation.into(),
            rotation: (rotation != Quat::IDENTITY).then_some(rotation.into()),
        }
    }

    #[inline]
    pub(super) fn give_to(&self, record: &mut Record) -> Result<(), Cause> {
        record.support = match self.support {
            WireSupport::Surface(id) => Support::Surface(SurfaceId(id)),
            WireSupport::Free(elevation) => Support::Free(elevation),
        };
        record.transform.translation = self.translation.into();
        record.transform.rotation = match self.rotation {
            Some(xyzw) if is_unit(&xyzw) => Quat::from_stored(xyzw),
            Some(_) => return Err(Cause::BadNumber),
            None => Quat::IDENTITY,
        };
        Ok(())
    }
}

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(serde::Deserialize))]
struct WirePart(#[serde(with = "le")] u64, u8, u8);

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(serde::Deserialize))]
pub(super) struct WireRecord {
    id: WireId,
    role: u32,
    resource: u16,
    stance: Stance,
    scale: Option<[f32; 3]>,
    part: Option<WirePart>,
}

impl Read<'_> for WireRecord {
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    fn read(c: &mut Cursor<'_>) -> Self {
        Self {
            id: c.read(),
            role: c.read(),
            resource: c.read(),
            stance: c.read(),
            scale: c.read(),
            part: c.read::<bool>().then(|| WirePart(c.fixed(), c.byte(), c.byte())),
        }
    }
}

impl From<Record> for WireRecord {
    #[inline]
    fn from(record: Record) -> Self {
        let scale = record.transform.scale;
        Self {
            id: record.id.into(),
            role: record.role as u32,
            resource: record.resource.0,
            stance: Stance::of(&record),
            scale: (scale != Vec3::ONE).then_some(scale.into()),
            part: record.part.map(|part| WirePart(part.object, part.index, part.count)),
        }
    }
}

impl WireRecord {
    #[inline]
    pub(super) fn value(&self) -> Result<Record, Cause> {
        let role = Role::from_number(self.role).ok_or(Cause::BadRole)?;
        let mut record = Record::new(self.id.value(), role, ResourceIndex(self.resource));
        self.stance.give_to(&mut record)?;
        record.transform.scale = self.scale.map_or(Vec3::ONE, Vec3::from);
        record.part = self.part.map(|WirePart(object, index, count)| Part { object, index, count });
        Ok(record)
    }
}
