//! Datagrams, to one host or to many.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::time::Duration;

use socket2::{Domain, Socket, Type};

use super::connection::{Connection, TICK};
use super::endpoint::{Endpoint, split_interface, with_interface};
use super::host::{bind_all, no_address, resolve};
use super::multicast::Adapter;
use super::socket::{READABLE, WRITABLE, is_ready, when_ready};

/// The most that a datagram holds over IPv4.
const MAX_LEN: usize = 65_507;
/// A sample of a full level comes in one burst.
const RECEIVE_BUFFER_LEN: usize = 1 << 20;

struct Datagrams {
    /// One for each address that it listens on. The first took the latest datagram.
    sockets: Vec<UdpSocket>,
    to: Option<SocketAddr>,
    /// Who sent the latest datagram. A socket that listens writes there.
    from: Option<SocketAddr>,
    buffer: Box<[u8]>,
    unread: VecDeque<u8>,
}

pub(super) fn wrong_way() -> io::Error {
    io::Error::new(ErrorKind::InvalidInput, "send to udp://, and receive from udp-listen://")
}

fn any_address(like: IpAddr, is_loopback: bool) -> IpAddr {
    match (like, is_loopback) {
        (IpAddr::V4(_), true) => Ipv4Addr::LOCALHOST.into(),
        (IpAddr::V4(_), false) => Ipv4Addr::UNSPECIFIED.into(),
        (IpAddr::V6(_), true) => Ipv6Addr::LOCALHOST.into(),
        (IpAddr::V6(_), false) => Ipv6Addr::UNSPECIFIED.into(),
    }
}

fn connection(sockets: Vec<UdpSocket>, to: Option<SocketAddr>) -> Box<dyn Connection> {
    let (buffer, unread) = (vec![0; MAX_LEN].into(), VecDeque::new());
    Box::new(Datagrams { sockets, to, from: None, buffer, unread })
}

fn new_socket(like: SocketAddr) -> io::Result<Socket> {
    let socket = Socket::new(Domain::for_address(like), Type::DGRAM, None)?;
    socket.set_nonblocking(true)?;
    Ok(socket)
}

/// It is not connected, so it neither minds a receiver that is not there yet, nor which one answers.
pub(super) fn aim(address: &str) -> io::Result<Box<dyn Connection>> {
    let (address, interface) = split_interface(address).map_err(io::Error::other)?;
    let to = *resolve(address)?.first().ok_or_else(no_address)?;
    let socket = new_socket(to)?;
    socket.bind(&SocketAddr::new(any_address(to.ip(), to.ip().is_loopback()), 0).into())?;
    if to.ip().is_multicast() {
        Adapter::with_address(interface)?.send_to(to.ip(), &socket)?;
    } else if to.is_ipv4() {
        socket.set_broadcast(true)?;
    }
    Ok(connection(vec![socket.into()], Some(to)))
}

pub(super) fn listen(address: &str) -> io::Result<(Box<dyn Connection>, Endpoint)> {
    let (address, interface) = split_interface(address).map_err(io::Error::other)?;
    let adapter = Adapter::with_address(interface)?;
    let (sockets, at) = bind_all(&resolve(address)?, |at| bind(at, &adapter))?;
    Ok((connection(sockets, None), Endpoint::Udp(with_interface(at, interface))))
}

fn bind(at: SocketAddr, adapter: &Adapter) -> io::Result<(UdpSocket, u16)> {
    let (socket, is_group) = (new_socket(at)?, at.ip().is_multicast());
    let _ = socket.set_recv_buffer_size(RECEIVE_BUFFER_LEN);
    // Every program that shares a group's port gets each datagram. On any other port only one would.
    socket.set_reuse_address(is_group)?;
    let cannot_bind = is_group && (cfg!(windows) || at.is_ipv6());
    let bound = if cannot_bind { any_address(at.ip(), false) } else { at.ip() };
    socket.bind(&SocketAddr::new(bound, at.port()).into())?;
    if is_group {
        adapter.join(at.ip(), &socket)?;
    }
    let socket = UdpSocket::from(socket);
    let port = socket.local_addr()?.port();
    Ok((socket, port))
}

/// Gives the place of the socket that had a datagram too. The first is asked last, so that it
/// cannot starve the others.
fn receive(sockets: &[UdpSocket], buffer: &mut [u8]) -> io::Result<(usize, SocketAddr, usize)> {
    for (place, socket) in sockets.iter().enumerate().rev() {
        match socket.recv_from(buffer) {
            Ok((len @ 1.., from)) => return Ok((len, from, place)),
            // An empty datagram is no end, and Windows reports here that nobody took one of ours.
            Ok(_) => {}
            Err(it) if matches!(it.kind(), ErrorKind::WouldBlock | ErrorKind::ConnectionReset) => {}
            Err(error) => return Err(error),
        }
    }
    Err(ErrorKind::WouldBlock.into())
}

impl Read for Datagrams {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.is_empty() {
            let attempt = || receive(&self.sockets, &mut self.buffer);
            let (len, from, place) = when_ready(&self.sockets, READABLE, TICK, attempt)?;
            self.sockets[..=place].rotate_right(1);
            self.unread.extend(&self.buffer[..len]);
            self.from = Some(from);
        }
        self.unread.read(buffer)
    }
}

impl Write for Datagrams {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (socket, to) = (&self.sockets[0], self.to.or(self.from).ok_or_else(wrong_way)?);
        let bytes = &bytes[..bytes.len().min(MAX_LEN)];
        when_ready(&[socket], WRITABLE, TICK, || socket.send_to(bytes, to))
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
        let _ = socket2::SockRef::from(&self.sockets[0]).set_send_buffer_size(MAX_LEN);
    }

    fn has_room(&mut self) -> io::Result<bool> {
        is_ready(&self.sockets[..1], WRITABLE, TICK)
    }

    fn has_input(&mut self) -> io::Result<bool> {
        Ok(!self.unread.is_empty() || is_ready(&self.sockets, READABLE, Duration::ZERO)?)
    }
}
