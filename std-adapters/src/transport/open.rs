//! From a live endpoint to its transport.

use std::io::{self, ErrorKind};

use super::connection::{Connection, Listener};
use super::endpoint::Endpoint;
use super::tcp;

pub(crate) enum Opened {
    Connection(Box<dyn Connection>),
    Listener(Box<dyn Listener>),
    /// A socket for datagrams, and what a peer should send to.
    #[cfg(feature = "udp")]
    Bound(Box<dyn Connection>, Endpoint),
}

pub(crate) fn open(endpoint: &Endpoint) -> io::Result<Opened> {
    match endpoint {
        Endpoint::Tcp(address) => tcp::connect(address).map(Opened::Connection),
        Endpoint::TcpListen(address) => tcp::listen(address).map(Opened::Listener),
        #[cfg(feature = "udp")]
        Endpoint::Udp(address) => super::udp::aim(address).map(Opened::Connection),
        #[cfg(feature = "udp")]
        Endpoint::UdpListen(address) => {
            super::udp::listen(address).map(|(it, at)| Opened::Bound(it, at))
        }
        #[cfg(all(feature = "pipe", unix))]
        Endpoint::Pipe(path) => super::unix_socket::listen(path).map(Opened::Listener),
        #[cfg(all(feature = "pipe", windows))]
        Endpoint::Pipe(name) => super::named_pipe::listen(name).map(Opened::Listener),
        #[cfg(feature = "serial")]
        Endpoint::Serial { port, baud } => super::serial::open(port, *baud).map(Opened::Connection),
        _ => Err(io::Error::new(ErrorKind::Unsupported, "usot-std was built without that feature")),
    }
}
