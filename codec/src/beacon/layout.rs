//! The fields of a frame of poses. `docs/beacon-format.md` has each.
//!
//! ```text
//! run:32 time:24 jumps:2 length:4 turn:4 first:14 is_last:1 has_marks:1 has_rest:1 [rest:8]
//! gamma(entries + 1)   [least values]   [widths]   entry*   [gamma(tail + 1)]
//! ```

use super::grid::{CHANNELS, Grid};
use crate::frame::words::{Fields, Pen};

/// The beacon's clock counts `2^TICK_BITS` µs.
pub const TICK_BITS: u32 = 6;
/// And wraps at `2^TIME_BITS` ticks, which is 18 minutes.
pub const TIME_BITS: u32 = 24;
/// No frame claims a longer rest, in ticks.
pub(crate) const LONGEST_REST: u32 = 1 << (TIME_BITS - 2);

const SMALL_FIELDS_LEN: u32 = 2 + 4 + 4 + 14 + 3;
/// Up to the rest, which not every frame has.
pub(super) const HEAD_LEN: u32 = 32 + TIME_BITS + SMALL_FIELDS_LEN;
pub(super) const REST_LEN: u32 = 8;
/// The bits of the number of bit pairs in a least coordinate.
pub(super) const PAIRS_LEN: u32 = 5;
pub(super) const WIDTH_LENS: [u8; CHANNELS] = [6, 6, 6, 5, 5, 5, 2];
pub(super) const WIDTHS_LEN: u32 = 3 * 6 + 3 * 5 + 2;

/// All that comes before the least values.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Head {
    pub(crate) run: u32,
    pub(crate) time: u32,
    /// The fields from `jumps` to `has_rest`, as they are sent.
    small: u32,
    /// For how many ticks the actors that the range does not list have not changed.
    pub(crate) rest: u32,
    pub(crate) entries: u32,
}

const IS_LAST: u32 = 1 << 24;
const HAS_MARKS: u32 = 1 << 25;
const HAS_REST: u32 = 1 << 26;

impl Head {
    /// With no entries.
    pub(crate) const fn new(run: u32, ticks: u32, jumps: u8, grid: Grid, first: usize) -> Self {
        let small = (jumps & 3) as u32 | (grid.length as u32) << 2 | (grid.turn as u32) << 6;
        let time = ticks % (1 << TIME_BITS);
        Self { run, time, small: small | (first as u32) << 10, rest: 0, entries: 0 }
    }

    pub(crate) fn set_flags(&mut self, is_last: bool, has_marks: bool, has_rest: bool) {
        let flag = |is_set: bool, flag| u32::from(is_set) * flag;
        self.small |=
            flag(is_last, IS_LAST) | flag(has_marks, HAS_MARKS) | flag(has_rest, HAS_REST);
    }

    pub(crate) const fn jumps(&self) -> u8 {
        self.small as u8 & 3
    }

    pub(crate) const fn grid(&self) -> Grid {
        Grid { length: (self.small >> 2) as u8 & 15, turn: (self.small >> 6) as u8 & 15 }
    }

    pub(crate) const fn first(&self) -> u32 {
        self.small >> 10 & 0x3FFF
    }

    pub(crate) const fn is_last(&self) -> bool {
        self.small & IS_LAST != 0
    }

    /// Some entry is no pose.
    pub(crate) const fn has_marks(&self) -> bool {
        self.small & HAS_MARKS != 0
    }

    pub(crate) const fn has_rest(&self) -> bool {
        self.small & HAS_REST != 0
    }

    #[inline(always)]
    pub(crate) fn write(&self, pen: &mut Pen<'_>) {
        pen.put(self.run, 32);
        pen.put(self.time, TIME_BITS);
        pen.put(self.small, SMALL_FIELDS_LEN);
        if self.has_rest() {
            // Rounding down claims less.
            let (mut ticks, mut exponent) = (self.rest.min(LONGEST_REST), 0);
            while ticks >= 16 {
                (ticks, exponent) = (ticks >> 1, exponent + 1);
            }
            pen.put(exponent * 8 + ticks, REST_LEN);
        }
        pen.count(self.entries);
    }

    #[cfg_attr(target_os = "none", inline(never))]
    pub(crate) fn read(&mut self, fields: &mut Fields<'_>) {
        self.run = fields.take(32);
        self.time = fields.take(TIME_BITS);
        self.small = fields.take(SMALL_FIELDS_LEN);
        self.rest = match if self.has_rest() { fields.take(REST_LEN) } else { 0 } {
            code @ 0..8 => code,
            code => (8 + code % 8) << (code / 8 - 1).min(TIME_BITS - 5),
        };
        self.entries = fields.count();
    }
}

/// What is added to a least coordinate of `len` bits: half their range.
#[inline]
pub(super) const fn offset(len: u32) -> i64 {
    crate::arith::join(
        1u32.unbounded_shl(len.wrapping_sub(33)),
        1u32.unbounded_shl(len.wrapping_sub(1)),
    ) as i64
}
