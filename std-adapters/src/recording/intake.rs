//! The bytes of the record that is being read, which can be put back if it proves to be none.

use std::collections::VecDeque;

/// The input has run out.
pub(super) struct NeedsInput;

#[derive(Default)]
pub(super) struct Intake {
    pub(super) held: Vec<u8>,
    /// They come before the input.
    put_back: VecDeque<u8>,
    /// Where the held bytes end in the file.
    pub(super) position: u64,
}

impl Intake {
    /// Where they begin.
    pub(super) fn start(&self) -> u64 {
        self.position - self.held.len() as u64
    }

    /// Lends `read` the next bytes that lie in one piece, and keeps those that it leaves.
    pub(super) fn lend<T>(
        &mut self,
        input: &mut &[u8],
        read: impl FnOnce(&mut &[u8], &mut Vec<u8>) -> T,
    ) -> T {
        let mut bytes = if self.put_back.is_empty() { *input } else { self.put_back.as_slices().0 };
        let len = bytes.len();
        let result = read(&mut bytes, &mut self.held);
        let used = len - bytes.len();
        if self.put_back.is_empty() {
            *input = &input[used..];
        } else {
            self.put_back.drain(..used);
        }
        self.position += used as u64;
        result
    }

    pub(super) fn peek(&self, input: &[u8]) -> Option<u8> {
        self.put_back.front().or(input.first()).copied()
    }

    /// Takes bytes until `len` are held.
    pub(super) fn hold(&mut self, input: &mut &[u8], len: usize) -> Result<(), NeedsInput> {
        while self.held.len() < len {
            self.peek(input).ok_or(NeedsInput)?;
            self.lend(input, |bytes, held| {
                let missing = (len - held.len()).min(bytes.len());
                held.extend_from_slice(bytes.split_off(..missing).unwrap_or_default());
            });
        }
        Ok(())
    }

    /// Puts back what is held, from byte `from` on, and drops the rest.
    pub(super) fn put_back(&mut self, from: usize) {
        let bytes = self.held.get(from..).unwrap_or_default();
        self.position -= bytes.len() as u64;
        self.put_back.extend(bytes);
        self.put_back.rotate_right(bytes.len());
        self.held.clear();
    }
}
