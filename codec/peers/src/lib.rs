//! Several ways to move the poses of `N` actors, each behind the same two traits. `run` compares them.

#![cfg_attr(target_os = "none", no_std)]

#[cfg_attr(target_os = "none", path = "mavlink_c.rs")]
pub mod mavlink;
pub mod postcard;
pub mod usot;

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

pub const ACTORS: usize = 32;
/// The actors of a swarm, of which a device follows the one in the middle.
pub const SWARM: usize = 200;
/// Between two ticks.
pub const MICROS: u32 = 33_333;
/// A device gets this many ticks, and the last few are measured.
pub const DEVICE_TICKS: usize = 16;
pub const MEASURED_TICKS: usize = 3;

/// One pose in every form, so that no sender pays for a conversion.
#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
pub struct Sample {
    pub centimetres: [f64; 3],
    pub metres: [f32; 3],
    pub degrees: [f32; 3],
    pub quaternion: [f32; 4],
}

/// A position in whichever form its receiver has it.
pub enum Position {
    Metres([f32; 3]),
    Centimetres([f64; 3]),
}

pub trait Sends<const N: usize> {
    const NEW: Self;
    fn start(&mut self) {}
    /// Takes what has come back.
    fn hear(&mut self, _bytes: &[u8], _micros: u32) {}
    fn send(&mut self, tick: &[Sample; N], micros: u32, wire: &mut dyn FnMut(&[u8]));
}

pub trait Receives<const N: usize> {
    const NEW: Self;
    /// Follows `N` actors, from this one on.
    fn start(&mut self, first: usize);
    /// Keeps the latest pose of each.
    fn receive(&mut self, bytes: &[u8], micros: u32);
    /// Gives what goes back.
    fn reply(&mut self, _wire: &mut dyn FnMut(&[u8])) {}
    /// Has the orientation as floats too, and drops it.
    fn read(&self, place: usize, micros: u32) -> Option<Position>;
}
