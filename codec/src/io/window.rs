use zerocopy::{FromBytes, IntoBytes, KnownLayout};

use super::copy::{copy_apart, shift_down};

/// A queue of bytes that stays contiguous, over any buffer.
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub(crate) struct Window<B> {
    start: usize,
    end: usize,
    bytes: B,
}

impl<B> Window<B> {
    pub(crate) const fn new(bytes: B) -> Self {
        Self { start: 0, end: 0, bytes }
    }

    pub(crate) const fn len(&self) -> usize {
        self.end - self.start
    }

    pub(crate) const fn start(&self) -> usize {
        self.start
    }

    pub(crate) const fn is_empty(&self) -> bool {
        self.start == self.end
    }
}

impl<B: AsRef<[u8]> + AsMut<[u8]>> Window<B> {
    pub(crate) fn capacity(&self) -> usize {
        self.bytes.as_ref().len()
    }

    pub(crate) fn held(&self) -> &[u8] {
        self.bytes.as_ref().get(self.start..self.end).unwrap_or_default()
    }

    /// Removes up to `len` bytes from the front, and lends them out.
    pub(crate) fn take(&mut self, len: usize) -> &[u8] {
        let from = self.start;
        self.start += len.min(self.len());
        self.bytes.as_ref().get(from..self.start).unwrap_or_default()
    }

    /// Moves what is held to the front, and gives the room behind it.
    pub(crate) fn space(&mut self) -> &mut [u8] {
        self.move_to_front();
        self.bytes.as_mut().get_mut(self.end..).unwrap_or_default()
    }

    #[inline(always)]
    pub(crate) fn move_to_front(&mut self) {
        let (start, end) = (self.start, self.end);
        if start != 0 {
            (self.start, self.end) = (0, end - start);
            if start != end {
                shift_down(self.bytes.as_mut().get_mut(..end).unwrap_or_default(), start);
            }
        }
    }

    /// The first bytes of the buffer, whatever is held.
    #[inline(always)]
    pub(crate) fn front<T: FromBytes + IntoBytes + KnownLayout>(&mut self) -> Option<&mut T> {
        T::mut_from_prefix(self.bytes.as_mut()).ok().map(|(front, _)| front)
    }

    /// Holds `len` of those, and nothing else.
    #[inline(always)]
    pub(crate) fn hold_front(&mut self, len: usize) {
        (self.start, self.end) = (0, len);
    }

    pub(crate) fn filled(&mut self, len: usize) {
        self.end += len.min(self.capacity() - self.end);
    }

    /// Moves up to `most` bytes from the front of `input` to the back of the window.
    pub(crate) fn extend(&mut self, input: &mut &[u8], most: usize) {
        self.move_to_front();
        let end = self.end;
        let Some(space) = self.bytes.as_mut().get_mut(end..) else { return };
        let len = most.min(space.len()).min(input.len());
        let (from, rest) = input.split_at(len);
        (*input, self.end) = (rest, end + len);
        copy_apart(space, from);
    }
}
