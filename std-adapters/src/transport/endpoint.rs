use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::{fmt, str::FromStr};

const DEFAULT_BAUD: u32 = 115_200;

/// Where bytes come from, or go to.
///
/// | Text | Endpoint |
/// | --- | --- |
/// | `-` | standard input or output |
/// | `tcp://HOST:PORT` | a server to connect to |
/// | `tcp-listen://[HOST]:PORT` | a port to serve, on loopback unless a host is named |
/// | `udp://HOST:PORT` | where to send datagrams: a host, a multicast group or a broadcast address |
/// | `udp-listen://[HOST]:PORT` | a port to receive them on, on loopback unless a host or a group is named |
/// | either of those with `?interface=ADDRESS` | a multicast group on the network adapter that has this address |
/// | `pipe:NAME` | a pipe to serve: a named pipe on Windows, a Unix socket at that path elsewhere |
/// | `serial:PORT[?baud=N]` | a serial port, at 115,200 baud unless a speed is named |
/// | `foxglove://[HOST]:PORT` | a port on which a hub serves 3D viewers, on loopback unless a host is named |
/// | anything else | a file. Write `./pipe:x` for a file whose name looks like one of the above |
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Endpoint {
    /// Standard input or output.
    Standard,
    /// A file.
    File(PathBuf),
    /// A TCP server, as `HOST:PORT`.
    Tcp(String),
    /// A TCP address to serve, as `HOST:PORT`.
    TcpListen(String),
    /// A pipe to serve, for clients on this machine. Only its owner can open a Unix socket.
    Pipe(String),
    /// A serial port: 8 data bits, no parity, 1 stop bit, no flow control, and DTR raised.
    Serial {
        /// Its name, such as `/dev/ttyACM0` or `COM3`.
        port: String,
        /// Its speed.
        baud: u32,
    },
    /// Where to send datagrams, as `HOST:PORT` or `GROUP:PORT?interface=ADDRESS`.
    Udp(String),
    /// An address or a multicast group to receive datagrams on, in the same form.
    UdpListen(String),
    /// A TCP address on which a hub serves 3D viewers, as `HOST:PORT`.
    Foxglove(String),
}

/// The text is no [`Endpoint`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected {0}")]
pub struct ParseEndpointError(&'static str);

impl From<ParseEndpointError> for crate::error::Error {
    fn from(_: ParseEndpointError) -> Self {
        Self::InvalidArgument("the text is no endpoint")
    }
}

impl Endpoint {
    /// Whether a peer is at the other end, and not a file or a standard stream.
    pub fn is_live(&self) -> bool {
        !matches!(self, Self::Standard | Self::File(_))
    }
}

fn host_and_port(address: &str) -> Option<(&str, u16)> {
    let (host, port) = address.trim_end_matches('/').rsplit_once(':')?;
    Some((host, port.parse().ok()?))
}

fn peer(address: &str) -> Option<String> {
    let (host, port) = host_and_port(address).filter(|(host, _)| !host.is_empty())?;
    Some(format!("{host}:{port}"))
}

fn served(address: &str) -> Option<String> {
    let (host, port) = host_and_port(address)?;
    Some(format!("{}:{port}", if matches!(host, "" | "[]") { "127.0.0.1" } else { host }))
}

/// The address of a multicast group, if it is one.
pub(super) fn group(address: &str) -> Option<IpAddr> {
    address.parse().ok().map(|it: SocketAddr| it.ip()).filter(IpAddr::is_multicast)
}

/// What is in a UDP endpoint: `HOST:PORT`, and the address of any adapter that it names.
pub(super) fn split_interface(text: &str) -> Result<(&str, Option<IpAddr>), ParseEndpointError> {
    let Some((address, query)) = text.split_once('?') else { return Ok((text, None)) };
    let interface = query.strip_prefix("interface=").map(|it| it.trim_matches(['[', ']']));
    let interface = interface.and_then(|it| it.parse::<IpAddr>().ok());
    let address = address.trim_end_matches('/');
    match (group(address), interface) {
        (_, None) => Err(ParseEndpointError("?interface=ADDRESS, with an IP address")),
        (Some(group), Some(it)) if group.is_ipv4() == it.is_ipv4() => Ok((address, interface)),
        _ => {
            Err(ParseEndpointError("a multicast group before ?interface=, of the same IP version"))
        }
    }
}

pub(super) fn with_interface(address: impl fmt::Display, interface: Option<IpAddr>) -> String {
    interface.map_or_else(|| address.to_string(), |it| format!("{address}?interface={it}"))
}

/// The speed in a setting `baud=N`.
pub(crate) fn parse_baud(setting: &str) -> Option<u32> {
    setting.strip_prefix("baud=")?.parse().ok().filter(|&baud| baud > 0)
}

fn port_and_baud(text: &str) -> Option<(&str, u32)> {
    let (port, baud) = match text.split_once('?') {
        Some((port, query)) => (port, parse_baud(query)?),
        None => (text, DEFAULT_BAUD),
    };
    (!port.is_empty()).then_some((port, baud))
}

impl FromStr for Endpoint {
    type Err = ParseEndpointError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let expected = |form| Err(ParseEndpointError(form));
        if let Some(address) = text.strip_prefix("tcp://") {
            peer(address).map_or(expected("tcp://HOST:PORT"), |it| Ok(Self::Tcp(it)))
        } else if let Some(address) = text.strip_prefix("udp://") {
            let (address, interface) = split_interface(address)?;
            let address = peer(address).map(|it| with_interface(it, interface));
            address.map_or(expected("udp://HOST:PORT"), |it| Ok(Self::Udp(it)))
        } else if let Some(address) = text.strip_prefix("tcp-listen://") {
            let form = "tcp-listen://:PORT or tcp-listen://HOST:PORT";
            served(address).map_or(expected(form), |it| Ok(Self::TcpListen(it)))
        } else if let Some(address) = text.strip_prefix("udp-listen://") {
            let form = "udp-listen://:PORT or udp-listen://HOST:PORT";
            let (address, interface) = split_interface(address)?;
            let address = served(address).map(|it| with_interface(it, interface));
            address.map_or(expected(form), |it| Ok(Self::UdpListen(it)))
        } else if let Some(address) = text.strip_prefix("foxglove://") {
            let form = "foxglove://:PORT or foxglove://HOST:PORT";
            served(address).map_or(expected(form), |it| Ok(Self::Foxglove(it)))
        } else if let Some(name) = text.strip_prefix("pipe:") {
            if name.is_empty() { expected("pipe:NAME") } else { Ok(Self::Pipe(name.into())) }
        } else if let Some(address) = text.strip_prefix("serial:") {
            match port_and_baud(address) {
                None => expected("serial:PORT or serial:PORT?baud=N"),
                Some((port, baud)) => Ok(Self::Serial { port: port.into(), baud }),
            }
        } else if text.is_empty() || text.contains("://") {
            expected(
                "a file, -, tcp://HOST:PORT, tcp-listen://[HOST]:PORT, udp://HOST:PORT, \
                 udp-listen://[HOST]:PORT, foxglove://[HOST]:PORT, pipe:NAME or serial:PORT",
            )
        } else if text == "-" {
            Ok(Self::Standard)
        } else {
            Ok(Self::File(text.into()))
        }
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Standard => f.write_str("-"),
            Self::File(path) => path.display().fmt(f),
            Self::Tcp(address) => write!(f, "tcp://{address}"),
            Self::TcpListen(address) => write!(f, "tcp-listen://{address}"),
            Self::Udp(address) => write!(f, "udp://{address}"),
            Self::UdpListen(address) => write!(f, "udp-listen://{address}"),
            Self::Foxglove(address) => write!(f, "foxglove://{address}"),
            Self::Pipe(name) => write!(f, "pipe:{name}"),
            Self::Serial { port, baud: DEFAULT_BAUD } => write!(f, "serial:{port}"),
            Self::Serial { port, baud } => write!(f, "serial:{port}?baud={baud}"),
        }
    }
}
