//! A table of poses together with the names of its actors.

mod asking;
mod taking;

use alloc::vec::Vec;
use core::time::Duration;

use usot_codec::pose::parts::Sequence;

use super::announced::Announced;
use super::roster::Roster;
use super::step::Shared;
use super::tracks::Tracks;
use crate::editor::catalog::{Actor, Catalog};
use crate::editor::lookup::LookupError;
use crate::storage::Heap;
use crate::stream::{
    ActorIndex, Applied, CatalogError, Clocks, EncodeError, Epoch, Header, MAX_ACTORS, Packet,
    PacketBuf, Pose, Record, Refusal, Status, Tracker,
};

/// Where every actor of a level is, and who it is if a catalog says.
///
/// Give it the steps of a [`Timeline`](super::Timeline) through [`take`](Self::take), as a
/// `Follower` does, and it keeps [the rule of trust](usot_codec::pose#the-rule-of-trust):
/// [`pose`](Self::pose) then answers as a device's `Receiver` would. [`install`](Self::install),
/// [`apply`](Self::apply) and [`pose_of`](Self::pose_of) are the plain table, which knows no time.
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
    /// The poses that the latest step gave.
    moved: Vec<Record>,
    tracks: Tracks,
    roster: Shared<Roster>,
    /// The names of the current run, and of another that may become it.
    announced: Shared<[Announced; 2]>,
    source: Source,
    pub(super) counts: Counts,
}

/// What is known of the source, besides its poses.
#[derive(Clone, Copy, Debug, Default)]
struct Source {
    /// The catalog is made of the names that a stream has said.
    is_announced: bool,
    /// It is a beacon, whose samples come in several frames, and whether the last has come.
    is_beacon: bool,
    is_unsettled: bool,
    jumps: u8,
    is_disturbed: bool,
    is_restarting: bool,
    /// An index may no longer be the actor that it was at first.
    is_reindexed: bool,
    /// The caller says that it is.
    has_stable_indices: bool,
    /// The epoch of the first table, and that of the packet that set the clock.
    first: Option<Epoch>,
    timed: Option<Epoch>,
    /// The sender's clock in the latest sample, and how far that is ahead of the steady time.
    reading: i64,
    origin: Option<i64>,
    /// Of the latest sample.
    order: i64,
    /// The steady time at which the current table began.
    began: i64,
}

/// Each rises when something happens that a [`Relay`](super::Relay) must pass on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Counts {
    pub(super) samples: u64,
    /// A name may now find another seat.
    pub(super) names: u64,
    /// No actor has travelled from its last pose to its next.
    pub(super) breaks: u64,
    /// A seat may now be another actor's.
    pub(super) seatings: u64,
}

impl Level {
    /// How old a pose may be, until [`set_patience`](Self::set_patience) is called.
    pub const PATIENCE: Duration = Duration::from_millis(250);

    /// An empty level, which follows a stream with no catalog until one is installed.
    pub fn new() -> Self {
        let mut tracker = Tracker::new_in(Heap, MAX_ACTORS).expect("a table of 768 KiB");
        tracker.follow();
        Self {
            tracker,
            catalog: None,
            header: Header::default(),
            moved: Vec::new(),
            tracks: Tracks::new(Self::PATIENCE),
            roster: Shared::default(),
            announced: Shared::default(),
            source: Source::default(),
            counts: Counts::default(),
        }
    }

    /// Replaces the table with a catalog, as [`Tracker::install`] does.
    pub fn install(&mut self, epoch: Epoch, catalog: Catalog) -> Result<(), CatalogError> {
        self.take_catalog(epoch, Shared::new(catalog), self.tracks.clock.arrived())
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
        let passed = Sequence::reading(&packet.header()) - self.source.reading;
        let passed = if self.source.timed.is_some() { passed.max(0) } else { 0 };
        self.take_packet(packet, self.tracks.clock.arrived() + passed)
    }

    /// How far the poses can be believed.
    pub fn status(&self) -> Status {
        self.tracker.status()
    }

    /// The poses by index, their epoch and the counters.
    pub fn tracker(&self) -> &Tracker<Heap> {
        &self.tracker
    }

    /// The catalog that the table began with. Its own poses are those of that moment. For a beacon
    /// or a link it has only the names that have been said.
    pub fn catalog(&self) -> Option<&Catalog> {
        self.catalog.as_deref()
    }

    /// The catalog as a [`Step`](super::Step) holds it.
    #[doc(hidden)]
    pub fn shared_catalog(&self) -> Option<Shared<Catalog>> {
        self.catalog.clone()
    }

    /// When the latest sample was taken.
    pub fn clocks(&self) -> Clocks {
        self.header.clocks
    }

    /// How many actors the producer says that the level has.
    pub fn actors_sampled(&self) -> usize {
        self.header.actors_sampled as usize
    }

    pub(crate) fn last_header(&self) -> Header {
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

    /// An actor's index, by any name that [`Catalog::find`] takes. Unless an editor's catalog
    /// is known, an index in decimal stands for itself.
    pub fn index_of(&self, name: &str) -> Result<ActorIndex, LookupError> {
        let not_found = || Err(LookupError::NotFound(name.into()));
        let found =
            self.catalog().map_or_else(not_found, |it| it.find(name).map(|(index, _)| index));
        let takes_indices = self.catalog.is_none() || self.source.is_announced;
        found.or_else(|error| {
            name.parse().ok().filter(|_| takes_indices).map(ActorIndex).ok_or(error)
        })
    }

    /// An actor's last pose, however old, while the level is live. To act on one, use
    /// [`pose`](Self::pose).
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
