//! Finding checked frames in bytes.

use core::fmt;

use cobs::{DecodeResult, DecoderState};

use super::frame::{ENVELOPE, Frame, KINDS, MAX_FRAME_LEN, check};
use super::{Cause, Fault};
use crate::io::{Fill, Window};

/// How much [`Fill`] reads at a time.
const READ_LEN: usize = 64;

/// What a [`Deframer`] has done with its input, which is always delivered + discarded + held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct DeframerStats {
    /// Sound frames.
    pub frames: u64,
    /// Faults reported.
    pub faults: u64,
    /// Bytes of sound frames, and the zeros between frames.
    pub delivered_bytes: u64,
    /// All other bytes.
    pub discarded_bytes: u64,
}

/// Turns bytes that arrive in any pieces into checked frames.
///
/// It is fed like a [`Decoder`](crate::stream::Decoder): through [`decode`](Self::decode), or
/// through [`Fill`] and [`poll`](Self::poll). A frame is delivered on its last byte. Damage costs
/// only the frames that it touches, and a run of it is one [`Fault`].
///
/// ```
/// use usot_codec::io::Drain;
/// use usot_codec::link::{Cause, Deframer, Framer, Kind};
///
/// let mut framer = Framer::new();
/// framer.push(Kind::USER[0], b"sound")?;
///
/// let mut deframer = Deframer::new();
/// assert!(deframer.decode(&mut &b"noise"[..]).is_none());
/// let mut input = framer.pending();
/// assert_eq!(deframer.decode(&mut input).unwrap().unwrap_err().cause, Cause::NotAFrame);
/// assert_eq!(deframer.decode(&mut input).unwrap()?.payload, b"sound");
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
pub struct Deframer {
    ended: bool,
    unread: Window<[u8; READ_LEN]>,
    scanner: Scanner,
}

struct Scanner {
    cobs: DecoderState,
    /// A fault has been reported, and no sound frame has come since.
    is_in_damage: bool,
    /// The open frame is too long, so all is discarded up to the next zero.
    is_skipping: bool,
    /// Of the frame in `body`, once it is sound.
    missed: u8,
    /// A bit for each kind that has come.
    seen: u16,
    /// The bytes of the open frame that have been read.
    open_len: usize,
    body_len: usize,
    stats: DeframerStats,
    next_counters: [u8; KINDS],
    body: [u8; MAX_FRAME_LEN - ENVELOPE],
}

impl Deframer {
    /// An empty deframer.
    pub const fn new() -> Self {
        let scanner = Scanner {
            cobs: DecoderState::Idle,
            is_in_damage: false,
            is_skipping: false,
            missed: 0,
            seen: 0,
            open_len: 0,
            body_len: 0,
            stats: DeframerStats { frames: 0, faults: 0, delivered_bytes: 0, discarded_bytes: 0 },
            next_counters: [0; KINDS],
            body: [0; MAX_FRAME_LEN - ENVELOPE],
        };
        Self { ended: false, unread: Window::new([0; READ_LEN]), scanner }
    }

    /// What has become of the input so far.
    pub const fn stats(&self) -> &DeframerStats {
        &self.scanner.stats
    }

    /// How many bytes of input are neither delivered nor discarded yet.
    pub const fn held(&self) -> usize {
        self.scanner.open_len + self.unread.len()
    }

    /// The next frame or fault among the bytes held. `None` asks for more input.
    pub fn poll(&mut self) -> Option<Result<Frame<'_>, Fault>> {
        self.decode(&mut &[][..])
    }

    /// The next frame or fault, taking bytes off the front of `input` as needed. `None` means that
    /// all of `input` has been taken.
    pub fn decode(&mut self, input: &mut &[u8]) -> Option<Result<Frame<'_>, Fault>> {
        loop {
            match self.advance(input)? {
                Found::Frame => return self.frame().map(Ok),
                Found::Fault(fault) => return Some(Err(fault)),
                Found::End => {}
            }
        }
    }

    pub(super) fn advance(&mut self, input: &mut &[u8]) -> Option<Found> {
        if !self.unread.is_empty() {
            let mut rest = self.unread.held();
            let found = self.scanner.scan(&mut rest);
            self.unread.take(self.unread.len() - rest.len());
            if found.is_some() {
                return found;
            }
        }
        if !self.ended {
            return self.scanner.scan(input);
        }
        let scanner = &mut self.scanner;
        if scanner.open_len > 0
            && let Some(fault) = scanner.discard(Cause::Truncated)
        {
            return Some(fault);
        }
        (self.ended, scanner.is_in_damage, scanner.is_skipping, scanner.seen) =
            (false, false, false, 0);
        Some(Found::End)
    }

    /// The one that has just been found.
    pub(super) fn frame(&self) -> Option<Frame<'_>> {
        let Scanner { body, body_len, missed, .. } = &self.scanner;
        let wire_len = (body_len + ENVELOPE - 1) as u64;
        Frame::view(body.get(..*body_len)?, self.offset().wrapping_sub(wire_len), *missed)
    }

    /// Of the open frame.
    pub(super) const fn offset(&self) -> u64 {
        self.scanner.offset()
    }
}

pub(super) enum Found {
    Frame,
    Fault(Fault),
    /// The input is over and settled. Whatever follows is a new one.
    End,
}

impl Scanner {
    const fn offset(&self) -> u64 {
        self.stats.delivered_bytes + self.stats.discarded_bytes
    }

    fn scan(&mut self, input: &mut &[u8]) -> Option<Found> {
        while let Some(&first) = input.first() {
            if self.open_len == 0 && (first == 0 || self.is_skipping) {
                self.is_skipping &= first != 0;
                self.stats.delivered_bytes += u64::from(first == 0);
                self.stats.discarded_bytes += u64::from(first != 0);
                input.split_off_first();
                continue;
            }
            let fault = match self.unstuff(input)?.and_then(|()| self.accept()) {
                Ok(()) => return Some(Found::Frame),
                Err(cause) => self.discard(cause),
            };
            if fault.is_some() {
                return fault;
            }
        }
        None
    }

    /// Reads on in the open frame, and tells how it ended if it did.
    fn unstuff(&mut self, input: &mut &[u8]) -> Option<Result<(), Cause>> {
        let mut len = if self.open_len == 0 { 0 } else { self.body_len };
        let mut cobs = core::mem::replace(&mut self.cobs, DecoderState::Idle);
        let mut rest = *input;
        let outcome = loop {
            let Some(&byte) = rest.split_off_first() else { break None };
            match cobs.feed(byte) {
                Ok(DecodeResult::NoData) => {}
                Ok(DecodeResult::DataContinue(byte)) => {
                    let Some(place) = self.body.get_mut(len) else {
                        self.is_skipping = true;
                        break Some(Err(Cause::NotAFrame));
                    };
                    *place = byte;
                    len += 1;
                }
                Ok(DecodeResult::DataComplete) => break Some(Ok(())),
                Err(_) => break Some(Err(Cause::NotAFrame)),
            }
        };
        self.open_len += input.len() - rest.len();
        (*input, self.body_len, self.cobs) = (rest, len, cobs);
        outcome
    }

    fn accept(&mut self) -> Result<(), Cause> {
        let (kind, counter) = check(self.body.get(..self.body_len).unwrap_or_default())?;
        let (next, bit) = (&mut self.next_counters[kind.number()], 1 << kind.number());
        self.missed = if self.seen & bit == 0 { 0 } else { counter.wrapping_sub(*next) };
        *next = counter.wrapping_add(1);
        self.seen |= bit;
        self.is_in_damage = false;
        self.stats.frames += 1;
        self.stats.delivered_bytes += core::mem::take(&mut self.open_len) as u64;
        Ok(())
    }

    /// Gives the fault to report, unless this goes on a run that has been reported.
    fn discard(&mut self, cause: Cause) -> Option<Found> {
        let fault = Fault { offset: self.offset(), cause };
        let is_new = !core::mem::replace(&mut self.is_in_damage, true);
        self.cobs = DecoderState::Idle;
        self.stats.faults += u64::from(is_new);
        self.stats.discarded_bytes += core::mem::take(&mut self.open_len) as u64;
        is_new.then_some(Found::Fault(fault))
    }
}

impl Default for Deframer {
    fn default() -> Self {
        Self::new()
    }
}

impl Fill for Deframer {
    fn space(&mut self) -> &mut [u8] {
        if self.ended { &mut [] } else { self.unread.space() }
    }

    fn filled(&mut self, len: usize) {
        if !self.ended {
            self.unread.filled(len);
        }
    }

    fn finish(&mut self) {
        self.ended = true;
    }
}

impl fmt::Debug for Deframer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Deframer").field("held", &self.held()).field("stats", self.stats()).finish()
    }
}
