//! The addresses behind a host's name.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, ToSocketAddrs};

pub(super) fn no_address() -> io::Error {
    io::Error::new(ErrorKind::NotFound, "the host has no address")
}

/// Those of IPv4 come first, since a device is likelier to have it.
pub(super) fn resolve(address: &str) -> io::Result<Vec<SocketAddr>> {
    let mut addresses = Vec::from_iter(address.to_socket_addrs()?);
    addresses.sort_by_key(|address| (address.is_ipv6(), *address));
    addresses.dedup();
    Ok(addresses)
}

/// Binds each of them on one port, so that `localhost` serves both families. `bind` gives a socket
/// and the port that it got. An address that this machine lacks is passed over, unless all are.
pub(super) fn bind_all<S>(
    addresses: &[SocketAddr],
    bind: impl Fn(SocketAddr) -> io::Result<(S, u16)>,
) -> io::Result<(Vec<S>, SocketAddr)> {
    let (mut sockets, mut first, mut failure) = (Vec::new(), None::<SocketAddr>, no_address());
    for &(mut address) in addresses {
        let is_any_port = address.port() == 0;
        address.set_port(first.unwrap_or(address).port());
        match bind(address) {
            Ok((socket, port)) => {
                address.set_port(port);
                first.get_or_insert(address);
                sockets.push(socket);
            }
            // Some of the clients that name this host would reach that other program.
            Err(error) if error.kind() == ErrorKind::AddrInUse && !is_any_port => {
                return Err(error);
            }
            Err(error) => failure = error,
        }
    }
    Ok((sockets, first.ok_or(failure)?))
}
