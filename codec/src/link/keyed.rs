//! What a keyed wire reads of a frame of motion before it lets the frame through.

use super::header::{Anchor, Headers};
use super::prefix::Prefix;
use crate::beacon::{Stamp, TICK_BITS, run_of};
use crate::frame::bits::Reader;
use crate::stream::Header;

/// What the frame says of the one before.
pub(crate) fn chain_of(payload: &[u8]) -> Option<u32> {
    Prefix::parse(payload).map(|(prefix, _)| prefix.chain)
}

/// What the frame after one with this checksum says of it.
pub(crate) const fn chain_after(checksum: u32) -> u32 {
    Prefix::chain_after(checksum)
}

/// The run and the time of the anchor that the frame begins, if it begins one.
pub(crate) fn anchor_stamp(payload: &[u8]) -> Option<(u32, Stamp)> {
    let (_, packed) = Prefix::parse(payload).filter(|(prefix, _)| prefix.is_anchor)?;
    let (mut reader, mut headers) = (Reader::new(packed, 0), Headers::NONE);
    let epoch = Anchor::read(&mut reader).epoch;
    headers.read(&mut { Header::ZERO }, &mut reader);
    let run = run_of(epoch.session);
    Some((run, Stamp::new(run, headers.monotonic_micros() >> TICK_BITS)))
}
