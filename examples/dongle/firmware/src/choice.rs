//! What the dongle follows. This is the file to edit.

use core::time::Duration;

use usot_codec::stream::MAX_ACTORS;

/// How many. The micro:bit has 16 KiB of RAM.
pub const ACTORS: usize = if cfg!(feature = "microbit") { 16 } else { 64 };

#[cfg(not(feature = "packed-input"))]
pub type Wire = usot_codec::pose::Usot;
/// The link may have this many actors, at any indices.
#[cfg(feature = "packed-input")]
pub type Wire = usot_codec::pose::FixedLink<ACTORS>;

/// The index in the input of the actor that goes out as index `n`. The sender must keep each actor
/// at its index, as `usot relay --actor` does.
pub fn index(n: usize) -> u16 {
    let index = if cfg!(feature = "spread") { n * (MAX_ACTORS - 1) / (ACTORS - 1) } else { n };
    index as u16
}

/// How old a pose may be.
pub const PATIENCE: Duration = Duration::from_secs(1);

/// A still actor is sent again once in this many packets, in case the wire has lost it.
pub const REFRESH_PACKETS: u16 = 16;
