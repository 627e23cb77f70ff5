//! USOT, from bytes to state and back.

mod decoder;
mod encoder;
mod io;
mod memory;
mod producer;
mod tracker;
