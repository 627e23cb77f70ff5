//! Timelines, levels and relays, on a virtual clock.

mod host;
mod relaying;
mod time;
mod trust;
