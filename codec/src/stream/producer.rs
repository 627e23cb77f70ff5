//! Keeping a peer's table current over a transport that may be slow.

use core::fmt;

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::catalog::check_catalog;
use super::encode::checked_header;
use super::record::RawPose;
use super::sizes::{HEADER_LEN, MAX_ACTORS, RECORD_LEN, packet_len, records_in};
use super::wire::RawHeader;
use super::{
    ActorIndex, CatalogError, Cause, Clocks, Epoch, Flags, Header, Pose, ProducerOptions,
    ProducerStats, Record, RecordError, Revision,
};
use crate::error::Error;
use crate::growth::{Grow, move_to};
use crate::io::{Drain, copy};
use crate::storage::{
    Fixed, Reserve, Slot, Storage, StorageError, check_capacity, inline, slot, table_bytes,
};

/// The tables and the packet buffer of a [`Producer`] for `actors` actors, in bytes.
pub const fn producer_bytes(actors: usize) -> usize {
    table_bytes::<Actor>(actors) + packet_len(actors)
}

/// A [`Producer`] for up to `ACTORS` actors, with its tables inline.
pub type FixedProducer<const ACTORS: usize> = Producer<Fixed<ACTORS>>;

/// Why a [`Producer`] did not take a pose or a sample. Nothing has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum ProducerError {
    /// No catalog has been installed since the start or the last reset.
    #[error("there is no current catalog")]
    NoCatalog,
    /// The index lies beyond the catalog.
    #[error("actor index {0} is out of range")]
    IndexOutOfRange(ActorIndex),
    /// No packet could carry the pose.
    #[error("the pose cannot be sent: {0}")]
    Pose(RecordError),
    /// No packet could carry the header.
    #[error("the sample cannot be sent: {0}")]
    Header(Cause),
}

impl From<ProducerError> for Error {
    fn from(error: ProducerError) -> Self {
        match error {
            ProducerError::NoCatalog => Self::NotReady,
            ProducerError::IndexOutOfRange(_) => Self::NotFound,
            ProducerError::Pose(_) => Self::InvalidArgument("no packet could carry the pose"),
            ProducerError::Header(_) => Self::InvalidArgument("the packet breaks a rule of USOT"),
        }
    }
}

#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
struct Actor {
    latest: RawPose,
    sent: RawPose,
    marks: u16,
    /// What its index is above its place in the table. Only a relay leaves gaps.
    shift: u16,
}

slot!(Actor);

impl Actor {
    const fn index(&self, place: u16) -> ActorIndex {
        ActorIndex(place.wrapping_add(self.shift))
    }
}

/// The actor has a pose.
const KNOWN: u16 = 1;
/// That pose belongs in the next packet.
const DIRTY: u16 = 2;

/// The packet in the buffer.
#[derive(Clone, Copy)]
struct Offer {
    len: usize,
    taken: usize,
    is_reset: bool,
}

impl Offer {
    const NONE: Self = Self { len: 0, taken: 0, is_reset: false };
}

/// A header's own fields, for a packet that is yet to be built.
#[derive(Clone, Copy)]
struct Due {
    is_due: bool,
    epoch: Epoch,
    sequence: u64,
}

impl Due {
    const NOT: Self = Self { is_due: false, epoch: Epoch::ZERO, sequence: 0 };
}

/// Writes a stream in which the latest state wins.
///
/// [`install`](Self::install) a catalog. Then, at each tick, [`set`](Self::set) the poses, call
/// [`sample`](Self::sample), and give the transport as much as it takes through [`Drain`].
///
/// One packet waits at a time. A sample that finds the last one untouched replaces it and carries
/// its changes forward, so a slow peer sees a gap in the sequence and never a lost move.
///
/// ```
/// use usot_codec::io::Drain;
/// use usot_codec::stream::*;
///
/// let at = |x| Pose { location: [x, 0.0, 0.0], ..Pose::default() };
/// let mut producer = FixedProducer::<2>::new(ProducerOptions::new());
/// producer.install(Epoch::default(), [at(0.0), at(9.0)])?;
/// for x in [1.0, 2.0, 3.0] {
///     producer.set(ActorIndex(0), at(x))?;
///     producer.sample(Clocks::default())?;
/// }
///
/// let packet = Packet::parse(producer.pending())?;
/// assert_eq!(packet.header().replacements, 2);
/// assert!(packet.records().iter().map(Record::pose).eq([at(3.0), at(9.0)]));
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub struct Producer<S: Storage> {
    options: ProducerOptions,
    stats: ProducerStats,
    /// The current catalog and the latest sequence number, whether or not a sample is due.
    sample: Due,
    reset: Due,
    clocks: Clocks,
    has_epoch: bool,
    is_live: bool,
    len: usize,
    refresh_phase: u16,
    offer: Offer,
    actors: S::Table<Actor>,
    buffer: S::Bytes<RECORD_LEN, HEADER_LEN>,
}

impl<const ACTORS: usize> FixedProducer<ACTORS> {
    /// A producer with no catalog. `ACTORS` above [`MAX_ACTORS`] does not compile.
    ///
    /// A `static` lands in `.bss` with the default options, which are all zero. Set others
    /// afterwards, with [`set_options`](Self::set_options).
    pub const fn new(options: ProducerOptions) -> Self {
        const { assert!(ACTORS <= MAX_ACTORS, "a catalog has at most 16,384 actors") };
        Self::with_tables(options, [Slot::EMPTY; ACTORS], inline::Bytes::EMPTY)
    }
}

impl<S: Reserve> Producer<S> {
    /// A producer for up to `actors` actors, with no catalog. It takes [`producer_bytes`].
    pub fn new_in(
        mut storage: S,
        actors: usize,
        options: ProducerOptions,
    ) -> Result<Self, StorageError> {
        check_capacity(actors, MAX_ACTORS)?;
        Ok(Self::with_tables(options, storage.table(actors)?, storage.bytes(actors)?))
    }
}

impl<S: Storage> Producer<S> {
    const fn with_tables(
        options: ProducerOptions,
        actors: S::Table<Actor>,
        buffer: S::Bytes<RECORD_LEN, HEADER_LEN>,
    ) -> Self {
        Self {
            options,
            stats: ProducerStats { packets: 0, records: 0, replacements: 0 },
            sample: Due::NOT,
            reset: Due::NOT,
            clocks: Header::ZERO.clocks,
            has_epoch: false,
            is_live: false,
            len: 0,
            refresh_phase: 0,
            offer: Offer::NONE,
            actors,
            buffer,
        }
    }

    /// Changes the options from the next pose or packet on.
    pub fn set_options(&mut self, options: ProducerOptions) {
        (self.options, self.refresh_phase) = (options, 0);
    }

    /// Starts a new catalog, with a new session or a higher revision. A reset ends the one before,
    /// and the next sample holds every pose.
    ///
    /// `poses` has one item for each actor, in index order: a [`Pose`], or an `Option` of one if
    /// some are not known.
    pub fn install<P: Into<Option<Pose>>>(
        &mut self,
        epoch: Epoch,
        poses: impl IntoIterator<Item = P, IntoIter: Clone>,
    ) -> Result<(), CatalogError> {
        let last = self.sample.epoch;
        let same_session = self.has_epoch && epoch.session == last.session;
        if same_session && epoch.revision <= last.revision {
            return Err(CatalogError::OldRevision { last: last.revision });
        }
        let poses = poses.into_iter().map(Into::into);
        let len = check_catalog(poses.clone(), self.capacity())?;

        // As in the editor, a reset carries the new revision when there is one.
        self.end_catalog(if same_session { epoch } else { last });
        for (actor, pose) in self.actors.as_mut().iter_mut().zip(poses) {
            actor.latest = RawPose::new(&pose.unwrap_or_default());
            (actor.marks, actor.shift) = (if pose.is_some() { KNOWN | DIRTY } else { 0 }, 0);
        }
        if !same_session {
            self.sample.sequence = 0;
        }
        (self.sample.epoch, self.len) = (epoch, len);
        (self.has_epoch, self.is_live) = (true, true);
        Ok(())
    }

    /// Tells the peer that the catalog no longer holds. Nothing follows until the next one is
    /// installed.
    pub fn invalidate(&mut self) {
        self.end_catalog(self.sample.epoch);
    }

    /// Makes the table that of these rising indices, in `revision`, with no reset. An actor is then
    /// set by its place among them.
    pub(crate) fn renumber(&mut self, revision: Revision, indices: &[u16]) {
        self.replace_sample();
        self.sample.is_due = false;
        let is_same = core::mem::replace(&mut self.sample.epoch.revision, revision) == revision;
        let kept = if is_same { self.len } else { 0 };
        for (at, (actor, index)) in self.actors.as_mut().iter_mut().zip(indices).enumerate() {
            let shift = index.wrapping_sub(at as u16);
            if core::mem::replace(&mut actor.shift, shift) != shift || at >= kept {
                actor.marks = 0;
            }
        }
        self.len = indices.len().min(self.capacity());
    }

    fn end_catalog(&mut self, announced: Epoch) {
        if !core::mem::take(&mut self.is_live) {
            return;
        }
        self.replace_sample();
        self.sample.is_due = false;
        // While a reset waits, nothing of a later catalog has gone out, so it serves for that too.
        if !self.reset.is_due {
            self.sample.sequence += 1;
            self.reset = Due { is_due: true, epoch: announced, sequence: self.sample.sequence };
        }
    }

    /// Gives an actor's latest pose.
    pub fn set(&mut self, index: ActorIndex, pose: Pose) -> Result<(), ProducerError> {
        let record = Record::new(index, pose);
        let tolerance = self.options.tolerance;
        let actor = self.actor(index)?;
        record.check_for_writing().map_err(ProducerError::Pose)?;
        actor.latest = record.pose;
        if actor.marks != KNOWN || !tolerance.covers(&pose, &actor.sent.value()) {
            actor.marks = KNOWN | DIRTY;
        }
        Ok(())
    }

    /// Stops sending and refreshing an actor's pose until it is [`set`](Self::set) again.
    ///
    /// **The peer does not learn of it**, and takes the actor to be at rest. On raw USOT use
    /// [`withdraw`](Self::withdraw), and on the link call
    /// [`Packer::forget`](crate::link::Packer::forget) too.
    pub fn forget(&mut self, index: ActorIndex) -> Result<(), ProducerError> {
        self.actor(index).map(|actor| actor.marks = 0)
    }

    /// [`forget`](Self::forget)s an actor, so that a [`Receiver`](crate::pose::Receiver) stops
    /// vouching for it.
    ///
    /// USOT cannot take a pose back, so the next packet leaves a gap in the sequence and holds
    /// every other pose. A [`Tracker`](super::Tracker) still keeps the last one.
    pub fn withdraw(&mut self, index: ActorIndex) -> Result<(), ProducerError> {
        if core::mem::take(&mut self.actor(index)?.marks) & KNOWN != 0 {
            self.sample.sequence += 1;
            self.catalog().iter_mut().for_each(|actor| actor.marks |= DIRTY);
        }
        Ok(())
    }

    fn actor(&mut self, index: ActorIndex) -> Result<&mut Actor, ProducerError> {
        if !self.is_live {
            return Err(ProducerError::NoCatalog);
        }
        self.catalog().get_mut(usize::from(index)).ok_or(ProducerError::IndexOutOfRange(index))
    }

    fn catalog(&mut self) -> &mut [Actor] {
        self.actors.as_mut().get_mut(..self.len).unwrap_or_default()
    }

    /// Makes a packet due, which is a heartbeat if nothing has changed. It holds the poses as they
    /// are when the transport first asks for it.
    pub fn sample(&mut self, clocks: Clocks) -> Result<(), ProducerError> {
        if !self.is_live {
            return Err(ProducerError::NoCatalog);
        }
        let header = Header { epoch: self.sample.epoch, clocks, ..Header::default() };
        checked_header(&header, 0).map_err(ProducerError::Header)?;
        self.replace_sample();
        self.sample.is_due = true;
        self.sample.sequence += 1;
        self.clocks = clocks;
        Ok(())
    }

    /// Takes back the sample that the transport has not begun on, if there is one.
    fn replace_sample(&mut self) {
        let Offer { len, taken, is_reset } = self.offer;
        let is_offered = len > 0 && taken == 0 && !is_reset;
        if is_offered {
            self.withdraw_offer();
        }
        self.stats.replacements += u64::from(is_offered || self.sample.is_due);
    }

    fn withdraw_offer(&mut self) {
        let payload = self.buffer.as_ref().get(HEADER_LEN..self.offer.len).unwrap_or_default();
        let mut actors = self.actors.as_mut().iter_mut().zip(0..u16::MAX);
        for record in Record::all_in(payload) {
            if let Some((actor, _)) = actors.find(|(it, at)| it.index(*at) == record.index()) {
                actor.marks |= DIRTY;
            }
        }
        self.offer = Offer::NONE;
    }

    /// Starts again on a new connection: at a packet boundary, with a reset if one was still owed,
    /// and with every pose in the next sample.
    pub fn reconnect(&mut self) {
        self.offer = Offer::NONE;
        // The old connection may have swallowed the reset, and no later packet would tell.
        self.reset.is_due |= self.has_epoch && !self.is_live;
        self.catalog().iter_mut().for_each(|actor| actor.marks |= DIRTY);
    }

    /// Fills the buffer with the reset or the sample that is due.
    fn build(&mut self) {
        let is_reset = self.reset.is_due;
        let Due { is_due, epoch, sequence } = if is_reset { self.reset } else { self.sample };
        if !is_due {
            return;
        }
        let (records, changed) = if is_reset { (0, 0) } else { self.write_records() };
        let header = Header {
            epoch,
            sequence,
            flags: if is_reset { Flags::RESET } else { Flags::default() },
            clocks: self.clocks,
            actors_sampled: if is_reset { 0 } else { self.len as u32 },
            actors_changed: changed,
            replacements: u32::try_from(self.stats.replacements).unwrap_or(u32::MAX),
            sampling_micros: 0,
        };
        self.offer = Offer { len: packet_len(records), taken: 0, is_reset };
        self.sample.is_due &= is_reset;
        match (checked_header(&header, records), RawHeader::mut_from_prefix(self.buffer.as_mut())) {
            (Ok(header), Ok((front, _))) => *front = header.0,
            // The fields together spell a signature. The next sample has other values.
            _ => {
                self.withdraw_offer();
                self.reset.is_due = false;
            }
        }
    }

    /// Gives how many records it wrote, and how many of them are changes.
    fn write_records(&mut self) -> (usize, u32) {
        let period = self.options.refresh_packets;
        let mut until_refresh = self.refresh_phase;
        self.refresh_phase = if until_refresh + 1 < period { until_refresh + 1 } else { 0 };

        let payload = self.buffer.as_mut().get_mut(HEADER_LEN..).unwrap_or_default();
        let mut slots = payload.as_chunks_mut::<RECORD_LEN>().0.iter_mut();
        let (mut records, mut changed) = (0, 0);
        for (actor, at) in self.actors.as_mut().iter_mut().take(self.len).zip(0..u16::MAX) {
            let is_turn = period > 0 && until_refresh == 0;
            until_refresh = if is_turn { period } else { until_refresh }.wrapping_sub(1);
            let is_changed = actor.marks == KNOWN | DIRTY;
            if (is_changed || (is_turn && actor.marks == KNOWN))
                && let Some(slot) = slots.next()
            {
                *slot = zerocopy::transmute!(Record::from_raw(actor.index(at), actor.latest));
                copy(actor.sent.as_mut_bytes(), actor.latest.as_bytes());
                actor.marks = KNOWN;
                records += 1;
                changed += u32::from(is_changed);
            }
        }
        (records, changed)
    }

    /// The current catalog, unless it has been reset.
    pub const fn epoch(&self) -> Option<Epoch> {
        if self.is_live { Some(self.sample.epoch) } else { None }
    }

    /// What has been sent so far, across all catalogs.
    pub const fn stats(&self) -> &ProducerStats {
        &self.stats
    }

    /// The most actors in a catalog.
    pub fn capacity(&self) -> usize {
        self.actors.as_ref().len()
    }
}

impl<S: Storage> Drain for Producer<S> {
    fn pending(&mut self) -> &[u8] {
        if self.offer.len == 0 {
            self.build();
        }
        self.buffer.as_ref().get(self.offer.taken..self.offer.len).unwrap_or_default()
    }

    fn drained(&mut self, len: usize) {
        let offer = &mut self.offer;
        offer.taken = offer.taken.saturating_add(len);
        if offer.len > 0 && offer.taken < offer.len {
            return;
        }
        if let Some(payload) = offer.len.checked_sub(HEADER_LEN) {
            self.stats.packets += 1;
            self.stats.records += records_in(payload) as u64;
            self.reset.is_due &= !offer.is_reset;
        }
        *offer = Offer::NONE;
    }
}

#[doc(hidden)]
impl<S: Reserve> Grow<S> for Producer<S> {
    fn grow_in(&mut self, storage: &mut S, capacity: usize) -> Result<(), StorageError> {
        move_to(&mut self.buffer, storage.bytes(capacity)?);
        move_to(&mut self.actors, storage.table(capacity)?);
        Ok(())
    }
}

impl<S: Storage> fmt::Debug for Producer<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Producer")
            .field("epoch", &self.epoch())
            .field("options", &self.options)
            .field("stats", &self.stats)
            .finish_non_exhaustive()
    }
}
