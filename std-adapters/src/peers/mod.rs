//! How a hub's peers are doing, by what their devices say in their pings.

mod devices;
mod summary;

use std::fmt;

use serde::{Deserialize, Serialize};
use usot_alloc::pose::Doubt;

pub(crate) use self::devices::{Devices, News};
pub use self::summary::PeerSummary;
pub(crate) use self::summary::Summaries;

/// How a peer is doing. The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum PeerState {
    /// Its connection has failed, and is being waited for.
    Awaited,
    /// It used to ping, and has not for 3 s.
    Silent,
    /// It says that some actor has no pose.
    InDoubt,
    /// It has missed samples in the last second.
    Behind,
    /// It has never pinged. It may have no way back, or nothing may be there.
    NoWord,
    /// It says that it has every pose, or it is a file that keeps up.
    InStep,
}

impl fmt::Display for PeerState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Awaited => "awaited",
            Self::Silent => "silent",
            Self::InDoubt => "in doubt",
            Self::Behind => "behind",
            Self::NoWord => "no word",
            Self::InStep => "in step",
        })
    }
}

/// What one boot of one device has said of itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DeviceHealth {
    /// The [number in its pings](crate::pose::Ping::device).
    pub device: u32,
    /// Of its latest answer, if it has had one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub round_trip_ms: Option<u64>,
    /// Of the oldest pose that it gives, unless it gives none or is silent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub age_ms: Option<u64>,
    /// Why some actor had no pose at its latest ping.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doubt: Option<Doubt>,
    /// The frames that it has missed.
    pub losses: u64,
    /// How long ago its latest ping came.
    pub last_heard_ms: u64,
}

/// A peer, or one of the devices behind it, as `relay --watch --json` prints it and a recording keeps it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PeerHealth {
    /// Its endpoint, or a client's address.
    pub name: String,
    /// In a word.
    pub state: PeerState,
    /// If it has pinged.
    #[serde(flatten)]
    pub device: Option<DeviceHealth>,
}

/// A message of a recording.
#[derive(Serialize, Deserialize)]
pub(crate) struct Glance {
    pub(crate) peers: Vec<PeerHealth>,
}
