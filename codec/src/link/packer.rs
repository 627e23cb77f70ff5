//! Packets in, frames out.

use core::fmt;

use zerocopy::{FromBytes, IntoBytes};

use super::actor::Actor;
use super::grid::Quantiser;
use super::header::{Anchor, Headers};
use super::model::Model;
use super::prefix::Prefix;
use super::{Fault, PackerOptions};
use crate::frame::bits::{Carry, MAX_ITEM_LEN, Writer};
use crate::frame::{self, Framer, Kind};
use crate::growth::{Grow, move_to};
use crate::io::{Drain, Window, clear};
use crate::storage::{Fixed, Reserve, Slot, Storage, StorageError, check_capacity, table_bytes};
use crate::stream::{
    self, ActorIndex, Epoch, HEADER_LEN, MAX_ACTORS, Packet, Producer, RECORD_LEN, Record,
};

/// With refresh on, the most packets from one anchor to the next. An anchor costs about 50 bytes
/// and what had been learnt; until one comes, a loss stops every packet.
const ANCHOR_PACKETS: u16 = 16;

/// The table of a [`Packer`] for `actors` actors, in bytes.
pub const fn packer_bytes(actors: usize) -> usize {
    table_bytes::<Actor>(actors)
}

/// A [`Packer`] for up to `ACTORS` actors, with its table inline.
pub type FixedPacker<const ACTORS: usize> = Packer<Fixed<ACTORS>>;

/// What a [`Packer`] has packed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct PackerStats {
    /// Packets, heartbeats and resets included.
    pub packets: u64,
    /// Records packed.
    pub records: u64,
    /// Records left out, because the table was full.
    pub left_out: u64,
    /// Poses sent afresh.
    pub refreshed: u64,
    /// Bytes of frames.
    pub bytes: u64,
}

/// Turns USOT packets into frames about a tenth their size.
///
/// [`pack`](Self::pack) a packet and drain the result, or [`carry`](Self::carry) a [`Producer`].
/// Frames are made as the transport takes them, so a packet of any size needs no buffer.
///
/// Capacity counts the actors seen in the current catalog, whatever their indices. The records of
/// any more are left out, the others go on, and [`poll`](Self::poll) says so.
///
/// ```
/// use usot_codec::io::Drain;
/// use usot_codec::link::{FixedPacker, PackerOptions};
/// use usot_codec::stream::*;
///
/// let mut producer = FixedProducer::<1>::new(ProducerOptions::new());
/// let mut packer = FixedPacker::<1>::new(PackerOptions::new().with_refresh_packets(60));
/// producer.install(Epoch::default(), [Pose::default()])?;
/// for tick in 0..100 {
///     producer.set(ActorIndex(0), Pose { location: [tick.into(); 3], ..Pose::default() })?;
///     producer.sample(Clocks::default())?;
///
///     // A wire that takes five bytes a tick.
///     let mut frames = packer.carry(&mut producer);
///     let taken = frames.pending().len().min(5);
///     frames.drained(taken);
/// }
/// assert!(producer.stats().replacements > 50);
/// assert_eq!(packer.poll(), None);
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
pub struct Packer<S: Storage> {
    state: State,
    actors: S::Table<Actor>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Writing {
    Idle,
    Records,
    Refresh,
    /// All is packed, and not all is framed.
    Flush,
}

/// The part that does not depend on the storage, so that its code exists once.
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
struct State {
    stage: Writing,
    has_epoch: bool,
    /// The next frame begins an anchor.
    is_anchor: bool,
    owes_refresh: bool,
    /// This catalog has too many actors, and `fault` has been made.
    is_full: bool,
    has_fault: bool,
    /// The bytes of each frame that are left free, for a relay that gives it a tag.
    spare: u8,
    since_anchor: u16,
    refresh_phase: u16,
    /// Of the open packet.
    records_left: usize,
    /// The places that the open packet has yet to refresh: the next, and how far apart they are.
    refreshing: (usize, usize),
    chain: u32,
    carry: Carry,
    model: Model,
    quantiser: Quantiser,
    options: PackerOptions,
    offset: u64,
    fault: Fault,
    stats: PackerStats,
    epoch: Epoch,
    headers: Headers,
    framer: Framer,
    packed: Window<[u8; Prefix::ROOM + MAX_ITEM_LEN]>,
}

impl<const ACTORS: usize> FixedPacker<ACTORS> {
    /// A packer that has sent nothing. `ACTORS` above [`MAX_ACTORS`] does not compile.
    ///
    /// A `static` lands in `.bss` with the default options. Set others afterwards, with
    /// [`set_options`](Self::set_options).
    pub const fn new(options: PackerOptions) -> Self {
        const { assert!(ACTORS <= MAX_ACTORS, "a catalog has at most 16,384 actors") };
        Self { state: State::new(options), actors: [Slot::EMPTY; ACTORS] }
    }
}

impl<S: Reserve> Packer<S> {
    /// A packer for up to `actors` actors. It takes [`packer_bytes`].
    pub fn new_in(
        mut storage: S,
        actors: usize,
        options: PackerOptions,
    ) -> Result<Self, StorageError> {
        check_capacity(actors, MAX_ACTORS)?;
        Ok(Self { state: State::new(options), actors: storage.table(actors)? })
    }
}

impl<S: Storage> Packer<S> {
    /// Changes the refresh from the next packet on, and the tolerance from the next catalog on.
    pub fn set_options(&mut self, options: PackerOptions) {
        self.state.options = options;
    }

    pub(crate) const fn leave_room(&mut self, bytes: u8) {
        self.state.spare = bytes;
    }

    /// The frames of `packet`. Those that are dropped undrained count as lost on the wire.
    #[must_use = "the frames are lost unless they are drained"]
    pub fn pack<'a>(&'a mut self, packet: &Packet<'a>) -> impl Drain + use<'a, S> {
        if self.state.stage != Writing::Idle {
            self.reconnect();
        }
        self.state.begin(self.actors.as_mut(), packet);
        Packing { state: &mut self.state, actors: self.actors.as_mut(), records: packet.records() }
    }

    /// The frames of whatever `producer` has to send. The result may be dropped and made again at
    /// any point, as long as nothing else drains the producer.
    ///
    /// A packet is taken only once the frames of the last have gone, so on a slow wire the
    /// producer folds its samples.
    pub fn carry<'a, P: Storage>(&'a mut self, producer: &'a mut Producer<P>) -> impl Drain + 'a {
        Carrying { state: &mut self.state, actors: self.actors.as_mut(), producer }
    }

    /// Makes the next packet hold every actor, and depend on none before it. Call it for a frame
    /// of [`Kind::REFRESH`].
    pub fn refresh(&mut self) {
        self.state.owes_refresh = true;
    }

    /// Starts again on a new connection: drops what is unsent, and [`refresh`](Self::refresh)es.
    /// Call [`Producer::reconnect`] with it.
    pub fn reconnect(&mut self) {
        self.state.reconnect();
    }

    /// Withdraws an actor's pose until it has another record. Call it with [`Producer::forget`].
    ///
    /// The next packet is a [`refresh`](Self::refresh) that tells the peer. A
    /// [`Receiver`](crate::pose::Receiver) then doubts the actor, but a table behind an
    /// [`Unpacker`](super::Unpacker) keeps the last pose.
    pub fn forget(&mut self, index: ActorIndex) {
        self.state.owes_refresh |= Model::forget(self.actors.as_mut(), index.0);
    }

    /// The first actor of a catalog that did not fit, once. [`stats`](Self::stats) counts the rest.
    pub fn poll(&mut self) -> Option<Fault> {
        core::mem::take(&mut self.state.has_fault).then_some(self.state.fault)
    }

    /// What has been packed so far, across all catalogs.
    pub const fn stats(&self) -> &PackerStats {
        &self.state.stats
    }

    /// The most actors in a catalog.
    pub fn capacity(&self) -> usize {
        self.actors.as_ref().len()
    }
}

impl State {
    const fn new(options: PackerOptions) -> Self {
        Self {
            stage: Writing::Idle,
            has_epoch: false,
            is_anchor: false,
            owes_refresh: false,
            is_full: false,
            has_fault: false,
            spare: 0,
            since_anchor: 0,
            refresh_phase: 0,
            records_left: 0,
            refreshing: (0, 0),
            chain: 0,
            carry: Carry::NONE,
            model: Model::EMPTY,
            quantiser: Quantiser::NONE,
            options,
            offset: 0,
            // Any cause would do, and this one is all zeros, which keeps a `static` in `.bss`.
            fault: Fault { offset: 0, cause: super::Cause::Frame(frame::Cause::NotAFrame) },
            stats: PackerStats { packets: 0, records: 0, left_out: 0, refreshed: 0, bytes: 0 },
            epoch: Epoch::ZERO,
            headers: Headers::NONE,
            framer: Framer::new(),
            packed: Window::new([0; Prefix::ROOM + MAX_ITEM_LEN]),
        }
    }

    fn reconnect(&mut self) {
        self.framer.drained(usize::MAX);
        self.packed.take(usize::MAX);
        // A peer that is still there must see a break.
        self.chain ^= u32::from(self.stage != Writing::Idle);
        (self.stage, self.records_left, self.owes_refresh) = (Writing::Idle, 0, true);
    }

    fn begin(&mut self, actors: &mut [Actor], packet: &Packet<'_>) {
        let (header, period) = (packet.header(), self.options.refresh_packets());
        let is_new_catalog = !self.has_epoch || !header.epoch.matches(&self.epoch);
        if is_new_catalog {
            self.model.clear(actors);
            self.quantiser = Quantiser::new(self.options.grid());
            (self.epoch, self.has_epoch, self.is_full) = (header.epoch, true, false);
            self.owes_refresh = false;
        }
        self.is_anchor = is_new_catalog
            || self.owes_refresh
            || (period > 0 && self.since_anchor >= period.min(ANCHOR_PACKETS));
        self.refreshing = self.choose_refresh(header.flags.is_reset());

        let mut writer = Writer::new(self.packed.space(), Carry::NONE);
        if self.is_anchor {
            let (epoch, grid) = (self.epoch, self.quantiser.grid);
            Anchor { epoch, grid, actors: self.model.len() }.write(&mut writer);
            self.model.anchor(actors);
            clear(self.headers.as_mut_bytes());
            self.since_anchor = 0;
        }
        self.headers.write(&header, self.is_anchor, &mut writer);
        let len = writer.len();
        self.carry = writer.carry();
        self.packed.filled(len);

        self.model.begin_packet();
        self.since_anchor = self.since_anchor.saturating_add(1);
        (self.stage, self.records_left) = (Writing::Records, packet.records().len());
        self.offset = packet.offset();
        self.stats.packets += 1;
    }

    /// Poses in a reset would be vouched for and never applied.
    fn choose_refresh(&mut self, is_reset: bool) -> (usize, usize) {
        let period = self.options.refresh_packets();
        if !is_reset && core::mem::take(&mut self.owes_refresh) {
            return (0, 1);
        }
        if is_reset || period == 0 {
            return (MAX_ACTORS, 0);
        }
        let phase = if self.refresh_phase < period { self.refresh_phase } else { 0 };
        self.refresh_phase = phase + 1;
        (phase.into(), period.into())
    }

    /// Makes the next frame if there is none, from the front of `records`.
    fn advance(&mut self, actors: &mut [Actor], records: &mut &[Record]) {
        if self.stage == Writing::Idle || !self.framer.is_idle() {
            return;
        }
        let room = Prefix::ROOM.saturating_sub(self.spare.into());
        self.fill_frame(actors, records, room);
        let is_last = self.stage == Writing::Flush && self.packed.len() <= room;
        let is_anchor = core::mem::take(&mut self.is_anchor);
        let prefix = Prefix { is_last, is_anchor, chain: self.chain }.emit();
        let checksum = self.framer.push_parts(Kind::MOTION, [&prefix, self.packed.take(room)]);
        self.chain = Prefix::chain_after(checksum.unwrap_or(0));
        self.stats.bytes += self.framer.pending().len() as u64;
        if is_last {
            self.stage = Writing::Idle;
        }
    }

    fn fill_frame(&mut self, actors: &mut [Actor], records: &mut &[Record], room: usize) {
        let room = room.saturating_sub(self.packed.len());
        let mut writer = Writer::new(self.packed.space(), self.carry);
        if self.stage == Writing::Records {
            let (given, mut left_out) = (records.len(), 0);
            while writer.len() < room
                && let Some(record) = records.split_off_first()
            {
                let written = self.model.write_record(actors, &self.quantiser, record, &mut writer);
                if let Err(cause) = written {
                    left_out += 1;
                    if !core::mem::replace(&mut self.is_full, true) {
                        (self.fault, self.has_fault) = (Fault { offset: self.offset, cause }, true);
                    }
                }
            }
            self.records_left = records.len();
            self.stats.records += (given - records.len() - left_out) as u64;
            self.stats.left_out += left_out as u64;
            if writer.len() < room {
                self.model.write_end(actors, &mut writer);
                self.stage = Writing::Refresh;
            }
        }
        while self.stage == Writing::Refresh && writer.len() < room {
            let actor = self.model.known(actors).get(self.refreshing.0);
            self.model.write_refresh(actor, &mut writer);
            self.refreshing.0 += self.refreshing.1;
            self.stats.refreshed += u64::from(actor.is_some());
            if actor.is_none() {
                writer.pad();
                self.stage = Writing::Flush;
            }
        }
        let len = writer.len();
        self.carry = writer.carry();
        self.packed.filled(len);
    }
}

struct Packing<'a> {
    state: &'a mut State,
    actors: &'a mut [Actor],
    records: &'a [Record],
}

impl Drain for Packing<'_> {
    fn pending(&mut self) -> &[u8] {
        self.state.advance(self.actors, &mut self.records);
        self.state.framer.pending()
    }

    fn drained(&mut self, len: usize) {
        self.state.framer.drained(len);
    }
}

/// The table must learn every record, or a refresh would vouch for an old pose.
impl Drop for Packing<'_> {
    fn drop(&mut self) {
        while !self.pending().is_empty() {
            self.drained(usize::MAX);
        }
    }
}

struct Carrying<'a, P: Storage> {
    state: &'a mut State,
    actors: &'a mut [Actor],
    producer: &'a mut Producer<P>,
}

impl<P: Storage> Drain for Carrying<'_, P> {
    fn pending(&mut self) -> &[u8] {
        let Self { state, actors, producer } = self;
        if !state.framer.is_idle() {
            return state.framer.pending();
        }
        // No record begins with the magic, so the producer has started over.
        if state.records_left > 0 && matches!(producer.pending(), [] | [b'U', b'S', ..]) {
            state.reconnect();
        }
        if state.stage == Writing::Idle {
            let packet = match Packet::parse(producer.pending()) {
                Ok(packet) => packet,
                Err(stream::Cause::Truncated { after: 0 }) => return &[],
                // The packer has started over in the middle of the producer's packet.
                Err(_) => {
                    producer.reconnect();
                    return &[];
                }
            };
            state.begin(actors, &packet);
            producer.drained(HEADER_LEN);
        }
        let bytes = if state.records_left == 0 { &[] } else { producer.pending() };
        let mut records = <[Record]>::ref_from_bytes(bytes).unwrap_or_default();
        let given = records.len();
        state.advance(actors, &mut records);
        let taken = given - records.len();
        if taken > 0 {
            producer.drained(taken * RECORD_LEN);
        }
        state.framer.pending()
    }

    fn drained(&mut self, len: usize) {
        self.state.framer.drained(len);
    }
}

#[doc(hidden)]
impl<S: Reserve> Grow<S> for Packer<S> {
    fn grow_in(&mut self, storage: &mut S, capacity: usize) -> Result<(), StorageError> {
        move_to(&mut self.actors, storage.table(capacity)?);
        self.state.model.rehash(self.actors.as_mut());
        Ok(())
    }
}

impl<S: Storage> fmt::Debug for Packer<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Packer")
            .field("options", &self.state.options)
            .field("stats", self.stats())
            .finish_non_exhaustive()
    }
}
