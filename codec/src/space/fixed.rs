//! Between floats and fixed point. It is all done on the bits, so it links no floating-point routine.

use crate::arith::{bit_len, normalise, shift_up};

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

/// As [`from_f64`], for a result that is smaller than `2^31`.
#[inline(always)]
pub(crate) fn from_f32(value: f32, whole: u32, fraction: u32) -> Option<i32> {
    let bits = value.to_bits();
    let exponent = bits << 1 >> 24;
    if exponent >= 127 + whole {
        return None;
    }
    let size = (bits << 8 | 1 << 31).unbounded_shr(127 + 31 - exponent - fraction) as i32;
    Some(if bits >> 31 == 0 { size } else { -size })
}

/// `value / 2^fraction`.
#[cfg_attr(target_has_atomic = "32", inline(always))]
pub(crate) fn to_f64(value: i64, fraction: u32) -> f64 {
    if cfg!(not(target_os = "none")) {
        return value as f64 * f64::from_bits(u64::from(1023 - fraction) << 52);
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

/// The nearest to `value / 2^fraction`.
pub(crate) fn to_f32(value: i32, fraction: u32) -> f32 {
    let len @ 1.. = bit_len(value.unsigned_abs()) else { return 0.0 };
    let mantissa = value.unsigned_abs().wrapping_shl(u32::BITS - len);
    // A tie goes to the even one.
    let rounding = ((mantissa & 0xFF) + 0x7F + (mantissa >> 8 & 1)) >> 8;
    let size = ((125 + len - fraction) << 23) + (mantissa >> 8) + rounding;
    f32::from_bits(value as u32 & 1 << 31 | size)
}

pub(crate) const fn length_from_centimetres(centimetres: f64) -> Option<i64> {
    from_f64(centimetres, RANGE_BITS, LENGTH_BITS)
}

#[inline]
pub(crate) fn length_from_metres(metres: f32) -> Option<i64> {
    // 100 is 25 / 64 * 2^8, and below 2^7.
    let bits = metres.to_bits();
    let (exponent, mantissa) = (bits << 1 >> 24, bits & 0x7F_FFFF | 1 << 23);
    let signed = |size: u32| if bits >> 31 == 0 { size as i32 * 25 } else { size as i32 * -25 };
    match exponent as i32 - (127 + 23 - 8 - LENGTH_BITS as i32) {
        _ if exponent >= 127 + RANGE_BITS - 7 => None,
        up @ 7.. => Some(shift_up(signed(mantissa).into(), up as u32 - 6)),
        up @ 0.. => Some((signed(mantissa) >> (6 - up)).into()),
        down => Some((signed(mantissa.unbounded_shr(down.unsigned_abs())) >> 6).into()),
    }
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
            assert_eq!(to_f32(narrow, 30), narrow as f32 / 1_073_741_824.0);
            assert_eq!(to_f64_by_bits(wide, 16), to_f64(wide, 16));

            let float = f32::from_bits(rng.u32(..));
            let scaled = |by: f64, limit: f32| (float.abs() < limit).then(|| f64::from(float) * by);
            assert_eq!(from_f32(float, 1, 29), scaled(536_870_912.0, 2.0).map(|n| n as i32));
            assert_eq!(from_f64(float.into(), 8, 16), scaled(65536.0, 256.0).map(|n| n as i64));
            let length = scaled(16_777_216.0, 8_589_934_592.0).map(|n| (n as i64 * 25) >> 6);
            assert_eq!(length_from_metres(float), length);
        }
    }
}
