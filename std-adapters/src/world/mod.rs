//! The clawgo world: all of [`usot_alloc::world`] and, with the feature `world`, a client.

#[cfg(feature = "world")]
mod client;
#[cfg(feature = "world")]
mod error;
#[cfg(feature = "world")]
mod options;

pub use usot_alloc::world::*;
#[cfg(feature = "world")]
pub use {
    client::{Client, ClientEvent},
    error::ClientError,
    options::{ClientOptions, Token},
};
