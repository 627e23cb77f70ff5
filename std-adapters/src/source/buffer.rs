use std::{fmt, mem};

use crate::io::Fill;

const LEN: usize = 64 << 10;

/// Bytes that have been read, and not yet given to what decodes them.
pub(super) struct Buffer {
    bytes: Box<[u8]>,
    start: usize,
    end: usize,
}

impl Buffer {
    pub(super) fn new() -> Self {
        Self { bytes: vec![0; LEN].into(), start: 0, end: 0 }
    }

    pub(super) fn held(&self) -> &[u8] {
        &self.bytes[self.start..self.end]
    }

    /// Lends out the bytes held, and keeps those that `decode` leaves.
    pub(super) fn decode<T>(&mut self, decode: impl FnOnce(&mut &[u8]) -> T) -> T {
        let mut rest = self.held();
        let decoded = decode(&mut rest);
        self.start = self.end - rest.len();
        decoded
    }

    pub(super) fn take(&mut self, len: usize) -> &[u8] {
        let start = self.start;
        self.start = self.end.min(start.saturating_add(len));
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
