//! Finding the bytes that a header begins with.

use core::ops::Range;

use zerocopy::little_endian::U16;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use super::sizes::{HEADER_LEN, RECORD_LEN};
use crate::arith::HAS_VECTORS;
use crate::io::{len_to, may_begin_with};

pub(super) const MAGIC: [u8; 4] = *b"USOT";

/// The bytes that every header begins with.
#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub(super) struct Signature {
    pub(super) magic: [u8; 4],
    pub(super) version: U16,
    pub(super) header_len: U16,
    pub(super) record_len: U16,
}

pub(super) const V1: Signature = Signature {
    magic: MAGIC,
    version: U16::new(1),
    header_len: U16::new(HEADER_LEN as u16),
    record_len: U16::new(RECORD_LEN as u16),
};

/// The bytes that every header of version 1 begins with, by which a stream is recognised.
pub const SIGNATURE: [u8; 10] = zerocopy::transmute!(V1);

/// The first of `starts` at which `bytes` holds a signature, or ends in the beginning of one.
pub(super) fn find_signature(bytes: &[u8], starts: Range<usize>) -> Option<usize> {
    find(bytes, starts, begins_as_signature)
}

#[inline(always)]
pub(super) fn begins_as_signature(bytes: &[u8]) -> bool {
    may_begin_with(bytes, &SIGNATURE)
}

/// Asks `is_it` only where the magic may begin. The end of `bytes` always counts.
#[inline(always)]
pub(super) fn find(
    bytes: &[u8],
    mut starts: Range<usize>,
    is_it: impl Fn(&[u8]) -> bool,
) -> Option<usize> {
    let is_at = |&at: &usize| bytes.get(at..).is_some_and(&is_it);
    while HAS_VECTORS
        && !starts.is_empty()
        && let Some(block) = bytes.get(starts.start..).and_then(<[u8]>::first_chunk)
    {
        let mut places = magic_places(block);
        while places != 0 {
            let at = starts.start + places.trailing_zeros() as usize;
            if at < starts.end && is_at(&at) {
                return Some(at);
            }
            places &= places - 1;
        }
        starts.start += BLOCK;
    }
    while let Some(rest @ [_, ..]) = bytes.get(starts.start..starts.end.min(bytes.len())) {
        let skipped = len_to(MAGIC[0], rest);
        starts.start += skipped;
        if skipped < rest.len() && is_at(&starts.start) {
            return Some(starts.start);
        }
        starts.start += usize::from(skipped < rest.len());
    }
    Some(bytes.len()).filter(|end| starts.contains(end))
}

/// How many positions [`magic_places`] covers.
const BLOCK: usize = 32;

/// A bit for each of the first [`BLOCK`] positions at which the magic begins.
#[inline(always)]
fn magic_places(bytes: &[u8; BLOCK + MAGIC.len()]) -> u32 {
    /// Moves the lowest bit of each of eight bytes into the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let is_pair =
        |at: usize, n: usize| (bytes[at + n] == MAGIC[n]) & (bytes[at + n + 1] == MAGIC[n + 1]);
    if !(0..BLOCK).fold(false, |any, at| any | is_pair(at, 0)) {
        return 0;
    }
    let mut found = [0u8; BLOCK];
    for (at, found) in found.iter_mut().enumerate() {
        *found = u8::from(is_pair(at, 0) & is_pair(at, 2));
    }
    let gather = |flags: &[u8; 8]| (u64::from_le_bytes(*flags).wrapping_mul(GATHER) >> 56) as u32;
    found.as_chunks().0.iter().rev().fold(0, |places, flags| places << 8 | gather(flags))
}
