//! USOT, from bytes to state and back.

mod chosen;
mod decoder;
mod encoder;
mod io;
mod memory;
mod producer;
mod tracker;
