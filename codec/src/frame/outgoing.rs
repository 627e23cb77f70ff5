//! One frame on its way out.

use zerocopy::IntoBytes;

use super::layout::{Kind, close};
use super::seal::Seal;
use super::words::{FRAME_AT, WORDS};

/// Write a payload into its words, [`close`](Self::close) it, and let the transport take it.
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub(crate) struct Outgoing<const LEN: usize = WORDS> {
    start: u16,
    end: u16,
    pub(crate) words: [u32; LEN],
}

impl<const LEN: usize> Outgoing<LEN> {
    pub(crate) const EMPTY: Self = Self { start: 0, end: 0, words: [0; LEN] };

    pub(crate) const fn is_empty(&self) -> bool {
        self.start == self.end
    }

    pub(crate) fn payload_mut(&mut self) -> &mut [u8] {
        self.words
            .as_mut_bytes()
            .get_mut(FRAME_AT + super::layout::PAYLOAD_AT..)
            .unwrap_or_default()
    }

    /// Makes a frame of the first `len` bytes of the payload, and gives its checksum.
    #[inline]
    pub(crate) fn close(
        &mut self,
        seal: &(impl Seal + ?Sized),
        kind: Kind,
        counter: &mut u8,
        len: usize,
    ) -> Option<u32> {
        let (len, checksum) =
            close(seal, kind, *counter, len, self.words.as_mut_bytes().get_mut(FRAME_AT..)?)?;
        *counter = counter.wrapping_add(1);
        self.start = FRAME_AT as u16;
        self.end = (FRAME_AT + len) as u16;
        Some(checksum)
    }

    pub(crate) fn held(&self) -> &[u8] {
        self.words.as_bytes().get(self.start.into()..self.end.into()).unwrap_or_default()
    }

    pub(crate) fn take(&mut self, len: usize) {
        self.start += len.min((self.end - self.start).into()) as u16;
    }
}
