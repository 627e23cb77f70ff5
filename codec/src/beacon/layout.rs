//! The bits of a frame of poses. `docs/beacon-format.md` has each field.
//!
//! ```text
//! run:32 time:24 jumps:2 length:4 turn:4 first:14 is_last:1 has_marks:1 has_rest:1 [rest:8]
//! gamma(entries + 1)   [least values]   [widths]   entry*   [gamma(tail + 1)]
//! ```

use super::grid::{Grid, Steps};
use crate::arith::{bit_len, each, join, normalise};
use crate::frame::bits::{Reader, Writer};

/// The beacon's clock counts `2^TICK_BITS` µs.
pub const TICK_BITS: u32 = 6;
/// And wraps at `2^TIME_BITS` ticks, which is 18 minutes.
pub const TIME_BITS: u32 = 24;

const INDEX_LEN: u32 = 14;
const HEAD_LEN: u32 = 32 + TIME_BITS + 2 + 4 + 4 + INDEX_LEN + 3;
const REST_LEN: u32 = 8;
/// The bits of the number of bit pairs in a least coordinate.
const PAIRS_LEN: u32 = 5;
const LOCATION_WIDTH_LEN: u32 = 6;
const TURN_WIDTH_LENS: [u32; 4] = [5, 5, 5, 2];
const TURN_WIDTHS_LEN: u32 = 17;
const WIDTHS_LEN: u32 = 3 * LOCATION_WIDTH_LEN + TURN_WIDTHS_LEN;

#[inline]
const fn gamma_len(n: u32) -> u32 {
    if n < 2 { 1 } else { 2 * bit_len(n) - 1 }
}

/// All that comes before the least values.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Head {
    pub(crate) run: u32,
    pub(crate) time: u32,
    pub(crate) jumps: u8,
    pub(crate) grid: Grid,
    pub(crate) first: u16,
    pub(crate) is_last: bool,
    /// Some entry is no pose.
    pub(crate) has_marks: bool,
    /// For how many ticks the actors that the range does not list have not changed, if it has any.
    pub(crate) rest: Option<u32>,
    pub(crate) entries: u32,
}

impl Head {
    pub(crate) const BLANK: Self = Self {
        run: 0,
        time: 0,
        jumps: 0,
        grid: Grid { length: 0, turn: 0 },
        first: 0,
        is_last: false,
        has_marks: false,
        rest: None,
        entries: 0,
    };

    pub(crate) fn write(&self, writer: &mut Writer<'_>) {
        writer.bits(self.run.into(), 32);
        writer.bits(self.time.into(), TIME_BITS);
        let Grid { length, turn } = self.grid;
        let small = u32::from(self.jumps & 3) | u32::from(length) << 2 | u32::from(turn) << 6;
        writer.bits((small | u32::from(self.first) << 10).into(), 10 + INDEX_LEN);
        let flags = u8::from(self.is_last) | u8::from(self.has_marks) << 1;
        writer.bits((flags | u8::from(self.rest.is_some()) << 2).into(), 3);
        if let Some(ticks) = self.rest {
            // Rounding down claims less.
            let (mut ticks, mut exponent) = (ticks.min(1 << (TIME_BITS - 2)), 0);
            while ticks >= 16 {
                (ticks, exponent) = (ticks >> 1, exponent + 1);
            }
            writer.bits((exponent * 8 + ticks).into(), REST_LEN);
        }
        writer.gamma(self.entries + 1);
    }

    pub(super) fn read(reader: &mut Reader<'_>) -> Self {
        let run = reader.short(16) | reader.short(16) << 16;
        let (time, small) = (reader.short(TIME_BITS), reader.short(10 + INDEX_LEN));
        let flags = reader.short(3);
        let rest = (flags & 4 != 0).then(|| match reader.short(REST_LEN) {
            code @ 0..8 => code,
            code => (8 + code % 8) << (code / 8 - 1).min(TIME_BITS - 5),
        });
        Self {
            run,
            time,
            jumps: small as u8 & 3,
            grid: Grid { length: (small >> 2) as u8 & 15, turn: (small >> 6) as u8 & 15 },
            first: (small >> 10) as u16,
            is_last: flags & 1 != 0,
            has_marks: flags & 2 != 0,
            rest,
            entries: reader.gamma() - 1,
        }
    }
}

/// The least value of each channel in a frame, and the bits that its poses take above that.
#[derive(Clone, Copy)]
pub(crate) struct Basis {
    least: Steps,
    location_widths: [u8; 3],
    turn_widths: [u8; 4],
}

impl Basis {
    pub(crate) const NONE: Self =
        Self { least: Steps::ZERO, location_widths: [0; 3], turn_widths: [0; 4] };

    /// The bits of one pose.
    pub(super) fn pose_len(&self) -> u32 {
        let ([a, b, c], [d, e, f, g]) = (self.location_widths, self.turn_widths);
        u32::from(a + b + c) + u32::from(d + e + f + g)
    }

    pub(super) fn read(head: &Head, reader: &mut Reader<'_>) -> Self {
        // A field that the frame lacks is read as one of no bits.
        let (once, twice) = (u32::from(head.entries > 0), u32::from(head.entries > 1));
        let len = 2 * reader.short(once * PAIRS_LEN);
        let (offset, ratio_len) = (offset(len), once * head.grid.ratio_len());
        let location = [(); 3].map(|()| (reader.bits(len) as i64).wrapping_sub(offset));
        let [a, b, rest] = each!(|n in 3| reader.short(ratio_len + once * [0, 0, 2][n]));
        let turn = [a, b, rest & !u32::MAX.wrapping_shl(ratio_len), rest.wrapping_shr(ratio_len)];
        let widths = reader.short(twice * 3 * LOCATION_WIDTH_LEN);
        let location_widths =
            each!(|n in 3| (widths >> (n as u32 * LOCATION_WIDTH_LEN)) as u8 & 63);
        let widths = reader.short(twice * TURN_WIDTHS_LEN);
        let turn_widths = each!(|n in 4| (widths >> (n as u32 * TURN_WIDTH_LENS[0])) as u8 & 31);
        Self { least: Steps { location, turn }, location_widths, turn_widths }
    }

    /// No ratio is wider than the widest that a grid has.
    pub(super) fn is_sound(&self) -> bool {
        let [a, b, c, _] = self.turn_widths;
        a <= 21 && b <= 21 && c <= 21
    }

    #[inline(always)]
    pub(super) fn read_pose(&self, mut reader: Reader<'_>) -> Steps {
        let location = each!(|n in 3| {
            let above = match self.location_widths[n].into() {
                width @ 0..=24 => reader.short_inline(width).into(),
                width => reader.aside(|reader| reader.bits(width)),
            };
            self.least.location[n].wrapping_add_unsigned(above)
        });
        let [first, second, third, last] = each!(|n in 4| u32::from(self.turn_widths[n]));
        let (a, b, rest) = (
            reader.short_inline(first),
            reader.short_inline(second),
            reader.short_inline(third + last),
        );
        let above = [a, b, rest & !u32::MAX.wrapping_shl(third), rest.wrapping_shr(third)];
        let turn = each!(|n in 4| self.least.turn[n] + above[n]);
        Steps { location, turn }
    }
}

/// What is added to a least coordinate of `len` bits: half their range.
#[inline]
const fn offset(len: u32) -> i64 {
    join(1u32.unbounded_shl(len.wrapping_sub(33)), 1u32.unbounded_shl(len.wrapping_sub(1))) as i64
}

const fn turn_lens(grid: Grid) -> [u32; 4] {
    [grid.ratio_len(), grid.ratio_len(), grid.ratio_len(), 2]
}

/// What the entries of a frame that is being planned need.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub(crate) entries: u32,
    poses: u32,
    /// Of the gaps before the entries.
    gaps_len: u32,
    /// Of a least coordinate.
    least_len: u32,
    pose_len: u32,
}

/// What its poses span.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub(crate) basis: Basis,
    most: Steps,
}

impl Bounds {
    pub(crate) const NONE: Self = Self { basis: Basis::NONE, most: Steps::ZERO };
}

/// Makes room for the least coordinate `least` in `len` bits.
#[inline]
fn widen_least(least: i64, len: &mut u32) {
    let (_, needs) = normalise(((least ^ least >> 63) << 1 | i64::from(least != 0)) as u64);
    *len = needs.next_multiple_of(2).max(*len);
}

impl Extent {
    pub(crate) const EMPTY: Self =
        Self { entries: 0, poses: 0, gaps_len: 0, least_len: 0, pose_len: 0 };

    /// Adds an entry behind `gap` actors at rest. It is a mark unless it has a pose.
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "with iterators a bounds check stays")]
    pub(crate) fn add(&mut self, bounds: &mut Bounds, gap: u32, pose: Option<&Steps>) {
        self.entries += 1;
        self.gaps_len += gamma_len(gap + 1);
        let Some(pose) = pose else { return };
        let Bounds { basis: Basis { least, location_widths, turn_widths }, most } = bounds;
        if self.poses == 0 {
            (*least, *most) = (*pose, *pose);
            pose.location.iter().for_each(|&least| widen_least(least, &mut self.least_len));
        }
        self.poses += 1;
        let mut widen = |width: &mut u8, len: u32| {
            self.pose_len += len - u32::from(core::mem::replace(width, len as u8));
        };
        for n in 0..3 {
            let (value, least, most) =
                (pose.location[n], &mut least.location[n], &mut most.location[n]);
            if value < *least {
                *least = value;
                widen_least(value, &mut self.least_len);
            } else if value > *most {
                *most = value;
            } else {
                continue;
            }
            widen(&mut location_widths[n], normalise((*most - *least) as u64).1);
        }
        for n in 0..4 {
            let (value, least, most) = (pose.turn[n], &mut least.turn[n], &mut most.turn[n]);
            if value < *least || value > *most {
                (*least, *most) = (value.min(*least), value.max(*most));
                widen(&mut turn_widths[n], bit_len(*most - *least));
            }
        }
    }

    pub(crate) const fn has_marks(&self) -> bool {
        self.poses < self.entries
    }

    /// The bits of the frame. If it has actors at rest, `tail` of them are behind the last entry.
    #[inline]
    pub(crate) fn len(&self, grid: Grid, tail: Option<u32>) -> u32 {
        let mut len = HEAD_LEN + gamma_len(self.entries + 1) + self.poses * self.pose_len;
        if self.entries > 0 {
            len += PAIRS_LEN + 3 * (self.least_len + grid.ratio_len()) + 2;
        }
        if self.entries > 1 {
            len += WIDTHS_LEN;
        }
        if self.has_marks() {
            len += 2 * self.entries - self.poses;
        }
        len + tail.map_or(0, |tail| REST_LEN + self.gaps_len + gamma_len(tail + 1))
    }

    pub(crate) fn write_basis(&self, basis: &Basis, grid: Grid, writer: &mut Writer<'_>) {
        let Basis { least, location_widths, turn_widths } = basis;
        if self.entries > 0 {
            writer.bits((self.least_len / 2).into(), PAIRS_LEN);
            let offset = offset(self.least_len);
            for least in least.location {
                writer.bits((least + offset) as u64, self.least_len);
            }
            for (least, len) in least.turn.into_iter().zip(turn_lens(grid)) {
                writer.bits(least.into(), len);
            }
        }
        if self.entries > 1 {
            for &width in location_widths {
                writer.bits(width.into(), LOCATION_WIDTH_LEN);
            }
            for (&width, len) in turn_widths.iter().zip(TURN_WIDTH_LENS) {
                writer.bits(width.into(), len);
            }
        }
    }
}

/// Writes a pose, or else a mark that says whether the actor is withdrawn.
#[inline(always)]
pub(crate) fn write_entry(
    head: &Head,
    basis: &Basis,
    gap: u32,
    entry: Result<&Steps, bool>,
    writer: &mut Writer<'_>,
) {
    if head.rest.is_some() {
        writer.gamma(gap + 1);
    }
    let pose = match entry {
        Ok(pose) => pose,
        Err(is_withdrawn) => return writer.bits(u64::from(is_withdrawn) << 1, 2),
    };
    if head.has_marks {
        writer.bits(1, 1);
    }
    let Basis { least, location_widths, turn_widths } = basis;
    writer.aside(|writer| {
        each!(|n in 3| {
            let above = pose.location[n] - least.location[n];
            match location_widths[n].into() {
                width @ 0..=24 => writer.short(above as u32, width),
                width => writer.aside(|writer| writer.bits(above as u64, width)),
            }
        });
        each!(|n in 4| writer.short(pose.turn[n] - least.turn[n], turn_widths[n].into()));
    });
}
