//! What an observation tells its user.

use alloc::string::String;
use core::fmt;
use core::time::Duration;

use super::Failure;
use crate::stream::{Epoch, Fault, Refusal};

/// What an [`Observation`](super::Observation) is doing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum State {
    /// It is asking for a catalog. The table is empty or stale.
    Negotiating,
    /// Packets keep the table current.
    Streaming,
    /// Snapshots do, ten times a second at the most.
    Polling(Fallback),
    /// It was told to stop, and has.
    Stopped,
    /// It has given up.
    Failed(Failure),
}

/// Why a table can no longer be kept current without a new catalog.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Staleness {
    /// The editor has rebuilt its catalog.
    #[error("the editor has rebuilt its catalog")]
    Reset,
    /// Bytes were lost, and an update may have been among them.
    #[error("damage on the pipe may have cost an update")]
    Damage,
    /// A packet did not fit the table.
    #[error("a packet was refused: {0}")]
    Refused(Refusal),
    /// No packet came in time.
    #[error("the pipe is closed or silent")]
    Silence,
    /// A call failed.
    #[error("the editor does not answer")]
    NoAnswer,
    /// A snapshot has an actor that is [looked for](super::Observation::look_for), and the catalog lacks.
    #[error("an actor has been loaded, shown or relabelled")]
    Incomplete,
}

/// Why an observation polls. Whatever the reason, it tries streaming again every so often.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fallback {
    /// The editor cannot stream. The text is its own.
    #[error("the editor cannot stream: {0} Only one on Windows can, with a current plugin.")]
    NotSupported(String),
    /// The editor's pipe cannot be served on this machine, for this reason.
    #[error(
        "the editor's pipe cannot be served here: {0}. To stream, run a Windows build of usot on the editor's machine."
    )]
    CannotServe(String),
    /// The editor did not connect to the pipe.
    #[error("the editor has not connected to the pipe: it is busy, or on another machine")]
    NeverConnected,
    /// Catalogs were outdated so soon that snapshots give more samples, the last time for this reason.
    #[error("a storm of new catalogs makes streaming useless for now ({0})")]
    Storm(Staleness),
}

/// Something that has happened to an observation. The table does not depend on these being read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// A catalog has been installed, so indices have changed their meaning.
    Catalog {
        /// Its epoch.
        epoch: Epoch,
        /// Its size.
        actors: usize,
    },
    /// The table has gone stale.
    Stale(Staleness),
    /// The observation has fallen back on polling.
    Polling(Fallback),
    /// The pipe brought damage.
    Fault(Fault),
    /// A call has failed, and will be made again.
    Retry {
        /// Why.
        message: String,
        /// When.
        after: Duration,
    },
    /// The editor has refused a new cadence, and keeps the old one.
    CadenceRefused(Failure),
    /// The observation has ended for good.
    GaveUp(Failure),
    /// Less than half the samples asked for have come for a while. This is said once.
    Slow(Failure),
    /// The actor with this label has a number that is not finite, and is not in the table.
    LeftOut(String),
    /// Actors come and go, or change their scale. This is said once, and only if churn is
    /// [folded](super::ObservationOptions::folds_churn).
    Churn,
    /// The editor has dropped its catalog though the actors are the same, and the one with this label
    /// has changed its size. This is said once.
    Rescaled(String),
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Catalog { actors, .. } => write!(f, "a catalog of {actors} actors is installed"),
            Self::Stale(staleness) => write!(f, "stale: {staleness}"),
            Self::Polling(fallback) => write!(f, "polling: {fallback}"),
            Self::Fault(fault) => fault.fmt(f),
            Self::Retry { message, after } => write!(f, "trying again in {after:.1?}: {message}"),
            Self::CadenceRefused(failure) | Self::GaveUp(failure) | Self::Slow(failure) => failure.fmt(f),
            Self::LeftOut(label) => write!(f, "{label:?} is left out: a number of its pose or bounds is not finite"),
            Self::Churn => f.write_str(
                "actors come and go or change their scale, so the catalog is renewed as needed; the more often, the fewer samples come",
            ),
            Self::Rescaled(label) => write!(
                f,
                "{label:?} seems to change its scale, and the editor drops its catalog each time; while that goes on, at most 10 samples come in a second, so keep its scale fixed"
            ),
        }
    }
}

/// An observation's counters. Those of its packets are in [`Tracker::stats`](crate::stream::Tracker::stats).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ObservationStats {
    /// Catalogs installed.
    pub catalogs: u64,
    /// Times that the table went stale.
    pub stale: u64,
    /// Snapshots applied.
    pub polls: u64,
    /// Calls that failed.
    pub failed_calls: u64,
    /// Packets that came before their catalog.
    pub early_packets: u64,
    /// Packets of an observation that had ended, or was not ours.
    pub ignored_packets: u64,
    /// Runs of damage on the pipe.
    pub faults: u64,
    /// Bytes that those cost.
    pub discarded_bytes: u64,
    /// Connections that have ended.
    pub disconnects: u64,
    /// Events that were dropped before anybody read them.
    pub dropped_events: u64,
}
