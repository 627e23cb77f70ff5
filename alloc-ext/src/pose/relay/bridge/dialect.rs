//! What differs between other programs' wires.

use alloc::vec::Vec;
use core::fmt::Debug;

use crate::stream::Pose;
use crate::time::Instant;

pub(super) trait Dialect: Debug + Send + Sync {
    fn most_actors(&self) -> usize;

    /// Whether a message has room for the pose.
    fn reaches(&self, pose: &Pose) -> bool;

    /// A message that has to go before the pose that was sampled at this time.
    fn preface(&mut self, _sampled: Instant) -> Option<Vec<u8>> {
        None
    }

    /// The answer to what the peer has sent back by `now`, if that needs one.
    fn answer(&mut self, _bytes: &[u8], _now: Instant) -> Option<Vec<u8>> {
        None
    }

    /// The message for a pose that it reaches, of the actor at this place among the chosen.
    fn message(&mut self, place: usize, pose: &Pose, sampled: Instant, jumps: u8) -> Vec<u8>;
}
