//! Collecting the bytes of one frame, and checking it.

use core::mem::{replace, take};

use super::Cause;
use super::layout::{ENVELOPE, Frame, MAX_FRAME_LEN, check};
use super::stuffing::{copy_to_zero, unstuff};

/// A [`Deframer`](super::Deframer) that keeps no accounts, for frames of `LEN` bytes between their zeros.
#[repr(C)] // The body begins on a word, behind the one byte of COBS.
pub(crate) struct Gatherer<const LEN: usize = { 1 + MAX_FRAME_LEN - ENVELOPE }> {
    /// The bytes of the open frame that have been read.
    len: usize,
    /// Those of the frame that has just ended.
    sound_len: u8,
    /// The open frame is too long, so all is discarded up to the next zero.
    pub(super) is_skipping: bool,
    /// A fault has been reported, and no sound frame has come since.
    is_in_damage: bool,
    bytes: [u8; LEN],
}

impl<const LEN: usize> Gatherer<LEN> {
    pub(crate) const fn new() -> Self {
        let bytes = [0; LEN];
        Self { len: 0, sound_len: 0, is_skipping: false, is_in_damage: false, bytes }
    }

    /// The next frame, with no offset and none missed, or the cause of a new run of damage.
    #[inline]
    pub(crate) fn decode(&mut self, input: &mut &[u8]) -> Option<Result<Frame<'_>, Cause>> {
        loop {
            if self.skips(*input.first()?) {
                input.split_off_first();
                continue;
            }
            match self.read(input)? {
                Ok(()) => return self.frame().map(Ok),
                Err(cause) if self.abandon() => return Some(Err(cause)),
                Err(_) => {}
            }
        }
    }

    /// Whether the next byte belongs to no frame. If so, it must be dropped.
    #[inline]
    pub(super) fn skips(&mut self, byte: u8) -> bool {
        let skips = self.len == 0 && (byte == 0 || self.is_skipping);
        self.is_skipping &= byte != 0;
        skips
    }

    /// Reads on in the open frame, and tells how it ended if it did.
    #[inline]
    pub(super) fn read(&mut self, input: &mut &[u8]) -> Option<Result<(), Cause>> {
        let copied = copy_to_zero(self.bytes.get_mut(self.len..).unwrap_or_default(), input);
        self.len += copied;
        *input = input.get(copied..).unwrap_or_default();
        self.is_skipping = *input.split_off_first()? != 0;
        let len = take(&mut self.len);
        let bytes = self.bytes.get_mut(..len).unwrap_or_default();
        if self.is_skipping || !unstuff(bytes) {
            return Some(Err(Cause::NotAFrame));
        }
        self.sound_len = len as u8;
        Some(check(bytes.get(1..).unwrap_or_default()).inspect(|()| self.is_in_damage = false))
    }

    /// The one that has just ended well.
    #[inline]
    pub(super) fn frame(&self) -> Option<Frame<'_>> {
        Frame::view(self.bytes.get(1..self.sound_len.into())?)
    }

    /// Drops the open frame, and says whether that begins a run of damage.
    pub(super) fn abandon(&mut self) -> bool {
        self.len = 0;
        !replace(&mut self.is_in_damage, true)
    }

    pub(super) fn end_input(&mut self) {
        (self.is_in_damage, self.is_skipping) = (false, false);
    }
}

impl<const LEN: usize> Default for Gatherer<LEN> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const LEN: usize> core::fmt::Debug for Gatherer<LEN> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Gatherer").field("len", &self.len).finish_non_exhaustive()
    }
}
