//! Scenes, from edits through a publisher to a replica.

mod editing;
mod plain;
mod publishing;
mod receiving;
mod session;
#[path = "../support/mod.rs"]
mod support;
