use alloc::vec;

use super::{EncodeError, Header, MAX_ACTORS, Packet, Record, encode, packet_len};
use crate::storage::Shared;

/// A checked packet that owns its bytes, to keep or to send to another thread. A clone shares them.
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
pub struct PacketBuf(Checked);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Checked {
    bytes: Shared<[u8]>,
    is_ascending: bool,
}

impl PacketBuf {
    /// Encodes a packet.
    pub fn new(header: &Header, records: &[Record]) -> Result<Self, EncodeError> {
        let mut bytes = vec![0; packet_len(records.len().min(MAX_ACTORS))];
        encode(header, records, &mut bytes)?;
        let is_ascending = Packet::parse(&bytes).expect("it has just been encoded").is_ascending();
        Ok(Self(Checked { bytes: bytes.into(), is_ascending }))
    }

    /// The packet, at offset 0.
    #[inline]
    pub fn as_packet(&self) -> Packet<'_> {
        usot_codec::internal::kept_packet(&self.0.bytes, self.0.is_ascending)
            .expect("a packet has a header")
    }

    /// The packet as it is on the wire.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0.bytes
    }
}

impl From<Packet<'_>> for PacketBuf {
    fn from(packet: Packet<'_>) -> Self {
        Self(Checked { bytes: packet.as_bytes().into(), is_ascending: packet.is_ascending() })
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;
    use crate::stream::{ActorIndex, Pose};

    #[test]
    fn a_kept_packet_knows_its_order_however_it_was_made() {
        let orders: [(&[u16], bool); 5] =
            [(&[], true), (&[0], true), (&[1, 2, 9], true), (&[1, 9, 2], false), (&[3, 3], false)];
        for (indices, is_ascending) in orders {
            let record = |&index| Record::new(ActorIndex(index), Pose::default());
            let records: Vec<_> = indices.iter().map(record).collect();
            let encoded = PacketBuf::new(&Header::default(), &records).unwrap();
            assert_eq!(encoded.as_packet().is_ascending(), is_ascending, "{indices:?}");
            assert_eq!(encoded.as_packet().records(), records);
            assert_eq!(PacketBuf::from(Packet::parse(encoded.as_bytes()).unwrap()), encoded);
        }
    }
}
