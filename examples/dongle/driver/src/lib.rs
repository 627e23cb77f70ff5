//! The host's side of the emulated dongle.

mod bridge;
mod check;
mod log;
mod qemu;
mod script;

pub use bridge::bridge;
pub use check::{Checked, check};
pub use log::Counters;
pub use qemu::Dongle;
pub use script::script;
