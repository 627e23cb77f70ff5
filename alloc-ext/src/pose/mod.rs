//! Named actors over time: all of [`usot_codec::pose`], and the parts of a host that do no I/O.
//!
//! ```text
//! steps ─► Timeline ─► Level ─┬─► pose("Crane", now)
//!                             ├─► Relay ─► a fresh stream for one peer
//!                             └─► Player ─► the source's own packets
//! ```
//!
//! ```
//! use core::time::Duration;
//! use usot_alloc::pose::{Doubt, Level, Step, Timeline};
//! use usot_alloc::stream::{ActorIndex, Header, PacketBuf, Pose, Record};
//! use usot_alloc::time::Instant;
//!
//! let packet = PacketBuf::new(&Header::default(), &[Record::new(ActorIndex(5), Pose::default())])?;
//! let (mut timeline, mut level) = (Timeline::new(), Level::new());
//! timeline.push(Step::Packet(packet), 0, Some(Instant::from_millis(100)));
//! while let Some(timed) = timeline.pop() {
//!     level.take(&timed)?;
//! }
//! assert_eq!(level.pose("5", Instant::from_millis(130))?.age(), Duration::from_millis(30));
//! assert_eq!(level.pose("5", Instant::from_millis(400)).err(), Some(Doubt::Silent));
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```

mod announced;
mod gaps;
mod level;
mod player;
mod relay;
mod roster;
mod session;
mod step;
mod timeline;
mod timer;
mod tracks;

#[doc(hidden)]
pub use gaps::Gaps;
pub use level::Level;
pub use player::Player;
pub use relay::{Encoding, Relay, RelayNote, RelayOptions, RelayStats, SceneRoom};
pub use step::{Step, Timed};
pub use timeline::Timeline;
pub use usot_codec::pose::*;
