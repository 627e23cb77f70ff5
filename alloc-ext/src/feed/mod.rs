//! The flybrain feed: all of [`usot_codec::feed`], the header, and a follower of snapshots.
//!
//! ```
//! use usot_alloc::feed::{Follower, Header, Snapshot, Step};
//!
//! let mut header = Header::default();
//! header.attachments = vec!["spikes".into()];
//! let message = Snapshot::new(&header, &[&[0b101]])?.as_bytes().to_vec();
//!
//! let snapshot = Snapshot::from_bytes(message)?;
//! assert_eq!(snapshot.attachments().spikes().unwrap().count(), 2);
//! let mut follower = Follower::new();
//! assert_eq!(follower.update(snapshot.header()).step, Step::First);
//! assert_eq!(follower.update(snapshot.header()).step, Step::Repeat);
//! # Ok::<(), usot_alloc::feed::SnapshotError>(())
//! ```

mod bounds;
mod follower;
mod game;
mod header;
mod manifest;
mod snapshot;

pub use follower::{Follower, FollowerStats, Step, Update};
pub use game::{
    Game, GameMode, GameScene, Macro, MacroEnd, MacroMode, MacroOutcome, PaletteSlot, RewardCounts,
    RewardKind,
};
pub use header::{ChatLine, Event, EventKind, Header, Learning, Milestone, Status, Sugar};
pub use manifest::{Manifest, Retention};
pub use snapshot::{Snapshot, SnapshotError, hello};
pub use usot_codec::feed::*;
