//! The control plane of the UE Shed plugin.

mod play;

pub use play::{Command, CommandResponse, Mode, Outcome, Phase, PlayId, PlayState, RejectionCode};
