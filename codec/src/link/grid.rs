//! Between floats and whole steps. It uses integers only, so every target gives the same bytes,
//! and a packer links no floating-point routine.

use crate::arith::{bit_len, each, join, normalise, rough_product};
use crate::frame::bits::{Reader, Writer};
use crate::space::fixed::power_of_two;
use crate::stream::Pose;

/// X, Y, Z, roll, pitch and yaw.
pub(super) const CHANNELS: usize = 6;
const FIRST_ANGLE: usize = 3;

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
        let (up, down) = (32 - bit_len(steps), 32 - bit_len(units));
        let (mut rest, divisor) = (steps.wrapping_shl(up) as u64, units.wrapping_shl(down) as u64);
        let mut scale = Self { factor: 0, exponent: exponent + down as i32 - up as i32 + 64 };
        while scale.factor & SIGN == 0 && rest | scale.factor != 0 {
            let fits = rest >= divisor;
            rest = (if fits { rest - divisor } else { rest }) << 1;
            scale = Self { factor: scale.factor << 1 | fits as u64, exponent: scale.exponent - 1 };
        }
        scale
    }

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn times(&self, mantissa: u64) -> u64 {
        ((u128::from(mantissa) * u128::from(self.factor)) >> 64) as u64
    }

    /// How far to shift that to the right for half steps.
    #[inline(always)]
    fn shift(&self, parts: Parts) -> i32 {
        61 - parts.exponent - self.exponent
    }

    #[cfg_attr(target_os = "none", cold, inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn halves(&self, mantissa: u64, shift: u32) -> u32 {
        ((self.times(mantissa) >> 32) as u32).unbounded_shr(shift)
    }

    /// The same. The top words settle all but the values that are very near a half step.
    #[inline(always)]
    fn halves_in_words(&self, mantissa: u64, shift: u32) -> u32 {
        let least = rough_product((mantissa >> 32) as u32, (self.factor >> 32) as u32);
        let (halves, most) = (least.unbounded_shr(shift), least.saturating_add(4));
        if halves == most.unbounded_shr(shift) { halves } else { self.halves(mantissa, shift) }
    }

    /// The nearest step, which is found for all below 2^30.
    #[inline(always)]
    fn nearest(&self, parts: Parts) -> Option<i32> {
        let shift = u32::try_from(self.shift(parts) - 32).ok()?;
        let halves = match cfg!(target_os = "none") {
            true => self.halves_in_words(parts.mantissa, shift),
            false => self.halves(parts.mantissa, shift),
        };
        let steps = i32::try_from(halves.div_ceil(2)).ok()?;
        Some(if parts.is_negative { -steps } else { steps })
    }

    /// The nearest step, if it is small enough that an `f64` tells it well from its neighbours.
    pub(super) fn nearest_wide(&self, value: f64) -> Option<i64> {
        let parts = Parts::of_f64(value.to_bits());
        let (word, shift) = (self.times(parts.mantissa), self.shift(parts));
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
        if self.grid.turn <= 0 {
            return None;
        }
        Some(each!(|n in 6| match n {
            ..FIRST_ANGLE => self.length(pose.location[n % 3])?,
            _ => self.angle(pose.rotation[n % 3])?,
        }))
    }

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn length(&self, centimetres: f64) -> Option<i32> {
        self.length.nearest(Parts::of_f64(centimetres.to_bits()))
    }

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn angle(&self, degrees: f32) -> Option<i32> {
        let angle = self.angle.nearest(Parts::of_f32(degrees.to_bits()))?;
        let is_usual = angle.unsigned_abs() < self.grid.turn as u32 / 2;
        Some(if is_usual { angle } else { self.unwind(angle) })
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

    /// All that [`pose`](Self::pose) needs.
    pub(super) const fn words(&self) -> [u32; 3] {
        let length = self.grid.mantissa as u32 | (self.grid.exponent as u32) << 16;
        [length, (self.degrees >> 32) as u32, self.degrees as u32]
    }

    pub(super) const fn from_words([length, high, low]: [u32; 3]) -> Self {
        let grid = Grid { mantissa: length as u16, exponent: (length >> 16) as i8, turn: 0 };
        Self { grid, degrees: join(high, low) }
    }

    #[inline(always)]
    pub(super) fn pose(&self, [x, y, z, roll, pitch, yaw]: [i32; CHANNELS]) -> Pose {
        Pose {
            location: [self.length(x), self.length(y), self.length(z)],
            rotation: [self.angle(roll), self.angle(pitch), self.angle(yaw)],
        }
    }

    /// Exact.
    #[inline(always)]
    fn length(&self, steps: i32) -> f64 {
        if cfg!(target_os = "none") {
            return self.length_by_bits(steps);
        }
        let unit = power_of_two(self.grid.exponent.into());
        (i64::from(steps) * i64::from(self.grid.mantissa)) as f64 * unit
    }

    /// The same for a Cortex-M4F, which has no `f64`.
    fn length_by_bits(&self, steps: i32) -> f64 {
        // Two products of 32 bits, since a Cortex-M0 has none of 64.
        let times = |half: u32| u64::from(half * u32::from(self.grid.mantissa));
        let size = (times(steps.unsigned_abs() >> 16) << 16) + times(steps.unsigned_abs() & 0xFFFF);
        let (mantissa, len @ 1..) = normalise(size) else { return 0.0 };
        // The mantissa's leading 1 adds one to the exponent.
        let exponent = (1021 + len as i32 + i32::from(self.grid.exponent)) as u64;
        let bits = (exponent << 52) + (mantissa >> 11);
        f64::from_bits(u64::from(steps < 0) << 63 | bits)
    }

    #[cfg_attr(not(target_os = "none"), inline)]
    fn angle(&self, steps: i32) -> f32 {
        let size = u64::from(steps.unsigned_abs()).wrapping_mul(self.degrees);
        let (mantissa, len @ 1..) = normalise(size) else { return 0.0 };
        let bits = ((125 + len - STEP_BITS as u32) << 23) + ((mantissa >> 39) as u32).div_ceil(2);
        f32::from_bits(u32::from(steps < 0) << 31 | bits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_gives_the_same_lengths() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let grid = Dequantiser::from_words([rng.u32(..) & !0 << rng.u32(..20), 0, 0]);
            let steps = rng.i32(..) >> rng.u32(..32);
            assert_eq!(grid.length(steps).to_bits(), grid.length_by_bits(steps).to_bits());
        }
    }

    #[test]
    fn a_device_finds_the_same_half_steps() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200_000 {
            let mut top_heavy = || if rng.u8(..8) == 0 { !0 } else { rng.u64(SIGN..) };
            let (scale, mantissa) = (Scale { factor: top_heavy(), exponent: 0 }, top_heavy());
            let shift = rng.u32(..34).min(rng.u32(..34));
            assert_eq!(scale.halves_in_words(mantissa, shift), scale.halves(mantissa, shift));
        }
    }
}
