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

mod connection;
mod endpoint;
mod machine;
#[cfg(all(feature = "pipe", windows))]
mod named_pipe;
mod pump;
#[cfg(feature = "serial")]
mod serial;
mod server;
mod sink;
mod source;
pub(crate) mod tcp;
#[cfg(all(feature = "pipe", unix))]
mod unix_socket;

use std::io;

pub use endpoint::{Endpoint, ParseEndpointError};
pub(crate) use machine::READ_LEN;
pub use machine::{drain, fill};
pub use sink::Sink;
pub use source::Source;

#[cfg(any(feature = "feed", feature = "world"))]
pub use crate::websocket::ConnectionError;

/// Why an endpoint could not be opened.
#[derive(Debug, thiserror::Error)]
#[error("cannot open {endpoint}: {error}")]
#[non_exhaustive]
pub struct OpenError {
    /// Which.
    pub endpoint: Endpoint,
    /// Why. Its kind is `AlreadyExists` for a file that would be overwritten, `AddrInUse` for a
    /// port or pipe that is being served, and `Unsupported` if a feature is not enabled.
    pub error: io::Error,
}

impl From<OpenError> for crate::error::Error {
    fn from(failure: OpenError) -> Self {
        use io::ErrorKind::*;
        match failure.error.kind() {
            NotFound => Self::NotFound,
            PermissionDenied | AlreadyExists => Self::Forbidden,
            AddrInUse | ConnectionRefused | TimedOut | ResourceBusy => Self::NotReady,
            _ => Self::Internal("the endpoint could not be opened"),
        }
    }
}
