//! From an endpoint to its transport.

use std::io::{self, ErrorKind};

use super::connection::{Connection, Listener};
use super::endpoint::Endpoint;
use super::file::OutputFile;
use super::local::StandardOutput;
use super::tcp;

pub(crate) enum Opened {
    Connection(Box<dyn Connection>),
    Listener(Box<dyn Listener>),
}

/// The one way to open an output, for a [`Sink`](super::Sink) and for a hub.
pub(crate) fn open_output(endpoint: &Endpoint, overwrites: bool) -> io::Result<Opened> {
    let connection: Box<dyn Connection> = match endpoint {
        Endpoint::Standard => Box::new(StandardOutput),
        Endpoint::File(path) => Box::new(OutputFile::new(path, overwrites)?),
        #[cfg(feature = "hub")]
        Endpoint::Udp(address) => super::udp::aim(address)?,
        #[cfg(feature = "hub")]
        Endpoint::UdpListen(_) => return Err(super::udp::wrong_way()),
        _ => return open_two_way(endpoint),
    };
    Ok(Opened::Connection(connection))
}

/// Opens what is the same for a source as for an output.
pub(super) fn open_two_way(endpoint: &Endpoint) -> io::Result<Opened> {
    match endpoint {
        Endpoint::Tcp(address) => {
            Ok(Opened::Connection(Box::new(tcp::connect(address, tcp::CONNECT_TIMEOUT)?)))
        }
        Endpoint::TcpListen(address) => Ok(Opened::Listener(Box::new(tcp::Port::listen(address)?))),
        #[cfg(all(feature = "pipe", unix))]
        Endpoint::Pipe(path) => super::unix_socket::listen(path).map(Opened::Listener),
        #[cfg(all(feature = "pipe", windows))]
        Endpoint::Pipe(name) => super::named_pipe::listen(name).map(Opened::Listener),
        #[cfg(feature = "serial")]
        Endpoint::Serial { port, baud } => super::serial::open(port, *baud).map(Opened::Connection),
        #[cfg(feature = "foxglove")]
        Endpoint::Foxglove(_) => Err(io::Error::new(
            ErrorKind::InvalidInput,
            "it is only an output of a relay or a replay",
        )),
        _ => Err(io::Error::new(ErrorKind::Unsupported, "usot-std was built without that feature")),
    }
}
