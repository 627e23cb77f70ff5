/// A queue of bytes that stays contiguous, over any buffer.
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
        let bytes = self.bytes.as_mut();
        if self.start != 0 {
            if self.start < self.end && self.end <= bytes.len() {
                bytes.copy_within(self.start..self.end, 0);
            }
            self.end -= self.start;
            self.start = 0;
        }
        bytes.get_mut(self.end..).unwrap_or_default()
    }

    pub(crate) fn filled(&mut self, len: usize) {
        self.end += len.min(self.capacity() - self.end);
    }

    /// Moves up to `most` bytes from the front of `input` to the back of the window.
    pub(crate) fn extend(&mut self, input: &mut &[u8], most: usize) {
        let space = self.space();
        let len = most.min(space.len()).min(input.len());
        if let (Some(to), Some((from, rest))) = (space.get_mut(..len), input.split_at_checked(len))
        {
            to.copy_from_slice(from);
            *input = rest;
            self.end += len;
        }
    }
}
