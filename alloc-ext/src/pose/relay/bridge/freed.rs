//! A camera of [FreeD](crate::freed) for each actor, from 1.

use alloc::vec::Vec;

use super::dialect::Dialect;
use crate::freed::encode;
use crate::stream::Pose;
use crate::time::Instant;

#[derive(Debug)]
pub(super) struct Cameras;

impl Dialect for Cameras {
    /// Camera 255 stands for all of them.
    fn most_actors(&self) -> usize {
        254
    }

    fn reaches(&self, pose: &Pose) -> bool {
        encode(0, pose).is_ok()
    }

    fn message(&mut self, place: usize, pose: &Pose, _: Instant, _: u8) -> Vec<u8> {
        encode(place as u8 + 1, pose).expect("it reaches the pose").into()
    }
}
