//! What a producer is told, and what it tells.

use super::Tolerance;

/// When a [`Producer`](super::Producer) sends a pose. The default sends every change, and nothing else.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ProducerOptions {
    /// How far a pose may move from the one last sent before it is sent again.
    pub tolerance: Tolerance,
    /// Send every pose at least once in this many packets, in rotation, even if it has not
    /// changed. It heals a peer on a wire that loses bytes, and serves one that joins late. 0 is
    /// never.
    pub refresh_packets: u16,
}

impl ProducerOptions {
    /// The default, for a `const` context.
    pub const fn new() -> Self {
        Self { tolerance: Tolerance::EXACT, refresh_packets: 0 }
    }

    /// Sets [`tolerance`](Self::tolerance).
    #[must_use]
    pub const fn with_tolerance(self, tolerance: Tolerance) -> Self {
        Self { tolerance, ..self }
    }

    /// Sets [`refresh_packets`](Self::refresh_packets).
    #[must_use]
    pub const fn with_refresh_packets(self, refresh_packets: u16) -> Self {
        Self { refresh_packets, ..self }
    }
}

impl Default for ProducerOptions {
    fn default() -> Self {
        Self::new()
    }
}

/// What a [`Producer`](super::Producer) has sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ProducerStats {
    /// Packets that the transport has taken whole, heartbeats and resets included.
    pub packets: u64,
    /// Records in those packets.
    pub records: u64,
    /// Samples that a later one replaced before the transport began on them.
    pub replacements: u64,
}
