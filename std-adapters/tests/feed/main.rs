//! The feed's client against loopback producers, and its recordings.

mod client;
mod recording;
