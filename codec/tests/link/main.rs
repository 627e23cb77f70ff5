//! The link, from packets to frames and back.

mod build;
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

/// `build` and `level` are shared with crates that reach the core by another name.
use usot_codec as codec;
