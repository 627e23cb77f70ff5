//! The clawgo world: its snapshots, their changes, a scene that shows them, and actions.
//!
//! The server is the authority. Only a snapshot changes anything here, and an action is only a
//! request.
//!
//! ```
//! use usot_alloc::time::Instant;
//! use usot_alloc::world::{Key, Kind, Layout, Stage, World};
//!
//! let body = r#"{"found": true, "world": {
//!     "locations": {"yard": {"id": "yard"}},
//!     "entities": {"cart": {"id": "cart", "location_id": "yard",
//!         "placement": {"scale": [0, 0, 0], "rotation": [0, 0, 0], "offset": [2, 0, 1]}}}}}"#;
//! let world = World::from_json(body)?.unwrap();
//!
//! let layout = Layout::new().with_anchor(Key::new(Kind::Location, "yard"), [10.0, 0.0, 0.0]);
//! let mut stage = Stage::new(layout)?;
//! stage.update(&world, Instant::ZERO)?;
//! let cart = Key::new(Kind::Entity, "cart").record_id();
//! assert_eq!(stage.scene().position_of(cart), Some([12.0, 0.0, 1.0]));
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```

mod action;
mod assets;
mod cast;
mod effect;
mod follower;
mod key;
mod layout;
mod parts;
mod places;
mod reply;
mod snapshot;
mod stable;
mod stage;

pub use action::{ActionError, AdminAction, EntityEdit, NewNpc, PlayerAction};
pub use assets::Assets;
pub use follower::{Change, Follower, Update};
pub use key::{Key, Kind};
pub use layout::Layout;
pub use parts::{Entity, Event, Goals, Location, Npc, Placement, Player, Quest, Room};
pub use places::Dangling;
pub use reply::Receipt;
pub use snapshot::World;
pub use stage::{Animation, Stage, StageError};
