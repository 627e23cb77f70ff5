//! Five ways to move the poses of 32 actors, each behind the same two traits. `run` compares them.

#![cfg_attr(target_os = "none", no_std)]

#[cfg_attr(target_os = "none", path = "mavlink_c.rs")]
pub mod mavlink;
pub mod postcard;
pub mod usot;

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

pub const ACTORS: usize = 32;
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

pub type Tick = [Sample; ACTORS];

/// A position in whichever form its receiver has it.
pub enum Position {
    Metres([f32; 3]),
    Centimetres([f64; 3]),
}

pub trait Sends {
    const NEW: Self;
    fn start(&mut self) {}
    fn send(&mut self, tick: &Tick, micros: u32, wire: &mut dyn FnMut(&[u8]));
}

pub trait Receives {
    const NEW: Self;
    fn start(&mut self) {}
    /// Keeps the latest pose of every actor.
    fn receive(&mut self, bytes: &[u8], micros: u32);
    /// Has the orientation as floats too, and drops it.
    fn read(&self, actor: usize, micros: u32) -> Option<Position>;
}
