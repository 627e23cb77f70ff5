use libm::{asin, atan2, sincos};

use super::{Quat, SpaceError, Transform, Vec3};
use crate::stream::Pose;

const CM_PER_METRE: f64 = 100.0;

/// Above this half sine of the pitch, within 0.081° of a pole, roll and yaw cannot be told apart.
const GIMBAL_LOCK: f64 = 0.499_999_5;
/// The same within 0.00004°, for an orientation that must keep a tolerance.
pub(super) const POLE: f64 = 0.5 - 1e-13;

/// Converts between Unreal's frame and this one.
///
/// Unreal is left-handed and in centimetres, with X forward, Y right and Z up. Its rotators are in
/// degrees, and apply roll, pitch and yaw in that order.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct UnrealFrame {
    /// The Unreal location that becomes zero. It is subtracted in `f64`, so an actor near it keeps
    /// its precision however far away both are.
    pub origin: [f64; 3],
}

impl UnrealFrame {
    /// An actor's pose as a transform of scale 1.
    pub fn transform(&self, pose: &Pose) -> Result<Transform, SpaceError> {
        let translation = Vec3::from(self.position(pose.location).map(|metres| metres as f32));
        if !translation.is_finite() {
            return Err(SpaceError::NotFinite);
        }
        Ok(Transform { translation, rotation: Self::rotation(pose.rotation)?, scale: Vec3::ONE })
    }

    /// The inverse of [`transform`](Self::transform). A pose has no scale.
    pub fn pose(&self, transform: &Transform) -> Pose {
        let Vec3 { x, y, z } = transform.translation;
        let ([forward, right, up], [x0, y0, z0]) =
            ([-z, x, y].map(|metres| f64::from(metres) * CM_PER_METRE), self.origin);
        Pose {
            location: [x0 + forward, y0 + right, z0 + up],
            rotation: Self::rotator(transform.rotation),
        }
    }

    /// An Unreal location in this frame, at full precision.
    pub fn position(&self, [x, y, z]: [f64; 3]) -> [f64; 3] {
        let [x0, y0, z0] = self.origin;
        [y - y0, z - z0, x0 - x].map(|cm| cm / CM_PER_METRE)
    }

    /// Roll, pitch and yaw as a rotation in this frame.
    pub fn rotation(rotator: [f32; 3]) -> Result<Quat, SpaceError> {
        let [(sr, cr), (sp, cp), (sy, cy)] =
            rotator.map(|degrees| sincos((f64::from(degrees) % 720.0).to_radians() / 2.0));
        Quat::from_wide([
            cr * sp * cy + sr * cp * sy,
            sr * sp * cy - cr * cp * sy,
            cr * sp * sy - sr * cp * cy,
            cr * cp * cy + sr * sp * sy,
        ])
    }

    /// Roll, pitch and yaw, each above −180 and up to 180. At a pole the roll is 0.
    pub fn rotator(rotation: Quat) -> [f32; 3] {
        rotator_of(rotation, GIMBAL_LOCK)
    }

    /// An Unreal direction in this frame.
    pub const fn direction([x, y, z]: [f32; 3]) -> Vec3 {
        Vec3::new(y, z, -x)
    }

    /// The inverse of [`direction`](Self::direction).
    pub const fn unreal_direction(direction: Vec3) -> [f32; 3] {
        [-direction.z, direction.x, direction.y]
    }

    /// An Unreal scale in this frame.
    pub const fn scale([x, y, z]: [f32; 3]) -> Vec3 {
        Vec3::new(y, z, x)
    }

    /// The inverse of [`scale`](Self::scale).
    pub const fn unreal_scale(scale: Vec3) -> [f32; 3] {
        [scale.z, scale.x, scale.y]
    }
}

/// The roll is 0 where the half sine of the pitch is above `lock`.
pub(super) fn rotator_of(rotation: Quat, lock: f64) -> [f32; 3] {
    let [x, y, z, w] = rotation.wide();
    let (x, y, z) = (z, -x, -y);
    let half_sine = z * x - w * y;
    let radians = if half_sine.abs() <= lock {
        let roll = atan2(-2.0 * (w * x + y * z), 1.0 - 2.0 * (x * x + y * y));
        [roll, asin(2.0 * half_sine), atan2(2.0 * (w * z + x * y), 1.0 - 2.0 * (y * y + z * z))]
    } else {
        // At the pole itself x and y repeat z and w. Near it, using all four gives the closest yaw.
        let pole = half_sine.signum();
        [0.0, core::f64::consts::FRAC_PI_2 * pole, 2.0 * atan2(z + pole * x, w - pole * y)]
    };
    radians.map(|angle| match angle.to_degrees() as f32 {
        degrees if degrees <= -180.0 => degrees + 360.0,
        degrees if degrees > 180.0 => degrees - 360.0,
        degrees => degrees,
    })
}
