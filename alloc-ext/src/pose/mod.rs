//! Named actors over time: all of [`usot_codec::pose`], and the parts of a host that do no I/O.
//!
//! ```text
//! step ─► Level ─┬─► pose("Crane", now)
//!                └─► changes ─► Relay, for a live peer; Player, for a file; LevelScene
//! ```
//!
//! A live source's steps go straight to the [`Level`]. Those of a file pass a [`Timeline`] first.
//!
//! ```
//! use core::time::Duration;
//! use usot_alloc::pose::*;
//! use usot_alloc::{stream::Pose, time::Instant};
//!
//! let cart = Actor::new("/Town.Cart_2".into(), "Cart".into(), "Pawn".into(), Pose::default());
//! let catalog = Catalog::new("/Town".into(), WorldKind::Editor, vec![cart]);
//! let mut level = Level::new();
//! level.take(&Timed::new(Step::Catalog(Default::default(), catalog.into()), Instant::from_millis(100)))?;
//!
//! assert!(level.changes().any(|change| change == Change::Moved(RowId(0))));
//! assert_eq!(level.pose("Cart", Instant::from_millis(130))?.age(), Duration::from_millis(30));
//! assert_eq!(level.pose("Cart", Instant::from_millis(400)).err(), Some(Doubt::Silent));
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```

mod catalog;
mod level;
mod player;
mod relay;
mod scene;
mod selection;
mod session;
pub(crate) mod step;
mod timeline;

pub use catalog::{Actor, ActorId, Bounds, Catalog, LookupError, WorldKind};
pub use level::{Change, Level, LevelStats, Row, RowId};
pub use player::{CopyOptions, Message, Player};
pub use relay::{Encoding, Relay, RelayNote, RelayOptions, RelayStats};
pub use scene::{LevelScene, SceneRoom};
pub use selection::Selection;
pub use step::{Absences, Step, Timed};
pub use timeline::Timeline;
pub use usot_codec::pose::*;
