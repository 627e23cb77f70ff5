//! The link, from packets to frames and back.

mod frames;
mod golden;
mod memory;
mod packing;
mod recovery;
mod sharing;
