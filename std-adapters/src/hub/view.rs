//! What a hub shows of itself.

use std::io;

use usot_alloc::pose::{Level, RelayStats, SenderError};
use usot_alloc::time::Instant;

use crate::peers::PeerHealth;
use crate::source::Follower;
use crate::transport::{Endpoint, OpenError};

/// A running hub, as it was a moment ago.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct View {
    /// Where every actor was.
    pub level: Level,
    /// The time to ask it for.
    pub now: Instant,
    /// How many bytes of the source belonged to nothing sound.
    pub discarded_bytes: u64,
    /// The source is an editor that is being polled.
    pub is_polling: bool,
    /// Those of every output.
    pub peers: Vec<PeerView>,
}

/// One peer of a hub, or one of the devices that ping from behind it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PeerView {
    /// Its endpoint, or a client's address.
    pub name: String,
    /// What it has been sent.
    pub stats: RelayStats,
    /// It is not being waited for.
    pub is_connected: bool,
    /// It has missed samples in the last second.
    pub is_behind: bool,
    /// How it is doing.
    pub health: PeerHealth,
}

/// What a hub has done.
#[derive(Debug)]
#[non_exhaustive]
pub struct HubSummary {
    /// Its source, with the level as it was left.
    pub follower: Follower,
    /// Why the source could not be followed, if it could not.
    pub error: Option<io::Error>,
    /// In the order in which they were added.
    pub outputs: Vec<Outcome>,
}

/// What has become of one output.
#[derive(Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// Which.
    pub endpoint: Endpoint,
    /// Of all its peers together.
    pub stats: RelayStats,
    /// It was to get every sample, and there was none. A file is then left as it was.
    pub is_empty: bool,
    /// Why it was given up, if it was. What had been written is kept.
    pub error: Option<io::Error>,
}

/// Why a hub did not take an output.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum HubError {
    /// It could not be opened.
    #[error(transparent)]
    Open(#[from] OpenError),
    /// It has a key, and gets a recording or a copy.
    #[error("{0} cannot have a key: only a relay's frames do")]
    Unkeyable(Endpoint),
    /// It was given this setting, which means nothing there.
    #[error("{0} has no use for {1}")]
    Useless(Endpoint, &'static str),
    /// No wire has these options.
    #[error(transparent)]
    Options(#[from] SenderError),
}
