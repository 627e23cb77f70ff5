//! Datagrams, to one host or to many.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};

use socket2::{Domain, Socket, Type};

use super::connection::{Connection, TICK};
use super::endpoint::Endpoint;

/// The most that a datagram holds over IPv4.
const MAX_LEN: usize = 65_507;
/// A sample of a full level comes in one burst.
const RECEIVE_BUFFER_LEN: usize = 1 << 20;

struct Datagrams {
    socket: UdpSocket,
    to: Option<SocketAddr>,
    /// Who sent the latest datagram. A socket that listens writes there.
    from: Option<SocketAddr>,
    buffer: Box<[u8]>,
    unread: VecDeque<u8>,
}

pub(super) fn wrong_way() -> io::Error {
    io::Error::new(ErrorKind::InvalidInput, "send to udp://, and receive from udp-listen://")
}

/// A name that has both kinds of address means the IPv4 one, which a device is likelier to have.
fn resolve(address: &str) -> io::Result<SocketAddr> {
    let first = address.to_socket_addrs()?.min_by_key(SocketAddr::is_ipv6);
    first.ok_or_else(|| io::Error::new(ErrorKind::NotFound, "the host has no address"))
}

fn any_address(like: IpAddr, is_loopback: bool) -> IpAddr {
    match (like, is_loopback) {
        (IpAddr::V4(_), true) => Ipv4Addr::LOCALHOST.into(),
        (IpAddr::V4(_), false) => Ipv4Addr::UNSPECIFIED.into(),
        (IpAddr::V6(_), true) => Ipv6Addr::LOCALHOST.into(),
        (IpAddr::V6(_), false) => Ipv6Addr::UNSPECIFIED.into(),
    }
}

fn connection(socket: UdpSocket, to: Option<SocketAddr>) -> io::Result<Box<dyn Connection>> {
    socket.set_read_timeout(Some(TICK))?;
    socket.set_write_timeout(Some(TICK))?;
    Ok(Box::new(Datagrams {
        socket,
        to,
        from: None,
        buffer: vec![0; MAX_LEN].into(),
        unread: VecDeque::new(),
    }))
}

/// It is not connected, so it neither minds a receiver that is not there yet, nor which one answers.
pub(super) fn aim(address: &str) -> io::Result<Box<dyn Connection>> {
    let to = resolve(address)?;
    let socket = UdpSocket::bind((any_address(to.ip(), to.ip().is_loopback()), 0))?;
    if to.is_ipv4() {
        socket.set_broadcast(true)?;
    }
    connection(socket, Some(to))
}

pub(super) fn listen(address: &str) -> io::Result<(Box<dyn Connection>, Endpoint)> {
    let at = resolve(address)?;
    let socket = Socket::new(Domain::for_address(at), Type::DGRAM, None)?;
    let _ = socket.set_recv_buffer_size(RECEIVE_BUFFER_LEN);
    // Every program that shares a group's port gets each datagram. On any other port only one would.
    socket.set_reuse_address(at.ip().is_multicast())?;
    let cannot_bind = at.ip().is_multicast() && (cfg!(windows) || at.is_ipv6());
    let bound = if cannot_bind { any_address(at.ip(), false) } else { at.ip() };
    socket.bind(&SocketAddr::new(bound, at.port()).into())?;
    match at.ip() {
        IpAddr::V4(group) if group.is_multicast() => {
            socket.join_multicast_v4(&group, &Ipv4Addr::UNSPECIFIED)?
        }
        IpAddr::V6(group) if group.is_multicast() => socket.join_multicast_v6(&group, 0)?,
        _ => {}
    }
    let socket = UdpSocket::from(socket);
    let endpoint = Endpoint::Udp(SocketAddr::new(at.ip(), socket.local_addr()?.port()).to_string());
    Ok((connection(socket, None)?, endpoint))
}

impl Read for Datagrams {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.is_empty() {
            match self.socket.recv_from(&mut self.buffer) {
                // An empty datagram is no end, and Windows reports here that nobody took one of ours.
                Ok((0, _)) => return Err(ErrorKind::WouldBlock.into()),
                Err(error) if error.kind() == ErrorKind::ConnectionReset => {
                    return Err(ErrorKind::WouldBlock.into());
                }
                received => {
                    let (len, from) = received?;
                    self.unread.extend(&self.buffer[..len]);
                    self.from = Some(from);
                }
            }
        }
        self.unread.read(buffer)
    }
}

impl Write for Datagrams {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.socket.send_to(
            &bytes[..bytes.len().min(MAX_LEN)],
            self.to.or(self.from).ok_or_else(wrong_way)?,
        )
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Connection for Datagrams {
    fn peer(&self) -> Option<String> {
        self.from.map(|from| from.to_string())
    }

    fn shorten_queue(&mut self) {
        let _ = socket2::SockRef::from(&self.socket).set_send_buffer_size(MAX_LEN);
    }

    fn has_room(&mut self) -> io::Result<bool> {
        super::connection::is_ready(&self.socket, true)
    }

    fn has_input(&mut self) -> io::Result<bool> {
        Ok(!self.unread.is_empty() || super::connection::is_ready(&self.socket, false)?)
    }
}
