use std::io::{self, ErrorKind};
use std::net::{SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::time::Duration;

use socket2::TcpKeepalive;

use super::connection::{Connection, Listener};
use super::endpoint::Endpoint;
use super::host::{bind_all, no_address, resolve};
use super::socket::Stream;

pub(super) const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A peer that has lost power says nothing of it. The system gives up after about ten probes.
const KEEP_ALIVE: TcpKeepalive =
    TcpKeepalive::new().with_time(Duration::from_secs(2)).with_interval(Duration::from_secs(1));

/// Tries each of the host's addresses for `timeout`.
pub(crate) fn connect(host: impl ToSocketAddrs, timeout: Duration) -> io::Result<Stream> {
    let none = Err(no_address());
    let connected = host.to_socket_addrs()?.fold(none, |connected, address| {
        connected.or_else(|_| TcpStream::connect_timeout(&address, timeout))
    });
    prepare(connected?)
}

fn prepare(stream: TcpStream) -> io::Result<Stream> {
    let stream = Stream::new(stream)?;
    stream.socket.set_tcp_nodelay(true)?;
    stream.socket.set_tcp_keepalive(&KEEP_ALIVE)?;
    Ok(stream)
}

/// One port, at every address of a host.
pub(crate) struct Port {
    listeners: Vec<TcpListener>,
    pub(crate) address: SocketAddr,
}

impl Port {
    pub(crate) fn listen(address: &str) -> io::Result<Self> {
        let (listeners, address) = bind_all(&resolve(address)?, |address| {
            let listener = TcpListener::bind(address)?;
            listener.set_nonblocking(true)?;
            let port = listener.local_addr()?.port();
            Ok((listener, port))
        })?;
        Ok(Self { listeners, address })
    }

    /// A client, or [`ErrorKind::WouldBlock`] at once.
    pub(crate) fn next_client(&self) -> io::Result<Stream> {
        let client = self.listeners.iter().find_map(|listener| listener.accept().ok());
        prepare(client.ok_or(ErrorKind::WouldBlock)?.0)
    }
}

impl Listener for Port {
    fn accept(&mut self) -> io::Result<Box<dyn Connection>> {
        Ok(Box::new(self.next_client()?))
    }

    fn peer_endpoint(&self) -> Option<Endpoint> {
        Some(Endpoint::Tcp(self.address.to_string()))
    }
}
