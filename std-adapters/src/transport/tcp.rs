use std::io::{self, ErrorKind};
use std::net::{TcpListener, TcpStream, ToSocketAddrs};
use std::time::Duration;

use super::connection::{Connection, Listener, TICK};
use super::endpoint::Endpoint;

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

#[cfg(not(feature = "hub"))]
impl Connection for TcpStream {}

#[cfg(feature = "hub")]
impl Connection for TcpStream {
    /// Where it can, this limits only what is unsent, so a long fast path still gets its window.
    fn shorten_queue(&mut self) {
        let socket = socket2::SockRef::from(&*self);
        #[cfg(any(target_os = "linux", target_os = "android"))]
        let _ = socket.set_tcp_notsent_lowat(2);
        #[cfg(not(any(target_os = "linux", target_os = "android")))]
        let _ = socket.set_send_buffer_size(8 << 10);
    }

    fn has_room(&mut self) -> io::Result<bool> {
        super::connection::is_ready(self, true)
    }

    fn has_input(&mut self) -> io::Result<bool> {
        super::connection::is_ready(self, false)
    }

    fn peer(&self) -> Option<String> {
        self.peer_addr().ok().map(|address| address.to_string())
    }
}

impl Listener for TcpListener {
    fn accept(&mut self) -> io::Result<Box<dyn Connection>> {
        ticking(Self::accept(self)?.0)
    }

    fn peer_endpoint(&self) -> Option<Endpoint> {
        Some(Endpoint::Tcp(self.local_addr().ok()?.to_string()))
    }
}
