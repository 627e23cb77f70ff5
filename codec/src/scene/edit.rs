//! Changing a scene. Every edit checks first, and changes only if it cannot fail any more.

use zerocopy::IntoBytes;

use super::fault::require;
use super::index::Link;
use super::stored::{StoredRecord, StoredResource, StoredSurface, StoredTile, TileKey};
use super::table::Keyed;
use super::{
    Cause, Instance, MAX_IN_TILE, Record, RecordId, Resource, ResourceIndex, Scene, SceneStorage,
    Support, Surface, SurfaceId, Tile,
};

impl<S: SceneStorage> Scene<S> {
    /// Empties the scene: its tiles, its resources and its tombstones.
    pub fn clear(&mut self) {
        self.tiles.clear();
        self.surfaces.clear();
        self.resources.clear();
        self.records.clear();
        self.edits += 1;
        self.emptied = self.edits;
    }

    /// Empties the scene and makes it another instance, or a higher generation of this one. A scene
    /// that was never restarted may become any instance.
    pub fn restart(&mut self, instance: Instance) -> Result<(), Cause> {
        instance.check()?;
        let is_newer =
            instance.id != self.instance.id || instance.generation > self.instance.generation;
        require(is_newer, Cause::StaleGeneration)?;
        self.instance = instance;
        self.clear();
        Ok(())
    }

    /// Like [`restart`](Self::restart), for a scene that owes nothing to its past.
    pub(super) fn begin(&mut self, instance: Instance, seed: u32) -> Result<(), Cause> {
        instance.check()?;
        self.instance = instance;
        self.clear();
        self.tiles.reseed(seed);
        self.surfaces.reseed(seed);
        self.resources.reseed(seed);
        self.records.reseed(seed);
        Ok(())
    }

    /// Prepares for more of a snapshot. Nothing may have been taken out since it began.
    pub(super) fn spread(&mut self) {
        self.tiles.spread();
        self.surfaces.spread();
        self.records.spread();
    }

    /// The index of a resource, which is added to the table if it is new. Names stay until the
    /// scene is emptied.
    pub fn intern(&mut self, resource: Resource<'_>) -> Result<ResourceIndex, Cause> {
        let (namespace, value) = (resource.namespace(), resource.value());
        self.intern_stored(&StoredResource::new(namespace.as_bytes(), value.as_bytes()))
    }

    pub(super) fn intern_stored(
        &mut self,
        resource: &StoredResource,
    ) -> Result<ResourceIndex, Cause> {
        if let Some(index) = self.find_resource(resource) {
            return Ok(index);
        }
        let link = self.resources.insert(resource).ok_or(Cause::TooManyResources)?;
        Ok(ResourceIndex(link.index() as u16))
    }

    /// Adds a record, or changes the one with its id, or replaces one of a lower generation.
    ///
    /// A record that stays in its tile keeps its place. Otherwise it goes last.
    pub fn put(&mut self, tile: Tile, record: Record) -> Result<(), Cause> {
        if self.locate(record.id.value) == Some((tile, record)) {
            return Ok(());
        }
        self.place(tile, None, &record, |_| Ok(()))
    }

    /// Like [`put`](Self::put), so that [`position_of`](Self::position_of) gives `position`, in metres.
    /// The record floats free in the tile of level 0 under it.
    pub fn put_at(&mut self, position: [f64; 3], mut record: Record) -> Result<(), Cause> {
        let (tile, offset) = self.instance().locate(position)?;
        (record.transform.translation, record.support) = (offset, Support::Free(0.0));
        self.put(tile, record)
    }

    /// Moves a record to `place` in its tile's order, counted from 0.
    pub fn reorder(&mut self, id: RecordId, place: usize) -> Result<(), Cause> {
        let (tile, record) = self.existing(id)?;
        self.place(tile, Some(place), &record, |_| Ok(()))
    }

    /// Takes a record out. It may be put back as it was.
    pub fn remove(&mut self, id: RecordId) -> Result<(), Cause> {
        let link = self.take_out(id)?;
        self.records.remove(link);
        Ok(())
    }

    /// Destroys a record. Its value is then refused unless it comes with a higher generation, for
    /// as long as the scene has room to remember.
    pub fn tombstone(&mut self, id: RecordId) -> Result<(), Cause> {
        let link = self.take_out(id)?;
        self.records.index().release(link);
        Ok(())
    }

    /// Adds a surface to a tile, or changes the one with its id.
    pub fn put_surface(&mut self, tile: Tile, surface: Surface) -> Result<(), Cause> {
        let key = TileKey::new(tile)?;
        surface.check()?;
        let tile = self.tile_link(key);
        if let Some((link, old)) = self.find_surface(tile, surface.id) {
            let new = StoredSurface::new(tile, &surface);
            if old.as_bytes() != new.as_bytes()
                && let Some(old) = self.surfaces.get_mut(link)
            {
                *old = new;
                self.edit_tile(tile, |_, _| {});
            }
            return Ok(());
        }
        require(!self.surfaces.is_full(), Cause::TooManySurfaces)?;
        let tile = self.ensure_tile(tile, key)?;
        let link = self
            .surfaces
            .insert(&StoredSurface::new(tile, &surface))
            .ok_or(Cause::TooManySurfaces)?;
        self.edit_tile(tile, |scene, tile| {
            let lower =
                scene.surfaces.walk(tile.surfaces).take_while(|(_, other)| other.id < surface.id.0);
            let previous = lower.last().map_or(Link::NONE, |(link, _)| link);
            scene.surfaces.index().link_after(&mut tile.surfaces, previous, link);
        });
        Ok(())
    }

    /// Takes out a surface that no record rests on.
    pub fn remove_surface(&mut self, tile: Tile, id: SurfaceId) -> Result<(), Cause> {
        let tile_link = self.tile_link(TileKey::new(tile)?);
        let (link, _) = self.find_surface(tile_link, id).ok_or(Cause::BadSurface)?;
        require(
            self.records(tile).all(|record| record.support != Support::Surface(id)),
            Cause::BadSurface,
        )?;
        self.edit_tile(tile_link, |scene, tile| {
            scene.surfaces.index().unlink(&mut tile.surfaces, link)
        });
        self.surfaces.remove(link);
        self.drop_if_empty(tile_link);
        Ok(())
    }

    /// The record with this very id, or why there is none.
    pub(super) fn existing(&self, id: RecordId) -> Result<(Tile, Record), Cause> {
        let (_, record) = self.find_record(id)?;
        Ok((
            self.tiles.get(record.tile.get()).ok_or(Cause::UnknownRecord)?.position.tile(),
            record.value(),
        ))
    }

    fn find_record(&self, id: RecordId) -> Result<(Link, &StoredRecord), Cause> {
        id.check()?;
        let found = self.records.find_key(id.value).filter(|(_, record)| record.is_live());
        require(found.ok_or(Cause::UnknownRecord)?.1.id() == id, Cause::StaleGeneration)?;
        found.ok_or(Cause::UnknownRecord)
    }

    /// The one way in which a record is added, changed or moved. `admit` is shown the generation
    /// that has the record's value now, if any.
    pub(super) fn place(
        &mut self,
        tile: Tile,
        place: Option<usize>,
        record: &Record,
        admit: fn((Option<u32>, u32)) -> Result<(), Cause>,
    ) -> Result<(), Cause> {
        let key = TileKey::new(tile)?;
        record.check()?;
        require(usize::from(record.resource.0) < self.resources.len(), Cause::BadResource)?;
        let target = self.tile_link(key);
        if let Support::Surface(id) = record.support {
            self.find_surface(target, id).ok_or(Cause::BadSurface)?;
        }

        let found = self.records.find_key(record.id.value);
        let (link, source, generation) = found
            .map_or((Link::NONE, Link::NONE, 0), |(link, old)| {
                (link, old.tile.get(), old.id().generation)
            });
        let is_live = source != Link::NONE;
        admit((is_live.then_some(generation), record.id.generation))?;
        require(
            record.id.generation > generation || (is_live && record.id.generation == generation),
            Cause::StaleGeneration,
        )?;

        let stays = is_live && source == target;
        let others = self.tiles.get(target).map_or(0, |tile| usize::from(tile.record_count))
            - usize::from(stays);
        require(others < MAX_IN_TILE, Cause::TileFull)?;
        require(place.is_none_or(|place| place <= others), Cause::BadPlace)?;
        require(is_live || !self.records.is_full(), Cause::TooManyRecords)?;
        let frees_a_tile = self
            .tiles
            .get(source)
            .is_some_and(|tile| tile.record_count == 1 && tile.surfaces.is_empty());
        require(
            target != Link::NONE || !self.tiles.is_full() || frees_a_tile,
            Cause::TooManyTiles,
        )?;

        let keeps_place = stays && place.is_none();
        if is_live && !keeps_place {
            self.unlink(source, link);
        }
        if is_live && !stays {
            self.drop_if_empty(source);
        }
        let target = self.ensure_tile(target, key)?;
        let stored = StoredRecord::new(target, record);
        let link = match self.records.get_mut(link).filter(|_| is_live) {
            Some(old) => {
                *old = stored;
                link
            }
            None => {
                self.records.unindex(link);
                self.records.insert(&stored).ok_or(Cause::TooManyRecords)?
            }
        };
        self.edit_tile(target, |scene, tile| {
            match place.filter(|&place| place < others) {
                _ if keeps_place => return,
                None => scene.records.index().push(&mut tile.records, link),
                Some(place) => {
                    let previous = scene.records.walk(tile.records).take(place).last();
                    let previous = previous.map_or(Link::NONE, |(link, _)| link);
                    scene.records.index().link_after(&mut tile.records, previous, link);
                }
            }
            tile.record_count += 1;
        });
        Ok(())
    }

    fn take_out(&mut self, id: RecordId) -> Result<Link, Cause> {
        let (link, _) = self.find_record(id)?;
        let record = self.records.get_mut(link).ok_or(Cause::UnknownRecord)?;
        let tile = record.tile.set(Link::NONE);
        self.unlink(tile, link);
        self.drop_if_empty(tile);
        Ok(link)
    }

    fn unlink(&mut self, tile: Link, record: Link) {
        self.edit_tile(tile, |scene, tile| {
            scene.records.index().unlink(&mut tile.records, record);
            tile.record_count -= 1;
        });
    }

    fn tile_link(&self, key: TileKey) -> Link {
        self.tiles.find_key(key.key()).map_or(Link::NONE, |(link, _)| link)
    }

    fn ensure_tile(&mut self, link: Link, key: TileKey) -> Result<Link, Cause> {
        match link {
            Link::NONE => self.tiles.insert(&StoredTile::empty(key)).ok_or(Cause::TooManyTiles),
            link => Ok(link),
        }
    }

    fn drop_if_empty(&mut self, tile: Link) {
        if self.tiles.get(tile).is_some_and(StoredTile::is_empty) {
            self.tiles.remove(tile);
        }
    }

    /// Every change to what a tile holds ends here, so that the log and the journal have it.
    #[inline]
    fn edit_tile(&mut self, link: Link, edit: impl FnOnce(&mut Self, &mut StoredTile)) {
        let Some(mut tile) = self.tiles.get(link).copied() else { return };
        edit(self, &mut tile);
        if let Some(stored) = self.tiles.get_mut(link) {
            *stored = tile;
        }
        self.log_edit(tile.position);
    }

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    fn log_edit(&mut self, tile: TileKey) {
        let log = self.log.as_mut();
        if let Some(entry) = log.get_mut(self.log_end) {
            *entry = tile;
        }
        self.log_end = if self.log_end + 1 < log.len() { self.log_end + 1 } else { 0 };
        self.edits += 1;
    }

    /// Makes `twin` equal to this scene, at a cost that follows what changed since they last were.
    pub(super) fn copy_to(&mut self, twin: &mut Self) {
        self.tiles.copy_to(&mut twin.tiles);
        self.surfaces.copy_to(&mut twin.surfaces);
        self.resources.copy_to(&mut twin.resources);
        self.records.copy_to(&mut twin.records);

        let (from, to) = (self.log.as_ref(), twin.log.as_mut());
        let new_entries = self.edits.wrapping_sub(twin.edits).min(from.len() as u64);
        let newest_first = (0..self.log_end).rev().chain((self.log_end..from.len()).rev());
        for at in newest_first.take(new_entries as usize) {
            if let (Some(from), Some(to)) = (from.get(at), to.get_mut(at)) {
                *to = *from;
            }
        }
        (twin.instance, twin.edits) = (self.instance, self.edits);
        (twin.emptied, twin.log_end) = (self.emptied, self.log_end);
    }
}
