//! Finding checked frames in bytes.

use core::fmt;

use super::layout::{Frame, KINDS, Kind, overhead};
use super::{Cause, Fault, Gatherer, Progress, Seal, Unkeyed};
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
/// use usot_codec::frame::{Cause, Deframer, Framer, Kind};
/// use usot_codec::io::Drain;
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
pub struct Deframer<K = Unkeyed> {
    ended: bool,
    unread: Window<[u8; READ_LEN]>,
    scanner: Scanner<K>,
}

struct Scanner<K> {
    seal: K,
    /// A fault has been reported, and no sound frame has come since.
    is_in_damage: bool,
    /// Of the frame in the gatherer, once it is sound.
    missed: u8,
    /// A bit for each kind that has come.
    seen: u16,
    /// The bytes of the open frame that have been read.
    open_len: usize,
    stats: DeframerStats,
    next_counters: [u8; KINDS],
    gatherer: Gatherer,
}

impl Deframer {
    /// An empty deframer.
    pub const fn new() -> Self {
        Self::sealed(Unkeyed)
    }
}

impl<K: Seal> Deframer<K> {
    /// The same for frames that are [`Keyed`](super::Keyed). A tag shows who made a frame, and not when.
    pub const fn sealed(seal: K) -> Self {
        let scanner = Scanner {
            seal,
            is_in_damage: false,
            missed: 0,
            seen: 0,
            open_len: 0,
            stats: DeframerStats { frames: 0, faults: 0, delivered_bytes: 0, discarded_bytes: 0 },
            next_counters: [0; KINDS],
            gatherer: Gatherer::new(),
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

    pub(crate) fn advance(&mut self, input: &mut &[u8]) -> Option<Found> {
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
        scanner.gatherer.end_input();
        if scanner.open_len > 0
            && let Some(fault) = scanner.discard(Cause::Truncated)
        {
            return Some(fault);
        }
        self.ended = false;
        scanner.seen = 0;
        scanner.is_in_damage = false;
        Some(Found::End)
    }

    /// The one that has just been found.
    pub(crate) fn frame(&self) -> Option<Frame<'_>> {
        let Scanner { gatherer, seal, .. } = &self.scanner;
        let frame = Frame::view(gatherer.body(), seal)?;
        let offset = self.offset().wrapping_sub((frame.payload.len() + overhead(seal) - 1) as u64);
        Some(Frame { offset, missed: self.scanner.missed, ..frame })
    }

    /// Of the open frame.
    pub(crate) const fn offset(&self) -> u64 {
        self.scanner.offset()
    }
}

pub(crate) enum Found {
    Frame,
    Fault(Fault),
    /// The input is over and settled. Whatever follows is a new one.
    End,
}

impl<K: Seal> Scanner<K> {
    const fn offset(&self) -> u64 {
        self.stats.delivered_bytes + self.stats.discarded_bytes
    }

    fn scan(&mut self, input: &mut &[u8]) -> Option<Found> {
        while let Some(&first) = input.first() {
            if self.gatherer.skips(first) {
                self.stats.delivered_bytes += u64::from(first == 0);
                self.stats.discarded_bytes += u64::from(first != 0);
                input.split_off_first();
                continue;
            }
            let before = input.len();
            let progress = self.gatherer.read(input, None);
            self.open_len += before - input.len();
            if progress != Progress::Ended {
                return None;
            }
            let fault = match Frame::open(self.gatherer.body(), &self.seal) {
                Ok(Frame { kind, counter, .. }) => return Some(self.accept(kind, counter)),
                Err(cause) => self.discard(cause),
            };
            if fault.is_some() {
                return fault;
            }
        }
        None
    }

    fn accept(&mut self, kind: Kind, counter: u8) -> Found {
        self.is_in_damage = false;
        let (next, bit) = (&mut self.next_counters[kind.number()], 1 << kind.number());
        self.missed = if self.seen & bit == 0 { 0 } else { counter.wrapping_sub(*next) };
        *next = counter.wrapping_add(1);
        self.seen |= bit;
        self.stats.frames += 1;
        self.stats.delivered_bytes += core::mem::take(&mut self.open_len) as u64;
        Found::Frame
    }

    /// Gives the fault to report, unless this goes on a run that has been reported.
    fn discard(&mut self, cause: Cause) -> Option<Found> {
        let fault = Fault { offset: self.offset(), cause };
        let is_new = !core::mem::replace(&mut self.is_in_damage, true);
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

impl<K> Fill for Deframer<K> {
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

impl<K: Seal> fmt::Debug for Deframer<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Deframer").field("held", &self.held()).field("stats", self.stats()).finish()
    }
}
