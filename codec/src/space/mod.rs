//! The math of `wired:core`: metres and radians, right-handed, with +Y up and −Z forward.
//!
//! [`UnrealFrame`] is the only way between these types and Unreal's values.
//!
//! ```
//! use usot_codec::space::{UnrealFrame, Vec3};
//! use usot_codec::stream::Pose;
//!
//! let pose = Pose { location: [100.0, 200.0, 300.0], rotation: [0.0, 0.0, 90.0] };
//! let transform = UnrealFrame::default().transform(&pose)?;
//! assert_eq!(transform.translation, Vec3::new(2.0, 3.0, -1.0));
//! assert!((transform.rotation * Vec3::FORWARD - Vec3::RIGHT).length() < 1e-6);
//! # Ok::<(), usot_codec::space::SpaceError>(())
//! ```

use crate::error::Error;

mod color;
pub(crate) mod fixed;
#[cfg(feature = "mint")]
mod mint;
mod quat;
pub(crate) mod ratios;
mod sine;
mod transform;
pub(crate) mod turn;
mod unreal;
mod vector;

pub use color::Color;
pub use quat::Quat;
pub(crate) use quat::is_unit;
pub use transform::{Ray, Transform};
pub use unreal::UnrealFrame;
pub use vector::{Vec2, Vec3};

/// Why some numbers are not a rotation, a ray or a pose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum SpaceError {
    /// One is infinite, not a number, or too large for an `f32`.
    #[error("a number is not finite")]
    NotFinite,
    /// A direction or a quaternion has no length.
    #[error("the length is zero")]
    Zero,
    /// A quaternion's length is not 1.
    #[error("the quaternion's length is not 1")]
    NotUnit,
}

impl From<SpaceError> for Error {
    fn from(error: SpaceError) -> Self {
        match error {
            SpaceError::NotFinite => Self::InvalidArgument("a number is not finite"),
            SpaceError::Zero => Self::InvalidArgument("the length is zero"),
            SpaceError::NotUnit => Self::InvalidArgument("the quaternion's length is not 1"),
        }
    }
}

/// Exact at both ends.
fn lerp(from: f32, to: f32, t: f32) -> f32 {
    from * (1.0 - t) + to * t
}

/// Squares are summed in `f64`, where those of an `f32` neither overflow nor vanish.
fn norm<const N: usize>(parts: [f64; N]) -> f64 {
    libm::sqrt(parts.iter().map(|part| part * part).sum())
}

fn unit<const N: usize>(parts: [f64; N]) -> Result<[f64; N], SpaceError> {
    match norm(parts) {
        0.0 => Err(SpaceError::Zero),
        length if length.is_finite() => Ok(parts.map(|part| part / length)),
        _ => Err(SpaceError::NotFinite),
    }
}
