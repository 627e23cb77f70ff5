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
#[cfg(all(feature = "pipe", windows))]
mod named_pipe;
mod pump;
#[cfg(feature = "serial")]
mod serial;
mod server;
mod sink;
mod source;
mod tcp;
#[cfg(all(feature = "pipe", unix))]
mod unix_socket;

use std::io::{self, Read, Write};

pub use endpoint::{Endpoint, ParseEndpointError};
pub use sink::Sink;
pub use source::Source;

use crate::io::{Drain, Fill, Input};
use connection::is_idle;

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

/// Few enough bytes that they are still in the processor's cache when they are checked.
const READ_LEN: usize = 128 << 10;

/// Reads once from `reader` into a state machine. A time-out is no error.
pub fn fill(machine: &mut impl Fill, reader: &mut impl Read) -> io::Result<Input> {
    match machine.fill_from(&mut Std(reader)) {
        Err(error) if is_idle(&error) => Ok(Input::Open),
        result => result,
    }
}

/// Writes what a state machine has pending, until it is all taken or `writer` times out. It does
/// not flush.
pub fn drain(machine: &mut impl Drain, writer: &mut impl Write) -> io::Result<()> {
    match machine.drain_to(&mut Std(writer)) {
        Err(error) if is_idle(&error) => Ok(()),
        result => result,
    }
}

struct Std<T>(T);

impl<T> embedded_io::ErrorType for Std<T> {
    type Error = io::Error;
}

impl<T: Read> embedded_io::Read for Std<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = buffer.len().min(READ_LEN);
        self.0.read(&mut buffer[..len])
    }
}

impl<T: Write> embedded_io::Write for Std<T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.0.write(bytes)? {
            0 if !bytes.is_empty() => Err(io::ErrorKind::WriteZero.into()),
            len => Ok(len),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
