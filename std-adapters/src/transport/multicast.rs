//! The network adapter of a multicast group.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr};

use socket2::Socket;

/// As each family names one. The default is the system's choice.
pub(super) struct Adapter {
    address: Ipv4Addr,
    index: u32,
}

impl Adapter {
    pub(super) fn with_address(address: Option<IpAddr>) -> io::Result<Self> {
        let Some(address) = address else {
            return Ok(Self { address: Ipv4Addr::UNSPECIFIED, index: 0 });
        };
        let mut all = if_addrs::get_if_addrs()?;
        all.retain(|adapter| adapter.ip().is_ipv4() == address.is_ipv4());
        let Some(adapter) = all.iter().find(|adapter| adapter.ip() == address) else {
            let known = Vec::from_iter(all.iter().map(|it| format!("{} ({})", it.ip(), it.name)));
            let why =
                format!("no network adapter has that address; there are {}", known.join(", "));
            return Err(io::Error::new(ErrorKind::AddrNotAvailable, why));
        };
        let address =
            if let IpAddr::V4(address) = address { address } else { Ipv4Addr::UNSPECIFIED };
        Ok(Self { address, index: adapter.index.unwrap_or(0) })
    }

    pub(super) fn send_to(&self, group: IpAddr, socket: &Socket) -> io::Result<()> {
        match group {
            IpAddr::V4(_) => socket.set_multicast_if_v4(&self.address),
            IpAddr::V6(_) => socket.set_multicast_if_v6(self.index),
        }
    }

    pub(super) fn join(&self, group: IpAddr, socket: &Socket) -> io::Result<()> {
        match group {
            IpAddr::V4(group) => socket.join_multicast_v4(&group, &self.address),
            IpAddr::V6(group) => socket.join_multicast_v6(&group, self.index),
        }
    }
}
