//! Files, sockets, pipes and serial ports for live 3D scene streams.
//!
//! This is the one dependency that a host needs: it re-exports all of [`usot_alloc`] and of the
//! core below that, subject by subject. Everything blocks, and nothing needs an async runtime.
//!
//! # Features
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `hub` | `pose::Follower` and `pose::Hub`: any source, fed to any number of devices |
//! | `editor` | `editor::Editor` and `editor::Observer`: a live connection to Unreal |
//! | `sim` | `editor::Simulator`, to test against |
//! | `feed` | The flybrain feed's client, and `.flyfeed` recordings |
//! | `recording` | MCAP recordings, written and read |
//! | `compressed` | Recordings that another tool has compressed with zstd or lz4. It builds C code |
//! | `trajectory` | `trajectory`: TUM, EuRoC, KITTI and CSV files, into a recording |
//! | `export` | `export`: files for viewers, spreadsheets and pictures |
//! | `output` | `output::Deferred`: an output that is left alone until there is a result |
//! | `pipe` | `pipe:` endpoints: a named pipe on Windows, a Unix socket elsewhere |
//! | `serial` | `serial:` endpoints |
//! | `udp` | `udp://` and `udp-listen://` endpoints |
//! | `tokio` | `stream::Codec`, for `tokio_util::codec` |
//! | `utf16` | `text::as_utf8`, for files as Windows saves them |
//! | `world` | The clawgo world's client |
//! | `async`, `defmt`, `mint`, `serde` | What they add to the core |

#![forbid(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(any(feature = "export", feature = "recording"))]
mod choice;
#[cfg(any(feature = "export", feature = "recording"))]
#[cfg_attr(not(feature = "recording"), allow(dead_code, reason = "recordings use the rest"))]
mod container;
pub mod editor;
#[cfg(feature = "export")]
pub mod export;
pub mod feed;
#[cfg(feature = "_http")]
#[cfg_attr(not(feature = "editor"), allow(dead_code, reason = "the editor uses the rest"))]
mod http;
pub mod info;
#[cfg(feature = "output")]
pub mod output;
pub mod pose;
#[cfg(feature = "_http")]
mod proxy;
mod random;
#[cfg(feature = "recording")]
pub mod recording;
#[cfg_attr(not(feature = "export"), allow(dead_code, reason = "exports use the rest"))]
mod roster;
pub mod stream;
pub mod text;
pub mod time;
#[cfg(feature = "trajectory")]
pub mod trajectory;
pub mod transport;
#[cfg(any(feature = "feed", feature = "_http"))]
mod url;
#[cfg(any(feature = "feed", feature = "world"))]
mod websocket;
pub mod world;

pub use usot_alloc::{beacon, error, flow, frame, id, io, json, link, scene, space, storage};
