//! From a file's axes to Unreal's.

use std::fmt;
use std::str::FromStr;

use crate::space::{Quat, UnrealFrame};

/// Along Unreal's X, Y and Z, and against each.
const DIRECTIONS: [[&str; 2]; 3] = [["forward", "backward"], ["right", "left"], ["up", "down"]];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Direction {
    unreal_axis: usize,
    is_reversed: bool,
}

const fn along(unreal_axis: usize) -> Direction {
    Direction { unreal_axis, is_reversed: false }
}

const fn against(unreal_axis: usize) -> Direction {
    Direction { unreal_axis, is_reversed: true }
}

/// Where a file's X, Y and Z point, for the world and for each actor's own body.
///
/// The text form is `ros`, `unreal`, `neutral` or `kitti`, or the initials of three of forward,
/// backward, right, left, up and down.
///
/// ```
/// use usot_std::trajectory::Axes;
///
/// assert_eq!("flu".parse(), Ok(Axes::ROS));
/// assert_eq!(Axes::KITTI.to_string(), "X right, Y down, Z forward");
/// assert!("fbu".parse::<Axes>().is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axes([Direction; 3]);

impl Axes {
    /// X forward, Y left and Z up.
    pub const ROS: Self = Self([along(0), against(1), along(2)]);
    /// X forward, Y right and Z up.
    pub const UNREAL: Self = Self([along(0), along(1), along(2)]);
    /// X right, Y up and Z backward, as in [`space`](crate::space).
    pub const NEUTRAL: Self = Self([along(1), along(2), against(0)]);
    /// X right, Y down and Z forward, as for a camera.
    pub const KITTI: Self = Self([along(1), against(2), along(0)]);

    pub(super) fn is_right_handed(self) -> bool {
        let is_swapped = (self.0[0].unreal_axis + 1) % 3 != self.0[1].unreal_axis;
        self.0.iter().fold(is_swapped, |is_mirrored, axis| is_mirrored != axis.is_reversed)
    }

    /// The same vector along Unreal's axes.
    pub(super) fn vector(self, vector: [f64; 3]) -> [f64; 3] {
        let mut turned = [0.0; 3];
        for (direction, part) in self.0.iter().zip(vector) {
            turned[direction.unreal_axis] = if direction.is_reversed { 0.0 - part } else { part };
        }
        turned
    }

    /// An axis of rotation along Unreal's axes, about which the turn is anticlockwise.
    fn turning_axis(self, axis: [f64; 3]) -> [f64; 3] {
        let is_right_handed = self.is_right_handed();
        self.vector(axis).map(|part| if is_right_handed { part } else { -part })
    }

    /// Unreal's rotator for a quaternion of unit length.
    pub(super) fn rotator(self, [x, y, z, w]: [f64; 4]) -> [f32; 3] {
        let axis = UnrealFrame::direction(self.turning_axis([x, y, z]).map(|part| part as f32));
        let rotation = Quat::try_from([axis.x, axis.y, axis.z, w as f32]).unwrap_or_default();
        UnrealFrame::rotator(rotation).map(|degrees| degrees + 0.0)
    }

    /// Unreal's rotator for turns, in degrees, about the file's axes that lie along forward,
    /// sideways and up. With Unreal's axes they are a rotator already.
    pub(super) fn rotator_of_angles(self, angles: [f64; 3]) -> [f32; 3] {
        let [forward, right, up] = self.turning_axis([1.0; 3]);
        let signs = if self == Self::UNREAL { [1.0; 3] } else { [forward, right, -up] };
        [0, 1, 2].map(|at| (signs[at] * angles[at] + 0.0) as f32)
    }
}

/// The text names no [`Axes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "expected ros, unreal, neutral or kitti; or where X, Y and Z point, as three of the letters f or b, r or l, and u or d"
)]
#[non_exhaustive]
pub struct ParseAxesError;

impl FromStr for Axes {
    type Err = ParseAxesError;

    fn from_str(text: &str) -> Result<Self, ParseAxesError> {
        let direction = |initial: char| {
            let mut all = (0..3).flat_map(|axis| [along(axis), against(axis)]);
            all.find(|direction| direction.word().starts_with(initial))
        };
        Ok(match text.to_ascii_lowercase().as_str() {
            "ros" => Self::ROS,
            "unreal" => Self::UNREAL,
            "neutral" => Self::NEUTRAL,
            "kitti" => Self::KITTI,
            initials => {
                let found: Option<Vec<_>> = initials.chars().map(direction).collect();
                let three = found.and_then(|found| <[Direction; 3]>::try_from(found).ok());
                let spans = |three: &[Direction; 3]| {
                    (0..3).all(|axis| three.iter().any(|one| one.unreal_axis == axis))
                };
                Self(three.filter(spans).ok_or(ParseAxesError)?)
            }
        })
    }
}

impl Direction {
    fn word(self) -> &'static str {
        DIRECTIONS[self.unreal_axis][usize::from(self.is_reversed)]
    }
}

impl fmt::Display for Axes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y, z] = self.0.map(Direction::word);
        write!(f, "X {x}, Y {y}, Z {z}")
    }
}

/// The quaternion of a rotation matrix given by rows, or `None` if it is no rotation.
pub(super) fn quaternion_of(m: [[f64; 3]; 3]) -> Option<[f64; 4]> {
    const TOLERANCE: f64 = 0.05;
    // Four times the product of each two of x, y, z and w.
    let [xy, xz, yz] = [m[0][1] + m[1][0], m[0][2] + m[2][0], m[1][2] + m[2][1]];
    let [xw, yw, zw] = [m[2][1] - m[1][2], m[0][2] - m[2][0], m[1][0] - m[0][1]];
    let products = [
        [1.0 + m[0][0] - m[1][1] - m[2][2], xy, xz, xw],
        [xy, 1.0 - m[0][0] + m[1][1] - m[2][2], yz, yw],
        [xz, yz, 1.0 - m[0][0] - m[1][1] + m[2][2], zw],
        [xw, yw, zw, 1.0 + m[0][0] + m[1][1] + m[2][2]],
    ];
    let largest = (0..4).max_by(|&a, &b| products[a][a].total_cmp(&products[b][b]))?;
    let scale = 2.0 * products[largest][largest].sqrt();
    let parts = products[largest].map(|product| product / scale);
    let fits = |(row, a): (&[f64; 4], f64)| {
        row.iter().zip(parts).all(|(product, b)| (product - 4.0 * a * b).abs() <= TOLERANCE)
    };
    let length = parts.iter().map(|part| part * part).sum::<f64>().sqrt();
    products.iter().zip(parts).all(fits).then(|| parts.map(|part| part / length))
}
