//! What the dongle reads: raw USOT, or with `packed-input` the link.

#[cfg_attr(feature = "packed-input", path = "packed.rs")]
#[cfg_attr(not(feature = "packed-input"), path = "raw.rs")]
mod format;

pub use format::{Input, counts, step};

/// What has become of the bytes.
pub struct Counts {
    pub read: u64,
    pub discarded: u64,
    pub damage: u64,
}
