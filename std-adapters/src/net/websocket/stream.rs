use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use crate::transport::tcp::connect_to_any;

/// A connection whose reads end at a deadline, however slowly the bytes of a message drip in.
pub(super) struct Stream {
    socket: TcpStream,
    deadline: Instant,
    has_tried: bool,
    pub(super) heard_at: Instant,
}

impl Stream {
    pub(super) fn connect(host: &str, port: u16, timeout: Duration) -> io::Result<Self> {
        let (socket, now) = (connect_to_any((host, port), timeout)?, Instant::now());
        socket.set_nodelay(true)?;
        socket.set_write_timeout(Some(timeout))?;
        Ok(Self { socket, deadline: now, has_tried: false, heard_at: now })
    }

    /// Lets reads go on until `deadline`, and in any case take what has arrived.
    pub(super) fn wait_until(&mut self, deadline: Instant) {
        (self.deadline, self.has_tried) = (deadline, false);
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.deadline.saturating_duration_since(Instant::now());
        if std::mem::replace(&mut self.has_tried, true) && left.is_zero() {
            return Err(ErrorKind::WouldBlock.into());
        }
        self.socket.set_read_timeout(Some(left.max(Duration::from_millis(1))))?;
        match self.socket.read(buffer) {
            Err(error) if matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted) => {
                Err(ErrorKind::WouldBlock.into())
            }
            result => result.inspect(|_| self.heard_at = Instant::now()),
        }
    }
}

impl Write for Stream {
    /// A client writes a few bytes at a time, so a full buffer means that the server is not reading.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.socket.write(bytes).map_err(|error| match error.kind() {
            ErrorKind::WouldBlock => ErrorKind::TimedOut.into(),
            _ => error,
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
