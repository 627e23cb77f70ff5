use std::io::{self, ErrorKind, Read, Write};
use std::time::{Duration, Instant};

use crate::transport::{socket, tcp};

/// A connection whose reads end at a deadline, however slowly the bytes of a message drip in.
pub(super) struct Stream {
    socket: socket::Stream,
    write_timeout: Duration,
    deadline: Instant,
    has_tried: bool,
    pub(super) heard_at: Instant,
}

impl Stream {
    pub(super) fn connect(host: &str, port: u16, timeout: Duration) -> io::Result<Self> {
        let (socket, now) = (tcp::connect((host, port), timeout)?, Instant::now());
        Ok(Self { socket, write_timeout: timeout, deadline: now, has_tried: false, heard_at: now })
    }

    /// Lets reads go on until `deadline`, and in any case take what has arrived.
    pub(super) fn wait_until(&mut self, deadline: Instant) {
        (self.deadline, self.has_tried) = (deadline, false);
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.socket.wait = self.deadline.saturating_duration_since(Instant::now());
        if std::mem::replace(&mut self.has_tried, true) && self.socket.wait.is_zero() {
            return Err(ErrorKind::WouldBlock.into());
        }
        self.socket.read(buffer).inspect(|_| self.heard_at = Instant::now())
    }
}

impl Write for Stream {
    /// A client writes a few bytes at a time, so a full buffer means that the server is not reading.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.socket.wait = self.write_timeout;
        self.socket.write(bytes).map_err(|error| match error.kind() {
            ErrorKind::WouldBlock => ErrorKind::TimedOut.into(),
            _ => error,
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
