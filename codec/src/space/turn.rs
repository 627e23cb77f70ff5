//! Orientations in integers, for processors that have no floating point.

use super::Quat;
use super::fixed::to_f32;
use super::sine::{half_sine_and_cosine, times};
use super::unreal::{POLE, rotator_of};
use crate::arith::{HAS_FLOATS, bit_len, each, product, rough_product};

/// A fraction of the way between two poses counts `2^-WAY_BITS`.
pub(crate) const WAY_BITS: u32 = 14;
/// A ratio of two parts counts `2^-RATIO_BITS`.
pub(crate) const RATIO_BITS: u32 = 29;

/// X, Y, Z and W of a quaternion in Unreal's axes, whose largest part is from `2^28` to `2^29`.
///
/// It is given unit length only when a caller asks for it, since nothing else needs that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Turn(pub(crate) [i32; 4]);

impl Turn {
    pub(crate) const IDENTITY: Self = Self([0, 0, 0, 1 << RATIO_BITS]);

    #[inline(always)]
    fn scaled(parts: [i32; 4]) -> Self {
        let [a, b, c, d] = each!(|n in 4| parts[n].unsigned_abs());
        match a | b | c | d {
            0 => Self::IDENTITY,
            size if size >> (RATIO_BITS - 1) == 1 => Self(parts),
            size => {
                let len = bit_len(size);
                let (up, down) = (RATIO_BITS.saturating_sub(len), len.saturating_sub(RATIO_BITS));
                Self(each!(|n in 4| parts[n].wrapping_shl(up).wrapping_shr(down)))
            }
        }
    }

    pub(crate) fn from_rotator(rotator: [f32; 3]) -> Option<Self> {
        let [(sr, cr), (sp, cp), (sy, cy)] = each!(|n in 3| half_sine_and_cosine(rotator[n])?);
        let (cc, cs, sc, ss) = (times(cr, cp), times(cr, sp), times(sr, cp), times(sr, sp));
        Some(Self::scaled([
            product(cs, sy) - product(sc, cy),
            -product(cs, cy) - product(sc, sy),
            product(cc, sy) - product(ss, cy),
            product(cc, cy) + product(ss, sy),
        ]))
    }

    pub(crate) fn rotator(self) -> [f32; 3] {
        let [x, y, z, w] = self.quaternion();
        let unsigned_zero = |angle: f32| if angle.to_bits() << 1 == 0 { 0.0 } else { angle };
        rotator_of(Quat::from_stored([-y, -z, x, w]), POLE).map(unsigned_zero)
    }

    #[inline]
    pub(crate) fn quaternion(self) -> [f32; 4] {
        if HAS_FLOATS { self.quaternion_by_floats() } else { self.quaternion_by_integers() }
    }

    #[inline(always)]
    fn quaternion_by_floats(self) -> [f32; 4] {
        let [x, y, z, w] = each!(|n in 4| self.0[n] as f32);
        let half_square = (x * x + y * y + z * z + w * w) * 0.5;
        // Halving the exponent is within 4% of the inverse root, and Newton's method does the rest.
        let mut inverse = f32::from_bits(0x5EF7_59DF - (half_square.to_bits() >> 1));
        each!(|_n in 3| inverse *= 1.5 - half_square * inverse * inverse);
        [x * inverse, y * inverse, z * inverse, w * inverse]
    }

    /// Each part is scaled exactly by a rough inverse, so that only the length needs mending.
    #[inline(never)]
    fn quaternion_by_integers(&self) -> [f32; 4] {
        let halves = |part: i32| (part >> 15, part & 0x7FFF);
        let mut square = 0;
        for part in self.0 {
            let (high, low) = halves(part);
            square += high * high + ((high * low) >> 14);
        }
        let square = square as u32 + 3;
        let inverse = rough_inverse(square);
        // The square of the length is 1 + excess × 2^-28, of which the root is taken to the first order.
        let excess = rough_product(square << 1, (inverse as u32).pow(2) * 2) as i32 * 4 - (1 << 28);
        self.0.map(|part| {
            let (high, low) = halves(part);
            let scaled = 2 * high * inverse + ((low * inverse) >> 14);
            to_f32(scaled - (((scaled >> 15) * (excess >> 2)) >> 12), RATIO_BITS)
        })
    }

    /// The parts as they are.
    #[inline]
    pub(crate) fn unscaled(self) -> [f32; 4] {
        self.0.map(|part| to_f32(part, RATIO_BITS))
    }

    /// The same orientation, with a length within 0.02% of `2^29`.
    pub(crate) fn roughly_unit(self) -> Self {
        let [a, b, c, d] = each!(|n in 4| ((self.0[n] + (1 << 14)) >> 15).wrapping_pow(2) as u32);
        let inverse = rough_inverse(a + b + c + d) << 15;
        Self(self.0.map(|part| product(part << 1, inverse) << 2))
    }

    /// `way` of the way to `other`, by the shorter turn. It may go nine times as far. Both must be
    /// [`roughly_unit`](Self::roughly_unit).
    #[inline(always)]
    pub(crate) fn towards(self, other: Self, way: i32) -> Self {
        let [a, b, c, d] = each!(|n in 4| (self.0[n] >> 15) * (other.0[n] >> 15));
        let sign = if a + b + c + d < 0 { -1 } else { 1 };
        // These count 2^-24.
        Self::scaled(each!(|n in 4| {
            (self.0[n] >> 5) + product(other.0[n] * sign - self.0[n], way << (27 - WAY_BITS))
        }))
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

    /// Three parts over the largest, which is the one that `which` names.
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

/// `2^28` over the root of a square from `2^26` to `2^30`, by Newton's method in 16 bits.
#[inline]
fn rough_inverse(square: u32) -> i32 {
    // From a quarter to 1, in units of 2^-16.
    let (square, down) = if square >> 28 == 0 { (square >> 12, 0) } else { (square >> 14, 1) };
    let mut inverse = 34_950 - ((square * 19_990) >> 16);
    for _ in 0..3 {
        let near_one = (((inverse * inverse) >> 14) * (square >> 1)) >> 14;
        inverse = (inverse * ((3 << 15) - near_one)) >> 16;
    }
    (inverse >> down) as i32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rotator_gives_the_orientation_that_floating_point_does() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let rotator = [(); 3].map(|()| match rng.u8(..4) {
                0 => f32::from(rng.i8(..)) * 45.0,
                1 => f32::from_bits(rng.u32(..)),
                _ => rng.f32() * 720.0 - 360.0,
            });
            let (ours, exact) =
                (Turn::from_rotator(rotator), super::super::UnrealFrame::rotation(rotator));
            assert_eq!(ours.is_some(), exact.is_ok());
            if let (Some([x, y, z, w]), Ok(exact)) = (ours.map(Turn::quaternion), exact) {
                let angle = Quat::from_stored([-y, -z, x, w]).angle_to(exact);
                assert!(angle < 3e-7, "{rotator:?} is {angle} off");
            }
        }
    }

    #[test]
    fn the_integers_keep_their_precision() {
        let (mut rng, mut worst) = (fastrand::Rng::with_seed(1), [0f64; 2]);
        let mut any = || {
            let edges = [0, 1 << 28, 1 << 29, -(1 << 29)];
            let mut parts = [(); 4].map(|()| match rng.bool() {
                true => rng.i32(-(1 << 29)..1 << 29),
                false => rng.choice(edges).unwrap(),
            });
            parts[rng.usize(..4)] = rng.i32(1 << 28..=1 << 29);
            (Turn(parts), rng.i32(0..=1 << WAY_BITS))
        };
        let unit = |parts: [f64; 4]| {
            let length = libm::sqrt(parts.iter().map(|part| part * part).sum());
            parts.map(|part| part / length)
        };
        let mut note = |kind: usize, ours: f64, exact: f64| {
            worst[kind] = worst[kind].max((ours - exact).abs());
        };
        for _ in 0..50_000 {
            let ((turn, way), (other, _)) = (any(), any());
            let (a, b) = (unit(turn.0.map(f64::from)), unit(other.0.map(f64::from)));
            let dot: f64 = (0..4).map(|n| a[n] * b[n]).sum();
            let far = f64::from(way) / f64::from(1 << WAY_BITS);
            let between = unit(each!(|n in 4| a[n] * (1.0 - far) + b[n] * far.copysign(dot)));
            for n in 0..4 {
                note(0, turn.quaternion_by_floats()[n].into(), a[n]);
                note(0, turn.quaternion_by_integers()[n].into(), a[n]);
                if dot.abs() > 0.01 {
                    note(
                        1,
                        turn.roughly_unit().towards(other.roughly_unit(), way).quaternion()[n]
                            .into(),
                        between[n],
                    );
                }
            }
        }
        assert!(worst[0] < 3e-7 && worst[1] < 1e-4, "{worst:?}");
    }
}
