//! The `usot` command, run as a user runs it.

mod conformance;
mod editor;
mod run;
mod scene;
#[cfg(target_os = "linux")]
mod serial;
mod stream;
