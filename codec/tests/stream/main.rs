//! USOT, from bytes to state and back.

mod build;
mod chosen;
mod decoder;
mod encoder;
mod io;
mod memory;
mod model;
mod producer;
#[path = "../support/mod.rs"]
mod support;
mod tracker;
