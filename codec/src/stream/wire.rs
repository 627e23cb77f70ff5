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
use super::signature::{Signature, V1, begins_as_signature, find, find_signature};
use super::sizes::{HEADER_LEN, MAX_ACTORS, RECORD_LEN};
use super::{Cause, Clocks, Epoch, Flags, Header, Revision, SessionId};
use crate::arith::HAS_VECTORS;
use crate::io::aligned;

/// Like [`find_signature`]. Where that is faster, it passes over whole headers that break a rule.
pub(super) fn find_header(bytes: &[u8], starts: Range<usize>) -> Option<usize> {
    if !HAS_VECTORS {
        return find_signature(bytes, starts);
    }
    find(bytes, starts, |rest| match RawHeader::ref_from_prefix(rest) {
        Ok((header, _)) => header.check().is_ok(),
        Err(_) => begins_as_signature(rest),
    })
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

const _: () = assert!(size_of::<RawHeader>() == HEADER_LEN);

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
