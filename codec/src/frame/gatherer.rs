//! Collecting the bytes of one frame.

use core::mem::take;

use zerocopy::IntoBytes;

use super::stuffing::{copy_to_zero, from_zero, unstuff};
use super::words::{BODY_AT, WORDS};

/// Finds the bodies of frames that fit `LEN` words, and checks none.
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub struct Gatherer<const LEN: usize = WORDS> {
    /// The bytes of the open frame that have been read, and where the next of COBS's distances is.
    len: u8,
    next_distance: u16,
    /// Of the frame that has just ended.
    body_len: u8,
    /// The open frame is unwanted or too long, so all is discarded up to the next zero.
    is_skipping: bool,
    words: [u32; LEN],
}

/// How far a frame has come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Progress {
    /// All of the input has been taken.
    Open,
    /// As many bytes have come as were asked for.
    Paused,
    Ended,
}

impl<const LEN: usize> Gatherer<LEN> {
    /// The most bytes between the two zeros of a frame that fills all its words but one.
    const MOST: usize = 4 * (LEN - 1) - 2;

    /// Has read nothing.
    pub const fn new() -> Self {
        Self { len: 0, next_distance: 0, body_len: 0, is_skipping: false, words: [0; LEN] }
    }

    /// The next body. It is empty if the bytes were too many, or not COBS.
    #[inline]
    pub fn decode(&mut self, input: &mut &[u8]) -> Option<&mut [u8]> {
        (self.gather(input, None) == Progress::Ended).then(|| self.body_mut())
    }

    /// Reads on to the end of a frame, or until it has `pause` bytes.
    #[inline]
    pub(crate) fn gather(&mut self, input: &mut &[u8], pause: Option<usize>) -> Progress {
        while let Some(&first) = input.first() {
            if self.is_skipping {
                *input = from_zero(input);
                self.is_skipping = input.is_empty();
            } else if self.len == 0 && first == 0 {
                input.split_off_first();
            } else {
                return self.read(input, pause);
            }
        }
        Progress::Open
    }

    /// Whether the next byte belongs to no frame. If so, it must be dropped.
    #[inline]
    pub(super) fn skips(&mut self, byte: u8) -> bool {
        let skips = self.len == 0 && (byte == 0 || self.is_skipping);
        self.is_skipping &= byte != 0;
        skips
    }

    /// Reads on in the open frame.
    #[inline]
    pub(super) fn read(&mut self, input: &mut &[u8], pause: Option<usize>) -> Progress {
        let start = usize::from(self.len);
        let most = pause.filter(|&pause| start < pause).unwrap_or(Self::MOST);
        let bytes = self.words.as_mut_bytes().get_mut(BODY_AT - 1..).unwrap_or_default();
        let len = start + copy_to_zero(bytes.get_mut(start..most).unwrap_or_default(), input);
        *input = input.get(len - start..).unwrap_or_default();
        self.len = len as u8;
        let is_paused = len == most && most < Self::MOST;
        if !is_paused {
            let Some(&next) = input.split_off_first() else { return Progress::Open };
            self.is_skipping = next != 0;
        }
        let at =
            unstuff(bytes.get_mut(..len).unwrap_or_default(), take(&mut self.next_distance).into());
        if is_paused {
            self.next_distance = at as u16;
            return Progress::Paused;
        }
        self.len = 0;
        // An open frame has at least the byte that COBS adds.
        self.body_len =
            if at == len && !self.is_skipping { (len as u8).wrapping_sub(1) } else { 0 };
        Progress::Ended
    }

    /// Discards the rest of a frame that has paused.
    #[inline]
    pub(crate) const fn skip(&mut self) {
        self.end_input();
        self.is_skipping = true;
    }

    /// Those of the frame that has just paused or ended.
    #[inline]
    pub(crate) const fn words(&self) -> &[u32; LEN] {
        &self.words
    }

    /// Of the frame that has just ended.
    #[inline]
    pub(super) fn body(&self) -> &[u8] {
        self.words.as_bytes().get(BODY_AT..BODY_AT + usize::from(self.body_len)).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn body_mut(&mut self) -> &mut [u8] {
        let end = BODY_AT + usize::from(self.body_len);
        self.words.as_mut_bytes().get_mut(BODY_AT..end).unwrap_or_default()
    }

    /// Drops the open frame.
    #[inline]
    pub(super) const fn end_input(&mut self) {
        self.len = 0;
        self.next_distance = 0;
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
