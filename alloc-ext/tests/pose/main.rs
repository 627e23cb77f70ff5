//! Timelines, levels and relays, on a virtual clock.

mod host;
#[path = "../../../codec/tests/pose/promise/mod.rs"]
#[allow(dead_code, reason = "the core's tests use the rest")]
mod promise;
mod relaying;
mod time;
mod trust;
