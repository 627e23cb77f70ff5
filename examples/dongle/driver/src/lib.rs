//! The host's side of the emulated dongle.

mod bridge;
mod check;
mod log;
mod packed;
mod qemu;
mod script;

pub use bridge::bridge;
pub use check::{Checked, check};
pub use log::Counters;
pub use packed::pack_badly;
pub use qemu::Dongle;
pub use script::script;
