//! Frames of motion in, and single poses out on demand.

use super::Cause;
use super::actor::{Actor, FORGOTTEN, Unconverted, VOUCHED};
use super::model::Model;
use super::prefix::Prefix;
use super::reassembly::Reassembly;
use crate::frame::Frame;
use crate::stream::Header;

/// How many frames behind its place a frame is still known for a double or a straggler.
const STRAGGLERS: u8 = 32;

/// An unpacker without the packet buffer, which passes over frames that it has gone past.
pub(crate) struct Following {
    next_counter: u8,
    has_begun: bool,
    /// The checksum of the latest anchor.
    anchor: u32,
    reassembly: Reassembly,
}

/// What the packet that has just been completed says of an actor.
pub(crate) enum Heard<'a> {
    /// Nothing, since the last loss.
    Nothing,
    Forgotten,
    Given(&'a Actor),
    /// It has not moved since an earlier packet gave it.
    Unchanged(&'a Actor),
}

impl Following {
    pub(crate) const fn new() -> Self {
        Self { next_counter: 0, has_begun: false, anchor: 0, reassembly: Reassembly::new() }
    }

    /// Takes a frame of motion. It says what was lost before it, and whether it ends a packet.
    pub(crate) fn take(
        &mut self,
        frame: &Frame<'_>,
        actors: &mut [Actor],
    ) -> (Option<Cause>, bool) {
        let missed = if self.has_begun { frame.counter.wrapping_sub(self.next_counter) } else { 0 };
        // A sender that starts again does so with an anchor, so an unknown one always counts.
        let is_anchor = Prefix::parse(frame.payload).is_some_and(|(prefix, _)| prefix.is_anchor);
        if missed > u8::MAX - STRAGGLERS && (!is_anchor || frame.checksum == self.anchor) {
            return (None, false);
        }
        if is_anchor {
            self.anchor = frame.checksum;
        }
        (self.next_counter, self.has_begun) = (frame.counter.wrapping_add(1), true);
        let outcome = self.reassembly.take(&Frame { missed, ..*frame }, actors, None);
        (outcome.loss, outcome.has_packet)
    }

    pub(crate) const fn header(&self) -> (&Header, i64) {
        self.reassembly.header()
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.reassembly.is_whole()
    }

    pub(crate) fn heard<'a>(&self, actors: &'a [Actor], index: u16) -> Heard<'a> {
        match Model::find(actors, index) {
            Some((_, actor)) if !actor.is(VOUCHED) => Heard::Nothing,
            Some((_, actor)) if actor.is(FORGOTTEN) => Heard::Forgotten,
            Some((_, actor)) if self.reassembly.gave(actor) => Heard::Given(actor),
            Some((_, actor)) => Heard::Unchanged(actor),
            None => Heard::Nothing,
        }
    }

    pub(crate) fn pose(&self, actor: &Actor) -> Unconverted {
        self.reassembly.pose_of(actor)
    }
}
