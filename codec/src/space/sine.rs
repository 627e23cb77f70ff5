//! Sines in integers. They count `2^-30`, and are within `2^-26` of the truth.

use crate::arith::product;

const ONE: i32 = 1 << 30;
/// An angle counts `2^-DEGREE_BITS` degrees.
const DEGREE_BITS: u32 = 22;
const RIGHT_ANGLE: u32 = 90 << DEGREE_BITS;
/// π / 360, in units of `2^-37`.
const HALF_RADIANS: i32 = 1_199_381_129;

#[inline]
pub(super) const fn times(a: i32, b: i32) -> i32 {
    product(a, b) << 2
}

/// Of half of an angle in degrees, which must be finite. Both may have the wrong sign.
pub(super) fn half_sine_and_cosine(degrees: f32) -> Option<(i32, i32)> {
    let angle = within_a_turn(degrees)?;
    // The half of it lies within 45° of 0°, 90° or 180°.
    let halves = u32::from(angle >= RIGHT_ANGLE) + u32::from(angle >= 3 * RIGHT_ANGLE);
    let rest = angle.wrapping_sub(halves * 2 * RIGHT_ANGLE) as i32;
    // Radians and their square, in units of 2^-31.
    let radians = product(rest << 2, HALF_RADIANS) << 2;
    let square = product(radians, radians) << 1;
    let series =
        |terms: &[i32]| terms.iter().fold(0, |sum, term| term - (product(square, sum) << 1));
    let sine = product(radians, series(&[ONE / 362_880, ONE / 5040, ONE / 120, ONE / 6, ONE])) << 1;
    let cosine = series(&[ONE / 3_628_800, ONE / 40_320, ONE / 720, ONE / 24, ONE / 2, ONE]);
    let (sine, cosine) = if halves == 1 { (cosine, -sine) } else { (sine, cosine) };
    Some((if degrees.is_sign_negative() { -sine } else { sine }, cosine))
}

/// The angle's size, modulo 360.
fn within_a_turn(degrees: f32) -> Option<u32> {
    let bits = degrees.to_bits();
    let (exponent, mantissa) = (bits << 1 >> 24, bits & 0x7F_FFFF | 1 << 23);
    let up = exponent as i32 + DEGREE_BITS as i32 - (127 + 23);
    // Six doublings of a mantissa stay below a turn.
    let within =
        if up < 0 { mantissa.unbounded_shr(up.unsigned_abs()) } else { mantissa << up.min(6) };
    let double = |angle: u32, _| (2 * angle).checked_sub(4 * RIGHT_ANGLE).unwrap_or(2 * angle);
    (exponent < 0xFF).then(|| (6..up).fold(within, double))
}
