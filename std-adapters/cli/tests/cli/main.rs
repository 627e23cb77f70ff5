//! The `usot` command, run as a user runs it.

mod completions;
mod conformance;
mod editor;
mod feed;
mod link;
mod recording;
mod run;
mod scene;
#[cfg(target_os = "linux")]
mod serial;
#[path = "../../../tests/support/server.rs"]
mod server;
mod stream;
mod world;
