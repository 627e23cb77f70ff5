//! The values of a scene as they lie in its tables: checked, packed and without padding.

use core::hash::Hasher;

use fnv::FnvHasher;
use zerocopy::little_endian::{F32, U16, U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use super::table::{Keyed, Link, List, Node};
use super::{
    Part, Record, RecordId, Resource, ResourceIndex, Role, Support, Surface, SurfaceId, Tile,
};
use crate::space::{Quat, Transform};
use crate::storage::slot;

slot!(Node<StoredRecord>, Node<StoredTile>, Node<StoredSurface>, Node<StoredResource>, TileKey);

#[inline]
fn pack<const N: usize>(floats: impl Into<[f32; N]>) -> [F32; N] {
    let mut packed = [F32::ZERO; N];
    packed.iter_mut().zip(floats.into()).for_each(|(to, from)| to.set(from));
    packed
}

#[inline]
fn unpack<const N: usize>(packed: &[F32; N]) -> [f32; N] {
    let mut floats = [0.0; N];
    floats.iter_mut().zip(packed).for_each(|(to, from)| *to = from.get());
    floats
}

/// A tile's position in 48 bits.
#[derive(Clone, Copy, PartialEq, Eq, FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub(super) struct TileKey([u8; 6]);

impl TileKey {
    const BITS: u32 = (2 * Tile::REACH).ilog2();

    #[inline]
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

#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub(super) struct StoredTile {
    pub(super) position: TileKey,
    pub(super) records: List,
    pub(super) surfaces: List,
    pub(super) record_count: U16,
}

impl StoredTile {
    pub(super) const fn empty(position: TileKey) -> Self {
        Self { position, records: List::EMPTY, surfaces: List::EMPTY, record_count: U16::ZERO }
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

#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub(super) struct StoredSurface {
    /// With the id, this makes the key.
    tile: Link,
    pub(super) id: u8,
    elevation: F32,
    light: [F32; 4],
}

impl StoredSurface {
    pub(super) fn new(tile: Link, surface: &Surface) -> Self {
        Self {
            tile,
            id: surface.id.0,
            elevation: surface.elevation.into(),
            light: pack(surface.light),
        }
    }

    pub(super) fn value(&self) -> Surface {
        Surface::new(SurfaceId(self.id), self.elevation.get(), unpack(&self.light).into())
    }

    #[inline]
    pub(super) fn key_of(tile: Link, id: SurfaceId) -> u64 {
        (tile.index() as u64) << 8 | u64::from(id.0)
    }
}

impl Keyed for StoredSurface {
    #[inline]
    fn key(&self) -> u64 {
        Self::key_of(self.tile, SurfaceId(self.id))
    }
}

#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub(super) struct StoredRecord {
    /// None for a record that has been removed, or is a tombstone.
    pub(super) tile: Link,
    value: U64,
    generation: U32,
    role: u8,
    resource: U16,
    is_on_surface: u8,
    /// A surface id, or the bits of an elevation.
    support: U32,
    translation: [F32; 3],
    rotation: [F32; 4],
    scale: [F32; 3],
    /// 0 for a whole object.
    object: U64,
    part_index: u8,
    part_count: u8,
}

impl StoredRecord {
    #[inline]
    pub(super) fn new(tile: Link, record: &Record) -> Self {
        let part = record.part.unwrap_or(Part { object: 0, index: 0, count: 0 });
        let (is_on_surface, support) = match record.support {
            Support::Surface(id) => (1, id.0.into()),
            Support::Free(elevation) => (0, elevation.to_bits()),
        };
        Self {
            tile,
            value: record.id.value.into(),
            generation: record.id.generation.into(),
            role: record.role as u8,
            resource: record.resource.0.into(),
            is_on_surface,
            support: support.into(),
            translation: pack(record.transform.translation),
            rotation: pack(record.transform.rotation),
            scale: pack(record.transform.scale),
            object: part.object.into(),
            part_index: part.index,
            part_count: part.count,
        }
    }

    #[inline]
    pub(super) fn is_live(&self) -> bool {
        self.tile != Link::NONE
    }

    #[inline]
    pub(super) fn id(&self) -> RecordId {
        RecordId { value: self.value.get(), generation: self.generation.get() }
    }

    #[inline]
    pub(super) fn value(&self) -> Record {
        let part =
            Part { object: self.object.get(), index: self.part_index, count: self.part_count };
        Record {
            id: self.id(),
            role: Role::from_number(self.role.into()).unwrap_or(Role::Marker),
            resource: ResourceIndex(self.resource.get()),
            support: match self.is_on_surface {
                0 => Support::Free(f32::from_bits(self.support.get())),
                _ => Support::Surface(SurfaceId(self.support.get() as u8)),
            },
            transform: Transform {
                translation: unpack(&self.translation).into(),
                rotation: Quat::from_stored(unpack(&self.rotation)),
                scale: unpack(&self.scale).into(),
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

#[derive(Clone, Copy, PartialEq, FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub(super) struct StoredResource {
    namespace_len: u8,
    value_len: u8,
    namespace: [u8; Resource::MAX_NAMESPACE],
    value: [u8; Resource::MAX_VALUE],
}

impl StoredResource {
    pub(super) fn new(resource: Resource<'_>) -> Self {
        fn padded<const N: usize>(text: &str) -> [u8; N] {
            let mut bytes = [0; N];
            bytes.iter_mut().zip(text.bytes()).for_each(|(to, from)| *to = from);
            bytes
        }
        let (namespace, value) = (resource.namespace(), resource.value());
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
