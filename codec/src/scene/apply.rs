//! What each entry does to a scene. A replica runs this on what it receives, and a publisher on
//! what it sends, so the two cannot disagree.
//!
//! The larger cases are kept out of line, so that a small processor's stack holds one at a time.

use super::cursor::take;
use super::fault::require;
use super::stored::StoredResource;
use super::wire::{Placed, Stance, WireEntry, WireRecord, WireSurface};
use super::{Cause, Instance, RecordId, Resource, Scene, SceneStorage, SurfaceId, Tile};

/// Judges the generation that has a record's value now, if any, against the record's own.
type Admit = fn((Option<u32>, u32)) -> Result<(), Cause>;

const ADD: Admit = |(old, _)| require(old.is_none(), Cause::DuplicateId);
const UPDATE: Admit =
    |(old, new)| require(old.ok_or(Cause::UnknownRecord)? == new, Cause::StaleGeneration);
const REPLACE: Admit =
    |(old, new)| require(old.ok_or(Cause::UnknownRecord)? < new, Cause::StaleGeneration);

impl<S: SceneStorage> Scene<S> {
    /// A tile takes its contents off the front of `rest`. After an error the scene is sound, but
    /// may hold a part of the entry.
    pub(super) fn apply(&mut self, entry: &WireEntry<'_>, rest: &mut &[u8]) -> Result<(), Cause> {
        match *entry {
            WireEntry::Resource { namespace, value } => self.add_resource(namespace, value),
            WireEntry::Tile { tile, surfaces, records } => {
                self.add_tile(tile.value()?, surfaces, records, rest)
            }
            _ => self.apply_change(entry),
        }
    }

    #[inline(never)]
    fn apply_change(&mut self, entry: &WireEntry<'_>) -> Result<(), Cause> {
        let instance = self.instance();
        match *entry {
            WireEntry::PutSurface(tile, surface) => {
                self.put_surface(tile.value()?, surface.value())
            }
            WireEntry::RemoveSurface(tile, id) => self.remove_surface(tile.value()?, SurfaceId(id)),
            WireEntry::Add(ref placed) => self.apply_placed(placed, ADD),
            WireEntry::Update(ref placed) => self.apply_placed(placed, UPDATE),
            WireEntry::Replace(ref placed) => self.apply_placed(placed, REPLACE),
            WireEntry::Move { id, tile, place, ref stance } => {
                self.apply_move(id.value(), tile.value()?, place, stance)
            }
            WireEntry::Remove(id) => self.remove(id.value()),
            WireEntry::Tombstone(id) => self.tombstone(id.value()),
            WireEntry::Reorder(id, place) => self.reorder(id.value(), place.into()),
            WireEntry::VisibilityReset => {
                self.clear();
                Ok(())
            }
            WireEntry::Transition { instance: id, generation, tile_size } => {
                require(id != instance.id.into(), Cause::WrongInstance)?;
                self.restart(id.instance(generation, tile_size))
            }
            WireEntry::Regenerate { generation, tile_size } => {
                self.restart(Instance { generation, tile_size, ..instance })
            }
            WireEntry::Extension { required, .. } => require(!required, Cause::UnknownFeature),
            WireEntry::Resource { .. } | WireEntry::Tile { .. } => Err(Cause::Malformed),
        }
    }

    #[inline(never)]
    fn add_resource(&mut self, namespace: &[u8], value: &[u8]) -> Result<(), Cause> {
        let next = self.resources.len();
        Resource::check(namespace, value)?;
        let index = self.intern_stored(&StoredResource::new(namespace, value))?;
        require(usize::from(index.0) == next, Cause::DuplicateId)
    }

    #[inline(never)]
    fn apply_move(
        &mut self,
        id: RecordId,
        tile: Tile,
        place: u8,
        stance: &Stance,
    ) -> Result<(), Cause> {
        let (_, mut record) = self.existing(id)?;
        stance.give_to(&mut record)?;
        self.place(tile, Some(place.into()), &record, UPDATE)
    }

    #[inline(never)]
    fn apply_placed(&mut self, placed: &Placed, admit: Admit) -> Result<(), Cause> {
        self.place(placed.tile.value()?, Some(placed.place.into()), &placed.record.value()?, admit)
    }

    #[inline(never)]
    fn add_tile(
        &mut self,
        tile: Tile,
        surfaces: u16,
        records: u16,
        rest: &mut &[u8],
    ) -> Result<(), Cause> {
        require(surfaces > 0 || records > 0, Cause::BadTile)?;
        require(self.find_tile(tile).is_none(), Cause::DuplicateId)?;
        for _ in 0..surfaces {
            let before = self.surfaces.len();
            self.put_surface(tile, take::<WireSurface>(rest)?.value())?;
            require(self.surfaces.len() > before, Cause::DuplicateId)?;
        }
        (0..records)
            .try_for_each(|_| self.place(tile, None, &take::<WireRecord>(rest)?.value()?, ADD))
    }
}
