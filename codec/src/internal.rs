//! What the layers above build on. It is no part of the API that stays.

pub use crate::beacon::announcer::Announcer;
pub use crate::beacon::layout::{TICK_BITS, TIME_BITS};
pub use crate::beacon::names::NameJoiner;
pub use crate::beacon::stamp::{said_run, true_run};
use crate::frame::Seal;
pub use crate::frame::gatherer::Gatherer;
pub use crate::growth::Grow;
use crate::link::Packer;
pub use crate::pose::clock::{Clock, ClockAt, Offer, nearest};
pub use crate::pose::guard::{Context, Gate, Guard, LINK_SUFFIX_LEN};
pub use crate::pose::history::Keyframe;
pub use crate::pose::ping::answerer::Answerer;
pub use crate::pose::ping::pinger::Pinger;
pub use crate::pose::rules::Rules;
pub use crate::pose::runs::{Admission, RIVALRY, Runs, SILENCE};
pub use crate::pose::sample::{Sample, Update, Verdict};
pub use crate::pose::sequence::{FEWER, KEEP, Sequence, is_loss};
pub use crate::pose::stored::{Floats, Stored};
pub use crate::pose::track::Track;
pub use crate::pose::way_back::WayBack;
use crate::pose::{ChooseError, Reading, Receiver, Sender, Target, Wire};
use crate::storage::Storage;
use crate::stream::{Applied, Packet, Producer, Refusal, Revision, Tracker};
use crate::time::Instant;

/// A packet again, from a copy of its bytes and what it said of their order.
#[inline]
pub fn kept_packet(bytes: &[u8], is_ascending: bool) -> Option<Packet<'_>> {
    Packet::kept(bytes, is_ascending)
}

/// A sender's names, for a relay whose actors come and go.
pub const fn names_of<S: Storage, K>(sender: &mut Sender<S, K>) -> &mut Announcer<S> {
    &mut sender.names
}

/// [`Sender::sample_each`] for the few actors that are left of many.
pub fn sample_some<S: Storage, K: Seal>(
    sender: &mut Sender<S, K>,
    now: Instant,
    seen: impl Iterator<Item = (u16, Instant)>,
) {
    sender.sample_some(now, seen);
}

/// Tells a sender the rising indices of those, before it makes a frame.
pub fn look_among<S: Storage, K: Seal>(sender: &mut Sender<S, K>, indices: &[u16]) {
    sender.look_among(indices);
}

/// Gives a producer's actors these rising indices, in `revision`. Each is then set by its place.
pub fn renumber<S: Storage>(producer: &mut Producer<S>, revision: Revision, indices: &[u16]) {
    producer.renumber(revision, indices);
}

/// The seal of a sender, for C, which chooses it at run time.
pub const fn seal_of<S: Storage, K>(sender: &mut Sender<S, K>) -> &mut K {
    &mut sender.seal
}

/// [`Receiver::choose`] for C, which would link 100 bytes to make a `Duration` and take it apart.
#[inline(always)]
pub fn choose<'a, W: Wire, S: Storage, const POSES: usize>(
    receiver: &mut Receiver<W, S, POSES>,
    targets: impl Iterator<Item = Target<'a>> + Clone,
    patience_micros: u32,
) -> Result<(), ChooseError> {
    receiver.choose_targets(targets, patience_micros)
}

/// What a receiver sends back, as a type that is the same for every wire.
#[inline]
pub fn way_back_of<W: Wire + 'static, S: Storage, const POSES: usize>(
    receiver: &mut Receiver<W, S, POSES>,
) -> WayBack<'_, dyn Seal> {
    receiver.way_back().erased()
}

/// A reading in the form that the beacon gives, so that one conversion serves every wire.
#[inline(always)]
pub fn as_integers(reading: &Reading) -> Reading {
    reading.as_integers()
}

/// Lets the compiler know that a reading has been through [`as_integers`].
#[inline(always)]
pub const fn known_as_integers(reading: &mut Reading) {
    reading.is_floats = false;
}

/// Leaves so many bytes of each of a packer's frames free.
pub const fn leave_room<S: Storage>(packer: &mut Packer<S>, bytes: u8) {
    packer.leave_room(bytes);
}

/// [`Tracker::apply`] that leaves the poses as they are, for a caller that keeps them elsewhere.
pub fn check_packet<S: Storage>(
    tracker: &mut Tracker<S>,
    packet: &Packet<'_>,
) -> Result<Applied, Refusal> {
    tracker.take::<false>(packet)
}
