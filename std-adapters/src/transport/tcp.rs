use std::io::{self, ErrorKind};
use std::net::{TcpListener, TcpStream, ToSocketAddrs};
use std::time::Duration;

use super::Endpoint;
use super::connection::{Connection, Listener, TICK};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) fn connect(address: &str) -> io::Result<Box<dyn Connection>> {
    ticking(connect_to_any(address, CONNECT_TIMEOUT)?)
}

/// Tries each of the host's addresses for `timeout`.
pub(crate) fn connect_to_any(host: impl ToSocketAddrs, timeout: Duration) -> io::Result<TcpStream> {
    let none = Err(io::Error::new(ErrorKind::NotFound, "the host has no address"));
    host.to_socket_addrs()?.fold(none, |connected, address| {
        connected.or_else(|_| TcpStream::connect_timeout(&address, timeout))
    })
}

pub(super) fn listen(address: &str) -> io::Result<Box<dyn Listener>> {
    let listener = TcpListener::bind(address)?;
    listener.set_nonblocking(true)?;
    Ok(Box::new(listener))
}

fn ticking(stream: TcpStream) -> io::Result<Box<dyn Connection>> {
    stream.set_nonblocking(false)?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(TICK))?;
    stream.set_write_timeout(Some(TICK))?;
    Ok(Box::new(stream))
}

impl Listener for TcpListener {
    fn accept(&mut self) -> io::Result<Box<dyn Connection>> {
        ticking(Self::accept(self)?.0)
    }

    fn peer_endpoint(&self) -> Option<Endpoint> {
        Some(Endpoint::Tcp(self.local_addr().ok()?.to_string()))
    }
}
