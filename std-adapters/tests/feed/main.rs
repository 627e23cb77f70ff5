//! The feed's client against loopback producers, and its recordings.

mod client;
mod laws;
mod recording;
#[path = "../support/server.rs"]
mod server;
