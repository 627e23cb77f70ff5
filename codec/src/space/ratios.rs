//! A quaternion as three of its parts over the largest, with no floating-point arithmetic.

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
    Divisor::new(largest, len - 1).turn_into_ratios(&mut others);
    Some((which, others))
}

const fn mantissa(bits: u32) -> u32 {
    bits & 0x7F_FFFF | 1 << 23
}

struct Divisor {
    bits: u32,
    mantissa: u32,
    /// A ratio counts `2^-fraction`.
    fraction: u32,
    /// `2^39` over the mantissa, a little low.
    inverse: u32,
}

impl Divisor {
    #[inline(always)]
    fn new(bits: u32, fraction: u32) -> Self {
        let size = (mantissa(bits) >> 9) + 1;
        // Newton's method in 16 bits, which comes from below.
        let mut inverse = 46_261 - ((size * 30_840) >> 15);
        each!(|_n in 2| inverse = (inverse * ((1 << 16) - 1 - ((inverse * size) >> 14))) >> 15);
        Self { bits, mantissa: mantissa(bits), fraction, inverse: inverse << 1 }
    }

    #[inline(always)]
    fn turn_into_ratios(&self, parts: &mut [u32; 3]) {
        parts.iter_mut().for_each(|part| *part = self.ratio(*part));
    }

    /// The nearest step to within `2^-22`. A ratio of 1 becomes the step below it, where a step turns
    /// half as far as it does at 0.
    #[inline(always)]
    fn ratio(&self, part: u32) -> u32 {
        let finer = (self.bits << 1 >> 24) - (part << 1 >> 24);
        let size = (((part << 8 | 1 << 31).unbounded_shr(finer + 7) + 1) >> 1) as i32;
        let size = if (part ^ self.bits) >> 31 == 0 { size } else { -size };
        let above = (size + self.mantissa as i32) as u32;
        // Long division, twelve bits at a time. The first guess is a little low, and so near that its
        // remainder is exact in 32 bits that wrap.
        let first = ((above >> 9) * self.inverse) >> 18;
        let rest = (above << 12).wrapping_sub(first.wrapping_mul(self.mantissa));
        let fine = (first << 12) + (((rest >> 11) * self.inverse) >> 16) + 1;
        let steps = (fine.wrapping_shr(23 - self.fraction) + 1) >> 1;
        steps - (steps >> 1 >> self.fraction)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ratio_is_the_nearest_step_to_within_the_margin() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..400_000 {
            let edge = rng.choice([0, 1, 511, 512, 0x7F_FFFF, rng.clone().u32(..1 << 23)]).unwrap();
            let size = if rng.bool() { edge } else { rng.u32(..1 << 23) };
            let largest = f32::from_bits(rng.u32(125..128) << 23 | size);
            let fraction = rng.choice([5, 14, 20, 20, rng.clone().u32(5..=20)]).unwrap();
            let divisor = Divisor::new(largest.to_bits(), fraction);
            let share =
                rng.choice([-1.0, 0.0, 1.0, 1.0 - rng.clone().f32() / 1e3]).filter(|_| rng.bool());
            let part = largest * share.unwrap_or(2.0 * rng.f32() - 1.0);
            let exact = (f64::from(part) / f64::from(largest) + 1.0) * f64::from(1 << fraction);
            let error = (f64::from(divisor.ratio(part.to_bits())) - exact).abs();
            let most = 0.5 + f64::from(1 << fraction) / f64::from(1 << 22);
            let is_last_step = exact + most > f64::from(2 << fraction) && error <= 1.0;
            assert!(
                error <= most || is_last_step,
                "{part} / {largest} is {error} off at {fraction}"
            );
        }
    }
}
