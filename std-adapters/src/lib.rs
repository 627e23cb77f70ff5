//! Files, sockets, pipes and serial ports for live 3D scene streams.
//!
//! This is the one dependency that a host needs: it re-exports all of [`usot_alloc`] and of the
//! core below that, subject by subject. Everything blocks, and nothing needs an async runtime.
//!
//! # Features
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `hub` | `pose::Follower` and `pose::Hub`: any source, fed to any number of devices. Also `udp://` and `udp-listen://` endpoints, and `key` |
//! | `freed`, `mavlink` | Those wires, for `pose::Relay` and `pose::Hub` |
//! | `editor` | `editor::Editor`: a live connection to Unreal |
//! | `sim` | `editor::Simulator`, to test against |
//! | `feed` | The flybrain feed's client, and `.flyfeed` recordings |
//! | `recording` | MCAP recordings, written and read |
//! | `compressed` | Recordings that another tool has compressed with zstd or lz4. It builds C code |
//! | `trajectory` | `trajectory`: trajectories and other tools' logs, into a recording |
//! | `export` | `export`: files for viewers, spreadsheets and pictures |
//! | `foxglove` | `foxglove://` outputs of a hub, for 3D viewers |
//! | `pipe` | `pipe:` endpoints: a named pipe on Windows, a Unix socket elsewhere |
//! | `serial` | `serial:` endpoints |
//! | `tokio` | `stream::Codec`, for `tokio_util::codec` |
//! | `world` | The clawgo world's client |
//! | `async`, `defmt`, `mint`, `serde` | What they add to the core |

#![forbid(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

pub mod editor;
#[cfg(feature = "export")]
pub mod export;
pub mod feed;
#[cfg(feature = "hub")]
mod hub;
pub mod info;
#[cfg(feature = "hub")]
pub mod key;
#[cfg(any(feature = "feed", feature = "_http"))]
pub mod net;
#[cfg(feature = "hub")]
mod peers;
pub mod pose;
#[cfg(feature = "recording")]
pub mod recording;
mod source;
pub mod stream;
mod system;
pub mod text;
#[cfg(feature = "trajectory")]
pub mod trajectory;
pub mod transport;
pub mod world;

/// Time as an argument: all of [`usot_alloc::time`], and a clock to take it from.
pub mod time {
    pub use usot_alloc::time::*;

    pub use crate::system::Clock;
}

pub use usot_alloc::{
    beacon, error, flow, frame, freed, id, io, json, link, scene, space, storage,
};
