//! From a tracker's axes to Unreal's.

use crate::space::fixed::{Point, length_from_metres};
use crate::space::turn::Turn;

/// Which way a tracker's X, Y and Z point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Axes {
    /// Forward, right and up, which is left-handed.
    Unreal,
    /// Forward, left and up, as in ROS.
    RightHandedZUp,
    /// Right, up and back, as in OpenXR, glTF and [`space`](crate::space).
    RightHandedYUp,
}

impl Axes {
    pub(super) fn point(self, [x, y, z]: [f32; 3]) -> Option<Point> {
        let [forward, right, up] = match self {
            Self::Unreal => [x, y, z],
            Self::RightHandedZUp => [x, -y, z],
            Self::RightHandedYUp => [-z, x, y],
        };
        Some([length_from_metres(forward)?, length_from_metres(right)?, length_from_metres(up)?])
    }

    /// A mirror also reverses the sense of a turn.
    pub(super) fn turn(self, [x, y, z, w]: [f32; 4]) -> Option<Turn> {
        Turn::from_quaternion(match self {
            Self::Unreal => [x, y, z, w],
            Self::RightHandedZUp => [-x, y, -z, w],
            Self::RightHandedYUp => [z, -x, -y, w],
        })
    }
}
