//! From poses to whole steps. Every step is a power of two.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::arith::{each, shift_down, shift_up};
use crate::space::fixed::{
    LENGTH_BITS, from_f64, length_from_centimetres, nearest_whole, power_of_two,
};
use crate::space::ratios::ratios;
use crate::stream::Tolerance;

/// X, Y and Z; three ratios; and which part of the quaternion is the largest.
pub(super) const CHANNELS: usize = 7;

/// A pose in steps, with its location counted from the middle of a [`Cell`].
pub(super) type Channels = [i32; CHANNELS];

/// Three numbers of 21 bits.
#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
pub(crate) struct Triple(u32, u32);

impl Triple {
    #[inline(always)]
    const fn new([a, b, c]: [u32; 3]) -> Self {
        Self(a | c << 21, b | c >> 11 << 21)
    }

    #[inline(always)]
    const fn numbers(self) -> [u32; 3] {
        [self.0 << 11 >> 11, self.1 << 11 >> 11, self.0 >> 21 | self.1 >> 21 << 11]
    }
}

impl PartialEq for Triple {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        (self.0 ^ other.0) | (self.1 ^ other.1) == 0
    }
}

/// A cube of `2^32` steps, which is 671 km at the default tolerance. The origin is in the middle of
/// one. The poses of a frame share theirs, so that all else takes 32 bits.
#[derive(Clone, Copy, PartialEq, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
pub(crate) struct Cell(Triple);

impl Cell {
    pub(crate) const HOME: Self = Self(Triple(0, 0));

    /// How many cells it is from the origin's along an axis.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    pub(super) fn number(self, axis: usize) -> i32 {
        self.0.numbers().get(axis).map_or(0, |&number| (number << 11) as i32 >> 11)
    }

    /// The bits that hold any coordinate in it, or 0 for the origin's.
    #[inline(always)]
    pub(super) fn least_len(self) -> u32 {
        if self == Self::HOME { 0 } else { self.far_least_len() }
    }

    #[cold]
    #[inline(never)]
    fn far_least_len(self) -> u32 {
        let (mut farthest, mut len) =
            ((0..3).fold(0, |size, axis| size | self.number(axis).unsigned_abs()) >> 1, 34);
        while farthest != 0 {
            (farthest, len) = (farthest >> 2, len + 2);
        }
        len
    }
}

/// [`Channels`] in less room, but for the last.
#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
pub(crate) struct Steps {
    pub(super) location: [i32; 3],
    /// Three parts of the quaternion over its largest, counted from −1.
    ratios: Triple,
}

impl Steps {
    pub(crate) const ZERO: Self = Self { location: [0; 3], ratios: Triple(0, 0) };

    /// `==`, without the `memcmp`.
    #[inline(always)]
    pub(crate) fn matches(&self, other: &Self) -> bool {
        let [x, y, z] = each!(|n in 3| self.location[n] ^ other.location[n]);
        x | y | z == 0 && self.ratios == other.ratios
    }

    #[inline(always)]
    pub(super) const fn channels(&self, largest: u8) -> Channels {
        let ([x, y, z], [a, b, c]) = (self.location, self.ratios.numbers());
        [x, y, z, a as i32, b as i32, c as i32, largest as i32]
    }
}

/// The two steps of a frame, as it names them: from 0 to 15.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Grid {
    /// A coordinate's step is `2^(length - 12)` cm.
    pub(crate) length: u8,
    /// A ratio's step is `2^-(turn + 5)`.
    pub(crate) turn: u8,
}

/// Up to here, a count of the finest steps has 38 bits.
const NEAR_METRES: f32 = 500_000.0;
const NOWHERE: i64 = 1 << 60;
const LAST_CODE: u8 = 15;
const ANGLE_BITS: u32 = 24;
/// A step of 1 in each ratio can turn an orientation by √3 radians, here in `2^-24` degrees.
const WORST_ANGLE: i64 = 1_664_957_514;
/// Kept back for the rounding of floats at both ends: `2^-15` cm, and `2^-14` degrees.
const LENGTH_MARGIN: i64 = 2;
const ANGLE_MARGIN: i64 = 1 << 10;

impl Grid {
    /// The coarsest that keeps `tolerance`.
    pub(crate) const fn within(tolerance: Tolerance) -> Option<Self> {
        let (Some(length), Some(angle)) = (
            length_from_centimetres(tolerance.centimetres),
            from_f64(tolerance.degrees, 32, ANGLE_BITS),
        ) else {
            return None;
        };
        let mut grid = Self { length: LAST_CODE, turn: 0 };
        while (1 << (grid.length_shift() - 1)) + LENGTH_MARGIN > length {
            let Some(finer) = grid.length.checked_sub(1) else { return None };
            grid.length = finer;
        }
        while (WORST_ANGLE >> (grid.ratio_len() - 1)) + ANGLE_MARGIN > angle {
            if grid.turn == LAST_CODE {
                return None;
            }
            grid.turn += 1;
        }
        Some(grid)
    }

    pub(super) const fn length_shift(self) -> u32 {
        (self.length & LAST_CODE) as u32 + LENGTH_BITS - 12
    }

    /// The bits that a ratio takes.
    pub(super) const fn ratio_len(self) -> u32 {
        (self.turn & LAST_CODE) as u32 + 6
    }

    /// The nearest whole number of steps, and the upper at a tie. Beyond the range, it is in no [`Cell`].
    #[inline]
    pub(crate) fn steps_of_centimetres(self, centimetres: f64) -> i64 {
        let shift = self.length_shift();
        let nearest = |length| shift_down(length + i64::from(1u32 << (shift - 1)), shift);
        length_from_centimetres(centimetres).map_or(NOWHERE, nearest)
    }

    /// The same. A device uses no floating-point arithmetic for it.
    #[inline(always)]
    pub(crate) fn steps_of_metres(self, metres: f32) -> i64 {
        if cfg!(not(target_os = "none")) && metres.abs() < NEAR_METRES {
            self.steps_by_floats(metres)
        } else {
            self.steps_by_bits(metres)
        }
    }

    #[inline(always)]
    fn steps_by_floats(self, metres: f32) -> i64 {
        let steps = f64::from(metres) * (25.0 * power_of_two(14 - i32::from(self.length)));
        // That is exact, in 29 bits at most, so the nudge moves nothing but a tie.
        nearest_whole(steps + steps.abs() * power_of_two(-40))
    }

    #[inline(never)]
    fn steps_by_bits(self, metres: f32) -> i64 {
        // A metre is 25 × 2^(14 − length) steps, and 2^33 metres are nearly 2^40 cm.
        let bits = metres.to_bits();
        let (exponent, size) = (bits << 1 >> 24, (bits & 0x7F_FFFF | 1 << 23) as i32 * 25);
        let size = if bits >> 31 == 0 { size } else { -size };
        match (127 + 23 - 14 + i32::from(self.length)) - exponent as i32 {
            down @ 1.. => (((size >> (down - 1).min(31)) + 1) >> 1).into(),
            _ if exponent >= 127 + 33 => NOWHERE,
            down => shift_down(shift_up(size.into(), 1 + down.unsigned_abs()), 1),
        }
    }

    /// A pose, and which part of its quaternion is the largest. `None` if that is nowhere near 1.
    #[inline(always)]
    pub(crate) fn steps(self, location: [i64; 3], quaternion: [f32; 4]) -> Option<(Steps, u8)> {
        let (largest, ratios) = ratios(&quaternion, self.ratio_len())?;
        let location = each!(|n in 3| location[n] as i32);
        Some((Steps { location, ratios: Triple::new(ratios) }, largest))
    }
}

impl Cell {
    /// `None` beyond the range, and at the finest tolerance for its last few kilometres.
    #[inline(always)]
    pub(crate) fn of(location: [i64; 3]) -> Option<Self> {
        let [x, y, z] = each!(|n in 3| (location[n] >> 32) as i32 - (location[n] as i32 >> 31));
        if x | y | z == 0 {
            return Some(Self::HOME);
        }
        let fits = x.max(y).max(z) < 1 << 20;
        fits.then(|| Self(Triple::new(each!(|n in 3| ([x, y, z][n] as u32) << 11 >> 11))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_and_a_host_find_the_same_steps() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200_000 {
            let grid = Grid { length: rng.u8(..=LAST_CODE), turn: 0 };
            // Few bits make ties.
            let mantissa = rng.u32(..1 << 23) & !0 << rng.u32(..24);
            let exponent = if rng.u8(..8) == 0 { rng.u32(..146) } else { rng.u32(105..146) };
            let metres = f32::from_bits(rng.u32(..2) << 31 | exponent << 23 | mantissa);
            assert_eq!(grid.steps_of_metres(metres), grid.steps_by_bits(metres), "{metres}");
        }
    }
}
