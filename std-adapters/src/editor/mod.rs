//! A live connection to Unreal: all of [`usot_alloc::editor`], and the I/O that drives it. For the
//! poses, give an [`Editor`] to `pose::Follower::of_editor`.
//!
//! ```
//! # #[cfg(all(feature = "editor", feature = "sim"))] {
//! use std::time::Duration;
//! use usot_std::editor::*;
//!
//! # let simulator = Simulator::start(SimulatorOptions::default())?;
//! # let url = simulator.url();
//! let editor = Editor::connect(url)?;
//! editor.perform(Command::StartPlay, Duration::from_secs(30))?;
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "editor")]
mod client;
#[cfg(feature = "editor")]
mod doctor;
#[cfg(feature = "editor")]
mod observer;
#[cfg(feature = "editor")]
mod pipe;
#[cfg(feature = "sim")]
mod sim;

#[cfg(feature = "editor")]
pub use client::{Editor, EditorError};
#[cfg(feature = "editor")]
pub use doctor::{Checkup, SetupStep};
#[cfg(feature = "editor")]
pub use observer::Observer;
#[cfg(feature = "sim")]
pub use sim::{Quirk, Simulator, SimulatorOptions};
pub use usot_alloc::editor::*;

/// The simulator without its sockets, for tests on a virtual clock. It may change in any release.
#[cfg(feature = "sim")]
#[doc(hidden)]
pub mod simulated {
    pub use super::sim::{model, remote_control};
}
