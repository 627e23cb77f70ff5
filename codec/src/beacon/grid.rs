//! Between poses in fixed point and whole steps. Every step is a power of two, so both ways shift.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::arith::{each, shift_down, shift_up};
use crate::space::fixed::{LENGTH_BITS, Point, from_f64, length_from_centimetres};
use crate::space::turn::{RATIO_BITS, Turn};
use crate::stream::Tolerance;

/// A pose on a [`Grid`].
#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
pub(crate) struct Steps {
    pub(super) location: [i64; 3],
    /// Three parts of the quaternion over its largest, counted from −1; then which is the largest.
    pub(super) turn: [u32; 4],
}

impl Steps {
    pub(super) const ZERO: Self = Self { location: [0; 3], turn: [0; 4] };

    /// `==`, without the `memcmp`.
    #[inline]
    pub(crate) fn matches(&self, other: &Self) -> bool {
        self.location.iter().zip(&other.location).all(|(a, b)| a == b)
            && self.turn.iter().zip(&other.turn).all(|(a, b)| a == b)
    }

    /// Notes the grid in the bits that say nothing, for [`pose`](Self::pose).
    #[inline(always)]
    pub(super) const fn on(mut self, grid: Grid) -> Self {
        self.turn[3] |= (grid.length as u32) << 24 | (grid.turn as u32) << 28;
        self
    }

    #[inline]
    pub(crate) fn pose(&self) -> (Point, Turn) {
        let [a, b, c, last] = self.turn;
        let grid = Grid { length: (last >> 24) as u8, turn: (last >> 28) as u8 };
        let ratio = |steps: u32| (steps << (32 - grid.ratio_len()) >> 2) as i32 - (1 << RATIO_BITS);
        let turn = Turn::from_ratios(last << 8 >> 8, [ratio(a), ratio(b), ratio(c)]);
        (each!(|n in 3| shift_up(self.location[n], grid.length_shift())), turn)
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

    const fn length_shift(self) -> u32 {
        (self.length & LAST_CODE) as u32 + LENGTH_BITS - 12
    }

    /// The bits that a ratio takes.
    pub(super) const fn ratio_len(self) -> u32 {
        (self.turn & LAST_CODE) as u32 + 6
    }

    const fn ratio_shift(self) -> u32 {
        RATIO_BITS + 1 - self.ratio_len()
    }

    #[inline(always)]
    pub(crate) fn steps(self, point: Point, turn: Turn) -> Steps {
        let (length, ratio) = (self.length_shift(), self.ratio_shift());
        let (largest, ratios) = turn.ratios();
        // A ratio of 1 becomes the step below it. There a step turns half as far as it does at 0.
        let [a, b, c] = each!(|n in 3| {
            let above = ratios[n] + (1 << RATIO_BITS) + (1 << (ratio - 1));
            above.clamp(0, (2 << RATIO_BITS) - 1) as u32 >> ratio
        });
        let half = i64::from(1u32 << (length - 1));
        Steps {
            location: each!(|n in 3| shift_down(point[n] + half, length)),
            turn: [a, b, c, largest],
        }
    }
}
