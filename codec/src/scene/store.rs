//! A scene's tables, and reading them. `edit.rs` changes them.

use core::fmt;

use super::index::{Link, List};
use super::stored::{StoredRecord, StoredResource, StoredSurface, StoredTile, TileKey};
use super::table::{Keyed, Table, pool_bytes};
use super::{
    FixedLimits, Instance, InstanceId, Limits, Record, RecordId, Resource, ResourceIndex,
    SceneStorage, Support, Surface, SurfaceId, Tile,
};
use crate::storage::{Reserve, Slot, Storage, StorageError, table_bytes};

/// The tables of a [`Scene`] with these limits, in bytes.
pub const fn scene_bytes(limits: Limits) -> usize {
    pool_bytes::<StoredRecord>(limits.records)
        + pool_bytes::<StoredTile>(limits.tiles)
        + table_bytes::<TileKey>(limits.tiles)
        + pool_bytes::<StoredSurface>(limits.surfaces)
        + pool_bytes::<StoredResource>(limits.resources)
}

/// A [`Scene`] with its tables inline.
pub type FixedScene<
    const RECORDS: usize,
    const TILES: usize,
    const SURFACES: usize,
    const RESOURCES: usize,
> = Scene<FixedLimits<RECORDS, TILES, SURFACES, RESOURCES>>;

/// Tiles, with their surfaces and their ordered records.
///
/// A scene is always sound: an edit that would break a rule or a limit is refused, and changes
/// nothing. No call costs more than the size of the tiles that it touches. A tile exists for as
/// long as it holds anything.
///
/// Scenes are equal if they show the same, whatever their storage and their resource indices.
///
/// ```
/// use usot_codec::scene::*;
/// use usot_codec::space::Color;
///
/// let mut scene = FixedScene::<8, 4, 4, 2>::new();
/// let (tile, table) = (Tile::new(2, 0, 0), SurfaceId(1));
/// let cup = Record::new(RecordId::new(7), Role::Item, scene.intern("inn:cup".try_into()?)?)
///     .with_support(Support::Surface(table));
/// assert_eq!(scene.put(tile, cup), Err(Cause::BadSurface));
///
/// scene.put_surface(tile, Surface::new(table, 0.75, Color::WHITE))?;
/// scene.put(tile, cup)?;
/// assert_eq!(scene.position_of(cup.id), Some([2.0, 0.75, 0.0]));
/// assert!(scene.iter().eq([(tile, cup)]));
///
/// scene.put_at([-0.5, 1.25, 7.0], cup)?;
/// assert_eq!(scene.position_of(cup.id), Some([-0.5, 1.25, 7.0]));
/// # Ok::<(), Cause>(())
/// ```
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub struct Scene<S: SceneStorage> {
    /// All zeros stand for [`Instance::FIRST`].
    pub(super) instance: Instance,
    /// Counts the entries ever written to the log.
    pub(super) edits: u64,
    /// The count at which the scene was last emptied.
    pub(super) emptied: u64,
    /// Where the log's next entry goes.
    pub(super) log_end: usize,
    pub(super) tiles: Table<S::Tiles, StoredTile>,
    pub(super) surfaces: Table<S::Surfaces, StoredSurface>,
    pub(super) resources: Table<S::Resources, StoredResource>,
    /// A ring of the tiles edited last, from which publishers learn what to look at.
    pub(super) log: <S::Tiles as Storage>::Table<TileKey>,
    pub(super) records: Table<S::Records, StoredRecord>,
}

const UNSET: Instance = Instance { id: InstanceId([0; 16]), generation: 0, tile_size: 0.0 };

impl<const R: usize, const T: usize, const S: usize, const N: usize> FixedScene<R, T, S, N> {
    /// An empty scene of [`Instance::FIRST`]. A limit above [`Limits::MAX`] does not compile.
    pub const fn new() -> Self {
        let _ = FixedLimits::<R, T, S, N>::LIMITS;
        Self {
            instance: UNSET,
            edits: 0,
            emptied: 0,
            log_end: 0,
            tiles: Table::new(),
            surfaces: Table::new(),
            resources: Table::new(),
            records: Table::new(),
            log: [Slot::EMPTY; T],
        }
    }
}

impl<const R: usize, const T: usize, const S: usize, const N: usize> Default
    for FixedScene<R, T, S, N>
{
    fn default() -> Self {
        Self::new()
    }
}

impl<S: Reserve> Scene<S> {
    /// An empty scene of [`Instance::FIRST`]. It takes [`scene_bytes`].
    pub fn new_in(mut storage: S, limits: Limits) -> Result<Self, StorageError> {
        Self::reserve(&mut storage, limits)
    }

    pub(super) fn reserve(storage: &mut S, limits: Limits) -> Result<Self, StorageError> {
        limits.check()?;
        Ok(Self {
            instance: UNSET,
            edits: 0,
            emptied: 0,
            log_end: 0,
            tiles: Table::reserve(storage, limits.tiles)?,
            surfaces: Table::reserve(storage, limits.surfaces)?,
            resources: Table::reserve(storage, limits.resources)?,
            records: Table::reserve(storage, limits.records)?,
            log: storage.table(limits.tiles)?,
        })
    }
}

impl<S: SceneStorage> Scene<S> {
    /// Which world this is.
    pub const fn instance(&self) -> Instance {
        if self.instance.generation == 0 { Instance::FIRST } else { self.instance }
    }

    /// How much the scene can hold.
    pub fn limits(&self) -> Limits {
        Limits::new(
            self.records.capacity(),
            self.tiles.capacity(),
            self.surfaces.capacity(),
            self.resources.capacity(),
        )
    }

    /// How much it does hold.
    pub const fn usage(&self) -> Limits {
        Limits::new(self.records.len(), self.tiles.len(), self.surfaces.len(), self.resources.len())
    }

    /// The tiles that hold anything, in no particular order.
    pub fn tiles(&self) -> impl Iterator<Item = Tile> + Clone {
        self.tiles.all().filter(|tile| !tile.is_empty()).map(|tile| tile.position.tile())
    }

    /// A tile's surfaces, by rising id.
    pub fn surfaces(&self, tile: Tile) -> impl Iterator<Item = Surface> + Clone {
        let list = self.find_tile(tile).map_or(List::EMPTY, |(_, tile)| tile.surfaces);
        self.surfaces.walk(list).map(|(_, surface)| surface.value())
    }

    /// One surface of a tile.
    pub fn surface(&self, tile: Tile, id: SurfaceId) -> Option<Surface> {
        Some(self.find_surface(self.find_tile(tile)?.0, id)?.1.value())
    }

    /// A tile's records, in their order.
    pub fn records(&self, tile: Tile) -> impl Iterator<Item = Record> + Clone {
        self.records.walk(self.record_list(tile)).map(|(_, record)| record.value())
    }

    /// Every record and its tile, tile by tile.
    pub fn iter(&self) -> impl Iterator<Item = (Tile, Record)> + Clone {
        self.tiles().flat_map(|tile| self.records(tile).map(move |record| (tile, record)))
    }

    /// The record with this very id.
    pub fn record(&self, id: RecordId) -> Option<Record> {
        self.existing(id).ok().map(|(_, record)| record)
    }

    /// The tile that a record is in.
    pub fn tile_of(&self, id: RecordId) -> Option<Tile> {
        self.existing(id).ok().map(|(tile, _)| tile)
    }

    /// Where a record's origin is in the instance, in metres.
    pub fn position_of(&self, id: RecordId) -> Option<[f64; 3]> {
        let (tile, record) = self.existing(id).ok()?;
        let elevation = match record.support {
            Support::Free(elevation) => elevation,
            Support::Surface(id) => self.surface(tile, id)?.elevation,
        };
        let ([x, _, z], offset) = (self.instance().origin(tile), record.transform.translation);
        Some([
            x + f64::from(offset.x),
            f64::from(elevation) + f64::from(offset.y),
            z + f64::from(offset.z),
        ])
    }

    /// The name that a record's index stands for.
    pub fn resource(&self, index: ResourceIndex) -> Option<Resource<'_>> {
        let (namespace, value) = self.stored_resource(index)?.parts();
        Resource::from_bytes(namespace, value).ok()
    }

    pub(super) fn stored_resource(&self, index: ResourceIndex) -> Option<&StoredResource> {
        self.resources.get(Link::to(index.0.into()))
    }

    pub(super) fn find_resource(&self, resource: &StoredResource) -> Option<ResourceIndex> {
        let (link, _) = self.resources.find(resource.key(), |other| other == resource)?;
        Some(ResourceIndex(link.index() as u16))
    }

    pub(super) fn find_tile(&self, tile: Tile) -> Option<(Link, &StoredTile)> {
        self.tiles.find_key(TileKey::new(tile).ok()?.key())
    }

    pub(super) fn record_list(&self, tile: Tile) -> List {
        self.find_tile(tile).map_or(List::EMPTY, |(_, tile)| tile.records)
    }

    pub(super) fn record_count(&self, tile: Tile) -> usize {
        self.find_tile(tile).map_or(0, |(_, tile)| tile.record_count.into())
    }

    pub(super) fn find_surface(&self, tile: Link, id: SurfaceId) -> Option<(Link, &StoredSurface)> {
        self.surfaces.find_key(StoredSurface::key_of(tile, id))
    }

    /// The record that has this value now, in any generation.
    pub(super) fn locate(&self, value: u64) -> Option<(Tile, Record)> {
        let (_, record) = self.records.find_key(value)?;
        Some((self.tiles.get(record.tile.get())?.position.tile(), record.value()))
    }

    pub(super) fn is_tombstone(&self, value: u64) -> bool {
        self.records.find_key(value).is_some_and(|(_, record)| !record.is_live())
    }

    /// The tiles edited since [`edits`](Self::edits) was `seen`, newest first, unless the log does
    /// not reach back that far.
    pub(super) fn edited_since(&self, seen: u64) -> Option<impl Iterator<Item = TileKey>> {
        let log = self.log.as_ref();
        let count = usize::try_from(self.edits.checked_sub(seen)?).ok()?;
        let (newer, older) = log.split_at_checked(self.log_end)?;
        (seen >= self.emptied && count <= log.len())
            .then(|| older.iter().chain(newer).rev().take(count).copied())
    }

    /// Whether a record of this scene and one of `other` show the same.
    pub(super) fn shows_the_same<O: SceneStorage>(
        &self,
        ours: &Record,
        other: &Scene<O>,
        theirs: &Record,
    ) -> bool {
        *ours == Record { resource: ours.resource, ..*theirs }
            && self.stored_resource(ours.resource) == other.stored_resource(theirs.resource)
    }
}

impl<S: SceneStorage, O: SceneStorage> PartialEq<Scene<O>> for Scene<S> {
    fn eq(&self, other: &Scene<O>) -> bool {
        let is_same = |tile| {
            let mut theirs = other.records(tile);
            self.surfaces(tile).eq(other.surfaces(tile))
                && self.records(tile).all(|ours| {
                    theirs.next().is_some_and(|theirs| self.shows_the_same(&ours, other, &theirs))
                })
                && theirs.next().is_none()
        };
        self.instance() == other.instance()
            && self.tiles.len() == other.tiles.len()
            && self.tiles().all(is_same)
    }
}

impl<S: SceneStorage> fmt::Debug for Scene<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene")
            .field("instance", &self.instance())
            .field("usage", &self.usage())
            .finish_non_exhaustive()
    }
}
