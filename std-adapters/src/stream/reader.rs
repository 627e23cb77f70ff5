use std::io::{self, Read};
use std::{fmt, mem};

use super::format::Sniffer;
use super::{Decoder, Fault, Format, MAX_ACTORS, Packet, WITHIN_LIMIT, full_decoder};
use crate::io::{Fill, Input};
use crate::link::{self, Kind, MAX_FRAME_LEN, Unpacker};
use crate::storage::Heap;
use crate::transport::fill;

/// Wherever a link is joined, this many bytes hold a whole frame. Until then, bytes that are not
/// recognised are not yet called damage.
const UNDECIDED_LEN: usize = 2 * MAX_FRAME_LEN;
const BUFFER_LEN: usize = 64 << 10;

/// What a [`Reader`] found.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A sound packet.
    Packet(Packet<'a>),
    /// Bytes of raw USOT that were discarded.
    Fault(Fault),
    /// Damage or loss on a link.
    LinkFault(link::Fault),
    /// A link has made up for a loss, as in [`link::Event::Whole`].
    Whole,
    /// Input for a [`Replica`](crate::scene::Replica), from a link or a plain scene stream.
    #[non_exhaustive]
    Scene {
        /// The next bytes.
        bytes: &'a [u8],
        /// Some are missing before them, so [`invalidate`](crate::scene::Replica::invalidate) it
        /// first.
        follows_loss: bool,
    },
    /// A frame of a link that holds neither motion nor a scene.
    Frame(link::Frame<'a>),
    /// In a recording, when the next packet, catalog or staleness came.
    Arrival(std::time::SystemTime),
    /// In a recording, the catalog that the packets of this epoch refer to. To follow it,
    /// [`install`](crate::editor::Level::install) it.
    Catalog(super::Epoch, &'a crate::editor::Catalog),
    /// In a recording, the table went stale.
    Stale,
    /// A part of a recording could not be read.
    #[cfg(feature = "recording")]
    RecordingFault(crate::recording::Fault),
}

/// Reads packets from any [`Read`], in memory that does not grow with the input.
///
/// Call [`fill`](Self::fill), then [`poll`](Self::poll) until it returns `None`, and repeat.
///
/// It tells the [`Format`] from the content, which delays no packet. What it does not recognise it
/// reads as raw USOT, while it goes on looking.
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
    forced: Option<Format>,
    fallback: Format,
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
            buffer: Buffer { bytes: vec![0; BUFFER_LEN].into(), start: 0, end: 0 },
            decoder: full_decoder(),
            unpacker: Unpacker::new_in(Heap, MAX_ACTORS).expect(WITHIN_LIMIT),
            #[cfg(feature = "recording")]
            recording: crate::recording::Decoder::new(),
        }
    }
}

impl<R: Read> Reader<R> {
    /// Reads from `input`, which needs no buffer of its own.
    pub fn new(input: R) -> Self {
        let current = Current::new(None);
        Self { input, forced: None, fallback: Format::Usot, discarded_before: 0, current }
    }

    /// Reads every input as `format`, whatever it looks like. `None` is the default.
    #[must_use]
    pub fn with_format(mut self, format: impl Into<Option<Format>>) -> Self {
        self.forced = format.into();
        self.current.format = self.forced;
        self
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
            self.discarded_before = self.discarded_bytes();
            self.current = Current::new(self.forced);
        }
        let current = &mut self.current;
        let result = if current.format == Some(Format::Usot) {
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
        if format.is_none() && reading_as != Format::Link {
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

    /// The next event in what has been read.
    pub fn poll(&mut self) -> Option<Event<'_>> {
        let reading_as = self.reading_as()?;
        let Current {
            has_ended,
            buffer,
            decoder,
            unpacker,
            #[cfg(feature = "recording")]
            recording,
            ..
        } = &mut self.current;
        match reading_as {
            Format::Usot => Some(decoder.poll()?.map_or_else(Event::Fault, Event::Packet)),
            Format::Scene => match buffer.take(BUFFER_LEN) {
                [] => None,
                bytes => Some(Event::Scene { bytes, follows_loss: false }),
            },
            #[cfg(feature = "recording")]
            Format::Recording => {
                let mut bytes = buffer.held();
                let event = recording.decode(&mut bytes, *has_ended);
                buffer.start = buffer.end - bytes.len();
                event
            }
            Format::Link => {
                if *has_ended && buffer.held().is_empty() {
                    unpacker.finish();
                }
                let mut bytes = buffer.held();
                let event = unpacker.decode(&mut bytes);
                buffer.start = buffer.end - bytes.len();
                Some(event?.map_or_else(Event::LinkFault, Event::from_link))
            }
        }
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
        let discarded = match self.unpacker() {
            Some(unpacker) => {
                unpacker.frame_stats().discarded_bytes + unpacker.stats().unused_bytes
            }
            None => self.current.decoder.stats().discarded_bytes,
        };
        #[cfg(feature = "recording")]
        let discarded = discarded + self.current.recording.discarded_bytes;
        self.discarded_before + discarded
    }

    /// The input.
    pub fn get_mut(&mut self) -> &mut R {
        &mut self.input
    }
}

impl<'a> Event<'a> {
    fn from_link(event: link::Event<'a>) -> Self {
        match event {
            link::Event::Packet(packet) => Self::Packet(packet),
            link::Event::Frame(frame) if frame.kind == Kind::SCENE => {
                Self::Scene { bytes: frame.payload, follows_loss: frame.missed > 0 }
            }
            link::Event::Frame(frame) => Self::Frame(frame),
            link::Event::Whole => Self::Whole,
            other => unreachable!("the two crates are released together, and {other:?} is new"),
        }
    }
}

/// Bytes that have been read, and not yet given to what decodes them.
struct Buffer {
    bytes: Box<[u8]>,
    start: usize,
    end: usize,
}

impl Buffer {
    fn held(&self) -> &[u8] {
        &self.bytes[self.start..self.end]
    }

    fn take(&mut self, len: usize) -> &[u8] {
        let start = self.start;
        self.start = self.end.min(start + len);
        &self.bytes[start..self.start]
    }
}

impl Fill for Buffer {
    fn space(&mut self) -> &mut [u8] {
        self.bytes.copy_within(self.start..self.end, 0);
        self.end -= mem::take(&mut self.start);
        &mut self.bytes[self.end..]
    }

    fn filled(&mut self, len: usize) {
        self.end += len;
    }

    fn finish(&mut self) {}
}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer").field("held", &self.held().len()).finish()
    }
}
