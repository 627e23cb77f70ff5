//! The values of a scene as they lie in its tables: checked, packed and without padding.

use core::hash::Hasher;

use fnv::FnvHasher;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use super::index::{Link, List, StoredLink};
use super::table::Keyed;
use super::{
    Part, Record, RecordId, Resource, ResourceIndex, Role, Support, Surface, SurfaceId, Tile,
};
use crate::space::{Quat, Transform};
use crate::storage::slot;

slot!(StoredRecord, StoredTile, StoredSurface, StoredResource, TileKey);

/// A `u64` that needs only the alignment of its halves.
#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
pub(super) struct Halves([u32; 2]);

impl Halves {
    #[inline]
    const fn new(number: u64) -> Self {
        Self([number as u32, (number >> 32) as u32])
    }

    #[inline]
    const fn get(self) -> u64 {
        self.0[0] as u64 | (self.0[1] as u64) << 32
    }
}

/// A tile's position in 48 bits.
#[derive(Clone, Copy, PartialEq, Eq, FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub(super) struct TileKey([u8; 6]);

impl TileKey {
    const BITS: u32 = (2 * Tile::REACH).ilog2();

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    pub(super) fn new(tile: Tile) -> Result<Self, super::Cause> {
        tile.check()?;
        let (x, y) = ((tile.x + Tile::REACH) as u64, (tile.y + Tile::REACH) as u64);
        let level = (tile.level + Tile::LEVELS) as u64;
        let [key @ .., _, _] = ((level << Self::BITS | y) << Self::BITS | x).to_le_bytes();
        Ok(Self(key))
    }

    #[inline]
    pub(super) fn tile(self) -> Tile {
        let coordinate = |bits: u64| (bits % (1 << Self::BITS)) as i32 - Tile::REACH;
        let key = self.key();
        let level = (key >> (2 * Self::BITS)) as i8 - Tile::LEVELS;
        Tile::new(coordinate(key), coordinate(key >> Self::BITS), level)
    }
}

impl Keyed for TileKey {
    #[inline]
    fn key(&self) -> u64 {
        let [a, b, c, d, e, f] = self.0;
        u64::from_le_bytes([a, b, c, d, e, f, 0, 0])
    }
}

#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C, align(4))]
pub(super) struct StoredTile {
    pub(super) position: TileKey,
    pub(super) records: List,
    pub(super) surfaces: List,
    pub(super) record_count: u16,
}

impl StoredTile {
    pub(super) const fn empty(position: TileKey) -> Self {
        Self { position, records: List::EMPTY, surfaces: List::EMPTY, record_count: 0 }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.records.is_empty() && self.surfaces.is_empty()
    }
}

impl Keyed for StoredTile {
    #[inline]
    fn key(&self) -> u64 {
        self.position.key()
    }
}

#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
pub(super) struct StoredSurface {
    /// With the id, this makes the key.
    tile: StoredLink,
    pub(super) id: u8,
    elevation: f32,
    light: [f32; 4],
}

impl StoredSurface {
    pub(super) fn new(tile: Link, surface: &Surface) -> Self {
        Self {
            tile: StoredLink::new(tile),
            id: surface.id.0,
            elevation: surface.elevation,
            light: surface.light.into(),
        }
    }

    pub(super) fn value(&self) -> Surface {
        Surface::new(SurfaceId(self.id), self.elevation, self.light.into())
    }

    #[inline]
    pub(super) fn key_of(tile: Link, id: SurfaceId) -> u64 {
        (tile.index() as u64) << 8 | u64::from(id.0)
    }
}

impl Keyed for StoredSurface {
    #[inline]
    fn key(&self) -> u64 {
        Self::key_of(self.tile.get(), SurfaceId(self.id))
    }
}

#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
pub(super) struct StoredRecord {
    /// None for a record that has been removed, or is a tombstone.
    pub(super) tile: StoredLink,
    role: u8,
    resource: u16,
    part_index: u8,
    part_count: u8,
    value: Halves,
    generation: u32,
    /// The bits of an elevation, or [`ON_SURFACE`] and a surface id.
    support: u32,
    translation: [f32; 3],
    rotation: [f32; 4],
    scale: [f32; 3],
    /// 0 for a whole object.
    object: Halves,
}

/// No finite number has all of these bits.
const ON_SURFACE: u32 = !0xFF;

impl StoredRecord {
    #[inline]
    pub(super) fn new(tile: Link, record: &Record) -> Self {
        let part = record.part.unwrap_or(Part { object: 0, index: 0, count: 0 });
        let support = match record.support {
            Support::Surface(id) => ON_SURFACE | u32::from(id.0),
            Support::Free(elevation) => elevation.to_bits(),
        };
        Self {
            tile: StoredLink::new(tile),
            value: Halves::new(record.id.value),
            generation: record.id.generation,
            role: record.role as u8,
            resource: record.resource.0,
            support,
            translation: record.transform.translation.into(),
            rotation: record.transform.rotation.into(),
            scale: record.transform.scale.into(),
            object: Halves::new(part.object),
            part_index: part.index,
            part_count: part.count,
        }
    }

    #[inline]
    pub(super) fn is_live(&self) -> bool {
        self.tile.get() != Link::NONE
    }

    #[inline]
    pub(super) fn id(&self) -> RecordId {
        RecordId { value: self.value.get(), generation: self.generation }
    }

    #[inline]
    pub(super) fn value(&self) -> Record {
        let part =
            Part { object: self.object.get(), index: self.part_index, count: self.part_count };
        Record {
            id: self.id(),
            role: Role::from_number(self.role.into()).unwrap_or(Role::Marker),
            resource: ResourceIndex(self.resource),
            support: match self.support {
                ON_SURFACE.. => Support::Surface(SurfaceId(self.support as u8)),
                bits => Support::Free(f32::from_bits(bits)),
            },
            transform: Transform {
                translation: self.translation.into(),
                rotation: Quat::from_stored(self.rotation),
                scale: self.scale.into(),
            },
            part: (part.object != 0).then_some(part),
        }
    }
}

impl Keyed for StoredRecord {
    #[inline]
    fn key(&self) -> u64 {
        self.value.get()
    }
}

#[derive(Clone, Copy, PartialEq, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
pub(super) struct StoredResource {
    namespace_len: u8,
    value_len: u8,
    namespace: [u8; Resource::MAX_NAMESPACE],
    value: [u8; Resource::MAX_VALUE],
}

impl StoredResource {
    /// For the parts of a checked name.
    pub(super) fn new(namespace: &[u8], value: &[u8]) -> Self {
        fn padded<const N: usize>(text: &[u8]) -> [u8; N] {
            let mut bytes = [0; N];
            bytes.iter_mut().zip(text).for_each(|(to, from)| *to = *from);
            bytes
        }
        Self {
            namespace_len: namespace.len() as u8,
            value_len: value.len() as u8,
            namespace: padded(namespace),
            value: padded(value),
        }
    }

    pub(super) fn parts(&self) -> (&[u8], &[u8]) {
        let namespace = self.namespace.get(..self.namespace_len.into()).unwrap_or_default();
        (namespace, self.value.get(..self.value_len.into()).unwrap_or_default())
    }
}

impl Keyed for StoredResource {
    fn key(&self) -> u64 {
        let (namespace, value) = self.parts();
        let mut hasher = FnvHasher::default();
        hasher.write(namespace);
        hasher.write(value);
        hasher.finish()
    }
}
