//! What the layers above build on. It is no part of the API that stays.

pub use crate::beacon::announcer::Announcer;
pub use crate::beacon::layout::{TICK_BITS, TIME_BITS};
pub use crate::beacon::names::NameJoiner;
pub use crate::beacon::stamp::{said_run, true_run};
pub use crate::frame::gatherer::Gatherer;
use crate::link::Packer;
use crate::pose::Sender;
pub use crate::pose::clock::{Clock, Offer, nearest};
pub use crate::pose::guard::{Context, Gate, Guard, LINK_SUFFIX_LEN};
pub use crate::pose::ping::answerer::Answerer;
pub use crate::pose::ping::pinger::Pinger;
pub use crate::pose::rules::Rules;
pub use crate::pose::runs::{RIVALRY, Runs, SILENCE};
pub use crate::pose::sample::{Sample, Update, Verdict};
pub use crate::pose::sequence::{Sequence, is_loss};
pub use crate::pose::stored::{Floats, Stored};
pub use crate::pose::track::{Keyframe, Track};
use crate::storage::Storage;
use crate::stream::{Applied, Packet, Refusal, Tracker};

/// A packet again, from a copy of its bytes and what it said of their order.
#[inline]
pub fn kept_packet(bytes: &[u8], is_ascending: bool) -> Option<Packet<'_>> {
    Packet::kept(bytes, is_ascending)
}

/// A sender's names, for a relay whose actors come and go.
pub const fn names_of<S: Storage, K>(sender: &mut Sender<S, K>) -> &mut Announcer<S> {
    &mut sender.names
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
