//! The one way to wait for a socket.
//!
//! No socket blocks, and none has a time-out of its own: after one of those, Winsock leaves the
//! socket in an undefined state.

use std::io::{self, ErrorKind, Read, Write};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fd::AsFd;
use socket2::Socket;

use super::connection::{Connection, TICK};

pub(super) const READABLE: PollFlags = PollFlags::IN;
pub(super) const WRITABLE: PollFlags = PollFlags::OUT;

/// Whether any of them is ready within `wait`. One that has failed is.
pub(super) fn is_ready(handles: &[impl AsFd], to: PollFlags, wait: Duration) -> io::Result<bool> {
    let mut handles = Vec::from_iter(handles.iter().map(|handle| PollFd::new(handle, to)));
    let wait =
        Timespec { tv_sec: wait.as_secs().min(3600) as _, tv_nsec: wait.subsec_nanos() as _ };
    match poll(&mut handles, Some(&wait)) {
        Err(rustix::io::Errno::INTR) => Ok(false),
        ready => Ok(ready? > 0),
    }
}

/// Repeats `attempt` whenever a socket is ready, until it would not block or `wait` is over.
pub(super) fn when_ready<T>(
    sockets: &[impl AsFd],
    to: PollFlags,
    wait: Duration,
    mut attempt: impl FnMut() -> io::Result<T>,
) -> io::Result<T> {
    let start = Instant::now();
    loop {
        let (result, left) = (attempt(), wait.saturating_sub(start.elapsed()));
        match result.as_ref().map_err(io::Error::kind) {
            Err(ErrorKind::WouldBlock) if !left.is_zero() => _ = is_ready(sockets, to, left)?,
            // Here it is the system's verdict on the peer, and must not pass for a moment of quiet.
            Err(ErrorKind::TimedOut) => {
                return Err(io::Error::new(ErrorKind::ConnectionAborted, "it no longer answers"));
            }
            _ => return result,
        }
    }
}

/// A connected socket, of TCP or of the Unix domain.
pub(crate) struct Stream {
    pub(super) socket: Socket,
    /// How long a read or a write waits before it fails with [`ErrorKind::WouldBlock`].
    pub(crate) wait: Duration,
}

impl Stream {
    pub(crate) fn new(socket: impl Into<Socket>) -> io::Result<Self> {
        let socket = socket.into();
        socket.set_nonblocking(true)?;
        Ok(Self { socket, wait: TICK })
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        when_ready(&[&self.socket], READABLE, self.wait, || (&self.socket).read(buffer))
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // A program that has not turned SIGPIPE off must survive its peer too.
        #[cfg(any(target_os = "linux", target_os = "android"))]
        let flags = rustix::net::SendFlags::NOSIGNAL.bits() as _;
        #[cfg(not(any(target_os = "linux", target_os = "android")))]
        let flags = 0;
        let send = || self.socket.send_with_flags(bytes, flags);
        when_ready(&[&self.socket], WRITABLE, self.wait, send)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(not(feature = "hub"))]
impl Connection for Stream {}

#[cfg(feature = "hub")]
impl Connection for Stream {
    /// Where it can, this limits only what is unsent, so a long fast path still gets its window.
    fn shorten_queue(&mut self) {
        let _ = match self.peer() {
            // A Unix socket has room once three quarters of this are free.
            None => self.socket.set_send_buffer_size(4 << 10),
            #[cfg(any(target_os = "linux", target_os = "android"))]
            Some(_) => self.socket.set_tcp_notsent_lowat(2),
            #[cfg(not(any(target_os = "linux", target_os = "android")))]
            Some(_) => self.socket.set_send_buffer_size(8 << 10),
        };
    }

    fn has_room(&mut self) -> io::Result<bool> {
        is_ready(&[&self.socket], WRITABLE, TICK)
    }

    fn has_input(&mut self) -> io::Result<bool> {
        is_ready(&[&self.socket], READABLE, Duration::ZERO)
    }

    fn peer(&self) -> Option<String> {
        Some(self.socket.peer_addr().ok()?.as_socket()?.to_string())
    }
}
