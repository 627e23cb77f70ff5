//! The JSON contracts.

mod mutate;
mod packet;
mod play;
