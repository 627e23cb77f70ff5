use core::ops::Mul;

use super::{Quat, SpaceError, Vec3};

/// Scales, then rotates, then translates.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Transform {
    /// In metres.
    pub translation: Vec3,
    /// About the origin.
    pub rotation: Quat,
    /// Along the object's own axes.
    pub scale: Vec3,
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self::from_translation(Vec3::ZERO);

    /// Only moves.
    pub const fn from_translation(translation: Vec3) -> Self {
        Self { translation, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }

    /// The transform `t` of the way to `other`, with the rotation by [`Quat::slerp`].
    #[must_use]
    pub fn lerp(self, other: Self, t: f32) -> Self {
        Self {
            translation: self.translation.lerp(other.translation, t),
            rotation: self.rotation.slerp(other.rotation, t),
            scale: self.scale.lerp(other.scale, t),
        }
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// Transforms a point.
impl Mul<Vec3> for Transform {
    type Output = Vec3;

    fn mul(self, point: Vec3) -> Vec3 {
        self.translation + self.rotation * (self.scale * point)
    }
}

/// `parent * child` is the child in the parent's space.
///
/// A parent that scales unevenly would shear a rotated child. A `Transform` cannot hold that, so
/// the shear is left out, as in game engines.
impl Mul for Transform {
    type Output = Self;

    fn mul(self, child: Self) -> Self {
        Self {
            translation: self * child.translation,
            rotation: self.rotation * child.rotation,
            scale: self.scale * child.scale,
        }
    }
}

/// A half-line. Its direction has any length but zero.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "UncheckedRay"))]
pub struct Ray {
    origin: Vec3,
    direction: Vec3,
}

impl Ray {
    /// Refuses a zero direction, and numbers that are not finite.
    pub fn new(origin: Vec3, direction: Vec3) -> Result<Self, SpaceError> {
        if !origin.is_finite() || !direction.is_finite() {
            Err(SpaceError::NotFinite)
        } else if direction == Vec3::ZERO {
            Err(SpaceError::Zero)
        } else {
            Ok(Self { origin, direction })
        }
    }

    /// Where it begins.
    pub const fn origin(&self) -> Vec3 {
        self.origin
    }

    /// The direction, as it was given.
    pub const fn direction(&self) -> Vec3 {
        self.direction
    }

    /// The point `t` times the direction from the origin.
    pub fn at(&self, t: f32) -> Vec3 {
        self.origin + self.direction * t
    }
}

#[cfg(feature = "serde")]
#[derive(serde::Deserialize)]
#[serde(rename = "Ray")]
struct UncheckedRay {
    origin: Vec3,
    direction: Vec3,
}

#[cfg(feature = "serde")]
impl TryFrom<UncheckedRay> for Ray {
    type Error = SpaceError;

    fn try_from(ray: UncheckedRay) -> Result<Self, SpaceError> {
        Self::new(ray.origin, ray.direction)
    }
}
