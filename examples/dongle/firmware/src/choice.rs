//! What the dongle follows. This is the file to edit.

use core::time::Duration;

use usot_codec::stream::{ActorIndex, MAX_ACTORS};

use crate::board::ACTORS;

/// The index in the input of the actor that goes out as index `n`.
pub fn index(n: usize) -> ActorIndex {
    let index = if cfg!(feature = "spread") { n * (MAX_ACTORS - 1) / (ACTORS - 1) } else { n };
    ActorIndex(index as u16)
}

/// How long after a packet its poses are trusted.
pub const PATIENCE: Duration = Duration::from_secs(1);

/// A still actor is sent again once in this many packets, in case the wire has lost it.
pub const REFRESH_PACKETS: u16 = 16;
