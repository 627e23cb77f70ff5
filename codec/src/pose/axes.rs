//! Between a device's axes and Unreal's.

/// Which way a device's X, Y and Z point.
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
    /// Forward, right and down, as in PX4 and ArduPilot.
    ForwardRightDown,
}

impl Axes {
    /// One of this device's vectors in Unreal's axes.
    #[inline(always)]
    pub(super) fn vector_to_unreal(self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        match self {
            Self::Unreal => [x, y, z],
            Self::RightHandedZUp => [x, -y, z],
            Self::RightHandedYUp => [-z, x, y],
            Self::ForwardRightDown => [x, y, -z],
        }
    }

    /// The inverse. Each but one of the changes is its own.
    #[inline(always)]
    pub(super) fn vector_from_unreal(self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        if self == Self::RightHandedYUp { [y, z, -x] } else { self.vector_to_unreal([x, y, z]) }
    }

    /// The axis of a turn, once it has been changed as a vector: a mirror also reverses its sense.
    #[inline(always)]
    pub(super) fn with_sense(self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        if self == Self::Unreal { [x, y, z] } else { [-x, -y, -z] }
    }

    #[inline(always)]
    pub(super) fn quaternion_to_unreal(self, [x, y, z, w]: [f32; 4]) -> [f32; 4] {
        let [x, y, z] = self.with_sense(self.vector_to_unreal([x, y, z]));
        [x, y, z, w]
    }

    #[inline(always)]
    pub(super) fn quaternion_from_unreal(self, [x, y, z, w]: [f32; 4]) -> [f32; 4] {
        let [x, y, z] = self.with_sense(self.vector_from_unreal([x, y, z]));
        [x, y, z, w]
    }
}
