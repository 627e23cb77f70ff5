//! Between floats and fixed point. A power of two is applied to the exponent's bits, so these link
//! a conversion at most, and no floating-point arithmetic.

/// A fixed-point length counts `2^-LENGTH_BITS` cm.
pub(crate) const LENGTH_BITS: u32 = 16;
/// And is below `2^RANGE_BITS` cm, which is eleven million kilometres.
const RANGE_BITS: u32 = 40;

/// X, Y and Z in fixed point.
pub(crate) type Point = [i64; 3];

/// `value * 2^fraction`, if `value` is smaller than `2^whole`.
pub(crate) const fn from_f64(value: f64, whole: u32, fraction: u32) -> Option<i64> {
    let bits = value.to_bits();
    if (bits >> 52 & 0x7FF) as u32 >= 1023 + whole {
        return None;
    }
    Some(f64::from_bits(bits + ((fraction as u64) << 52)) as i64)
}

/// As [`from_f64`], for a result that is smaller than `2^62`.
pub(crate) fn from_f32(value: f32, whole: u32, fraction: u32) -> Option<i64> {
    let bits = value.to_bits();
    let exponent = bits >> 23 & 0xFF;
    if exponent >= 127 + whole {
        return None;
    }
    let mantissa = bits & 0x7F_FFFF | 1 << 23;
    let size = match (exponent + fraction).checked_sub(127 + 23) {
        Some(up) => i64::from(mantissa).wrapping_shl(up),
        None => mantissa.unbounded_shr(127 + 23 - exponent - fraction).into(),
    };
    Some(if bits >> 31 == 0 { size } else { -size })
}

/// `value / 2^fraction`.
pub(crate) fn to_f64(value: i64, fraction: u32) -> f64 {
    if value == 0 {
        return 0.0;
    }
    f64::from_bits((value as f64).to_bits() - (u64::from(fraction) << 52))
}

/// `value / 2^fraction`.
pub(crate) fn to_f32(value: i32, fraction: u32) -> f32 {
    if value == 0 {
        return 0.0;
    }
    f32::from_bits((value as f32).to_bits() - (fraction << 23))
}

pub(crate) const fn length_from_centimetres(centimetres: f64) -> Option<i64> {
    from_f64(centimetres, RANGE_BITS, LENGTH_BITS)
}

pub(crate) fn length_from_metres(metres: f32) -> Option<i64> {
    // 100 is 25 / 64 * 2^8, and below 2^7.
    from_f32(metres, RANGE_BITS - 7, LENGTH_BITS + 8).map(|scaled| (scaled * 25) >> 6)
}

pub(crate) fn point_from_centimetres([x, y, z]: [f64; 3]) -> Option<Point> {
    Some([length_from_centimetres(x)?, length_from_centimetres(y)?, length_from_centimetres(z)?])
}
