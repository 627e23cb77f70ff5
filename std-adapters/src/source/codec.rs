use std::io;

use tokio_util::bytes::{Buf, BytesMut};
use tokio_util::codec;

use usot_alloc::stream::{Decoder, DecoderStats, Fault, Packet, PacketBuf};

use super::full::full_decoder;
use crate::io::Fill;
use crate::storage::Heap;

/// USOT for `tokio_util::codec`.
///
/// A [`Fault`] is an item and not an error, because an error would end the stream.
///
/// ```
/// use tokio_util::{bytes::BytesMut, codec::{Decoder, Encoder}};
/// use usot_std::stream::{Codec, Header, PacketBuf};
///
/// let heartbeat = PacketBuf::new(&Header::default(), &[])?;
/// let (mut codec, mut bytes) = (Codec::new(), BytesMut::from("noise"));
/// codec.encode(heartbeat.as_packet(), &mut bytes)?;
/// bytes.extend(b"USOT");
///
/// assert!(codec.decode(&mut bytes)?.unwrap().is_err());
/// assert_eq!(codec.decode(&mut bytes)?, Some(Ok(heartbeat)));
/// assert_eq!(codec.decode(&mut bytes)?, None);
/// assert_eq!(codec.decode_eof(&mut bytes)?.unwrap().unwrap_err().offset, 101);
/// assert_eq!(codec.decode_eof(&mut bytes)?, None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Codec(Decoder<Heap>);

impl Codec {
    /// A codec for packets of any size.
    pub fn new() -> Self {
        Self(full_decoder())
    }

    /// What has become of the input so far.
    pub fn stats(&self) -> &DecoderStats {
        self.0.stats()
    }
}

impl Default for Codec {
    fn default() -> Self {
        Self::new()
    }
}

impl codec::Decoder for Codec {
    type Item = Result<PacketBuf, Fault>;
    type Error = io::Error;

    fn decode(&mut self, bytes: &mut BytesMut) -> io::Result<Option<Self::Item>> {
        let mut rest = &bytes[..];
        let item = self.0.decode(&mut rest).map(|item| item.map(PacketBuf::from));
        bytes.advance(bytes.len() - rest.len());
        Ok(item)
    }

    fn decode_eof(&mut self, bytes: &mut BytesMut) -> io::Result<Option<Self::Item>> {
        if let Some(item) = self.decode(bytes)? {
            return Ok(Some(item));
        }
        self.0.finish();
        self.decode(bytes)
    }
}

impl codec::Encoder<Packet<'_>> for Codec {
    type Error = io::Error;

    fn encode(&mut self, packet: Packet<'_>, bytes: &mut BytesMut) -> io::Result<()> {
        bytes.extend_from_slice(packet.as_bytes());
        Ok(())
    }
}
