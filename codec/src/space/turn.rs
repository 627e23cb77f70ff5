//! Orientations in integers, for processors that have no floating point.

use super::fixed::{from_f32, to_f32};
use super::unreal::{POLE, rotator_of};
use super::{Quat, UnrealFrame};

/// A fraction of the way between two poses counts `2^-WAY_BITS`.
pub(crate) const WAY_BITS: u32 = 14;
/// A ratio of two parts counts `2^-RATIO_BITS`.
pub(crate) const RATIO_BITS: u32 = 29;
const UNIT_BITS: u32 = 30;

/// X, Y, Z and W of a quaternion in Unreal's axes, whose largest part is from `2^28` to `2^29`.
///
/// It is given unit length only when a caller asks for it, since nothing else needs that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Turn(pub(crate) [i32; 4]);

impl Turn {
    pub(crate) const IDENTITY: Self = Self([0, 0, 0, 1 << RATIO_BITS]);

    fn scaled(mut parts: [i32; 4]) -> Self {
        let mut size = parts.iter().fold(0, |size, part| size | part.unsigned_abs());
        if size == 0 {
            return Self::IDENTITY;
        }
        let mut up = 0;
        while size >> (RATIO_BITS - 1) == 0 {
            (size, up) = (size << 1, up + 1);
        }
        let down = u32::from(size >> RATIO_BITS != 0) + u32::from(size >> (RATIO_BITS + 1) != 0);
        parts.iter_mut().for_each(|part| *part = part.wrapping_shl(up) >> down);
        Self(parts)
    }

    /// `None` unless each part is below 2, and one is at least a quarter.
    pub(crate) fn from_quaternion(xyzw: [f32; 4]) -> Option<Self> {
        let mut parts = [0; 4];
        for (part, float) in parts.iter_mut().zip(xyzw) {
            *part = from_f32(float, 1, RATIO_BITS)? as i32;
        }
        let has_length = parts.iter().any(|part| part.unsigned_abs() >> (RATIO_BITS - 2) != 0);
        has_length.then(|| Self::scaled(parts))
    }

    pub(crate) fn from_rotator(rotator: [f32; 3]) -> Option<Self> {
        let [x, y, z, w] = UnrealFrame::rotation(rotator).ok()?.into();
        Self::from_quaternion([z, -x, -y, w])
    }

    pub(crate) fn rotator(self) -> [f32; 3] {
        let [x, y, z, w] = self.quaternion();
        rotator_of(Quat::from_stored([-y, -z, x, w]), POLE)
    }

    pub(crate) fn quaternion(self) -> [f32; 4] {
        let wide = |a: i32, b: i32| i64::from(a) * i64::from(b);
        let inverse = (1u32 << 31).checked_div(self.rough_length()).unwrap_or(0) as i32;
        let rough = self.0.map(|part| (wide(part, inverse) >> 15) as i32);
        // One step of Newton's method doubles the 13 bits that are right.
        let square: i64 = rough.iter().map(|&part| wide(part, part)).sum();
        let correction = (((3 << UNIT_BITS) - (square >> UNIT_BITS)) >> 1) as i32;
        rough.map(|part| to_f32((wide(part, correction) >> UNIT_BITS) as i32, UNIT_BITS))
    }

    /// In units of `2^14`.
    fn rough_length(self) -> u32 {
        let square = |part: &i32| (part.unsigned_abs() >> 14).wrapping_pow(2);
        self.0.iter().map(square).fold(0, u32::saturating_add).isqrt()
    }

    /// `way` of the way to `other`, by the shorter turn. It may go nine times as far.
    pub(crate) fn towards(self, other: Self, way: i32) -> Self {
        let dot: i32 = self.0.iter().zip(other.0).map(|(a, b)| (a >> 15) * (b >> 15)).sum();
        // Weighing each by the other's length makes the two equally long.
        let weight = |way: i32, by: Self| (i64::from(way) * i64::from(by.rough_length())) >> 4;
        let near = weight((1 << WAY_BITS) - way, other) as i32;
        let far = weight(if dot < 0 { -way } else { way }, self) as i32;
        let mut parts = self.0;
        for (a, b) in parts.iter_mut().zip(other.0) {
            *a = ((i64::from(*a) * i64::from(near) + i64::from(b) * i64::from(far)) >> 29) as i32;
        }
        Self::scaled(parts)
    }

    /// The axis of the shorter turn to `other`, as long as its angle in degrees.
    pub(crate) fn degrees_to(self, other: Self) -> [f32; 3] {
        let ([ax, ay, az, aw], [bx, by, bz, bw]) = (self.0.map(i64::from), other.0.map(i64::from));
        let [x, y, z, w] = [
            aw * bx - ax * bw + ay * bz - az * by,
            aw * by - ay * bw + az * bx - ax * bz,
            aw * bz - az * bw + ax * by - ay * bx,
            aw * bw + ax * bx + ay * by + az * bz,
        ]
        .map(|part| part as f32);
        let sine = libm::sqrtf(x * x + y * y + z * z);
        let degrees = (2.0 * libm::atan2f(sine, w.abs())).to_degrees().copysign(w);
        [x, y, z].map(|part| if sine > 0.0 { part / sine * degrees } else { 0.0 })
    }

    /// Which part is the largest, and the other three divided by it.
    pub(crate) fn ratios(self) -> (u32, [i32; 3]) {
        let [x, y, z, w] = self.0;
        let [a, b, c, d] = self.0.map(i32::unsigned_abs);
        let (which, largest, others) = if d >= a && d >= b && d >= c {
            (3, w, [x, y, z])
        } else if c >= a && c >= b {
            (2, z, [x, y, w])
        } else if b >= a {
            (1, y, [x, z, w])
        } else {
            (0, x, [y, z, w])
        };
        // 2^58 / largest, by one 32-bit division and one step of Newton's method.
        let size = largest.unsigned_abs();
        let rough = i64::from(u32::MAX.checked_div(size >> 13).unwrap_or(0));
        let shortfall = (1 << 45) - rough * i64::from(size);
        let inverse = ((rough << 13) + ((rough * shortfall) >> 32)) as i32;
        let inverse = i64::from(if largest < 0 { -inverse } else { inverse });
        (which, others.map(|part| ((i64::from(part) * inverse) >> RATIO_BITS) as i32))
    }

    /// The inverse of [`ratios`](Self::ratios).
    #[inline]
    pub(crate) fn from_ratios(which: u32, [a, b, c]: [i32; 3]) -> Self {
        const ONE: i32 = 1 << RATIO_BITS;
        Self(match which {
            0 => [ONE, a, b, c],
            1 => [a, ONE, b, c],
            2 => [a, b, ONE, c],
            _ => [a, b, c, ONE],
        })
    }
}
