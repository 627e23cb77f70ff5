//! A table of poses together with the names of its actors.

#[cfg(not(target_has_atomic = "ptr"))]
use alloc::rc::Rc as Shared;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc as Shared;

use super::{Actor, Catalog, LookupError};
use crate::storage::Heap;
use crate::stream::{
    ActorIndex, Applied, CatalogError, Clocks, EncodeError, Epoch, Header, MAX_ACTORS, Packet,
    PacketBuf, Pose, Record, Refusal, Status, Tracker,
};

/// Where every actor of a level is, and who it is if a catalog says.
///
/// A clone copies the poses and shares the catalog.
///
/// ```
/// use usot_alloc::editor::*;
/// use usot_alloc::stream::{Epoch, Pose, Status};
///
/// let pose = Pose { location: [1.0, 2.0, 3.0], ..Pose::default() };
/// let cart = Actor::new("/Game/Town.Town:Level.Cart_2".into(), "Cart".into(), "Pawn".into(), pose);
/// let mut level = Level::new();
/// level.install(Epoch::default(), Catalog::new("/Game/Town".into(), WorldKind::Editor, vec![cart]))?;
/// assert_eq!(level.pose_of("Cart")?, pose);
///
/// level.invalidate();
/// assert_eq!(level.pose_of("Cart"), Err(LookupError::NotLive(Status::Stale)));
/// assert_eq!(level.last_pose_of("Cart")?, pose);
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Level {
    tracker: Tracker<Heap>,
    catalog: Option<Shared<Catalog>>,
    header: Header,
}

impl Level {
    /// An empty level, which follows a stream with no catalog until one is installed.
    pub fn new() -> Self {
        let mut tracker = Tracker::new_in(Heap, MAX_ACTORS).expect("a table of 768 KiB");
        tracker.follow();
        Self { tracker, catalog: None, header: Header::default() }
    }

    /// Replaces the table with a catalog, as [`Tracker::install`] does.
    pub fn install(&mut self, epoch: Epoch, catalog: Catalog) -> Result<(), CatalogError> {
        self.tracker.install(epoch, catalog.actors.iter().map(|actor| actor.pose))?;
        self.header.clocks.world_seconds = catalog.world_seconds;
        self.header.actors_sampled = catalog.actors.len() as u32;
        self.catalog = Some(Shared::new(catalog));
        Ok(())
    }

    /// Lets packets of a later epoch start a table without names, as [`Tracker::follow`] does.
    pub fn follow(&mut self) {
        self.tracker.follow();
    }

    /// Makes a live table stale.
    pub fn invalidate(&mut self) {
        self.tracker.invalidate();
    }

    /// Applies a packet, as [`Tracker::apply`] does.
    pub fn apply(&mut self, packet: &Packet<'_>) -> Result<Applied, Refusal> {
        let applied = self.tracker.apply(packet)?;
        if applied != Applied::Reset {
            self.header = packet.header();
        }
        if applied == Applied::NewTable {
            self.catalog = None;
        }
        Ok(applied)
    }

    /// How far the poses can be believed.
    pub fn status(&self) -> Status {
        self.tracker.status()
    }

    /// The poses by index, their epoch and the counters.
    pub fn tracker(&self) -> &Tracker<Heap> {
        &self.tracker
    }

    /// The catalog that the table began with. Its own poses are those of that moment.
    pub fn catalog(&self) -> Option<&Catalog> {
        self.catalog.as_deref()
    }

    /// When the latest sample was taken.
    pub fn clocks(&self) -> Clocks {
        self.header.clocks
    }

    /// How many actors the producer says that the level has.
    pub fn actors_sampled(&self) -> usize {
        self.header.actors_sampled as usize
    }

    pub(super) fn last_header(&self) -> Header {
        self.header
    }

    /// Every pose, as one packet with `header`.
    pub fn to_packet(&self, header: &Header) -> Result<PacketBuf, EncodeError> {
        PacketBuf::new(header, &self.tracker.actors().collect::<alloc::vec::Vec<_>>())
    }

    /// Every actor that has a pose, by rising index, and who it is.
    pub fn actors(&self) -> impl Iterator<Item = (Record, Option<&Actor>)> + Clone {
        let actor = |record: &Record| self.catalog()?.actors.get(usize::from(record.index()));
        self.tracker.actors().map(move |record| (record, actor(&record)))
    }

    /// An actor's index, by any name that [`Catalog::find`] takes. With no catalog there are no
    /// names, and an index in decimal stands for itself.
    pub fn index_of(&self, name: &str) -> Result<ActorIndex, LookupError> {
        match self.catalog() {
            Some(catalog) => catalog.find(name).map(|(index, _)| index),
            None => name.parse().map(ActorIndex).map_err(|_| LookupError::NotFound(name.into())),
        }
    }

    /// An actor's pose, while the level is live.
    pub fn pose_of(&self, name: &str) -> Result<Pose, LookupError> {
        if self.status() != Status::Live {
            return Err(LookupError::NotLive(self.status()));
        }
        self.last_pose_of(name)
    }

    /// The last pose known of an actor, even if the level has gone stale since.
    pub fn last_pose_of(&self, name: &str) -> Result<Pose, LookupError> {
        self.tracker.pose(self.index_of(name)?).ok_or_else(|| LookupError::NotFound(name.into()))
    }
}

impl Default for Level {
    fn default() -> Self {
        Self::new()
    }
}
