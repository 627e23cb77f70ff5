//! One actor's pose, held in its wire layout, and every rule that it can break.
//!
//! ```text
//! 0 index   4 flags (zero)   8 x   16 y   24 z   32 roll   36 pitch   40 yaw   44 zero
//! ```
//!
//! Floats are handled as bit patterns, so checking them links no floating-point routine.

use core::fmt;

use zerocopy::little_endian::{U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use super::signature::find_signature;
use super::sizes::{MAX_ACTORS, RECORD_LEN, records_in};
use super::{ActorIndex, Pose, RecordError};
use crate::arith::{IS_SMALL_CORE, each};
use crate::storage::slot;

/// The 15 bits below a float's sign: its exponent and the first bits of its fraction.
#[inline]
pub(super) fn top<const N: usize>(float: &impl AsRef<[u8; N]>) -> u16 {
    let bytes = float.as_ref();
    u16::from_le_bytes([bytes[N - 2], bytes[N - 1]]) & TOP_MASK
}

pub(super) const TOP_MASK: u16 = 0x7FFF;
pub(super) const F64_INFINITE: u16 = 0x7FF0;
const F32_INFINITE: u16 = 0x7F80;

/// The tops, other than zero, that real poses have: 10⁻²⁹⁸ to 10⁷² cm, and 10⁻³⁷ to 10⁹ degrees.
///
/// A record that keeps every rule can hold a signature only among its floats, and wherever one
/// lies it puts some top outside this range. So records inside it need no search.
pub(super) const USUAL_TOPS: core::ops::Range<u16> = 0x0200..0x4F00;

/// [`Record::is_usual`], for a record whose n-th word `word` gives.
#[inline(always)]
fn are_usual(word: impl Fn(usize) -> u32) -> bool {
    const LEAST: u32 = (USUAL_TOPS.start as u32) << 17;
    const SPAN: u32 = ((USUAL_TOPS.end - USUAL_TOPS.start) as u32) << 17;
    if (word(0) / MAX_ACTORS as u32) | word(1) | word(11) != 0 {
        return false;
    }
    each!(|n in 6| {
        let size = word([3, 5, 7, 8, 9, 10][n]) << 1;
        if size.wrapping_sub(LEAST) >= SPAN && !is_zero(size) {
            return false;
        }
    });
    true
}

/// Marked so that a float in the range is not asked this too.
#[cold]
#[inline(always)]
const fn is_zero(size: u32) -> bool {
    size >> 17 == 0
}

#[derive(Clone, Copy, PartialEq, Eq, FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub(super) struct RawPose {
    location: [U64; 3],
    rotation: [U32; 3],
}

impl RawPose {
    #[inline]
    pub(super) fn new(pose: &Pose) -> Self {
        let ([x, y, z], [roll, pitch, yaw]) = (pose.location, pose.rotation);
        let (wide, narrow) = (|n: f64| n.to_bits().into(), |n: f32| n.to_bits().into());
        Self {
            location: [wide(x), wide(y), wide(z)],
            rotation: [narrow(roll), narrow(pitch), narrow(yaw)],
        }
    }

    #[inline]
    pub(super) fn value(&self) -> Pose {
        let ([x, y, z], [roll, pitch, yaw]) = (self.location, self.rotation);
        let (wide, narrow) = (|n: U64| f64::from_bits(n.get()), |n: U32| f32::from_bits(n.get()));
        Pose {
            location: [wide(x), wide(y), wide(z)],
            rotation: [narrow(roll), narrow(pitch), narrow(yaw)],
        }
    }
}

/// One actor's pose in a packet.
///
/// It is held exactly as on the wire, so a packet's records are read in place at any alignment
/// and on any byte order, and a slice of them is encoded by one copy. Records are equal when their
/// bits are.
#[derive(Clone, Copy, PartialEq, Eq, FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(from = "Fields", into = "Fields"))]
#[repr(C)]
pub struct Record {
    pub(super) index: U32,
    pub(super) flags: U32,
    pub(super) pose: RawPose,
    pub(super) reserved: U32,
}

slot!(RawPose, Record);
const _: () = assert!(size_of::<Record>() == RECORD_LEN);

impl Record {
    /// Any values fit. They are checked when the record is encoded.
    #[inline]
    pub fn new(index: ActorIndex, pose: Pose) -> Self {
        Self::from_raw(index, RawPose::new(&pose))
    }

    /// Which actor.
    #[inline]
    pub fn index(&self) -> ActorIndex {
        let [low, high, ..] = self.index.to_bytes();
        ActorIndex(u16::from_le_bytes([low, high]))
    }

    /// Where it is.
    #[inline]
    pub fn pose(&self) -> Pose {
        self.pose.value()
    }

    #[inline]
    pub(super) fn from_raw(index: ActorIndex, pose: RawPose) -> Self {
        Self { index: u32::from(index.0).into(), flags: U32::ZERO, pose, reserved: U32::ZERO }
    }

    /// The whole records at the front of `bytes`, up to a packet's worth.
    #[inline]
    pub(super) fn all_in(bytes: &[u8]) -> &[Self] {
        <[Self]>::ref_from_prefix_with_elems(bytes, records_in(bytes.len()))
            .map_or(&[], |(records, _)| records)
    }

    /// Whether the record is sound, and has no number that could be the bytes of a header.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn is_usual(&self) -> bool {
        match AlignedRecord::ref_from_bytes(self.as_bytes()) {
            Ok(record) if IS_SMALL_CORE => record.is_usual(),
            _ => self.is_usual_anywhere(),
        }
    }

    #[cfg_attr(target_has_atomic = "32", inline(always))]
    #[cfg_attr(not(target_has_atomic = "32"), inline(never))]
    fn is_usual_anywhere(&self) -> bool {
        let words: &[U32; RECORD_LEN / 4] = zerocopy::transmute_ref!(self);
        are_usual(
            #[inline(always)]
            |n| words[n].get(),
        )
    }

    /// Checks every field in wire order.
    pub(super) fn check(&self) -> Result<(), RecordError> {
        if self.index >= MAX_ACTORS as u32 {
            Err(RecordError::Index)
        } else if self.flags != 0 {
            Err(RecordError::Flags)
        } else if self.pose.location.iter().any(|float| top(float) >= F64_INFINITE) {
            Err(RecordError::Location)
        } else if self.pose.rotation.iter().any(|float| top(float) >= F32_INFINITE) {
            Err(RecordError::Rotation)
        } else if self.reserved != 0 {
            Err(RecordError::Reserved)
        } else {
            Ok(())
        }
    }

    #[inline]
    pub(super) fn check_for_writing(&self) -> Result<(), RecordError> {
        if self.is_usual() {
            return Ok(());
        }
        self.check()?;
        find_signature(self.as_bytes(), 0..RECORD_LEN)
            .map_or(Ok(()), |_| Err(RecordError::SpellsHeader))
    }
}

/// A [`Record`] that lies on a word, so that a microcontroller reads it several words at a time.
#[derive(FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
pub(crate) struct AlignedRecord([u32; RECORD_LEN / 4]);

impl AlignedRecord {
    #[inline(always)]
    pub(crate) const fn index(&self) -> u16 {
        u32::from_le(self.0[0]) as u16
    }

    #[inline(always)]
    pub(crate) fn record(&self) -> &Record {
        zerocopy::transmute_ref!(self)
    }

    /// The pose, as it was on the wire.
    #[inline(always)]
    pub(crate) const fn pose_words(&self) -> &[u32; 9] {
        let [_, _, pose @ .., _] = &self.0;
        pose
    }

    #[inline(always)]
    pub(super) fn is_usual(&self) -> bool {
        are_usual(
            #[inline(always)]
            |n| u32::from_le(self.0[n]),
        )
    }
}

impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Record").field("index", &self.index()).field("pose", &self.pose()).finish()
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Record {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "Record {{ index: {}, pose: {} }}", self.index(), self.pose());
    }
}

#[cfg(feature = "serde")]
#[derive(serde::Serialize, serde::Deserialize)]
#[serde(rename = "Record")]
struct Fields {
    index: ActorIndex,
    pose: Pose,
}

#[cfg(feature = "serde")]
impl From<Record> for Fields {
    fn from(record: Record) -> Self {
        Self { index: record.index(), pose: record.pose() }
    }
}

#[cfg(feature = "serde")]
impl From<Fields> for Record {
    fn from(fields: Fields) -> Self {
        Self::new(fields.index, fields.pose)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stream::signature::SIGNATURE;

    #[test]
    fn a_usual_record_keeps_every_rule() {
        for at in 0..RECORD_LEN - 1 {
            for word in (0..=u16::MAX).step_by(8) {
                let mut record = Record::new(ActorIndex(0), Pose::default());
                record.as_mut_bytes()[at..at + 2].copy_from_slice(&word.to_le_bytes());
                assert!(!record.is_usual() || record.check().is_ok(), "{word:#x} at {at}");
            }
        }
    }

    #[test]
    fn a_signature_anywhere_in_a_record_breaks_a_rule_or_is_absurd() {
        let pose = Pose { location: [1.0, -2.0, 3.0], rotation: [4.0, 5.0, -6.0] };
        for pose in [pose, Pose::default()] {
            let usual = Record::new(ActorIndex(1), pose);
            assert!(usual.is_usual());
            for at in 0..RECORD_LEN {
                let mut record = usual;
                for (byte, new) in record.as_mut_bytes()[at..].iter_mut().zip(SIGNATURE) {
                    *byte = new;
                }
                assert!(!record.is_usual(), "signature at {at}");
            }
        }
    }
}
