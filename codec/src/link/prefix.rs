//! What ties the frames of motion together.

use crate::frame::MAX_PAYLOAD_LEN;

/// What the payload of a frame of motion begins with.
#[derive(Clone, Copy)]
pub(super) struct Prefix {
    /// The frame ends a packet.
    pub(super) is_last: bool,
    /// The frame begins a packet that can be read without those before it.
    pub(super) is_anchor: bool,
    /// Of the frame of motion before, whose own prefix it covers, and so on back to the first. A
    /// counter alone would miss a hole of 256 frames, or a splice of two streams.
    pub(super) chain: u32,
}

impl Prefix {
    pub(super) const LEN: usize = 3;
    /// The most packed bytes behind it.
    pub(super) const ROOM: usize = MAX_PAYLOAD_LEN - Self::LEN;

    pub(super) const fn chain_after(checksum: u32) -> u32 {
        checksum & 0x3F_FFFF
    }

    pub(super) fn parse(payload: &[u8]) -> Option<(Self, &[u8])> {
        let (&[a, b, c], rest) = payload.split_first_chunk()?;
        let chain = u32::from_le_bytes([a, b, c, 0]) >> 2;
        Some((Self { is_last: a & 1 != 0, is_anchor: a & 2 != 0, chain }, rest))
    }

    pub(super) fn emit(self) -> [u8; Self::LEN] {
        let word = self.chain << 2 | u32::from(self.is_anchor) << 1 | u32::from(self.is_last);
        let [bytes @ .., _] = word.to_le_bytes();
        bytes
    }
}
