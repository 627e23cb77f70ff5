use std::io::{self, ErrorKind, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

/// A connection whose reads end at a deadline, however slowly the bytes of a message drip in.
pub(super) struct Stream {
    socket: TcpStream,
    deadline: Instant,
    has_tried: bool,
    pub(super) heard_at: Instant,
}

impl Stream {
    pub(super) fn connect(host: &str, port: u16, timeout: Duration) -> io::Result<Self> {
        let mut connected = Err(io::Error::new(ErrorKind::NotFound, "the host has no address"));
        for address in (host, port).to_socket_addrs()? {
            connected = connected.or_else(|_| TcpStream::connect_timeout(&address, timeout));
        }
        let (socket, now) = (connected?, Instant::now());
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
