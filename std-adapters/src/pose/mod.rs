//! Named actors over time: all of [`usot_alloc::pose`], and with the `hub` feature the way from any
//! source to any number of devices.
//!
//! ```text
//! editor ───────────┐                                ┌─► Relay ─► serial, TCP, UDP ─► Receiver
//! stream, link ─────┤                                ├─► Relay ─► ... one for each peer
//! beacon ───────────┼─► Follower ─► Level ─► Hub ────┼─► Recorder
//! recording ────────┘                                └─► View
//! ```

#[cfg(feature = "hub")]
mod follower;
#[cfg(feature = "hub")]
mod hub;
#[cfg(feature = "hub")]
mod notice;

#[cfg(feature = "hub")]
pub use follower::{Event, FollowOptions, Follower};
#[cfg(feature = "hub")]
pub use hub::{
    CopyOptions, Damage, Hub, HubError, HubSummary, MAX_CLIENTS, Outcome, Output, PeerView,
    Running, View,
};
#[cfg(feature = "hub")]
pub use notice::Notice;
pub use usot_alloc::pose::*;
