//! Giving a packer's frames a tag.

use alloc::vec::Vec;

use usot_codec::frame::{Frame, Keyed, MAX_FRAME_LEN, Unkeyed, emit};
use usot_codec::internal::{Gatherer, LINK_SUFFIX_LEN};

/// What a keyed frame of motion is longer by: half of its own tag, and half of the one before.
pub(super) const SPARE_BYTES: u8 = 4 + LINK_SUFFIX_LEN as u8;

#[derive(Debug)]
pub(super) struct KeyedMotion {
    seal: Keyed,
    tag_before: u32,
}

impl KeyedMotion {
    pub(super) const fn new(seal: Keyed) -> Self {
        Self { seal, tag_before: 0 }
    }

    /// Replaces the one frame in `wire`, if there is one.
    pub(super) fn seal(&mut self, wire: &mut Vec<u8>) {
        let mut gatherer: Gatherer = Gatherer::new();
        let Some(body) = gatherer.decode(&mut &wire[..]) else { return };
        let frame = Frame::open(body, &Unkeyed).expect("a packer has just made it");
        wire.resize(MAX_FRAME_LEN, 0);
        let parts = [frame.payload, &self.tag_before.to_le_bytes()];
        let (len, tag) =
            emit(&self.seal, frame.kind, frame.counter, parts, wire).expect("it has left room");
        wire.truncate(len);
        self.tag_before = tag;
    }
}
