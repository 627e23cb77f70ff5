//! What all live transports have in common: no call on one waits longer than a [`TICK`].

use std::io::{self, ErrorKind, Read, Write};
use std::time::{Duration, Instant};

use super::{Endpoint, tcp};

/// The longest that a connection blocks, and so how soon a caller can notice a deadline.
pub(super) const TICK: Duration = Duration::from_millis(10);

/// A link to one peer. Reads and writes fail with an [idle](is_idle) error after a [`TICK`].
pub(super) trait Connection: Read + Write + Send {}

impl<T: Read + Write + Send> Connection for T {}

pub(super) trait Listener: Send {
    /// A client, or an [idle](is_idle) error at once.
    fn accept(&mut self) -> io::Result<Box<dyn Connection>>;

    /// What a client should open, if an [`Endpoint`] can say it.
    fn peer_endpoint(&self) -> Option<Endpoint> {
        None
    }
}

pub(super) enum Opened {
    Connection(Box<dyn Connection>),
    Listener(Box<dyn Listener>),
}

pub(super) fn open(endpoint: &Endpoint) -> io::Result<Opened> {
    match endpoint {
        Endpoint::Tcp(address) => tcp::connect(address).map(Opened::Connection),
        Endpoint::TcpListen(address) => tcp::listen(address).map(Opened::Listener),
        #[cfg(all(feature = "pipe", unix))]
        Endpoint::Pipe(path) => super::unix_socket::listen(path).map(Opened::Listener),
        #[cfg(all(feature = "pipe", windows))]
        Endpoint::Pipe(name) => super::named_pipe::listen(name).map(Opened::Listener),
        #[cfg(feature = "serial")]
        Endpoint::Serial { port, baud } => super::serial::open(port, *baud).map(Opened::Connection),
        _ => Err(io::Error::new(ErrorKind::Unsupported, "usot-std was built without that feature")),
    }
}

/// Whether the error only says that nothing has happened yet.
pub(super) fn is_idle(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted)
}

/// Repeats `attempt` for as long as it is idle, up to `timeout`.
pub(super) fn retry<T>(
    timeout: Option<Duration>,
    mut attempt: impl FnMut() -> io::Result<T>,
) -> io::Result<T> {
    let start = Instant::now();
    loop {
        match attempt() {
            Err(error) if is_idle(&error) => {
                if timeout.is_some_and(|timeout| start.elapsed() >= timeout) {
                    return Err(ErrorKind::TimedOut.into());
                }
            }
            result => return result,
        }
    }
}

/// Waits a tick, and says that nothing has happened.
pub(super) fn idle<T>() -> io::Result<T> {
    std::thread::sleep(TICK);
    Err(ErrorKind::WouldBlock.into())
}
