//! Payloads as what they hold. None needs alignment.

use zerocopy::FromBytes;
use zerocopy::little_endian::F32;

use super::{Kind, MessageError};

/// The game's screen, in red, green, blue and alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Picture<'a>(&'a [[[u8; 4]; Picture::WIDTH]; Picture::HEIGHT]);

impl<'a> Picture<'a> {
    /// In pixels.
    pub const WIDTH: usize = 160;
    /// In pixels.
    pub const HEIGHT: usize = 144;

    /// Checks the length.
    pub fn new(payload: &'a [u8]) -> Result<Self, MessageError> {
        let wrong_size = MessageError::WrongSize(Kind::Frame, payload.len());
        FromBytes::ref_from_bytes(payload).map(Self).map_err(|_| wrong_size)
    }

    /// The rows, from the top.
    pub const fn rows(&self) -> &'a [[[u8; 4]; Picture::WIDTH]; Picture::HEIGHT] {
        self.0
    }

    /// The pixel `x` from the left and `y` from the top.
    pub fn pixel(&self, x: usize, y: usize) -> Option<[u8; 4]> {
        self.0.get(y)?.get(x).copied()
    }
}

/// All the sound since the previous snapshot, in stereo.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Audio<'a>(&'a [[F32; 2]]);

impl<'a> Audio<'a> {
    /// Frames in a second. It is the producer's constant, and not on the wire.
    pub const SAMPLE_RATE: u32 = 48_000;

    /// Checks that the payload is whole frames.
    pub fn new(payload: &'a [u8]) -> Result<Self, MessageError> {
        let wrong_size = MessageError::WrongSize(Kind::Audio, payload.len());
        FromBytes::ref_from_bytes(payload).map(Self).map_err(|_| wrong_size)
    }

    /// Each frame's left and right sample.
    pub fn frames(&self) -> impl ExactSizeIterator<Item = [f32; 2]> + use<'a> {
        self.0.iter().map(|[left, right]| [left.get(), right.get()])
    }
}

/// Which neurons have fired since the previous snapshot: one bit each, from the lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spikes<'a>(&'a [u8]);

impl<'a> Spikes<'a> {
    /// Any length will do, since the number of neurons is not on the wire.
    pub const fn new(payload: &'a [u8]) -> Self {
        Self(payload)
    }

    /// Whether this neuron fired, or `None` beyond the last byte.
    pub fn get(&self, neuron: usize) -> Option<bool> {
        self.0.get(neuron / 8).map(|byte| (byte >> (neuron % 8)) & 1 == 1)
    }

    /// How many fired.
    pub fn count(&self) -> usize {
        self.0.iter().fold(0, |count, byte| count.wrapping_add(byte.count_ones() as usize))
    }

    /// Those that fired, in rising order.
    pub fn fired(&self) -> impl Iterator<Item = usize> + use<'a> {
        self.0.iter().enumerate().filter(|(_, byte)| **byte != 0).flat_map(|(at, byte)| {
            (0..8)
                .filter(move |bit| (byte >> bit) & 1 == 1)
                .map(move |bit| at.wrapping_mul(8) | bit)
        })
    }
}
