//! Recordings, as [MCAP](https://mcap.dev) files. `docs/recording-format.md` specifies their topics.
//!
//! A [`Recorder`] writes one, and a [`Reader`](crate::stream::Reader) reads it like any stream.
//! Every prefix of a recording gives all the messages that are whole in it, and damage costs only
//! those that it hits.
//!
//! ```
//! use std::time::SystemTime;
//! use usot_std::recording::Recorder;
//! use usot_std::stream::{ReadEvent, Header, PacketBuf, Reader};
//!
//! let heartbeat = PacketBuf::new(&Header::default(), &[])?;
//! let mut recorder = Recorder::new(Vec::new())?;
//! recorder.write_packet(&heartbeat.as_packet(), SystemTime::UNIX_EPOCH)?;
//! let file = recorder.finish()?;
//!
//! let mut reader = Reader::new(&file[..]);
//! reader.fill()?;
//! assert!(matches!(reader.poll(), Some(Ok(ReadEvent::Arrival(SystemTime::UNIX_EPOCH)))));
//! assert!(matches!(reader.poll(), Some(Ok(ReadEvent::Packet(_)))));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod chunk;
pub(crate) mod container;
mod decoder;
mod fault;
mod intake;
mod message;
mod recorder;
mod records;

pub(crate) use decoder::{Decoder, Event};
pub use fault::Cause;
pub use recorder::Recorder;

#[derive(Clone, Copy)]
enum Topic {
    Packets,
    Catalog,
    Stale,
    Frames,
    Peers,
}

/// Each with its name and encoding. A recorder's channels have this order, and ids from 1 on.
const TOPICS: [(Topic, &str, &str); 5] = [
    (Topic::Packets, "/usot/packets", "usot"),
    (Topic::Catalog, "/usot/catalog", "json"),
    (Topic::Stale, "/usot/stale", "json"),
    (Topic::Frames, "/usot/frames", "usot-link"),
    (Topic::Peers, "/usot/peers", "json"),
];

/// In the metadata of each of our channels.
const VERSION_KEY: &str = "usot.version";
const VERSION: &str = "1";
const CHECKSUM_KEY: &str = "usot.checksum";
const CHECKSUM: &str = "crc32";
