//! A quaternion as three of its parts over the largest. Every target gives the same steps.

use super::fixed::{nearest_whole, power_of_two};
use crate::arith::each;

const SIZE: u32 = u32::MAX >> 1;

/// Which part is the largest, and the others over it in `len` bits, counted from −1. `None` unless the
/// largest is at least a quarter, and below 2.
#[inline(always)]
pub(crate) fn ratios(quaternion: &[f32; 4], len: u32) -> Option<(u8, [u32; 3])> {
    // The bits of sizes are in the order of the sizes, with all that is no number above them.
    let [x, y, z, w] = each!(|n in 4| quaternion[n].to_bits());
    let (mut which, mut largest, mut others) = (3, w, [x, y, z]);
    if z << 1 > largest << 1 {
        (which, largest, others) = (2, z, [x, y, w]);
    }
    if y << 1 > largest << 1 {
        (which, largest, others) = (1, y, [x, z, w]);
    }
    if x << 1 > largest << 1 {
        (which, largest, others) = (0, x, [y, z, w]);
    }
    if !(0.25f32.to_bits()..2f32.to_bits()).contains(&(largest & SIZE)) {
        return None;
    }
    let (divisor, one) = (Divisor::new(largest, len), 1u32 << (len - 1));
    for part in &mut others {
        let steps = one.wrapping_add_signed(match cfg!(target_os = "none") {
            true => divisor.steps(*part),
            false => steps_by_floats(*part, largest, len),
        });
        // A ratio of 1 becomes the step below it, where a step turns half as far as it does at 0.
        *part = steps - steps.wrapping_shr(len);
    }
    Some((which, others))
}

/// A ratio in steps of `2^(1 - len)`: the nearest, and at a tie the one further from 0.
#[inline(always)]
fn steps_by_floats(part: u32, largest: u32, len: u32) -> i32 {
    /// More than the quotient's error, and less than the `2^-26` steps by which all else misses a tie.
    const NUDGE: f64 = 1.0 + power_of_two(-49);
    let [part, largest] = [part, largest].map(|bits| f64::from(f32::from_bits(bits)));
    nearest_whole(part * (power_of_two(len as i32 - 1) * NUDGE / largest)) as i32
}

const fn mantissa(bits: u32) -> u32 {
    bits & 0x7F_FFFF | 1 << 23
}

/// The same with no floating-point arithmetic, and no division.
struct Divisor {
    bits: u32,
    mantissa: u32,
    /// `2^39` over the mantissa, a little low.
    inverse: u32,
    /// How far to shift a quotient down, once the part's exponent is taken off.
    shift: u32,
}

impl Divisor {
    const QUOTIENT_BITS: u32 = 21;

    #[inline(always)]
    fn new(bits: u32, len: u32) -> Self {
        let size = (mantissa(bits) >> 9) + 1;
        // Newton's method in 16 bits, which comes from below.
        let mut inverse = 46_261 - ((size * 30_840) >> 15);
        each!(|_n in 2| inverse = (inverse * ((1 << 16) - 1 - ((inverse * size) >> 14))) >> 15);
        let shift = (bits << 1 >> 24) + Self::QUOTIENT_BITS - len;
        Self { bits, mantissa: mantissa(bits), inverse: inverse << 1, shift }
    }

    /// Long division. Each guess is a little low, and so near that its remainder is exact in 32 bits
    /// that wrap.
    #[inline(always)]
    fn steps(&self, part: u32) -> i32 {
        let first = ((mantissa(part) >> 9) * self.inverse) >> 18;
        let rest = (mantissa(part) << 12).wrapping_sub(first.wrapping_mul(self.mantissa));
        let second = ((rest >> 11) * self.inverse) >> 19;
        let rest = (rest << 9).wrapping_sub(second.wrapping_mul(self.mantissa));
        let quotient = (first << 9) + second + u32::from(rest >= self.mantissa);
        let size = (quotient.unbounded_shr(self.shift - (part << 1 >> 24)) as i32 + 1) >> 1;
        if (part ^ self.bits) >> 31 == 0 { size } else { -size }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_and_a_host_find_the_nearest_step() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..400_000 {
            let edge = rng.choice([0, 1, 511, 512, 0x7F_FFFF, rng.clone().u32(..1 << 23)]).unwrap();
            let size = if rng.bool() { edge } else { rng.u32(..1 << 23) };
            let largest = f32::from_bits(rng.u32(125..128) << 23 | size);
            let len = rng.choice([6, 15, 21, 21, rng.clone().u32(6..=21)]).unwrap();
            let whole_steps = rng.u32(..1 << len) as f32 / (1 << len) as f32;
            let share = rng.choice([0.0, 1.0, 1.0 - rng.clone().f32() / 1e3, whole_steps]);
            let part = largest * share.filter(|_| rng.bool()).unwrap_or(rng.f32().powi(3));
            let [part_bits, largest_bits] =
                [part, largest].map(|it| it.to_bits() | rng.u32(..2) << 31);
            assert_eq!(
                Divisor::new(largest_bits, len).steps(part_bits),
                steps_by_floats(part_bits, largest_bits, len),
                "{part} / {largest} in {len} bits"
            );

            let (_, [below, above, _]) = ratios(&[-part, part, 0.0, largest], len).unwrap();
            let one = f64::from(1 << (len - 1));
            let exact = f64::from(part) / f64::from(largest) * one;
            assert!((one - exact - f64::from(below)).abs() <= 0.5);
            assert!(((one + exact).min(2.0 * one - 1.0) - f64::from(above)).abs() <= 0.5);
        }
    }
}
