//! The link, from packets to frames and back.

mod frames;
mod golden;
mod level;
mod memory;
mod model;
mod packing;
mod recovery;
mod sharing;
#[path = "../support/mod.rs"]
mod support;

/// `level` is shared with crates that reach the core by another name.
use usot_codec as codec;
