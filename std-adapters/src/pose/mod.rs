//! Named actors over time: all of [`usot_alloc::pose`], and with the `hub` feature the way from any
//! source to any number of devices.
//!
//! ```text
//! editor ───────────┐                                ┌─► Relay ─► serial, TCP, UDP ─► Receiver
//! stream, link ─────┤                                ├─► Relay ─► ... one for each peer
//! beacon ───────────┼─► Follower ─► Level ─► Hub ────┼─► Recorder
//! recording ────────┘                                └─► View
//! ```

pub use usot_alloc::pose::*;

#[cfg(feature = "hub")]
pub use crate::hub::*;
#[cfg(feature = "hub")]
pub use crate::peers::{DeviceHealth, PeerHealth, PeerState, PeerSummary};
#[cfg(feature = "hub")]
pub use crate::source::{Event, FollowOptions, Follower, Notice};
pub use crate::system::random::fresh_seed;
