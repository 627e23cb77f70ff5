//! From a file's axes to Unreal's.

use std::fmt;
use std::str::FromStr;

use glam::{DMat3, DQuat, DVec3};
use itertools::Itertools;

use crate::space::{Quat, UnrealFrame};

const FORWARD: DVec3 = DVec3::X;
const BACKWARD: DVec3 = DVec3::NEG_X;
const RIGHT: DVec3 = DVec3::Y;
const LEFT: DVec3 = DVec3::NEG_Y;
const UP: DVec3 = DVec3::Z;
const DOWN: DVec3 = DVec3::NEG_Z;
const DIRECTIONS: [DVec3; 6] = [FORWARD, BACKWARD, RIGHT, LEFT, UP, DOWN];
const WORDS: [&str; 6] = ["forward", "backward", "right", "left", "up", "down"];

/// Where a file's X, Y and Z point, in the world or on an actor's own body.
///
/// The text form is `ros`, `unreal`, `unity`, `neutral`, `ned`, `camera` or `kitti`; or the
/// initials of three of forward, backward, right, left, up and down.
///
/// ```
/// use usot_std::trajectory::Axes;
///
/// assert_eq!("flu".parse(), Ok(Axes::ROS));
/// assert_eq!(Axes::KITTI.to_string(), "X right, Y down, Z forward");
/// assert!("fbu".parse::<Axes>().is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axes(DMat3);

impl Axes {
    /// X forward, Y left and Z up.
    pub const ROS: Self = Self(DMat3::from_cols(FORWARD, LEFT, UP));
    /// X forward, Y right and Z up.
    pub const UNREAL: Self = Self(DMat3::from_cols(FORWARD, RIGHT, UP));
    /// X right, Y up and Z backward, as in [`space`](crate::space).
    pub const NEUTRAL: Self = Self(DMat3::from_cols(RIGHT, UP, BACKWARD));
    /// X right, Y down and Z forward, as for a camera.
    pub const KITTI: Self = Self(DMat3::from_cols(RIGHT, DOWN, FORWARD));
    /// X forward or north, Y right or east, and Z down, as for aircraft.
    pub const NED: Self = Self(DMat3::from_cols(FORWARD, RIGHT, DOWN));

    /// Unreal's are left-handed, so these are a mirror image of them.
    pub(super) fn is_right_handed(self) -> bool {
        self.0.determinant() < 0.0
    }

    /// Multiplied by this, the rotation of a body with other axes is that of a body with these.
    pub(super) fn turn_of(self, body: Self) -> DQuat {
        DQuat::from_mat3(&(body.0.transpose() * self.0))
    }

    /// The same vector along Unreal's axes.
    pub(super) fn vector(self, vector: DVec3) -> DVec3 {
        self.0 * vector
    }

    /// An axis of rotation along Unreal's axes, about which the turn is anticlockwise.
    fn turning_axis(self, axis: DVec3) -> DVec3 {
        self.vector(axis) * -self.0.determinant()
    }

    /// Unreal's rotator for a quaternion of unit length.
    pub(super) fn rotator(self, turn: DQuat) -> [f32; 3] {
        let axis = UnrealFrame::direction(self.turning_axis(turn.xyz()).as_vec3().into());
        let rotation = Quat::try_from([axis.x, axis.y, axis.z, turn.w as f32]).unwrap_or_default();
        UnrealFrame::rotator(rotation)
    }

    /// Unreal's rotator for turns, in degrees, about the file's axes that lie along forward,
    /// sideways and up. With Unreal's axes they are a rotator already.
    pub(super) fn rotator_of_angles(self, angles: DVec3) -> [f32; 3] {
        let signs = self.turning_axis(DVec3::ONE) * DVec3::new(1.0, 1.0, -1.0);
        (if self == Self::UNREAL { angles } else { signs * angles }).as_vec3().into()
    }
}

/// The text names no [`Axes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "expected ros, unreal, unity, neutral, ned, camera or kitti; or where X, Y and Z point, as three of the letters f or b, r or l, and u or d"
)]
#[non_exhaustive]
pub struct ParseAxesError;

impl FromStr for Axes {
    type Err = ParseAxesError;

    fn from_str(text: &str) -> Result<Self, ParseAxesError> {
        let direction = |initial| WORDS.iter().position(|word| word.starts_with(initial));
        Ok(match text.to_ascii_lowercase().as_str() {
            "ros" => Self::ROS,
            "unreal" => Self::UNREAL,
            "unity" => Self(DMat3::from_cols(RIGHT, UP, FORWARD)),
            "neutral" => Self::NEUTRAL,
            "ned" => Self::NED,
            "camera" | "kitti" => Self::KITTI,
            initials => match Vec::from_iter(initials.chars().map(direction))[..] {
                [Some(x), Some(y), Some(z)] if [x / 2, y / 2, z / 2].iter().all_unique() => {
                    Self(DMat3::from_cols(DIRECTIONS[x], DIRECTIONS[y], DIRECTIONS[z]))
                }
                _ => return Err(ParseAxesError),
            },
        })
    }
}

impl fmt::Display for Axes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = |axis| DIRECTIONS.iter().position(|&it| it == self.0.col(axis));
        let [x, y, z] = [0, 1, 2].map(|axis| place(axis).map_or("", |at| WORDS[at]));
        write!(f, "X {x}, Y {y}, Z {z}")
    }
}
