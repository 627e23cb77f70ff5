use std::io::{self, ErrorKind};
use std::net::{TcpListener, TcpStream, ToSocketAddrs};
use std::time::Duration;

use super::Endpoint;
use super::connection::{Connection, Listener, TICK};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) fn connect(address: &str) -> io::Result<Box<dyn Connection>> {
    let mut failure = io::Error::new(ErrorKind::NotFound, "the host has no address");
    for address in address.to_socket_addrs()? {
        match TcpStream::connect_timeout(&address, CONNECT_TIMEOUT) {
            Ok(stream) => return ticking(stream),
            Err(error) => failure = error,
        }
    }
    Err(failure)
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
