//! The entries that bring a viewer's copy of a scene up to date.
//!
//! Everything sent is read through the viewer's filter here, and nowhere else.

use super::index::Link;
use super::stored::StoredResource;
use super::wire::{Placed, Stance, WireEntry};
use super::writer::Writer;
use super::{
    Cause, MAX_IN_TILE, Record, ResourceIndex, Scene, SceneStorage, Support, Surface, Tile, Viewer,
};

/// A scene as one viewer may see it.
pub(super) struct View<'a, A: SceneStorage> {
    pub(super) scene: &'a Scene<A>,
    pub(super) viewer: &'a dyn Viewer,
}

impl<A: SceneStorage> View<'_, A> {
    fn surfaces(&self, tile: Tile) -> impl Iterator<Item = Surface> {
        self.scene.surfaces(tile).take(if self.viewer.sees_tile(tile) { MAX_IN_TILE } else { 0 })
    }

    fn records(&self, tile: Tile) -> impl Iterator<Item = Record> {
        let records = self.scene.records(tile).take(if self.viewer.sees_tile(tile) {
            MAX_IN_TILE
        } else {
            0
        });
        records.filter(move |record| self.viewer.sees(tile, record))
    }

    fn locate(&self, value: u64) -> Option<(Tile, Record)> {
        let found = self.scene.locate(value);
        found.filter(|(tile, record)| {
            self.viewer.sees_tile(*tile) && self.viewer.sees(*tile, record)
        })
    }

    pub(super) fn shows_anything(&self, tile: Tile) -> bool {
        self.surfaces(tile).next().is_some() || self.records(tile).next().is_some()
    }

    fn resource(&self, record: &Record) -> Result<&StoredResource, Cause> {
        self.scene.stored_resource(record.resource).ok_or(Cause::BadResource)
    }

    /// Makes `mirror` all that the viewer may see.
    pub(super) fn copy_to<S: SceneStorage>(&self, mirror: &mut Scene<S>) -> Result<(), Cause> {
        mirror.begin(self.scene.instance(), 0)?;
        for tile in self.scene.tiles() {
            self.surfaces(tile).try_for_each(|surface| mirror.put_surface(tile, surface))?;
            for record in self.records(tile) {
                let resource = mirror.intern_stored(self.resource(&record)?)?;
                mirror.place(tile, None, &Record { resource, ..record }, |_| Ok(()))?;
            }
        }
        Ok(())
    }
}

/// Writes entries, and applies each to the mirror as the replica will.
pub(super) struct Diff<'a, 'buffer, A: SceneStorage, S: SceneStorage> {
    pub(super) view: &'a View<'a, A>,
    pub(super) mirror: &'a mut Scene<S>,
    pub(super) writer: &'a mut Writer<'buffer>,
}

impl<A: SceneStorage, S: SceneStorage> Diff<'_, '_, A, S> {
    /// Makes one tile of the mirror what the viewer may see of it.
    pub(super) fn tile(&mut self, tile: Tile) -> Result<(), Cause> {
        let view = self.view;
        view.surfaces(tile).try_for_each(|surface| self.surface(tile, surface))?;
        self.departures(tile)?;

        let mut in_place = self.mirror.record_list(tile).first();
        for (place, record) in view.records(tile).enumerate() {
            let old = self.mirror.records.get(in_place).map(|old| old.value());
            if !old.is_some_and(|old| view.scene.shows_the_same(&record, self.mirror, &old)) {
                self.record(tile, place, &record)?;
                in_place = self
                    .mirror
                    .records
                    .find_key(record.id.value)
                    .map_or(Link::NONE, |(link, _)| link);
            }
            in_place = self.mirror.records.next(in_place);
        }

        let is_gone = |surface: &Surface| {
            !view.viewer.sees_tile(tile) || view.scene.surface(tile, surface.id).is_none()
        };
        while let Some(surface) = { self.mirror.surfaces(tile).find(is_gone) } {
            self.send(&WireEntry::RemoveSurface(tile.into(), surface.id.0))?;
        }
        Ok(())
    }

    fn send(&mut self, entry: &WireEntry<'_>) -> Result<(), Cause> {
        self.mirror.apply(entry, &mut &[][..])?;
        self.writer.entry(entry)
    }

    fn surface(&mut self, tile: Tile, surface: Surface) -> Result<(), Cause> {
        if self.mirror.surface(tile, surface.id) == Some(surface) {
            return Ok(());
        }
        self.send(&WireEntry::PutSurface(tile.into(), surface.into()))
    }

    /// Takes out the records that have left the tile. One that is in view elsewhere is moved there
    /// at once, so that it does not blink while that tile waits its turn.
    fn departures(&mut self, tile: Tile) -> Result<(), Cause> {
        let mut next = self.mirror.record_list(tile).first();
        while let Some(id) = self.mirror.records.get(next).map(|record| record.id()) {
            next = self.mirror.records.next(next);
            match self
                .view
                .locate(id.value)
                .map(|(to, record)| (to, self.mirror.record_count(to), record))
            {
                Some((to, ..)) if to == tile => {}
                Some((to, last, record)) if last < MAX_IN_TILE => {
                    if let Support::Surface(id) = record.support {
                        self.surface(
                            to,
                            self.view.scene.surface(to, id).ok_or(Cause::BadSurface)?,
                        )?;
                    }
                    self.record(to, last, &record)?;
                }
                None if self.view.scene.is_tombstone(id.value) => {
                    self.send(&WireEntry::Tombstone(id.into()))?
                }
                _ => self.send(&WireEntry::Remove(id.into()))?,
            }
        }
        Ok(())
    }

    /// Sends the shortest entry that puts `record` at `place`.
    fn record(&mut self, tile: Tile, place: usize, record: &Record) -> Result<(), Cause> {
        let record = Record { resource: self.resource(record)?, ..*record };
        let (id, place) = (record.id.into(), place as u8);
        let placed = Placed { tile: tile.into(), place, record: record.into() };
        let Some((old_tile, old)) = self.mirror.locate(record.id.value) else {
            return self.send(&WireEntry::Add(placed));
        };
        let (stance, mut moved) = (Stance::of(&record), old);
        stance.give_to(&mut moved)?;
        if old.id.generation > record.id.generation {
            self.send(&WireEntry::Remove(old.id.into()))?;
            self.send(&WireEntry::Add(placed))
        } else if old.id != record.id {
            self.send(&WireEntry::Replace(placed))
        } else if (old_tile, old) == (tile, record) {
            self.send(&WireEntry::Reorder(id, place))
        } else if moved == record {
            self.send(&WireEntry::Move { id, tile: placed.tile, place, stance })
        } else {
            self.send(&WireEntry::Update(placed))
        }
    }

    /// The mirror's index for a record's resource, which is sent first if it is new there.
    fn resource(&mut self, record: &Record) -> Result<ResourceIndex, Cause> {
        let resource = self.view.resource(record)?;
        if let Some(index) = self.mirror.find_resource(resource) {
            return Ok(index);
        }
        let ((namespace, value), next) = (resource.parts(), self.mirror.resources.len());
        self.send(&WireEntry::Resource { namespace, value }).map(|()| ResourceIndex(next as u16))
    }
}
