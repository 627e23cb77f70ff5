//! The control plane of the UE Shed plugin: its JSON contracts, and the state machines of a play
//! session and of an observation. Nothing here does I/O; `usot_std::editor` adds that.
//!
//! | To | Use |
//! | --- | --- |
//! | talk to the editor | [`Request`], [`Reply`] |
//! | know whether it is playing, or be it | [`PlayView`], [`PlaySession`] |
//! | follow a level through resets and failures | [`Observation`] |
//! | find an actor | [`Catalog::find`] |

mod advice;
mod catalog_json;
mod early;
mod error;
mod event;
mod manifest;
mod observation;
mod play;
mod reply;
mod request;
mod session;

#[doc(no_inline)]
pub use crate::pose::{Actor, ActorId, Bounds, Catalog, LookupError, WorldKind};
pub use error::{CallError, Failure};
pub use event::{Event, Fallback, ObservationStats, Staleness, State};
pub use manifest::Manifest;
pub use observation::{Action, BindError, Observation, ObservationOptions};
pub use play::{Command, CommandResponse, Mode, Outcome, Phase, PlayId, PlayState, RejectionCode};
pub use reply::{EditorStatus, Focus, Reply, Started};
pub use request::{Cadence, Request};
pub use session::{PlaySession, PlayView, Settling};
