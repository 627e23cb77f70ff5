//! The `usot` command, run as a user runs it.

mod completions;
mod conformance;
mod conversions;
mod damage;
mod editor;
mod export;
mod feed;
mod files;
mod flight;
mod frozen;
mod help;
mod hub;
mod import;
mod info;
#[cfg(unix)]
mod interrupt;
mod limits;
mod link;
#[cfg(target_os = "linux")]
mod platforms;
#[cfg(target_os = "linux")]
mod progress;
mod proxy;
mod recording;
mod run;
mod scene;
mod scene_relay;
#[cfg(target_os = "linux")]
mod serial;
mod setup;
mod stream;
#[cfg(target_os = "linux")]
mod stuck;
mod world;
