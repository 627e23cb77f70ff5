//! The control plane of the UE Shed plugin: its JSON contracts, and the state machines of a play
//! session and of an observation. Nothing here does I/O; `usot_std::editor` adds that.
//!
//! | To | Use |
//! | --- | --- |
//! | talk to the editor | [`Request`], [`Reply`] |
//! | know whether it is playing, or be it | [`PlayView`], [`PlaySession`] |
//! | keep a [`Level`] current through resets and failures | [`Observation`] |
//! | find an actor, or get its pose with its age | [`Catalog::find`], [`Level::pose`] |
//! | show a level as a scene | [`LevelScene`] |

pub(crate) mod actor_id;
mod advice;
pub(crate) mod catalog;
mod catalog_json;
mod early;
mod error;
mod event;
mod journal;
pub(crate) mod lookup;
mod manifest;
mod observation;
mod play;
mod reply;
mod request;
mod scene;
mod session;

pub use crate::pose::Level;
pub use actor_id::ActorId;
pub use catalog::{Actor, Bounds, Catalog, WorldKind};
pub use error::{CallError, Failure};
pub use event::{Event, Fallback, ObservationStats, Staleness, State};
pub use journal::Entry;
pub use lookup::LookupError;
pub use manifest::Manifest;
pub use observation::{Action, BindError, Observation, ObservationOptions};
pub use play::{Command, CommandResponse, Mode, Outcome, Phase, PlayId, PlayState, RejectionCode};
pub use reply::{EditorStatus, Focus, Reply, Started};
pub use request::{Cadence, Request};
pub use scene::{LevelScene, SceneNote};
pub use session::{PlaySession, PlayView, Settling};
