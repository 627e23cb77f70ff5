use core::ops::Mul;

use super::{SpaceError, Vec3, norm, unit};
use crate::arith::rough_product;

/// A rotation, as a unit quaternion. As an array it is x, y, z, w.
///
/// `q` and `-q` are the same rotation and are not equal, so compare with
/// [`angle_to`](Self::angle_to).
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "[f32; 4]", into = "[f32; 4]"))]
pub struct Quat([f32; 4]);

/// The squared length may be one part in so many from 1. That admits components written to four decimals.
const UNIT_PARTS: u32 = 1000;

impl Quat {
    /// No rotation.
    pub const IDENTITY: Self = Self([0.0, 0.0, 0.0, 1.0]);

    /// Scales any four finite numbers, not all zero, to unit length. `try_from` keeps them as they
    /// are, and refuses them if they are not of unit length already.
    pub fn normalize(xyzw: [f32; 4]) -> Result<Self, SpaceError> {
        Self::from_wide(xyzw.map(f64::from))
    }

    /// A turn of `radians` about `axis`, anticlockwise as seen from its tip.
    pub fn from_axis_angle(axis: Vec3, radians: f32) -> Result<Self, SpaceError> {
        let [x, y, z] = unit([axis.x, axis.y, axis.z].map(f64::from))?;
        let (sin, cos) = libm::sincos(f64::from(radians) / 2.0);
        Self::from_wide([x * sin, y * sin, z * sin, cos])
    }

    pub(super) fn from_wide(xyzw: [f64; 4]) -> Result<Self, SpaceError> {
        Ok(Self(unit(xyzw)?.map(|part| part as f32)))
    }

    /// For components that came out of a `Quat`.
    pub(crate) const fn from_stored(xyzw: [f32; 4]) -> Self {
        Self(xyzw)
    }

    pub(super) fn wide(self) -> [f64; 4] {
        let parts = self.0.map(f64::from);
        unit(parts).unwrap_or(parts)
    }

    /// The rotation that undoes this one.
    #[must_use]
    pub const fn inverse(self) -> Self {
        let [x, y, z, w] = self.0;
        Self([-x, -y, -z, w])
    }

    /// The angle of the shortest turn to `other`, from 0 to π.
    pub fn angle_to(self, other: Self) -> f32 {
        let [x, y, z, w] = product(self.inverse().wide(), other.wide());
        (2.0 * libm::atan2(norm([x, y, z]), w.abs())) as f32
    }

    /// The rotation `t` of the way to `other`, by the shortest turn and at a steady rate.
    #[must_use]
    pub fn slerp(self, other: Self, t: f32) -> Self {
        let [x, y, z, w] = product(self.inverse().wide(), other.wide());
        let length = norm([x, y, z]);
        let (sin, cos) = libm::sincos(libm::atan2(length, w.abs()) * f64::from(t));
        let along = sin / length.copysign(w);
        // Equal rotations have no axis between them, and that makes this an error.
        Self::from_wide(product(self.wide(), [x * along, y * along, z * along, cos]))
            .unwrap_or(self)
    }
}

fn product([ax, ay, az, aw]: [f64; 4], [bx, by, bz, bw]: [f64; 4]) -> [f64; 4] {
    [
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    ]
}

impl Default for Quat {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// `a * b` turns by `b` and then by `a`. The length does not drift.
impl Mul for Quat {
    type Output = Self;

    fn mul(self, first: Self) -> Self {
        Self(product(self.wide(), first.wide()).map(|part| part as f32))
    }
}

impl Mul<Vec3> for Quat {
    type Output = Vec3;

    fn mul(self, vector: Vec3) -> Vec3 {
        let [x, y, z, w] = self.0;
        let axis = Vec3::new(x, y, z);
        let twice = axis.cross(vector) * 2.0;
        vector + twice * w + axis.cross(twice)
    }
}

impl TryFrom<[f32; 4]> for Quat {
    type Error = SpaceError;

    fn try_from(xyzw: [f32; 4]) -> Result<Self, SpaceError> {
        if is_unit(&xyzw) { Ok(Self(xyzw)) } else { Err(SpaceError::NotUnit) }
    }
}

/// In integers, so that a device links no floating-point routine.
#[cfg_attr(target_os = "none", inline(never))]
#[cfg_attr(not(target_os = "none"), inline)]
pub(crate) fn is_unit(xyzw: &[f32; 4]) -> bool {
    const ONE: u32 = 1 << 28;
    /// A sum that a writer made in `f32` may be this far from the true one.
    const ROUNDING: u32 = ONE >> 21;
    let square = |part: &f32| {
        let (exponent, mantissa) = (part.to_bits() << 1 >> 24, part.to_bits() << 8 | 1 << 31);
        let fixed = mantissa.unbounded_shr(128 - exponent.min(128)).min(3 << 29);
        rough_product(fixed, fixed)
    };
    xyzw.iter().map(square).sum::<u32>().abs_diff(ONE) <= ONE / UNIT_PARTS + ROUNDING
}

impl From<Quat> for [f32; 4] {
    fn from(quat: Quat) -> Self {
        quat.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rule_in_integers_passes_what_it_does_in_floats_and_hardly_more() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let parts = [(); 4].map(|()| (rng.f32() - 0.5).powi(rng.i32(1..6)));
            let Quat(unit) = Quat::normalize(parts).unwrap();
            assert!(is_unit(&unit), "{unit:?}");
            let (stretch, mut damaged) = (0.999 + rng.f32() * 0.002, unit);
            damaged[rng.usize(..4)] = f32::from_bits(rng.u32(..));
            for other in [unit.map(|part| part * stretch), damaged] {
                let error = |sum: f32| (sum - 1.0).abs();
                let in_floats = error(other.iter().map(|part| part * part).sum());
                assert!(
                    is_unit(&other) == (in_floats <= 0.001)
                        || (0.001..0.001_001).contains(&in_floats)
                );
            }
        }
    }
}
