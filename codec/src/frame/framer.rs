//! Writing frames.

use core::fmt;

use super::layout::{KINDS, Kind, MAX_FRAME_LEN, MAX_PAYLOAD_LEN, overhead};
use super::{Outgoing, Seal, Unkeyed};
use crate::error::Error;
use crate::io::{Drain, copy};

/// Why a [`Framer`] did not take a payload. Nothing has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum FrameError {
    /// Drain the frame before, and try again.
    #[error("the frame before has not been sent yet")]
    Busy,
    /// The payload is longer than [`MAX_PAYLOAD_LEN`], or with a key than 4 bytes less.
    #[error("a frame carries at most {MAX_PAYLOAD_LEN} bytes, and 4 fewer with a key")]
    TooLong,
}

impl From<FrameError> for Error {
    fn from(error: FrameError) -> Self {
        match error {
            FrameError::Busy => Self::NotReady,
            FrameError::TooLong => Self::InvalidArgument("the payload does not fit one frame"),
        }
    }
}

/// Puts bytes in checked frames, one frame at a time.
///
/// [`push`](Self::push) a payload and give the frame to the transport through [`Drain`], or let it
/// [`carry`](Self::carry) a whole byte stream. It counts the frames of each kind, so all those of
/// one kind on a wire must come from one framer.
///
/// ```
/// use usot_codec::frame::{Deframer, Framer, Kind};
/// use usot_codec::io::Drain;
///
/// let mut framer = Framer::new();
/// framer.push(Kind::USER[0], b"21.5 C")?;
///
/// let mut deframer = Deframer::new();
/// let frame = deframer.decode(&mut framer.pending()).unwrap()?;
/// assert_eq!((frame.kind, frame.payload), (Kind::USER[0], &b"21.5 C"[..]));
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
pub struct Framer<K = Unkeyed> {
    seal: K,
    counters: [u8; KINDS],
    wire: Outgoing,
}

impl Framer {
    /// A framer with nothing to send.
    pub const fn new() -> Self {
        Self::sealed(Unkeyed)
    }
}

impl<K: Seal> Framer<K> {
    /// The same for frames that are [`Keyed`](super::Keyed).
    pub const fn sealed(seal: K) -> Self {
        Self { seal, counters: [0; KINDS], wire: Outgoing::EMPTY }
    }

    /// The most bytes that a frame carries.
    pub(crate) fn room(&self) -> usize {
        MAX_FRAME_LEN - overhead(&self.seal)
    }

    /// Makes one frame of `payload`, which may be empty.
    pub fn push(&mut self, kind: Kind, payload: &[u8]) -> Result<(), FrameError> {
        if payload.len() > self.room() {
            return Err(FrameError::TooLong);
        }
        self.push_parts(kind, [payload, &[]]).map(drop).ok_or(FrameError::Busy)
    }

    /// Gives the frame's checksum.
    pub(crate) fn push_parts(&mut self, kind: Kind, parts: [&[u8]; 2]) -> Option<u32> {
        if !self.is_idle() {
            return None;
        }
        let (first, rest) = self.wire.payload_mut().split_at_mut_checked(parts[0].len())?;
        copy(first, parts[0]);
        copy(rest.get_mut(..parts[1].len())?, parts[1]);
        let len = parts[0].len() + parts[1].len();
        self.wire.close(&self.seal, kind, &mut self.counters[kind.number()], len)
    }

    pub(crate) const fn is_idle(&self) -> bool {
        self.wire.is_empty()
    }

    /// The bytes of `source`, in frames of `kind`. They are taken only as fast as the frames are,
    /// and the result may be dropped and made again at any point.
    pub fn carry<'a>(&'a mut self, kind: Kind, source: &'a mut impl Drain) -> impl Drain + 'a {
        Carrying { framer: self, kind, source }
    }
}

impl Default for Framer {
    fn default() -> Self {
        Self::new()
    }
}

impl<K> Drain for Framer<K> {
    fn pending(&mut self) -> &[u8] {
        self.wire.held()
    }

    fn drained(&mut self, len: usize) {
        self.wire.take(len);
    }
}

impl<K> fmt::Debug for Framer<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Framer").field("pending", &self.wire.held().len()).finish_non_exhaustive()
    }
}

struct Carrying<'a, K, D> {
    framer: &'a mut Framer<K>,
    kind: Kind,
    source: &'a mut D,
}

impl<K: Seal, D: Drain> Drain for Carrying<'_, K, D> {
    fn pending(&mut self) -> &[u8] {
        if self.framer.is_idle()
            && let Some(payload) = self.source.pending().chunks(self.framer.room()).next()
            && self.framer.push(self.kind, payload).is_ok()
        {
            let len = payload.len();
            self.source.drained(len);
        }
        self.framer.pending()
    }

    fn drained(&mut self, len: usize) {
        self.framer.drained(len);
    }
}
