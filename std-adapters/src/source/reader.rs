use std::io::{self, Read};
use std::mem;

use usot_alloc::stream::Decoder;

use super::buffer::Buffer;
use super::event::{ReadEvent, ReadFault, widen};
use super::format::{Format, Sniffer};
use super::full::{full_decoder, full_unpacker};
use super::gate::{Gate, Gated};
use crate::frame::Key;
use crate::io::{Fill, Input};
use crate::link::{self, Kind, MAX_FRAME_LEN, Unpacker};
use crate::storage::Heap;
use crate::transport::fill;

/// Wherever a link is joined, this many bytes hold a whole frame. Until then, bytes that are not
/// recognised are not yet called damage.
const UNDECIDED_LEN: usize = 2 * MAX_FRAME_LEN;

/// Reads packets from any [`Read`], in memory that does not grow with the input.
///
/// Call [`fill`](Self::fill), then [`poll`](Self::poll) until it returns `None`, and repeat. For
/// poses with their ages, use a `pose::Follower`.
///
/// It tells the [`Format`] from the content, which delays no packet. What it does not recognise it
/// reads as raw USOT, while it goes on looking.
///
/// ```
/// use usot_std::io::Input;
/// use usot_std::stream::{ReadEvent, Header, PacketBuf, Reader};
///
/// let heartbeat = PacketBuf::new(&Header::default(), &[])?;
/// let mut reader = Reader::new(heartbeat.as_bytes());
/// let mut packets = 0;
/// loop {
///     let input = reader.fill()?;
///     while let Some(event) = reader.poll() {
///         packets += u32::from(matches!(event?, ReadEvent::Packet(_)));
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
    forced: Option<Format>,
    fallback: Format,
    pub(super) gate: Option<Box<Gate>>,
    /// In the inputs before this one.
    discarded_before: u64,
    current: Current,
}

/// All that belongs to one input.
#[derive(Debug)]
struct Current {
    format: Option<Format>,
    has_ended: bool,
    /// Bytes that are not recognised are no longer held back.
    is_released: bool,
    sniffer: Sniffer,
    buffer: Buffer,
    decoder: Decoder<Heap>,
    unpacker: Unpacker<Heap>,
    #[cfg(feature = "recording")]
    recording: crate::recording::Decoder,
}

impl Current {
    fn new(format: Option<Format>) -> Self {
        Self {
            format,
            has_ended: false,
            is_released: false,
            sniffer: Sniffer::default(),
            buffer: Buffer::new(),
            decoder: full_decoder(),
            unpacker: full_unpacker(),
            #[cfg(feature = "recording")]
            recording: crate::recording::Decoder::new(),
        }
    }
}

impl<R: Read> Reader<R> {
    /// Reads from `input`, which needs no buffer of its own.
    pub fn new(input: R) -> Self {
        let current = Current::new(None);
        Self {
            input,
            forced: None,
            fallback: Format::Usot,
            gate: None,
            discarded_before: 0,
            current,
        }
    }

    /// Reads every input as `format`, whatever it looks like. `None` is the default.
    #[must_use]
    pub fn with_format(mut self, format: impl Into<Option<Format>>) -> Self {
        self.forced = format.into();
        self.current.format = self.forced;
        self
    }

    /// Reads only frames with this key's tag, and gives them as they are with no key. It sends no
    /// pings, so it cannot tell a capture from a live sender. A `pose::Follower` can.
    pub fn set_key(&mut self, key: &Key) {
        self.gate = Some(Box::new(Gate::new(key)));
        self.forced = Some(Format::Link);
        self.start_afresh();
    }

    /// Whether it has no key, and frames come that say they have one.
    pub fn needs_key(&self) -> bool {
        self.current.format.is_none() && self.current.sniffer.looks_keyed()
    }

    /// Reads what it does not recognise as `format`.
    #[must_use]
    pub fn with_fallback(self, format: Format) -> Self {
        Self { fallback: format, ..self }
    }

    /// Reads once. A time-out is no error. An error ends the input, so poll for what was held.
    ///
    /// After an end, reading again starts afresh, which suits a source that serves the next peer.
    pub fn fill(&mut self) -> io::Result<Input> {
        if self.current.has_ended {
            self.start_afresh();
        }
        let current = &mut self.current;
        let result = if let Some(gate) = &mut self.gate {
            fill(&mut Gated::new(gate, &mut current.buffer), &mut self.input)
        } else if current.format == Some(Format::Usot) {
            fill(&mut current.decoder, &mut self.input)
        } else {
            let old_len = current.buffer.held().len();
            let result = fill(&mut current.buffer, &mut self.input);
            let new = &current.buffer.held()[old_len..];
            current.format = current.format.or_else(|| current.sniffer.sniff(new));
            result
        };
        current.has_ended = !matches!(result, Ok(Input::Open));
        if current.has_ended {
            current.format = current.format.or(current.sniffer.stump());
        }
        current.is_released |= current.has_ended || current.sniffer.seen() > UNDECIDED_LEN;
        self.hand_on();
        result
    }

    /// Drops what is held, and looks for the format again.
    pub(crate) fn start_afresh(&mut self) {
        let gated = self.gate.as_ref().map_or(0, |gate| gate.discarded_bytes);
        self.discarded_before = self.discarded_bytes() - gated;
        self.current = Current::new(self.forced);
    }

    /// Stops waiting for the first few bytes to be recognised, so that polling reports them. Call
    /// it when you stop reading before the input ends.
    pub fn release(&mut self) {
        if !mem::replace(&mut self.current.is_released, true) {
            self.hand_on();
        }
    }

    /// What the bytes are taken for, unless they are still held back.
    fn reading_as(&self) -> Option<Format> {
        self.current.format.or(self.current.is_released.then_some(self.fallback))
    }

    fn hand_on(&mut self) {
        let Some(reading_as) = self.reading_as() else { return };
        let Current { format, has_ended, buffer, decoder, unpacker, .. } = &mut self.current;
        if format.is_none() && !matches!(reading_as, Format::Link | Format::Beacon) {
            // These bytes may yet prove to be the beginning of a link's first sound frame.
            let mut bytes = buffer.held();
            while unpacker.decode(&mut bytes).is_some() {}
        }
        if reading_as == Format::Usot {
            let len = decoder.space().len().min(buffer.held().len());
            decoder.space()[..len].copy_from_slice(buffer.take(len));
            decoder.filled(len);
        }
        if *has_ended {
            decoder.finish();
        }
    }

    /// The next event or fault in what has been read.
    pub fn poll(&mut self) -> Option<Result<ReadEvent<'_>, ReadFault>> {
        if let Some(fault) = self.gate.as_mut().and_then(|gate| gate.faults.pop_front()) {
            return Some(Err(ReadFault {
                offset: fault.offset,
                cause: link::Cause::Frame(fault.cause).into(),
            }));
        }
        let reading_as = self.reading_as()?;
        let Current {
            format,
            has_ended,
            buffer,
            decoder,
            unpacker,
            #[cfg(feature = "recording")]
            recording,
            ..
        } = &mut self.current;
        Some(match reading_as {
            Format::Usot => decoder.poll()?.map(ReadEvent::Packet).map_err(widen),
            Format::Scene if buffer.held().is_empty() => return None,
            Format::Scene => {
                Ok(ReadEvent::Scene { bytes: buffer.take(usize::MAX), follows_loss: false })
            }
            #[cfg(feature = "recording")]
            Format::Recording => {
                let event = buffer.decode(|bytes| recording.decode(bytes, *has_ended))?;
                event.map(super::event::from_recording).map_err(widen)
            }
            Format::Link | Format::Beacon => {
                if *has_ended && buffer.held().is_empty() {
                    unpacker.finish();
                }
                let event = buffer.decode(|bytes| unpacker.decode(bytes))?;
                // Both begin with frames of names, and a sender may restart as the other.
                match event {
                    Ok(link::Event::Packet(_)) => *format = Some(Format::Link),
                    Ok(link::Event::Frame(frame)) if frame.kind == Kind::POSES => {
                        *format = Some(Format::Beacon)
                    }
                    _ => {}
                }
                event.map(ReadEvent::from_link).map_err(widen)
            }
        })
    }

    /// The format of this input, once it has been recognised or if it was set.
    pub fn format(&self) -> Option<Format> {
        self.current.format
    }

    /// Whether bytes have come, and none has shown the format.
    pub fn is_undecided(&self) -> bool {
        self.current.format.is_none() && self.current.sniffer.seen() > 0
    }

    /// For a link, what says which actors are in doubt.
    pub fn unpacker(&self) -> Option<&Unpacker<Heap>> {
        (self.reading_as() == Some(Format::Link)).then_some(&self.current.unpacker)
    }

    /// How many bytes belonged to no packet, and to no frame of another kind.
    pub fn discarded_bytes(&self) -> u64 {
        let Current { unpacker, decoder, .. } = &self.current;
        let discarded = match self.reading_as() {
            Some(Format::Link | Format::Beacon) => {
                unpacker.frame_stats().discarded_bytes + unpacker.stats().unused_bytes
            }
            _ => decoder.stats().discarded_bytes,
        };
        #[cfg(feature = "recording")]
        let discarded = discarded + self.current.recording.discarded_bytes;
        self.discarded_before
            + discarded
            + self.gate.as_ref().map_or(0, |gate| gate.discarded_bytes)
    }

    /// The input.
    pub fn get_mut(&mut self) -> &mut R {
        &mut self.input
    }
}
