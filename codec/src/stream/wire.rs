//! The header's layout, and every rule that one header can break.
//!
//! All numbers are little-endian, and nothing is aligned.
//!
//! ```text
//!  0 "USOT"   4 version   6 header length   8 record length   10 flags
//! 12 record count   16 payload length   20 zero   24 sequence
//! 32 world seconds   40 monotonic ms   48 session id   64 catalog revision
//! 72 sampled   76 changed   80 replacements   84 sampling µs   88 zero
//! ```

use core::ops::Range;

use zerocopy::little_endian::{U16, U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use super::record::{F64_INFINITE, top};
use super::{Cause, Clocks, Epoch, Flags, Header, Record, Revision, SessionId, screen};
use crate::io::{aligned, len_to, may_begin_with};

/// The most actors in a catalog, and the most records in a packet.
pub const MAX_ACTORS: usize = 16_384;
/// The length of a header, in bytes.
pub const HEADER_LEN: usize = size_of::<RawHeader>();
/// The length of a record, in bytes.
pub const RECORD_LEN: usize = size_of::<Record>();

/// The length of a packet of `records` records, in bytes.
pub const fn packet_len(records: usize) -> usize {
    HEADER_LEN + records * RECORD_LEN
}

/// How many whole records `len` bytes hold, up to [`MAX_ACTORS`]. A Cortex-M0 cannot divide.
#[inline]
pub(super) fn records_in(len: usize) -> usize {
    const THIRD: u32 = (1u32 << 17).div_ceil(3);
    let sixteens = (len.min(MAX_ACTORS * RECORD_LEN) / 16) as u32;
    ((sixteens * THIRD) >> 17) as usize
}

pub(super) const MAGIC: [u8; 4] = *b"USOT";

/// The bytes that every header begins with.
#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
struct Signature {
    magic: [u8; 4],
    version: U16,
    header_len: U16,
    record_len: U16,
}

const V1: Signature = Signature {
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

/// Like [`find_signature`]. Where that is faster, it passes over whole headers that break a rule.
pub(super) fn find_header(bytes: &[u8], starts: Range<usize>) -> Option<usize> {
    if !screen::ENABLED {
        return find_signature(bytes, starts);
    }
    find(bytes, starts, |rest| match RawHeader::ref_from_prefix(rest) {
        Ok((header, _)) => header.check().is_ok(),
        Err(_) => begins_as_signature(rest),
    })
}

#[inline(always)]
fn begins_as_signature(bytes: &[u8]) -> bool {
    may_begin_with(bytes, &SIGNATURE)
}

/// Asks `is_it` only where the magic may begin. The end of `bytes` always counts.
#[inline(always)]
fn find(bytes: &[u8], mut starts: Range<usize>, is_it: impl Fn(&[u8]) -> bool) -> Option<usize> {
    let is_at = |&at: &usize| bytes.get(at..).is_some_and(&is_it);
    while screen::ENABLED
        && !starts.is_empty()
        && let Some(block) = bytes.get(starts.start..).and_then(<[u8]>::first_chunk)
    {
        let mut places = screen::magic_places(block);
        while places != 0 {
            let at = starts.start + places.trailing_zeros() as usize;
            if at < starts.end && is_at(&at) {
                return Some(at);
            }
            places &= places - 1;
        }
        starts.start += screen::BLOCK;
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

#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub(super) struct RawHeader {
    signature: Signature,
    flags: U16,
    record_count: U32,
    payload_len: U32,
    reserved: U32,
    sequence: U64,
    world_seconds: U64,
    monotonic_ms: U64,
    session: [u8; 16],
    revision: U64,
    actors_sampled: U32,
    actors_changed: U32,
    replacements: U32,
    sampling_micros: U32,
    reserved_end: U64,
}

impl RawHeader {
    pub(super) fn new(header: &Header, records: usize) -> Self {
        let records = u32::try_from(records).unwrap_or(u32::MAX);
        Self {
            signature: V1,
            flags: header.flags.0.into(),
            record_count: records.into(),
            payload_len: records.wrapping_mul(RECORD_LEN as u32).into(),
            reserved: U32::ZERO,
            sequence: header.sequence.into(),
            world_seconds: header.clocks.world_seconds.to_bits().into(),
            monotonic_ms: header.clocks.monotonic_ms.to_bits().into(),
            session: header.epoch.session.0,
            revision: header.epoch.revision.0.into(),
            actors_sampled: header.actors_sampled.into(),
            actors_changed: header.actors_changed.into(),
            replacements: header.replacements.into(),
            sampling_micros: header.sampling_micros.into(),
            reserved_end: U64::ZERO,
        }
    }

    #[inline]
    pub(super) fn value(&self) -> Header {
        let raw = &aligned(self).0;
        Header {
            epoch: Epoch {
                session: SessionId(raw.session),
                revision: Revision(raw.revision.get()),
            },
            sequence: raw.sequence.get(),
            flags: Flags(raw.flags.get()),
            clocks: Clocks {
                world_seconds: f64::from_bits(raw.world_seconds.get()),
                monotonic_ms: f64::from_bits(raw.monotonic_ms.get()),
            },
            actors_sampled: raw.actors_sampled.get(),
            actors_changed: raw.actors_changed.get(),
            replacements: raw.replacements.get(),
            sampling_micros: raw.sampling_micros.get(),
        }
    }

    /// Checks every field in wire order, and gives the record count.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn check(&self) -> Result<usize, Cause> {
        let raw = &aligned(self).0;
        let Signature { magic, version, header_len, record_len } = raw.signature;
        let count = raw.record_count.get();
        if magic != V1.magic {
            Err(Cause::Magic)
        } else if version != V1.version {
            Err(Cause::Version(version.get()))
        } else if header_len != V1.header_len {
            Err(Cause::HeaderLength(header_len.get()))
        } else if record_len != V1.record_len {
            Err(Cause::RecordLength(record_len.get()))
        } else if count > MAX_ACTORS as u32 {
            Err(Cause::RecordCount(count))
        } else if raw.payload_len != count * RECORD_LEN as u32 {
            Err(Cause::PayloadLength(raw.payload_len.get()))
        } else if raw.reserved != 0 || raw.reserved_end != 0 {
            Err(Cause::Reserved)
        } else if top(&raw.world_seconds).max(top(&raw.monotonic_ms)) >= F64_INFINITE {
            Err(Cause::Clock)
        } else {
            Ok(count as usize)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_are_counted_as_by_division() {
        for len in (0..=packet_len(MAX_ACTORS)).chain([usize::MAX]) {
            assert_eq!(records_in(len), MAX_ACTORS.min(len / RECORD_LEN));
        }
    }
}
