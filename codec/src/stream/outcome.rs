//! What a table of poses says of itself, and of the packets offered to it.

use super::{ActorIndex, Revision};
use crate::error::Error;

/// How far a table's poses can be believed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Status {
    /// There is no table yet.
    #[default]
    Waiting,
    /// Packets keep the table current.
    Live,
    /// The catalog no longer holds. The poses are the last that were known.
    Stale,
}

impl core::fmt::Display for Status {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.pad(match self {
            Self::Waiting => "waiting",
            Self::Live => "live",
            Self::Stale => "stale",
        })
    }
}

/// What a packet did to a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Applied {
    /// Its records, if it had any, are in the table.
    Update {
        /// How many sequence numbers were skipped before it.
        missed: u64,
    },
    /// It began a new table, because no catalog is known. Earlier poses are gone.
    NewTable,
    /// It was a reset, and a live table is now stale.
    Reset,
}

/// Why a sound packet was not applied. The poses are as they were.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Refusal {
    /// No catalog has been installed, or the one installed has been reset.
    #[error("there is no current catalog")]
    NoCatalog,
    /// The packet belongs to another observation.
    #[error("the packet is from another session")]
    WrongSession,
    /// The packet refers to another catalog. A higher revision also makes the table stale.
    #[error("the packet is for catalog revision {found}, not {expected}")]
    WrongRevision {
        /// The table's.
        expected: Revision,
        /// The packet's.
        found: Revision,
    },
    /// The sequence number is repeated or lower.
    #[error("sequence {found} does not come after {last}")]
    OldSequence {
        /// That of the last packet applied.
        last: u64,
        /// The packet's.
        found: u64,
    },
    /// An index lies beyond the catalog, or beyond the table when there is no catalog.
    #[error("actor index {0} is out of range")]
    IndexOutOfRange(ActorIndex),
    /// An index appears twice in the packet.
    #[error("actor index {0} appears twice")]
    IndexTwice(ActorIndex),
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::NoCatalog => Self::NotReady,
            Refusal::IndexOutOfRange(_) => Self::NotFound,
            _ => Self::InvalidArgument("the packet does not follow on from the table"),
        }
    }
}

/// What a table has done with the packets offered to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct TrackerStats {
    /// Packets applied, heartbeats included and resets not.
    pub packets: u64,
    /// Records in those packets.
    pub records: u64,
    /// Resets obeyed.
    pub resets: u64,
    /// Places where the sequence skipped.
    pub sequence_gaps: u64,
    /// Sequence numbers skipped in all.
    pub missed_packets: u64,
    /// Packets refused with [`Refusal::NoCatalog`].
    pub no_catalog: u64,
    /// Packets refused with [`Refusal::WrongSession`].
    pub wrong_session: u64,
    /// Packets refused with [`Refusal::WrongRevision`].
    pub wrong_revision: u64,
    /// Packets refused with [`Refusal::OldSequence`].
    pub old_sequence: u64,
    /// Packets refused with [`Refusal::IndexOutOfRange`].
    pub index_out_of_range: u64,
    /// Packets refused with [`Refusal::IndexTwice`].
    pub index_twice: u64,
}

impl TrackerStats {
    pub(super) const ZERO: Self = Self {
        packets: 0,
        records: 0,
        resets: 0,
        sequence_gaps: 0,
        missed_packets: 0,
        no_catalog: 0,
        wrong_session: 0,
        wrong_revision: 0,
        old_sequence: 0,
        index_out_of_range: 0,
        index_twice: 0,
    };

    /// Packets refused, for any reason.
    pub const fn rejected(&self) -> u64 {
        self.no_catalog
            + self.wrong_session
            + self.wrong_revision
            + self.old_sequence
            + self.index_out_of_range
            + self.index_twice
    }
}
