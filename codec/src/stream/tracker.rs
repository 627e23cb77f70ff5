//! The table of every actor's latest pose.

use core::fmt;

use zerocopy::IntoBytes;

use super::catalog::check_catalog;
use super::gate::{Gate, Stamp};
use super::sizes::MAX_ACTORS;
use super::{
    ActorIndex, Applied, CatalogError, Epoch, Packet, Pose, Record, Refusal, Status, TrackerStats,
};
use crate::io::copy;
use crate::storage::{Fixed, Reserve, Slot, Storage, StorageError, check_capacity, table_bytes};

/// The tables of a [`Tracker`] for `actors` actors, in bytes.
pub const fn tracker_bytes(actors: usize) -> usize {
    table_bytes::<Record>(actors)
}

/// A [`Tracker`] for up to `ACTORS` actors, with its tables inline.
pub type FixedTracker<const ACTORS: usize> = Tracker<Fixed<ACTORS>>;

// A slot is the actor's latest record as it came, so that a run of records is one copy. Its marks
// are in the reserved word, where that same copy clears them.

/// The caller has looked at this pose.
const TAKEN: u32 = 1;
/// The actor has no pose.
const UNKNOWN: u32 = 2;
/// The actor is in the packet being checked.
const SEEN: u32 = 4;

/// How many consecutive indices are worth one block copy.
const RUN: usize = 64;

/// Keeps the latest pose of every actor.
///
/// **To act on a pose, use a [`Receiver`](crate::pose::Receiver).** A table knows no time, and stays
/// [live](Status::Live) through silence, loss and refused packets, as from a sender that has
/// started again with the same epoch.
///
/// [`install`](Self::install) a catalog, or [`follow`](Self::follow) a stream that has none. Then
/// [`apply`](Self::apply) each packet, and read poses at any time. A packet is applied whole or not
/// at all, in time that follows its own size.
///
/// ```
/// use usot_codec::stream::*;
///
/// let at = |x| Pose { location: [x, 0.0, 0.0], ..Pose::default() };
/// let mut tracker = FixedTracker::<8>::new();
/// tracker.install(Epoch::default(), [at(1.0), at(2.0)])?;
/// assert_eq!(tracker.take_changes().count(), 2);
///
/// let moved = Record::new(ActorIndex(1), at(5.0));
/// let mut wire = [0; packet_len(1)];
/// encode(&Header::default(), &[moved], &mut wire)?;
/// tracker.apply(&Packet::parse(&wire)?)?;
/// assert!(tracker.take_changes().eq([moved]));
///
/// encode(&Header { flags: Flags::RESET, ..Header::default() }, &[], &mut wire)?;
/// tracker.apply(&Packet::parse(&wire)?)?;
/// assert_eq!(tracker.status(), Status::Stale);
/// assert_eq!(tracker.pose(ActorIndex(1)), Some(at(5.0)));
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub struct Tracker<S: Storage> {
    gate: Gate,
    /// The catalog's size. With no catalog, one more than the highest index received. The slots
    /// from here on mean nothing.
    len: usize,
    slots: S::Table<Record>,
}

impl<const ACTORS: usize> FixedTracker<ACTORS> {
    /// A tracker that waits for a catalog. `ACTORS` above [`MAX_ACTORS`] does not compile.
    pub const fn new() -> Self {
        const { assert!(ACTORS <= MAX_ACTORS, "a catalog has at most 16,384 actors") };
        Self { gate: Gate::new(), len: 0, slots: [Slot::EMPTY; ACTORS] }
    }
}

impl<const ACTORS: usize> Default for FixedTracker<ACTORS> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: Reserve> Tracker<S> {
    /// A tracker for up to `actors` actors that waits for a catalog. It takes [`tracker_bytes`].
    pub fn new_in(mut storage: S, actors: usize) -> Result<Self, StorageError> {
        check_capacity(actors, MAX_ACTORS)?;
        Ok(Self { gate: Gate::new(), len: 0, slots: storage.table(actors)? })
    }
}

impl<S: Storage> Tracker<S> {
    /// Replaces the table with a catalog, and makes it live.
    ///
    /// `poses` has one item for each actor, in index order: a [`Pose`], or an `Option` of one if
    /// some are not known.
    pub fn install<P: Into<Option<Pose>>>(
        &mut self,
        epoch: Epoch,
        poses: impl IntoIterator<Item = P, IntoIter: Clone>,
    ) -> Result<(), CatalogError> {
        let poses = poses.into_iter().map(Into::into);
        let len = check_catalog(poses.clone(), self.capacity())?;
        for ((slot, pose), index) in self.slots.as_mut().iter_mut().zip(poses).zip(0..u16::MAX) {
            *slot = Record::new(ActorIndex(index), pose.unwrap_or_default());
            slot.reserved.set(if pose.is_some() { 0 } else { UNKNOWN });
        }
        self.len = len;
        self.gate.install(epoch);
        Ok(())
    }

    /// Follows a stream that has no catalog, until one is installed.
    ///
    /// The first ordinary packet, and each one of a new session or a higher revision, starts an
    /// empty table. Any reset makes the table stale. An actor that never moves stays unknown.
    pub fn follow(&mut self) {
        self.gate.follow();
    }

    /// Makes a live table stale, for a reason that the stream cannot tell: a closed pipe, say.
    pub fn invalidate(&mut self) {
        self.gate.invalidate();
    }

    /// Applies `packet`, or leaves every pose as it was.
    ///
    /// A reset of the table's session makes the table stale. So does any packet of that session
    /// with a higher revision, because the editor can lose the reset that announces it.
    // Or its frame would lie on the stack under the decoder's.
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn apply(&mut self, packet: &Packet<'_>) -> Result<Applied, Refusal> {
        self.take::<true>(packet)
    }

    #[inline(always)]
    pub(crate) fn take<const STORES: bool>(
        &mut self,
        packet: &Packet<'_>,
    ) -> Result<Applied, Refusal> {
        let stamp = Stamp::of(&packet.header());
        let result = self.gate.admit(&stamp).and_then(|applied| {
            if applied != Applied::Reset {
                let end = self.check_indices(packet)?;
                self.grow(if applied == Applied::NewTable { 0 } else { self.len }, end);
                if STORES {
                    store(packet, self.slots.as_mut());
                }
            }
            Ok(applied)
        });
        self.gate.settle(&stamp, packet.records().len(), result);
        result
    }

    /// Gives one more than the highest index.
    fn check_indices(&mut self, packet: &Packet<'_>) -> Result<usize, Refusal> {
        let limit = if self.gate.is_passive() { self.capacity() } else { self.len };
        let records = packet.records();
        let end = records.last().map_or(0, |last| usize::from(last.index()) + 1);
        if packet.is_ascending() && end <= limit {
            return Ok(end);
        }
        let slots = self.slots.as_mut().get_mut(..limit).unwrap_or_default();
        let result = records.iter().map(Record::index).try_fold(0, |end, index| {
            match slots.get_mut(usize::from(index)) {
                None => Err(Refusal::IndexOutOfRange(index)),
                Some(slot) if slot.reserved & SEEN != 0 => Err(Refusal::IndexTwice(index)),
                Some(slot) => {
                    slot.reserved.set(slot.reserved.get() | SEEN);
                    Ok(end.max(usize::from(index) + 1))
                }
            }
        });
        for record in records {
            if let Some(slot) = slots.get_mut(usize::from(record.index())) {
                slot.reserved.set(slot.reserved.get() & !SEEN);
            }
        }
        result
    }

    /// Keeps the first `kept` actors, and adds unknown ones up to `end`.
    fn grow(&mut self, kept: usize, end: usize) {
        for slot in self.slots.as_mut().get_mut(kept..end).unwrap_or_default() {
            slot.reserved.set(UNKNOWN);
        }
        self.len = kept.max(end);
    }

    /// The latest pose of an actor, or `None` if none was ever received. It may be
    /// [stale](Self::status).
    pub fn pose(&self, index: ActorIndex) -> Option<Pose> {
        let slot = self.slots.as_ref().get(..self.len)?.get(usize::from(index))?;
        (slot.reserved != UNKNOWN).then(|| slot.pose())
    }

    /// Every actor that has a pose, by rising index.
    pub fn actors(&self) -> impl Iterator<Item = Record> + Clone {
        let slots = self.slots.as_ref().iter().take(self.len);
        slots.filter(|slot| slot.reserved != UNKNOWN).map(unmarked)
    }

    /// The actors that were given a pose since they were last taken, by rising index. Those that
    /// the iterator does not reach stay for the next call.
    pub fn take_changes(&mut self) -> impl Iterator<Item = Record> {
        let slots = self.slots.as_mut().iter_mut().take(self.len);
        slots.filter(|slot| slot.reserved == 0).map(|slot| {
            slot.reserved.set(TAKEN);
            unmarked(slot)
        })
    }

    /// How far the poses can be believed.
    pub const fn status(&self) -> Status {
        self.gate.status()
    }

    /// The catalog that the indices refer to, once there is a table.
    pub const fn epoch(&self) -> Option<Epoch> {
        self.gate.epoch()
    }

    /// What has become of the packets so far, across all catalogs.
    pub const fn stats(&self) -> &TrackerStats {
        self.gate.stats()
    }

    /// The most actors that the table can hold.
    pub fn capacity(&self) -> usize {
        self.slots.as_ref().len()
    }
}

fn unmarked(slot: &Record) -> Record {
    Record::from_raw(slot.index(), slot.pose)
}

fn store(packet: &Packet<'_>, slots: &mut [Record]) {
    let mut rest = packet.records();
    while let Some(first) = rest.first() {
        let start = usize::from(first.index());
        let run = if packet.is_ascending() { leading_run(rest) } else { 0 };
        if run > 0
            && let (Some(from), Some(to)) =
                (rest.split_off(..run), slots.get_mut(start..start + run))
        {
            copy(to.as_mut_bytes(), from.as_bytes());
            continue;
        }
        for record in rest.split_off(..RUN.min(rest.len())).unwrap_or_default() {
            if let Some(slot) = slots.get_mut(usize::from(record.index())) {
                copy(slot.as_mut_bytes(), record.as_bytes());
            }
        }
    }
}

/// The length of a run of consecutive indices at the front of ascending `records`: all of them,
/// a multiple of [`RUN`], or 0. Only the two ends of a run need a look.
#[inline]
fn leading_run(records: &[Record]) -> usize {
    let index = |at: usize| records.get(at).map(|record| usize::from(record.index()));
    let is_run = |len: usize| index(len - 1) == index(0).map(|first| first + len - 1);
    if is_run(records.len()) {
        return records.len();
    }
    let mut len = 0;
    while is_run(len + RUN) {
        len += RUN;
    }
    len
}

impl<S: Storage<Table<Record>: Clone>> Clone for Tracker<S> {
    fn clone(&self) -> Self {
        Self { gate: self.gate.clone(), len: self.len, slots: self.slots.clone() }
    }
}

impl<S: Storage> fmt::Debug for Tracker<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tracker")
            .field("status", &self.status())
            .field("epoch", &self.epoch())
            .field("stats", self.stats())
            .finish_non_exhaustive()
    }
}
