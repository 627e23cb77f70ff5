//! What all live transports have in common: no call on one waits longer than a [`TICK`].

use std::io::{self, ErrorKind, Read, Write};
use std::time::{Duration, Instant};

use super::endpoint::Endpoint;

/// The longest that a connection blocks, and so how soon a caller can notice a deadline.
pub(crate) const TICK: Duration = Duration::from_millis(10);

/// A link to one peer. Reads and writes fail with an [idle](is_idle) error after a [`TICK`].
pub(crate) trait Connection: Read + Write + Send {
    /// Keeps the system from queueing much more than the wire is about to carry.
    #[cfg(feature = "hub")]
    fn shorten_queue(&mut self) {}

    /// Waits up to a [`TICK`] for that queue to have room.
    #[cfg(feature = "hub")]
    fn has_room(&mut self) -> io::Result<bool> {
        Ok(true)
    }

    /// Empties the queue, if a wire that has stalled can go on at any byte. Says whether it did.
    #[cfg(feature = "hub")]
    fn discard_queue(&mut self) -> bool {
        false
    }

    /// Whether a read would return at once.
    #[cfg(feature = "hub")]
    fn has_input(&mut self) -> io::Result<bool> {
        Ok(true)
    }

    /// Makes a file exist under its name, with all that has been written to it.
    fn commit(&mut self) -> io::Result<()> {
        Ok(())
    }

    /// Who is at the other end, if the endpoint does not say.
    #[cfg(feature = "hub")]
    fn peer(&self) -> Option<String> {
        None
    }
}

pub(crate) trait Listener: Send {
    /// A client, or an [idle](is_idle) error at once.
    fn accept(&mut self) -> io::Result<Box<dyn Connection>>;

    /// What a client should open, if an [`Endpoint`] can say it.
    fn peer_endpoint(&self) -> Option<Endpoint> {
        None
    }
}

/// Whether the error only says that nothing has happened yet.
pub(crate) fn is_idle(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted)
}

/// Repeats `attempt` for as long as it is idle, up to `timeout`.
pub(crate) fn retry<T>(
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
pub(crate) fn idle<T>() -> io::Result<T> {
    std::thread::sleep(TICK);
    Err(ErrorKind::WouldBlock.into())
}
