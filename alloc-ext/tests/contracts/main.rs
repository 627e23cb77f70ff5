//! The JSON contracts.

mod editor;
mod mutate;
mod packet;
mod play;
