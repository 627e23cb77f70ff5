//! Collecting the bytes of one frame.

use core::mem::take;

use super::layout::{ENVELOPE, MAX_FRAME_LEN};
use super::stuffing::{copy_to_zero, unstuff};

/// Finds the bodies of frames that have at most `LEN` bytes between their zeros, and checks none.
#[repr(C)] // The body begins on a word, behind the one byte of COBS.
pub struct Gatherer<const LEN: usize = { 1 + MAX_FRAME_LEN - ENVELOPE }> {
    /// The bytes of the open frame that have been read.
    len: usize,
    /// Those of the frame that has just ended.
    ended_len: u16,
    /// The open frame is too long, so all is discarded up to the next zero.
    is_skipping: bool,
    bytes: [u8; LEN],
}

impl<const LEN: usize> Gatherer<LEN> {
    /// Has read nothing.
    pub const fn new() -> Self {
        Self { len: 0, ended_len: 0, is_skipping: false, bytes: [0; LEN] }
    }

    /// The next body. It is empty if the bytes were too many, or not COBS.
    #[inline]
    pub fn decode(&mut self, input: &mut &[u8]) -> Option<&mut [u8]> {
        while self.skips(*input.first()?) {
            input.split_off_first();
        }
        self.read(input)?;
        Some(self.bytes.get_mut(1..self.ended_len.into()).unwrap_or_default())
    }

    /// Whether the next byte belongs to no frame. If so, it must be dropped.
    #[inline]
    pub(super) fn skips(&mut self, byte: u8) -> bool {
        let skips = self.len == 0 && (byte == 0 || self.is_skipping);
        self.is_skipping &= byte != 0;
        skips
    }

    /// Reads on in the open frame, and gives something if it has ended.
    #[inline]
    pub(super) fn read(&mut self, input: &mut &[u8]) -> Option<()> {
        let copied = copy_to_zero(self.bytes.get_mut(self.len..).unwrap_or_default(), input);
        self.len += copied;
        *input = input.get(copied..).unwrap_or_default();
        self.is_skipping = *input.split_off_first()? != 0;
        let len = take(&mut self.len);
        let is_cobs = !self.is_skipping && unstuff(self.bytes.get_mut(..len).unwrap_or_default());
        self.ended_len = if is_cobs { len as u16 } else { 0 };
        Some(())
    }

    /// Of the frame that has just ended.
    #[inline]
    pub(super) fn body(&self) -> &[u8] {
        self.bytes.get(1..self.ended_len.into()).unwrap_or_default()
    }

    /// Drops the open frame.
    pub(super) fn end_input(&mut self) {
        self.len = 0;
        self.is_skipping = false;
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
