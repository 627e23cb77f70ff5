use std::io::{self, Read};

use super::{Decoder, Fault, Packet, full_decoder};
use crate::io::{Fill, Input};
use crate::storage::Heap;
use crate::transport::fill;

/// What a [`Reader`] found.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A sound packet.
    Packet(Packet<'a>),
    /// Bytes that were discarded.
    Fault(Fault),
}

/// Reads packets from any [`Read`], in memory that does not grow with the input.
///
/// Call [`fill`](Self::fill), then [`poll`](Self::poll) until it returns `None`, and repeat.
///
/// ```
/// use usot_std::io::Input;
/// use usot_std::stream::{Event, Header, PacketBuf, Reader};
///
/// let heartbeat = PacketBuf::new(&Header::default(), &[])?;
/// let mut reader = Reader::new(heartbeat.as_bytes());
/// let mut packets = 0;
/// loop {
///     let input = reader.fill()?;
///     while let Some(event) = reader.poll() {
///         packets += u32::from(matches!(event, Event::Packet(_)));
///     }
///     if input == Input::Ended {
///         break;
///     }
/// }
/// assert_eq!(packets, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Reader<R> {
    input: R,
    decoder: Decoder<Heap>,
}

impl<R: Read> Reader<R> {
    /// Reads from `input`, which needs no buffer of its own.
    pub fn new(input: R) -> Self {
        Self { input, decoder: full_decoder() }
    }

    /// Reads once. A time-out is no error. An error ends the input, so poll for what was held.
    ///
    /// After an end, reading again starts afresh, which suits a source that serves the next peer.
    pub fn fill(&mut self) -> io::Result<Input> {
        fill(&mut self.decoder, &mut self.input).inspect_err(|_| self.decoder.finish())
    }

    /// The next event in what has been read.
    pub fn poll(&mut self) -> Option<Event<'_>> {
        Some(self.decoder.poll()?.map_or_else(Event::Fault, Event::Packet))
    }

    /// How many bytes belonged to no packet.
    pub fn discarded_bytes(&self) -> u64 {
        self.decoder.stats().discarded_bytes
    }

    /// The input.
    pub fn get_mut(&mut self) -> &mut R {
        &mut self.input
    }
}
