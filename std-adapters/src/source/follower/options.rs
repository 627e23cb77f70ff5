//! How a source is followed.

use std::time::Duration;

use usot_alloc::pose::{Key, Timing};

use crate::source::format::Format;

/// How a [`Follower`](super::Follower) reads a stream. The default is all of it, once, as it comes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FollowOptions {
    /// Reads it as this, whatever it looks like.
    pub format: Option<Format>,
    /// Times each step by its arrival, so that a pose which has waited on the way shows its age.
    /// A recording then goes by the arrivals that it holds. Otherwise the sender's clock is the time.
    /// A socket, a pipe or a port is live whatever this says, but for a [conversion](Self::is_conversion).
    pub is_live: bool,
    /// Nothing acts on the poses, so even a socket goes by the sender's clock, and is not pinged.
    pub is_conversion: bool,
    /// What is known of a live source's wire and clock. Where it has a way back, it is pinged.
    pub timing: Timing,
    /// Only frames with this key's tag count, and on a live wire only once a ping has shown that they
    /// are fresh, unless the wire is [declared one-way](Timing::one_way).
    pub key: Option<Key>,
    /// When a listener's client leaves, waits for the next.
    pub takes_next_client: bool,
    /// Gives each step at its time, played this many times as fast. With `None` nothing waits.
    pub speed: Option<f64>,
    /// Passes over the steps before this time, and then gives a [`Step::Opening`](crate::pose::Step).
    pub from: Duration,
    /// Ends after this time.
    pub to: Option<Duration>,
    /// At the end of a file, starts it again.
    pub is_looping: bool,
}

impl FollowOptions {
    /// For acting on the poses: a live source by its arrivals, and a file at its own pace.
    pub fn in_real_time(endpoint: &crate::transport::Endpoint) -> Self {
        let is_file = matches!(endpoint, crate::transport::Endpoint::File(path) if path.is_file());
        Self {
            is_live: !is_file,
            takes_next_client: true,
            speed: is_file.then_some(1.0),
            ..Self::default()
        }
    }
}
