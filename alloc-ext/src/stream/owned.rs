use alloc::{boxed::Box, vec};

use super::{EncodeError, Header, MAX_ACTORS, Packet, Record, encode, packet_len};

/// A checked packet that owns its bytes, to keep or to send to another thread.
///
/// ```
/// use usot_alloc::stream::{Header, PacketBuf, to_json};
///
/// let heartbeat = PacketBuf::new(&Header { sequence: 4, ..Header::default() }, &[])?;
/// let line = to_json(&heartbeat.as_packet());
/// assert!(line.starts_with(r#"{"sequence":4,"#));
/// assert_eq!(PacketBuf::from_json(line)?, heartbeat);
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PacketBuf(Box<[u8]>);

impl PacketBuf {
    /// Encodes a packet.
    pub fn new(header: &Header, records: &[Record]) -> Result<Self, EncodeError> {
        let mut bytes = vec![0; packet_len(records.len().min(MAX_ACTORS))];
        encode(header, records, &mut bytes)?;
        Ok(Self(bytes.into()))
    }

    /// The packet, at offset 0. Each call checks it again, which takes about as long as a copy.
    pub fn as_packet(&self) -> Packet<'_> {
        Packet::parse(&self.0).expect("the bytes were checked when they were stored")
    }

    /// The packet as it is on the wire.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }
}

impl From<Packet<'_>> for PacketBuf {
    fn from(packet: Packet<'_>) -> Self {
        Self(packet.as_bytes().into())
    }
}
