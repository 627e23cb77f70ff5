//! A filter that passes ordinary records in bulk.
//!
//! It never refuses anything. What it does not pass goes to the exact checks, which are the
//! rule. The loops are written in lanes, so that the compiler turns them into the vector
//! instructions that every x86-64 and AArch64 processor has.

use core::mem::offset_of;

use super::Record;
use super::record::{TOP_MASK, USUAL_TOPS};
use super::sizes::{MAX_ACTORS, RECORD_LEN};

/// How many records to offer at once. One odd record sends this many down the slow path.
pub(super) const BATCH: usize = 256;

const LANES: usize = 8;
type Lanes = [u16; LANES];

/// Two overlapping loads put the tops of all six floats into six different lanes.
const X_AND_Y: usize = offset_of!(Record, pose) + 4;
const Z_AND_ANGLES: usize = offset_of!(Record, pose) + 22;
const MASKS: [Lanes; 2] =
    [[0, TOP_MASK, 0, 0, 0, TOP_MASK, 0, 0], [TOP_MASK, 0, TOP_MASK, 0, TOP_MASK, 0, TOP_MASK, 0]];

#[inline(always)]
fn top(record: &Record, masks: &[Lanes; 2], lane: usize) -> u16 {
    let bytes: &[u8; RECORD_LEN] = zerocopy::transmute_ref!(record);
    let (a, b) = (X_AND_Y + 2 * lane, Z_AND_ANGLES + 2 * lane);
    u16::from_le_bytes([bytes[a], bytes[a + 1]]) & masks[0][lane]
        | u16::from_le_bytes([bytes[b], bytes[b + 1]]) & masks[1][lane]
}

/// Maps zero to the highest signed value and keeps the order of all other tops, so that a signed
/// minimum finds the lowest top that is not zero.
#[inline(always)]
const fn zero_last(top: u16) -> i16 {
    top.wrapping_add(TOP_MASK) as i16
}

/// The index, with the flags as its upper half so that one comparison covers both.
#[inline(always)]
fn key(record: &Record) -> u64 {
    u64::from(record.index.get()) | u64::from(record.flags.get()) << 32
}

struct Extremes {
    highest: [i16; LANES],
    lowest: [i16; LANES],
    reserved: u32,
}

impl Extremes {
    /// Takes two records at a time, so that no step waits for the result of the one before.
    #[inline(always)]
    fn note(&mut self, a: &Record, b: &Record, masks: &[Lanes; 2]) {
        self.reserved |= a.reserved.get() | b.reserved.get();
        for lane in 0..LANES {
            let (a, b) = (top(a, masks, lane), top(b, masks, lane));
            self.highest[lane] = self.highest[lane].max((a as i16).max(b as i16));
            self.lowest[lane] = self.lowest[lane].min(zero_last(a).min(zero_last(b)));
        }
    }

    #[inline(always)]
    fn are_usual(&self) -> bool {
        let mut usual = true;
        for lane in 0..LANES {
            usual &= self.highest[lane] < USUAL_TOPS.end as i16;
            usual &= self.lowest[lane] >= zero_last(USUAL_TOPS.start);
        }
        usual && self.reserved == 0
    }
}

/// Whether every record is sound, has usual numbers, and has a higher index than the one before.
#[inline(never)]
pub(super) fn passes(records: &[Record]) -> bool {
    let Some((first, rest)) = records.split_first() else { return true };
    let (pairs, odd) = rest.as_chunks();
    // A compiler that sees the masks drops the unused lanes, and then loads the rest one by one.
    let masks = *core::hint::black_box(&MASKS);
    let mut extremes = Extremes { highest: [0; LANES], lowest: [i16::MAX; LANES], reserved: 0 };
    extremes.note(first, odd.first().unwrap_or(first), &masks);

    let mut previous = key(first);
    for [a, b] in pairs {
        if key(a) <= previous || key(b) <= key(a) {
            return false;
        }
        previous = key(b);
        extremes.note(a, b, &masks);
    }
    let last = odd.first().map_or(previous, key);
    extremes.are_usual() && (odd.is_empty() || previous < last) && last < MAX_ACTORS as u64
}

#[cfg(test)]
mod tests {
    use zerocopy::IntoBytes;

    use super::*;
    use crate::stream::{ActorIndex, Pose};

    #[test]
    fn agrees_with_the_rule_on_every_value_of_every_byte() {
        let pose = Pose { location: [1.0, -2.0, 0.0], rotation: [-0.0, 5.0, -6.0] };
        let usual: [Record; 5] =
            core::array::from_fn(|n| Record::new(ActorIndex(n as u16 * 3), pose));
        assert!(passes(&usual));
        for at in 0..size_of_val(&usual) {
            for byte in 0..=u8::MAX {
                let mut records = usual;
                records.as_mut_bytes()[at] = byte;
                for records in [&records[..], &records[1..]] {
                    let expected = records.iter().all(Record::is_usual)
                        && records.is_sorted_by(|a, b| a.index < b.index);
                    assert_eq!(passes(records), expected, "byte {at} set to {byte}");
                }
            }
        }
    }
}
