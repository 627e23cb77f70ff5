//! Frames in, packets out.

use core::fmt;
use core::mem::take;

use super::actor::{Actor, FORGOTTEN, UNDELIVERED, VOUCHED};
use super::model::Model;
use super::reassembly::Reassembly;
use super::{Cause, Fault, UnpackerStats};
use crate::frame::{self, Deframer, DeframerStats, Found, Frame, Kind, OVERHEAD, emit};
use crate::io::{Drain, Fill, Window};
use crate::storage::{
    Fixed, Reserve, Slot, Storage, StorageError, check_capacity, inline, table_bytes,
};
use crate::stream::{ActorIndex, HEADER_LEN, MAX_ACTORS, Packet, RECORD_LEN, packet_len};

/// How many packets go by before a refresh is asked for again. The answer is large, and asking at
/// every loss would choke a wire that is bad already.
const PATIENCE: u8 = 16;

/// The table and the packet buffer of an [`Unpacker`] for `actors` actors, in bytes.
pub const fn unpacker_bytes(actors: usize) -> usize {
    table_bytes::<Actor>(actors) + packet_len(actors)
}

/// An [`Unpacker`] for up to `ACTORS` actors, with its tables inline.
pub type FixedUnpacker<const ACTORS: usize> = Unpacker<Fixed<ACTORS>>;

/// What an [`Unpacker`] has received.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Event<'a> {
    /// A packet, less the records of actors in doubt, and with refreshed poses behind its own.
    Packet(Packet<'a>),
    /// With the packet before this, the table is whole again.
    Whole,
    /// A frame of another kind than motion.
    Frame(Frame<'a>),
}

/// Turns the bytes of a link back into USOT packets, and never gives a wrong pose.
///
/// **To act on a pose, use a [`Receiver`](crate::pose::Receiver).** An unpacker knows nothing of
/// time, resets or what a table behind it refused.
///
/// It is fed like a [`Decoder`](crate::stream::Decoder): through [`decode`](Self::decode), or
/// through [`Fill`] and [`poll`](Self::poll). It needs the capacity of the packer.
///
/// After a loss, packets are missing from the sequence and every actor is in
/// [doubt](Self::doubted): it may have moved unseen. Its records are withheld until it has been
/// refreshed. Where there is a way back to the packer, send it what [`Drain`] gives, which asks
/// for that at once.
///
/// ```
/// use usot_codec::io::Drain;
/// use usot_codec::link::{Event, FixedPacker, FixedUnpacker, PackerOptions};
/// use usot_codec::stream::*;
///
/// let mut packer = FixedPacker::<1>::new(PackerOptions::new().with_refresh_packets(4));
/// let mut unpacker = FixedUnpacker::<1>::new();
/// let mut delivered = Vec::new();
/// for sequence in 0..6 {
///     let (header, mut raw) = (Header { sequence, ..Header::default() }, [0; packet_len(1)]);
///     encode(&header, &[Record::new(ActorIndex(7), Pose::default())], &mut raw)?;
///     let mut frames = packer.pack(&Packet::parse(&raw)?);
///     let mut wire = if sequence == 1 { &[] } else { frames.pending() };
///     while let Some(event) = unpacker.decode(&mut wire) {
///         if let Ok(Event::Packet(packet)) = event {
///             delivered.push(packet.header().sequence);
///         }
///     }
///     assert_eq!(unpacker.vouches_for(ActorIndex(7)), !matches!(sequence, 2 | 3));
/// }
/// assert_eq!(delivered, [0, 4, 5]);
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
pub struct Unpacker<S: Storage> {
    state: State,
    actors: S::Table<Actor>,
    buffer: S::Bytes<RECORD_LEN, HEADER_LEN>,
}

/// The part that does not depend on the storage, so that its code exists once.
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
struct State {
    /// Damage has been reported, and no frame of motion has yet shown what it cost.
    is_disturbed: bool,
    /// The table has not been whole all along since the last [`Event::Whole`].
    was_broken: bool,
    /// What [`Reassembly::is_whole`] said of the last packet delivered.
    is_whole: bool,
    owes_packet: bool,
    patience: u8,
    requests: u8,
    request: Window<[u8; OVERHEAD]>,
    reassembly: Reassembly,
    deframer: Deframer,
}

impl<const ACTORS: usize> FixedUnpacker<ACTORS> {
    /// An empty unpacker. `ACTORS` above [`MAX_ACTORS`] does not compile.
    pub const fn new() -> Self {
        const { assert!(ACTORS <= MAX_ACTORS, "a catalog has at most 16,384 actors") };
        Self { state: State::new(), actors: [Slot::EMPTY; ACTORS], buffer: inline::Bytes::EMPTY }
    }
}

impl<const ACTORS: usize> Default for FixedUnpacker<ACTORS> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: Reserve> Unpacker<S> {
    /// An empty unpacker for up to `actors` actors. It takes [`unpacker_bytes`].
    pub fn new_in(mut storage: S, actors: usize) -> Result<Self, StorageError> {
        check_capacity(actors, MAX_ACTORS)?;
        let (table, buffer) = (storage.table(actors)?, storage.bytes(actors)?);
        Ok(Self { state: State::new(), actors: table, buffer })
    }
}

impl<S: Storage> Unpacker<S> {
    /// The next event or fault among the bytes held. `None` asks for more input.
    pub fn poll(&mut self) -> Option<Result<Event<'_>, Fault>> {
        self.decode(&mut &[][..])
    }

    /// The next event or fault, taking bytes off the front of `input` as needed. `None` means that
    /// all of `input` has been taken.
    pub fn decode(&mut self, input: &mut &[u8]) -> Option<Result<Event<'_>, Fault>> {
        self.state.decode(input, self.actors.as_mut(), self.buffer.as_mut())
    }

    /// Whether every actor that the packer knows is [vouched for](Self::vouches_for), or was
    /// [forgotten](super::Packer::forget) there.
    pub const fn is_whole(&self) -> bool {
        self.state.is_whole && !self.state.is_disturbed
    }

    /// Whether the last pose delivered for an actor is its pose as of the last packet delivered,
    /// and no later packet is known or feared to be lost.
    pub fn vouches_for(&self, index: ActorIndex) -> bool {
        Model::find(self.actors.as_ref(), index.0).is_some_and(|(_, it)| self.state.trusts(it))
    }

    /// The actors that have been heard of and are not [vouched for](Self::vouches_for), in the
    /// order in which they first came. There may be more that have not been heard of.
    pub fn doubted(&self) -> impl Iterator<Item = ActorIndex> + Clone {
        let state = &self.state;
        let known = self.actors.as_ref().iter().take(state.reassembly.model.len().into());
        known.filter(|actor| !state.trusts(actor)).map(|actor| ActorIndex(actor.index))
    }

    /// Those among them that the packer has [forgotten](super::Packer::forget), and said so.
    pub fn withdrawn(&self) -> impl Iterator<Item = ActorIndex> + Clone {
        let known = self.actors.as_ref().iter().take(self.state.reassembly.model.len().into());
        known.filter(|it| it.is(VOUCHED) && it.is(FORGOTTEN)).map(|actor| ActorIndex(actor.index))
    }

    /// Asks for a refresh through [`Drain`], unless a request is still waiting there. The unpacker
    /// does so itself while its table is not whole.
    pub fn request_refresh(&mut self) {
        self.state.request_refresh();
    }

    /// What has become of the frames of motion so far.
    pub const fn stats(&self) -> &UnpackerStats {
        &self.state.reassembly.stats
    }

    /// What has become of the bytes so far.
    pub const fn frame_stats(&self) -> &DeframerStats {
        self.state.deframer.stats()
    }

    /// How many bytes of input are in no finished frame yet, and not discarded.
    pub const fn held(&self) -> usize {
        self.state.deframer.held()
    }

    /// The most actors in a catalog, and records in a packet.
    pub fn capacity(&self) -> usize {
        self.actors.as_ref().len()
    }
}

impl State {
    const fn new() -> Self {
        Self {
            is_disturbed: false,
            was_broken: false,
            is_whole: false,
            owes_packet: false,
            patience: 0,
            requests: 0,
            request: Window::new([0; OVERHEAD]),
            reassembly: Reassembly::new(),
            deframer: Deframer::new(),
        }
    }

    fn trusts(&self, actor: &Actor) -> bool {
        actor.is(VOUCHED) && !actor.is(UNDELIVERED | FORGOTTEN) && !self.is_disturbed
    }

    fn decode<'a>(
        &'a mut self,
        input: &mut &[u8],
        actors: &mut [Actor],
        buffer: &'a mut [u8],
    ) -> Option<Result<Event<'a>, Fault>> {
        while !self.owes_packet {
            if self.is_whole && !self.is_disturbed && take(&mut self.was_broken) {
                return Some(Ok(Event::Whole));
            }
            let fault = match self.deframer.advance(input)? {
                Found::Frame if self.deframer.frame()?.kind != Kind::MOTION => {
                    return Some(Ok(Event::Frame(self.deframer.frame()?)));
                }
                Found::Frame => self.take_motion(actors, buffer),
                Found::Fault(fault) => {
                    (self.is_disturbed, self.was_broken) = (true, true);
                    Some(fault.into())
                }
                Found::End => self.end_input(actors),
            };
            if let Some(fault) = fault {
                return Some(Err(fault));
            }
        }
        (self.owes_packet, self.is_whole) = (false, self.reassembly.is_whole());
        self.was_broken |= !self.is_whole;
        let (len, offset) = self.reassembly.deliver(actors);
        Packet::sealed(buffer.get(..len)?, offset).map(|packet| Ok(Event::Packet(packet)))
    }

    fn take_motion(&mut self, actors: &mut [Actor], buffer: &mut [u8]) -> Option<Fault> {
        let frame = self.deframer.frame()?;
        let (outcome, offset) = (self.reassembly.take(&frame, actors, Some(buffer)), frame.offset);
        if outcome.is_straggler {
            self.reassembly.stats.unused_bytes += (frame.payload.len() + OVERHEAD) as u64;
            return None;
        }
        let is_reported = take(&mut self.is_disturbed);
        self.owes_packet = outcome.has_packet;
        if outcome.is_broken {
            (self.is_whole, self.was_broken) = (false, self.was_broken || outcome.loss.is_some());
        }
        if self.reassembly.is_whole() {
            self.patience = 0;
        } else if outcome.was_last && self.patience == 0 {
            self.request_refresh();
        } else {
            self.patience = self.patience.saturating_sub(outcome.was_last.into());
        }
        let is_news =
            |cause: &Cause| !(is_reported && matches!(cause, Cause::Lost | Cause::Joined));
        outcome.loss.filter(is_news).map(|cause| Fault { offset, cause })
    }

    fn end_input(&mut self, actors: &mut [Actor]) -> Option<Fault> {
        self.request.take(OVERHEAD);
        self.patience = 0;
        if !self.reassembly.end_input(actors) {
            return None;
        }
        (self.is_whole, self.was_broken) = (false, true);
        let fault = Fault { offset: self.deframer.offset(), cause: frame::Cause::Truncated.into() };
        (!self.is_disturbed).then_some(fault)
    }

    fn request_refresh(&mut self) {
        self.patience = PATIENCE;
        if self.request.is_empty()
            && let Some((len, _)) = emit(
                &crate::frame::Unkeyed,
                Kind::REFRESH,
                self.requests,
                [&[]; 2],
                self.request.space(),
            )
        {
            self.request.filled(len);
            self.requests = self.requests.wrapping_add(1);
        }
    }
}

impl<S: Storage> Fill for Unpacker<S> {
    fn space(&mut self) -> &mut [u8] {
        self.state.deframer.space()
    }

    fn filled(&mut self, len: usize) {
        self.state.deframer.filled(len);
    }

    fn finish(&mut self) {
        self.state.deframer.finish();
    }
}

/// Requests for a refresh.
impl<S: Storage> Drain for Unpacker<S> {
    fn pending(&mut self) -> &[u8] {
        self.state.request.held()
    }

    fn drained(&mut self, len: usize) {
        self.state.request.take(len);
    }
}

impl<S: Storage> fmt::Debug for Unpacker<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Unpacker")
            .field("is_whole", &self.is_whole())
            .field("stats", self.stats())
            .finish_non_exhaustive()
    }
}
