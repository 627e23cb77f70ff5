//! Files, standard streams, sockets, pipes and serial ports, behind one address syntax.
//!
//! ```
//! use std::io::{Read, Write};
//! use usot_std::transport::{Sink, Source};
//!
//! let mut source = Source::open(&"tcp-listen://:0".parse()?)?;
//! let mut sink = Sink::open(&source.peer_endpoint().unwrap())?;
//! sink.write_all(b"bytes")?;
//! drop(sink);
//!
//! let mut received = String::new();
//! source.read_to_string(&mut received)?;
//! assert_eq!(received, "bytes");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod client;
pub(crate) mod connection;
mod endpoint;
mod error;
mod file;
#[cfg(feature = "recording")]
mod held;
mod host;
mod impatient;
pub(crate) mod local;
mod machine;
#[cfg(feature = "hub")]
mod multicast;
#[cfg(all(feature = "pipe", windows))]
mod named_pipe;
pub(crate) mod open;
mod pump;
#[cfg(feature = "serial")]
mod serial;
mod server;
mod silence;
mod sink;
pub(crate) mod socket;
mod source;
#[cfg(feature = "recording")]
pub(crate) mod staged;
pub(crate) mod tcp;
#[cfg(feature = "hub")]
mod udp;
#[cfg(all(feature = "pipe", unix))]
mod unix_socket;

#[cfg(feature = "hub")]
pub(crate) use endpoint::parse_baud;
pub use endpoint::{Endpoint, ParseEndpointError};
pub use error::OpenError;
#[cfg(feature = "recording")]
#[doc(hidden)]
pub use held::{Held, Hold};
pub use impatient::Impatient;
#[cfg(feature = "hub")]
#[doc(hidden)]
pub use local::is_output_unread;
#[cfg(feature = "editor")]
pub(crate) use machine::READ_LEN;
pub use machine::{drain, fill};
pub use silence::Silence;
pub use sink::Sink;
pub use source::Source;
#[cfg(feature = "recording")]
#[doc(hidden)]
pub use staged::discard_staged;
