//! Between floats and fixed point. It is all done on the bits, so it links no floating-point routine.

use crate::arith::{normalise, normalise_word, rough_product};

/// A fixed-point length counts `2^-LENGTH_BITS` cm.
pub(crate) const LENGTH_BITS: u32 = 16;
/// And is below `2^RANGE_BITS` cm, which is eleven million kilometres.
const RANGE_BITS: u32 = 40;

/// X, Y and Z in fixed point.
pub(crate) type Point = [i64; 3];

/// `value * 2^fraction`, if `value` is smaller than `2^whole`.
pub(crate) const fn from_f64(value: f64, whole: u32, fraction: u32) -> Option<i64> {
    let bits = value.to_bits();
    let exponent = (bits >> 52 & 0x7FF) as u32;
    if exponent >= 1023 + whole {
        return None;
    }
    let size = (bits << 11 | 1 << 63).unbounded_shr(1023 + 63 - exponent - fraction) as i64;
    Some(if bits >> 63 == 0 { size } else { -size })
}

#[inline(always)]
pub(crate) const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

/// For a value below `2^51`, and the even one at a tie. A cast takes several times as long.
#[inline(always)]
pub(crate) fn nearest_whole(value: f64) -> i64 {
    const NO_FRACTION_BITS: f64 = (3u64 << 51) as f64;
    (value + NO_FRACTION_BITS).to_bits().wrapping_sub(NO_FRACTION_BITS.to_bits()) as i64
}

/// `value / 2^fraction`.
#[cfg_attr(target_has_atomic = "32", inline(always))]
pub(crate) fn to_f64(value: i64, fraction: u32) -> f64 {
    if cfg!(not(target_os = "none")) {
        return value as f64 * power_of_two(-(fraction as i32));
    }
    to_f64_by_bits(value, fraction)
}

#[inline(always)]
fn to_f64_by_bits(value: i64, fraction: u32) -> f64 {
    let (mantissa, len @ 1..) = normalise(value.unsigned_abs()) else { return 0.0 };
    // The mantissa's leading 1 adds one to the exponent.
    let size = (u64::from(1021 + len - fraction) << 52) + (mantissa >> 11);
    f64::from_bits(value as u64 & 1 << 63 | size)
}

/// The nearest to `value / 2^fraction`, and the larger at a tie.
pub(crate) fn to_f32(value: i32, fraction: u32) -> f32 {
    let size @ 1.. = value.unsigned_abs() else { return 0.0 };
    let (mantissa, zeros) = normalise_word(size);
    let size = ((157 - zeros - fraction) << 23) + (((mantissa >> 7) + 1) >> 1);
    f32::from_bits(value as u32 & 1 << 31 | size)
}

pub(crate) const fn length_from_centimetres(centimetres: f64) -> Option<i64> {
    from_f64(centimetres, RANGE_BITS, LENGTH_BITS)
}

/// A length in metres, to within the rounding of an `f32`.
#[cfg_attr(target_os = "none", inline(never))]
#[cfg_attr(not(target_os = "none"), inline)]
pub(crate) fn to_metres(length: i64) -> f32 {
    let (mut size, mut fraction) = (length.unsigned_abs(), LENGTH_BITS);
    while size >> u32::BITS != 0 {
        (size, fraction) = (size >> 1, fraction.wrapping_sub(1));
    }
    let size @ 1.. = size as u32 else { return 0.0 };
    let (size, zeros) = normalise_word(size);
    // A hundredth is 0.64 / 2^6.
    let mut size = rough_product(size, 0xA3D7_0A3D);
    let mut exponent = (157 - 6 - zeros).wrapping_sub(fraction);
    if size >> 31 == 0 {
        (size, exponent) = (size << 1, exponent - 1);
    }
    // The mantissa's leading 1 adds one to the exponent.
    f32::from_bits((length >> 32) as u32 & 1 << 31 | ((exponent << 23) + (((size >> 7) + 1) >> 1)))
}

pub(crate) fn point_from_centimetres([x, y, z]: [f64; 3]) -> Option<Point> {
    Some([length_from_centimetres(x)?, length_from_centimetres(y)?, length_from_centimetres(z)?])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bits_give_what_floating_point_does() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..100_000 {
            let (narrow, wide) = (rng.i32(..) >> rng.u32(..32), rng.i64(..) >> rng.u32(11..64));
            let is_nearest =
                |ours: f32, exact: f64| (f64::from(ours) - exact).abs() <= exact.abs() * 6.2e-8;
            assert!(is_nearest(to_f32(narrow, 30), f64::from(narrow) / 1_073_741_824.0));
            assert!(is_nearest(to_metres(wide), wide as f64 / 6_553_600.0), "{wide}");
            assert_eq!(to_f64_by_bits(wide, 16), to_f64(wide, 16));

            let float = f32::from_bits(rng.u32(..));
            let scaled = |by: f64, limit: f32| (float.abs() < limit).then(|| f64::from(float) * by);
            assert_eq!(from_f64(float.into(), 8, 16), scaled(65536.0, 256.0).map(|n| n as i64));
        }
    }
}
