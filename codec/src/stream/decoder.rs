//! The incremental decoder of whole packets.

use core::fmt;

use super::packet::Found;
use super::scan::{Scanner, View};
use super::sizes::{HEADER_LEN, MAX_ACTORS, RECORD_LEN, records_in};
use super::{DecoderStats, Fault, Packet};
use crate::arith::HAS_VECTORS;
use crate::io::{Fill, Window};
use crate::storage::{Fixed, Reserve, Storage, StorageError, check_capacity, inline};

/// The packet's own header, and another that may begin in its last byte.
const EXTRA: usize = 2 * HEADER_LEN;

/// The buffer of a [`Decoder`] for packets of up to `records` records, in bytes.
pub const fn decoder_bytes(records: usize) -> usize {
    records * RECORD_LEN + EXTRA
}

/// A [`Decoder`] for packets of up to `RECORDS` records, with its buffer inline.
pub type FixedDecoder<const RECORDS: usize> = Decoder<Fixed<RECORDS>>;

/// Turns bytes that arrive in any pieces into checked packets.
///
/// There are two ways to give it input, and any split of the input gives the same result:
///
/// - If you hold the bytes, call [`decode`](Self::decode) until it returns `None`. A packet that
///   lies whole in your slice is not copied.
/// - Or read into the decoder through [`Fill`], and [`poll`](Self::poll) until that returns `None`.
///
/// When the input ends, call [`Fill::finish`] and poll once more.
///
/// A packet is delivered on its last byte. The one exception is a packet that ends in the
/// beginning of a header, which waits until that header is known to be false. No real pose does.
/// The [module](super#damage) says what damage can and cannot be detected.
///
/// ```
/// use usot_codec::io::Fill;
/// use usot_codec::stream::{Cause, FixedDecoder, Header, encode};
///
/// let mut heartbeat = [0; 96];
/// encode(&Header::default(), &[], &mut heartbeat)?;
///
/// let mut decoder = FixedDecoder::<64>::new();
/// assert!(decoder.decode(&mut &heartbeat[..50]).is_none());
/// assert!(decoder.decode(&mut &heartbeat[50..]).unwrap().is_ok());
///
/// assert!(decoder.decode(&mut &heartbeat[..50]).is_none());
/// decoder.finish();
/// assert_eq!(decoder.poll().unwrap().unwrap_err().cause, Cause::Truncated { after: 50 });
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub struct Decoder<S: Storage> {
    ended: bool,
    scanner: Scanner,
    window: Window<S::Bytes<RECORD_LEN, EXTRA>>,
}

impl<const RECORDS: usize> FixedDecoder<RECORDS> {
    /// An empty decoder. `RECORDS` above [`MAX_ACTORS`] does not compile.
    ///
    /// ```compile_fail
    /// let decoder = usot_codec::stream::FixedDecoder::<16_385>::new();
    /// ```
    pub const fn new() -> Self {
        const { assert!(RECORDS <= MAX_ACTORS, "a packet has at most 16,384 records") };
        Self { scanner: Scanner::new(), ended: false, window: Window::new(inline::Bytes::EMPTY) }
    }
}

impl<const RECORDS: usize> Default for FixedDecoder<RECORDS> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: Reserve> Decoder<S> {
    /// An empty decoder for packets of up to `records` records. It takes [`decoder_bytes`].
    pub fn new_in(mut storage: S, records: usize) -> Result<Self, StorageError> {
        check_capacity(records, MAX_ACTORS)?;
        let window = Window::new(storage.bytes(records)?);
        Ok(Self { scanner: Scanner::new(), ended: false, window })
    }
}

impl<S: Storage> Decoder<S> {
    /// The most records in a packet that this decoder delivers.
    pub fn capacity(&self) -> usize {
        records_in(self.window.capacity().saturating_sub(EXTRA))
    }

    /// What has become of the input so far.
    pub const fn stats(&self) -> &DecoderStats {
        self.scanner.stats()
    }

    /// How many bytes of input are neither delivered nor discarded yet.
    pub const fn held(&self) -> usize {
        self.window.len()
    }

    /// The next packet or fault among the bytes held. `None` asks for more input.
    pub fn poll(&mut self) -> Option<Result<Packet<'_>, Fault>> {
        self.decode(&mut &[][..])
    }

    /// The next packet or fault, taking bytes off the front of `input` as needed. `None` means
    /// that all of `input` has been taken.
    pub fn decode<'a, 'input: 'a>(
        &'a mut self,
        input: &mut &'input [u8],
    ) -> Option<Result<Packet<'a>, Fault>> {
        let (capacity, given) = (self.capacity(), *input);
        let mut wanted = self.scanner.expected_len().saturating_sub(self.window.len());
        while !self.window.is_empty() {
            if wanted > 0 && !input.is_empty() && !self.ended {
                self.window.extend(input, wanted);
            }
            let view = View { bytes: self.window.held(), ended: self.ended };
            let found = Found::next(&mut self.scanner, view, capacity);
            self.window.take(found.discarded);
            match found.outcome {
                Some(Ok(len)) => {
                    return Packet::accepted(self.window.take(len), &self.scanner).map(Ok);
                }
                Some(Err(fault)) => return Some(Err(fault)),
                None if self.window.is_empty() => {}
                None if input.is_empty() => return None,
                // All that is held came with this call, and is faster to read where it was.
                None if HAS_VECTORS && self.window.len() + input.len() <= given.len() => {
                    let held = self.window.take(usize::MAX).len();
                    *input = given.get(given.len() - input.len() - held..).unwrap_or_default();
                }
                None => wanted = self.wanted(),
            }
        }
        if core::mem::take(&mut self.ended) {
            self.scanner.begin_input();
        }
        let view = View { bytes: input, ended: false };
        let next = Found::next(&mut self.scanner, view, capacity).split_off(input, &self.scanner);
        if next.is_none() {
            self.window.extend(input, usize::MAX);
        }
        next
    }

    /// As little as settles the open packet, so that the packets behind it stay in place.
    fn wanted(&self) -> usize {
        match self.scanner.expected_len().saturating_sub(self.window.len()) {
            0 => HEADER_LEN,
            missing => missing,
        }
    }
}

impl<S: Storage> Fill for Decoder<S> {
    fn space(&mut self) -> &mut [u8] {
        if self.ended { &mut [] } else { self.window.space() }
    }

    fn filled(&mut self, len: usize) {
        if !self.ended {
            self.window.filled(len);
        }
    }

    fn finish(&mut self) {
        self.ended = true;
    }
}

impl<S: Storage> fmt::Debug for Decoder<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Decoder")
            .field("capacity", &self.capacity())
            .field("held", &self.held())
            .field("stats", self.stats())
            .finish()
    }
}
