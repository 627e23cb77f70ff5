//! The table of a few actors out of a level of any size.

use core::fmt;
use core::time::Duration;

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, transmute};

use super::catalog::check_catalog;
use super::gate::{Gate, Stamp, is_loss};
use super::record::RawPose;
use super::sizes::MAX_ACTORS;
use super::{
    ActorIndex, Applied, CatalogError, Epoch, Part, Pose, Record, Refusal, Status, TrackerStats,
};
use crate::error::{Error, Limit};
use crate::io::copy;
use crate::storage::{
    Fixed, Reserve, Slot, Storage, StorageError, check_capacity, slot, table_bytes,
};
use crate::time::{Instant, micros};

/// The table of a [`Chosen`] for `actors` actors, in bytes.
pub const fn chosen_bytes(actors: usize) -> usize {
    table_bytes::<Choice>(actors)
}

/// A [`Chosen`] for up to `ACTORS` actors, with its table inline.
pub type FixedChosen<const ACTORS: usize> = Chosen<Fixed<ACTORS>>;

/// Why actors were not chosen. The earlier choice stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum ChooseError {
    /// There are more indices than the table holds.
    #[error("more actors are chosen than the capacity of {capacity}")]
    TooMany {
        /// How many it holds.
        capacity: usize,
    },
    /// No stream has this index.
    #[error("actor index {0} is not below 16384")]
    IndexOutOfRange(ActorIndex),
    /// This index is chosen twice.
    #[error("actor index {0} is chosen twice")]
    IndexTwice(ActorIndex),
}

impl From<ChooseError> for Error {
    fn from(error: ChooseError) -> Self {
        match error {
            ChooseError::TooMany { .. } => Self::LimitReached(Limit::Prims),
            _ => Self::InvalidArgument("an index is out of range, or chosen twice"),
        }
    }
}

/// Why a pose must not be acted on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Doubt {
    /// None has been received for this choice and this catalog, or the choice has no such place.
    #[error("no pose has been received")]
    Unknown,
    /// The catalog has been reset, so the index may now be another actor's.
    #[error("the catalog has been reset")]
    Stale,
    /// No packet has been applied within the deadline.
    #[error("the stream is silent")]
    Silent,
    /// An update may have been lost. This passes when the sequence shows that none was, or when
    /// the actor's pose is sent again.
    #[error("an update may have been lost")]
    Loss,
}

impl From<Doubt> for Error {
    fn from(_: Doubt) -> Self {
        Self::NotReady
    }
}

/// A [`RawPose`] that a small processor can read by words.
type PoseWords = [u32; 9];

#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
struct Choice {
    /// The committed pose and the staged one. A commit swaps their roles and copies nothing.
    poses: [PoseWords; 2],
    index: u16,
    /// Not about this choice: the n-th slot names the choice with the n-th lowest index.
    ranked: u16,
    marks: u32,
}

slot!(Choice);

/// Which of the two poses is the committed one.
const SIDE: u32 = 1;
const KNOWN: u32 = 2;
const CHANGED: u32 = 4;
const STAGED: u32 = 8;
/// An update may have been lost since the pose was committed.
const SUSPECT: u32 = 16;

impl Choice {
    fn pose(&self) -> Option<Pose> {
        let pose: RawPose = transmute!(self.poses[(self.marks & SIDE) as usize]);
        (self.marks & KNOWN != 0).then(|| pose.value())
    }
}

/// The packet that has begun and not ended.
#[repr(C)] // With the counters all side by side, clearing them would link a `memclr`.
struct Staging {
    records: usize,
    /// One more than the index of the latest record.
    next_index: usize,
    /// The rank of the first choice that is not below that record.
    rank: usize,
    is_open: bool,
    replacements: u32,
    /// One more than the first index that came twice, or 0.
    twice: usize,
    /// One more than the highest index that a lower one has followed.
    end: usize,
    stamp: Stamp,
}

impl Staging {
    const fn new(is_open: bool, stamp: Stamp, replacements: u32) -> Self {
        Self { is_open, stamp, replacements, records: 0, next_index: 0, rank: 0, twice: 0, end: 0 }
    }

    fn note_repeat(&mut self) {
        if self.twice == 0 {
            self.twice = self.next_index;
        }
    }
}

/// Follows a few chosen actors through a [`RecordDecoder`](super::RecordDecoder), and says when
/// their poses must not be trusted.
///
/// **Prefer a [`Receiver`](crate::pose::Receiver).** This counts age from arrival, not from
/// sampling, and refuses a sender that starts again with the same epoch.
///
/// [`choose`](Self::choose) the actors, and [`apply`](Self::apply) every part. Records are
/// staged, and committed only when their packet ends well under the rules of a
/// [`Tracker`](super::Tracker). The one difference: having no memory of other actors, it notices one
/// of those twice in a packet only if the two records are neighbours.
///
/// Actors are addressed by their place in the choice. A choice holds for one catalog, because an
/// editor gives out its indices anew with each, as when play starts. Behind a sender that keeps
/// them, such as `usot relay`, [`follow`](Self::follow) makes it hold for all.
///
/// ```
/// use core::time::Duration;
/// use usot_codec::stream::*;
/// use usot_codec::time::Instant;
///
/// let (mut decoder, mut table) = (RecordDecoder::new(), FixedChosen::<2>::new());
/// table.choose(&[ActorIndex(9000), ActorIndex(4)], Duration::from_millis(100))?;
///
/// let pose = Pose { location: [1.0, 2.0, 3.0], ..Pose::default() };
/// let mut wire = [0; packet_len(1)];
/// encode(&Header::default(), &[Record::new(ActorIndex(9000), pose)], &mut wire)?;
/// let mut input = &wire[..];
/// while let Some(part) = decoder.decode(&mut input) {
///     table.apply(&part, Instant::ZERO);
/// }
/// assert_eq!(table.pose(0, Instant::from_millis(50)), Ok(pose));
/// assert_eq!(table.pose(1, Instant::from_millis(50)), Err(Doubt::Unknown));
/// assert_eq!(table.pose(0, Instant::from_millis(150)), Err(Doubt::Silent));
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub struct Chosen<S: Storage> {
    len: usize,
    staging: Staging,
    /// Something was discarded or refused since the last packet was applied.
    is_disturbed: bool,
    /// The choice is for the next catalog that shows itself, and for no later one.
    awaits_catalog: bool,
    /// The producer's count in that packet.
    replacements: u32,
    catalog_len: usize,
    heard: Instant,
    patience_micros: u64,
    gate: Gate,
    choices: S::Table<Choice>,
}

impl<const ACTORS: usize> FixedChosen<ACTORS> {
    /// A table with no actor chosen. `ACTORS` above [`MAX_ACTORS`] does not compile.
    pub const fn new() -> Self {
        const { assert!(ACTORS <= MAX_ACTORS, "a catalog has at most 16,384 actors") };
        Self::with_table([Slot::EMPTY; ACTORS])
    }
}

impl<const ACTORS: usize> Default for FixedChosen<ACTORS> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: Reserve> Chosen<S> {
    /// A table for up to `actors` actors, with none chosen. It takes [`chosen_bytes`].
    pub fn new_in(mut storage: S, actors: usize) -> Result<Self, StorageError> {
        check_capacity(actors, MAX_ACTORS)?;
        Ok(Self::with_table(storage.table(actors)?))
    }
}

impl<S: Storage> Chosen<S> {
    const fn with_table(choices: S::Table<Choice>) -> Self {
        Self {
            len: 0,
            staging: Staging::new(false, Stamp::ZERO, 0),
            is_disturbed: false,
            awaits_catalog: false,
            replacements: 0,
            catalog_len: 0,
            heard: Instant::ZERO,
            patience_micros: 0,
            gate: Gate::new(),
            choices,
        }
    }

    /// Takes these actors of the live catalog, or else of the next one, and forgets all poses. A pose
    /// is trusted for `patience` after each packet, so allow a few of the producer's heartbeats.
    pub fn choose(
        &mut self,
        indices: &[ActorIndex],
        patience: Duration,
    ) -> Result<(), ChooseError> {
        let capacity = self.capacity();
        let choices = self.choices.as_mut().get_mut(..indices.len());
        let choices = choices.ok_or(ChooseError::TooMany { capacity })?;
        for &index in indices {
            if usize::from(index) >= MAX_ACTORS {
                return Err(ChooseError::IndexOutOfRange(index));
            }
            if indices.iter().filter(|&&other| other == index).count() > 1 {
                return Err(ChooseError::IndexTwice(index));
            }
        }
        for (place, &index) in indices.iter().enumerate() {
            if let Some(choice) = choices.get_mut(place) {
                (choice.index, choice.marks) = (index.0, 0);
            }
            if let Some(slot) =
                choices.get_mut(indices.iter().filter(|&&other| other < index).count())
            {
                slot.ranked = place as u16;
            }
        }
        (self.len, self.staging.rank, self.patience_micros) = (indices.len(), 0, micros(patience));
        if self.status() != Status::Live && !self.gate.is_passive() {
            self.follow();
            self.awaits_catalog = true;
        }
        Ok(())
    }

    /// Takes the chosen actors' poses from a catalog, as [`Tracker::install`](super::Tracker::install)
    /// does. Where only its size is known, give that many `None`s. A chosen index that it does not
    /// have stays [`Doubt::Unknown`].
    pub fn install<P: Into<Option<Pose>>>(
        &mut self,
        epoch: Epoch,
        poses: impl IntoIterator<Item = P, IntoIter: Clone>,
        now: Instant,
    ) -> Result<(), CatalogError> {
        let poses = poses.into_iter().map(Into::into);
        self.catalog_len = check_catalog(poses.clone(), MAX_ACTORS)?;
        for choice in self.chosen() {
            choice.marks &= SIDE | STAGED;
            if let Some(pose) = poses.clone().nth(choice.index.into()).flatten() {
                choice.poses[(choice.marks & SIDE) as usize] = transmute!(RawPose::new(&pose));
                choice.marks |= KNOWN | CHANGED;
            }
        }
        (self.heard, self.is_disturbed) = (now, false);
        self.gate.install(epoch);
        Ok(())
    }

    /// Keeps the choice through every new catalog, as [`Tracker::follow`](super::Tracker::follow)
    /// does, until one is installed.
    ///
    /// **The sender must keep each actor at its index.** `usot relay` does. An editor does not, and
    /// this would then give the poses of other actors.
    pub fn follow(&mut self) {
        (self.awaits_catalog, self.catalog_len) = (false, MAX_ACTORS);
        self.gate.follow();
    }

    /// Makes a live table stale, for a reason that the stream cannot tell.
    pub fn invalidate(&mut self) {
        self.gate.invalidate();
    }

    /// Takes the decoder's next part. At the end of a packet, it says what became of that packet.
    #[inline]
    pub fn apply(&mut self, part: &Part<'_>, now: Instant) -> Option<Result<Applied, Refusal>> {
        match part {
            Part::Record(record) => self.stage(record),
            Part::Header(header) => {
                self.chosen().iter_mut().for_each(|choice| choice.marks &= !STAGED);
                self.staging = Staging::new(true, Stamp::of(header), header.replacements);
            }
            Part::Fault(_) => (self.staging.is_open, self.is_disturbed) = (false, true),
            Part::End if self.staging.is_open => return Some(self.end(now)),
            Part::End => {}
        }
        None
    }

    fn chosen(&mut self) -> &mut [Choice] {
        self.choices.as_mut().get_mut(..self.len).unwrap_or_default()
    }

    fn stage(&mut self, record: &Record) {
        let (staging, index) = (&mut self.staging, usize::from(record.index()));
        let choices = self.choices.as_mut().get_mut(..self.len).unwrap_or_default();
        let next_index = index + 1;
        let previous = core::mem::replace(&mut staging.next_index, next_index);
        staging.records += 1;
        if index < previous {
            (staging.rank, staging.end) = (0, staging.end.max(previous));
            if next_index == previous {
                staging.note_repeat();
            }
        }
        while let Some(place) = choices.get(staging.rank).map(|slot| usize::from(slot.ranked))
            && let Some(choice) = choices.get_mut(place)
            && usize::from(choice.index) <= index
        {
            staging.rank += 1;
            if usize::from(choice.index) == index {
                if choice.marks & STAGED != 0 {
                    staging.note_repeat();
                }
                choice.marks |= STAGED;
                let staged = &mut choice.poses[(!choice.marks & SIDE) as usize];
                copy(staged.as_mut_bytes(), record.pose.as_bytes());
                break;
            }
        }
    }

    #[inline(never)]
    fn end(&mut self, now: Instant) -> Result<Applied, Refusal> {
        self.staging.is_open = false;

        let (twice, end) = (self.staging.twice, self.staging.end.max(self.staging.next_index));
        let result = self.gate.admit(&self.staging.stamp).and_then(|applied| match applied {
            Applied::Reset => Ok(applied),
            _ if end > self.catalog_len => {
                Err(Refusal::IndexOutOfRange(ActorIndex((end - 1) as u16)))
            }
            _ if twice > 0 => Err(Refusal::IndexTwice(ActorIndex((twice - 1) as u16))),
            _ => Ok(applied),
        });
        match result {
            Ok(Applied::Reset) => {}
            Ok(Applied::NewTable) => {
                self.commit(0, 0, now);
                if self.awaits_catalog {
                    self.gate.stop_following();
                }
            }
            Ok(Applied::Update { missed }) => {
                self.commit(!0, if self.may_have_lost(missed) { SUSPECT } else { 0 }, now);
            }
            // Undetected damage looks like this too.
            Err(_) => self.is_disturbed = true,
        }
        self.gate.settle(&self.staging.stamp, self.staging.records, result);
        result
    }

    fn may_have_lost(&self, missed: u64) -> bool {
        let replaced = self.staging.replacements.saturating_sub(self.replacements);
        is_loss(missed, replaced, self.is_disturbed)
            || self.is_disturbed && !self.gate.has_sequence()
    }

    /// The actors that are not in the packet keep the marks in `keep`, and gain those in `add`.
    fn commit(&mut self, keep: u32, add: u32, now: Instant) {
        for choice in self.chosen() {
            choice.marks = match choice.marks & STAGED {
                0 => choice.marks & keep | add,
                _ => !choice.marks & SIDE | KNOWN | CHANGED,
            };
        }
        self.replacements = self.staging.replacements;
        (self.heard, self.is_disturbed) = (now, false);
    }

    /// The pose of the actor at `place` in the choice, if it can be acted on at `now`.
    pub fn pose(&self, place: usize, now: Instant) -> Result<Pose, Doubt> {
        let choice = self.choice(place).ok_or(Doubt::Unknown)?;
        let pose = choice.pose().ok_or(Doubt::Unknown)?;
        if self.status() != Status::Live {
            Err(Doubt::Stale)
        } else if now > self.deadline() {
            Err(Doubt::Silent)
        } else if self.is_disturbed || choice.marks & SUSPECT != 0 {
            Err(Doubt::Loss)
        } else {
            Ok(pose)
        }
    }

    /// The last pose committed for the actor at `place`, whatever the [`Doubt`].
    pub fn last_pose(&self, place: usize) -> Option<Pose> {
        self.choice(place)?.pose()
    }

    fn choice(&self, place: usize) -> Option<&Choice> {
        self.choices.as_ref().get(..self.len)?.get(place)
    }

    /// The places of the actors that were given a pose since they were last taken.
    pub fn take_changes(&mut self) -> impl Iterator<Item = usize> {
        let changed =
            self.chosen().iter_mut().enumerate().filter(|(_, choice)| choice.marks & CHANGED != 0);
        changed.map(|(place, choice)| {
            choice.marks &= !CHANGED;
            place
        })
    }

    /// The last moment at which poses are trusted, unless another packet comes.
    pub const fn deadline(&self) -> Instant {
        Instant::from_micros(self.heard.as_micros().saturating_add(self.patience_micros))
    }

    /// Whether the catalog holds. [`pose`](Self::pose) asks more than that.
    pub const fn status(&self) -> Status {
        self.gate.status()
    }

    /// The catalog that the indices refer to, once there is one.
    pub const fn epoch(&self) -> Option<Epoch> {
        self.gate.epoch()
    }

    /// What has become of the packets so far. Records count whether chosen or not.
    pub const fn stats(&self) -> &TrackerStats {
        self.gate.stats()
    }

    /// The most actors that can be chosen.
    pub fn capacity(&self) -> usize {
        self.choices.as_ref().len()
    }
}

impl<S: Storage> fmt::Debug for Chosen<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chosen")
            .field("status", &self.status())
            .field("epoch", &self.epoch())
            .field("stats", self.stats())
            .finish_non_exhaustive()
    }
}
