//! Between floats and whole steps. It uses integers only, so every target gives the same bytes,
//! and a packer links no floating-point routine.

use super::bits::{Reader, Writer};
use crate::stream::Pose;

/// X, Y, Z, roll, pitch and yaw.
pub(super) const CHANNELS: usize = 6;
const FIRST_ANGLE: usize = 3;

/// The array of `$value` for each channel `$n`. Firmware is built for size, where a loop stays a
/// loop and takes a third more instructions.
macro_rules! each_channel {
    (|$n:ident| $value:expr) => {
        each_channel!(@ $n, $value, 0 1 2 3 4 5)
    };
    (@ $n:ident, $value:expr, $($channel:literal)+) => {
        [$({
            let $n: usize = $channel;
            $value
        }),+]
    };
}
pub(super) use each_channel;

const SIGN: u64 = 1 << 63;

/// A float's size as `mantissa / 2^63 * 2^exponent`. Zero counts as a very small number.
#[derive(Clone, Copy)]
struct Parts {
    is_negative: bool,
    exponent: i32,
    mantissa: u64,
}

impl Parts {
    #[inline(always)]
    const fn of_f64(bits: u64) -> Self {
        let exponent = (bits >> 52 & 0x7FF) as i32 - 1023;
        Self { is_negative: bits & SIGN != 0, exponent, mantissa: bits << 11 | SIGN }
    }

    #[inline(always)]
    const fn of_f32(bits: u32) -> Self {
        let exponent = (bits >> 23 & 0xFF) as i32 - 127;
        Self { is_negative: bits >> 31 != 0, exponent, mantissa: (bits as u64) << 40 | SIGN }
    }
}

/// Steps to a unit, as `factor / 2^63 * 2^exponent`.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    factor: u64,
    exponent: i32,
}

impl Scale {
    const NONE: Self = Self { factor: 0, exponent: 0 };

    /// `steps / units * 2^exponent`, by long division. Neither may be 0.
    pub(super) const fn new(steps: u32, units: u32, exponent: i32) -> Self {
        let (up, down) = (steps.leading_zeros(), units.leading_zeros());
        let (mut rest, divisor) = (steps.wrapping_shl(up) as u64, units.wrapping_shl(down) as u64);
        let mut scale = Self { factor: 0, exponent: exponent + down as i32 - up as i32 + 64 };
        while scale.factor & SIGN == 0 && rest | scale.factor != 0 {
            let fits = rest >= divisor;
            rest = (if fits { rest - divisor } else { rest }) << 1;
            scale = Self { factor: scale.factor << 1 | fits as u64, exponent: scale.exponent - 1 };
        }
        scale
    }

    /// The size in steps, as a word and how far to shift it right for half steps.
    #[inline(always)]
    fn half_steps(&self, parts: Parts) -> (u64, i32) {
        let product = (u128::from(parts.mantissa) * u128::from(self.factor)) >> 64;
        (product as u64, 61 - parts.exponent - self.exponent)
    }

    /// The nearest step, which is found for all below 2^30.
    #[inline(always)]
    fn nearest(&self, parts: Parts) -> Option<i32> {
        let (word, shift) = self.half_steps(parts);
        let halves = ((word >> 32) as u32).unbounded_shr(u32::try_from(shift - 32).ok()?);
        let steps = i32::try_from(halves.div_ceil(2)).ok()?;
        Some(if parts.is_negative { -steps } else { steps })
    }

    /// The nearest step, if it is small enough that an `f64` tells it well from its neighbours.
    pub(super) fn nearest_wide(&self, value: f64) -> Option<i64> {
        let parts = Parts::of_f64(value.to_bits());
        let (word, shift) = self.half_steps(parts);
        let steps = word.unbounded_shr(u32::try_from(shift).ok()?).div_ceil(2);
        let steps = (steps < 1 << 51).then_some(steps as i64)?;
        Some(if parts.is_negative { -steps } else { steps })
    }
}

/// The steps of a catalog's poses.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    /// A coordinate's step is `mantissa * 2^exponent` centimetres, so that any count of them is
    /// exact in an `f64`.
    mantissa: u16,
    exponent: i8,
    /// Steps in 360 degrees. With 0 there is no grid, and poses go as they are.
    turn: i32,
}

/// An angle's tolerance is worked out in units of `2^-24` degrees.
const ANGLE_BITS: i32 = 24;
/// `2^-15` degrees, kept back for the rounding to `f32`, which takes up to a quarter of it.
const ANGLE_MARGIN: u32 = 1 << 9;
const TURN_BITS: u32 = 23;

impl Grid {
    pub(super) const NONE: Self = Self { mantissa: 0, exponent: 0, turn: 0 };

    /// For the bits of two tolerances.
    pub(super) fn within(centimetres: u64, degrees: u64) -> Self {
        let (length, angle) = (Parts::of_f64(centimetres), Parts::of_f64(degrees));
        let is_usable = |bits: u64, parts: Parts, finest: i32| {
            bits <= f64::INFINITY.to_bits() && parts.exponent >= finest
        };
        if !is_usable(centimetres, length, -30) || !is_usable(degrees, angle, -14) {
            return Self::NONE;
        }
        let half_step =
            angle.mantissa.unbounded_shr((63 - ANGLE_BITS - angle.exponent.min(4)) as u32);
        let half_step = (half_step as u32).saturating_sub(ANGLE_MARGIN).max(1);
        // A multiple of 8 keeps right angles and their halves exact.
        let turn = ((180u32 << ANGLE_BITS) / half_step + 8) & !7;
        Self {
            mantissa: (length.mantissa >> 48) as u16 - 1,
            exponent: (length.exponent.min(30) - 14) as i8,
            turn: turn as i32,
        }
    }

    pub(super) fn write(&self, writer: &mut Writer<'_>) {
        writer.bits(self.mantissa.into(), 16);
        writer.bits(self.exponent as u64, 8);
        writer.bits(self.turn as u64, TURN_BITS);
    }

    pub(super) fn read(reader: &mut Reader<'_>) -> Self {
        let (mantissa, exponent) = (reader.bits(16) as u16, reader.bits(8) as i8);
        Self { mantissa, exponent, turn: reader.bits(TURN_BITS) as i32 }
    }

    /// Brings an angle that is less than a turn out back to between -180 and 180 degrees.
    #[inline(always)]
    pub(super) const fn wrap(&self, channel: usize, steps: i32) -> i32 {
        let half = self.turn >> 1;
        if channel < FIRST_ANGLE {
            steps
        } else if steps > half {
            steps - self.turn
        } else if steps <= -half {
            steps + self.turn
        } else {
            steps
        }
    }
}

/// From poses to steps.
pub(super) struct Quantiser {
    pub(super) grid: Grid,
    length: Scale,
    angle: Scale,
}

impl Quantiser {
    pub(super) const NONE: Self =
        Self { grid: Grid::NONE, length: Scale::NONE, angle: Scale::NONE };

    pub(super) fn new(grid: Grid) -> Self {
        if grid.turn == 0 {
            return Self::NONE;
        }
        let length = Scale::new(1, grid.mantissa.into(), -i32::from(grid.exponent));
        Self { grid, length, angle: Scale::new(grid.turn as u32, 360, 0) }
    }

    /// `None` if the pose lies beyond the grid.
    #[inline(always)]
    pub(super) fn steps(&self, pose: &Pose) -> Option<[i32; CHANNELS]> {
        let turn = self.grid.turn;
        if turn <= 0 {
            return None;
        }
        Some(each_channel!(|n| if n < FIRST_ANGLE {
            self.length.nearest(Parts::of_f64(pose.location[n % 3].to_bits()))?
        } else {
            let angle = self.angle.nearest(Parts::of_f32(pose.rotation[n % 3].to_bits()))?;
            let is_usual = angle.unsigned_abs() < turn as u32 / 2;
            if is_usual { angle } else { self.unwind(angle) }
        }))
    }

    #[cold]
    fn unwind(&self, angle: i32) -> i32 {
        self.grid.wrap(FIRST_ANGLE, angle.checked_rem(self.grid.turn).unwrap_or(0))
    }
}

/// From steps to poses.
pub(super) struct Dequantiser {
    pub(super) grid: Grid,
    /// An angle's step, in units of `2^-STEP_BITS` degrees.
    degrees: u64,
}

const STEP_BITS: i32 = 48;

impl Dequantiser {
    pub(super) const NONE: Self = Self { grid: Grid::NONE, degrees: 0 };

    pub(super) fn new(grid: Grid) -> Self {
        let step = Scale::new(360, grid.turn.max(1) as u32, 0);
        Self { grid, degrees: step.factor.unbounded_shr((63 - STEP_BITS - step.exponent) as u32) }
    }

    #[inline(always)]
    pub(super) fn pose(&self, [x, y, z, roll, pitch, yaw]: [i32; CHANNELS]) -> Pose {
        Pose {
            location: [self.length(x), self.length(y), self.length(z)],
            rotation: [self.angle(roll), self.angle(pitch), self.angle(yaw)],
        }
    }

    /// Exact, and built by hand since a Cortex-M4F has no `f64`.
    #[inline]
    fn length(&self, steps: i32) -> f64 {
        let size = u64::from(steps.unsigned_abs()) * u64::from(self.grid.mantissa);
        let Some(top) = size.checked_ilog2() else { return 0.0 };
        // The mantissa's leading 1 adds one to the exponent.
        let exponent = (1022 + top as i32 + i32::from(self.grid.exponent)) as u64;
        let bits = (exponent << 52) + size.wrapping_shl(52 - top);
        f64::from_bits(u64::from(steps < 0) << 63 | bits)
    }

    #[inline]
    fn angle(&self, steps: i32) -> f32 {
        let size = u64::from(steps.unsigned_abs()).wrapping_mul(self.degrees);
        let Some(top) = size.checked_ilog2() else { return 0.0 };
        let halves = (size << (63 - top) >> 39) as u32;
        let bits = ((126 + top - STEP_BITS as u32) << 23) + halves.div_ceil(2);
        f32::from_bits(u32::from(steps < 0) << 31 | bits)
    }
}
