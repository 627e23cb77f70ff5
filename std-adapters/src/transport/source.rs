use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;
use std::time::Duration;
use std::{fmt, mem};

use super::client::Client;
use super::connection::{Connection, retry};
use super::endpoint::Endpoint;
use super::error::OpenError;
use super::open::{Opened, open_two_way};
use super::pump::Pump;
use super::server::Server;

/// An [`Endpoint`], opened for reading.
///
/// A source that listens reads one client at a time, and a read of 0 ends that client's input.
/// Read again for the next. A client counts only once it has sent something, and one that has been
/// silent for two seconds gives way to one that speaks.
///
/// ```
/// use std::io::{ErrorKind, Read};
/// use usot_std::transport::Source;
///
/// let mut source = Source::open(&"tcp-listen://:0".parse()?)?;
/// source.set_timeout(Some(std::time::Duration::ZERO));
/// assert_eq!(source.read(&mut [0; 64]).unwrap_err().kind(), ErrorKind::TimedOut);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Source {
    endpoint: Endpoint,
    input: Input,
    timeout: Option<Duration>,
    position: u64,
}

enum Input {
    /// Never waits longer than a tick.
    Prompt(Box<dyn Read + Send>),
    /// May wait for ever.
    Blocking(Box<dyn Read + Send>),
    Server(Server),
    Client(Client),
    Connected(Box<dyn Connection>),
    /// Datagrams, and what a peer should send them to.
    #[cfg(feature = "hub")]
    Bound(Box<dyn Connection>, Endpoint),
}

impl Source {
    /// Opens the file, connects, or starts to listen.
    pub fn open(endpoint: &Endpoint) -> Result<Self, OpenError> {
        let input = match endpoint {
            Endpoint::Standard => Ok(Input::Blocking(Box::new(io::stdin()))),
            Endpoint::File(path) => open_file(path),
            #[cfg(feature = "hub")]
            Endpoint::Udp(_) => Err(super::udp::wrong_way()),
            #[cfg(feature = "hub")]
            Endpoint::UdpListen(address) => {
                super::udp::listen(address).map(|(socket, at)| Input::Bound(socket, at))
            }
            Endpoint::Tcp(address) => Client::connect(address).map(Input::Client),
            live => open_two_way(live).map(|opened| match opened {
                Opened::Connection(connection) => Input::Connected(connection),
                Opened::Listener(listener) => Input::Server(Server::new(listener)),
            }),
        };
        let endpoint = endpoint.clone();
        match input {
            Ok(input) => Ok(Self { endpoint, input, timeout: None, position: 0 }),
            Err(error) => Err(OpenError { endpoint, error }),
        }
    }

    /// What was opened.
    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    /// For `tcp-listen://` and `udp-listen://`, what a peer should open, with the port that was
    /// really bound.
    pub fn peer_endpoint(&self) -> Option<Endpoint> {
        match &self.input {
            Input::Server(server) => server.listener.peer_endpoint(),
            #[cfg(feature = "hub")]
            Input::Bound(_, endpoint) => Some(endpoint.clone()),
            _ => None,
        }
    }

    /// How many bytes have been read.
    pub fn position(&self) -> u64 {
        self.position
    }

    /// Whether another client may follow when the input ends.
    pub fn is_listening(&self) -> bool {
        matches!(self.input, Input::Server(_))
    }

    /// Whether a TCP server has fallen silent and then been lost, as when its power is cut. A read
    /// has failed for that, and the reads that follow connect again.
    pub fn is_reconnecting(&self) -> bool {
        matches!(&self.input, Input::Client(client) if client.stream.is_none())
    }

    /// Sends one short frame back to whoever was read last, unless the source is a file. As on a radio,
    /// a frame that the wire does not take is lost.
    pub fn send_back(&mut self, frame: &[u8]) {
        let connection: Option<&mut dyn Write> = match &mut self.input {
            Input::Connected(connection) => Some(connection),
            Input::Client(client) => client.stream.as_mut().map(|it| it as _),
            #[cfg(feature = "hub")]
            Input::Bound(socket, _) => Some(socket),
            Input::Server(server) => server.client().map(|it| it as _),
            Input::Prompt(_) | Input::Blocking(_) => None,
        };
        if let Some(connection) = connection {
            let _ = connection.write(frame);
        }
    }

    /// Who sent the latest datagram.
    #[cfg(feature = "hub")]
    pub(crate) fn last_peer(&self) -> Option<String> {
        if let Input::Bound(socket, _) = &self.input { socket.peer() } else { None }
    }

    /// Whether a listener is reading a client.
    #[cfg(feature = "hub")]
    pub(crate) fn has_client(&self) -> bool {
        matches!(&self.input, Input::Server(server) if server.has_client())
    }

    /// Closes that client's connection, so that the next gets its turn.
    #[cfg(feature = "hub")]
    pub(crate) fn drop_client(&mut self) {
        if let Input::Server(server) = &mut self.input {
            server.drop_client();
        }
    }

    /// Makes a read fail with [`ErrorKind::TimedOut`] after about this long. Nothing is lost.
    pub fn set_timeout(&mut self, timeout: Option<Duration>) {
        self.timeout = timeout;
        if let (Input::Blocking(input), Some(_)) = (&mut self.input, timeout) {
            let input = mem::replace(input, Box::new(io::empty()));
            self.input = Input::Prompt(Box::new(Pump::new(input)));
        }
    }
}

fn open_file(path: &Path) -> io::Result<Input> {
    let file = File::open(path)?;
    match file.metadata()?.file_type() {
        kind if kind.is_dir() => Err(ErrorKind::IsADirectory.into()),
        kind if kind.is_file() => Ok(Input::Prompt(Box::new(file))),
        _ => Ok(Input::Blocking(Box::new(file))),
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if buffer.is_empty() {
            return Ok(0);
        }
        retry(self.timeout, || match &mut self.input {
            Input::Prompt(input) | Input::Blocking(input) => input.read(buffer),
            Input::Server(server) => server.read(buffer),
            Input::Client(client) => client.read(buffer),
            Input::Connected(connection) => connection.read(buffer),
            #[cfg(feature = "hub")]
            Input::Bound(socket, _) => socket.read(buffer),
        })
        .inspect(|&len| self.position += len as u64)
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Source").field(&self.endpoint).finish()
    }
}
