//! Poses in the units and axes of other programs.

use crate::space::{Quat, UnrealFrame};

/// The units and axes of a CSV file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Frame {
    /// Centimetres and degrees, with X forward, Y right and Z up.
    Unreal,
    /// Metres and quaternions, with X right, Y up and Z backward.
    Neutral,
    /// Metres and quaternions, with X forward, Y left and Z up, as in the export for viewers.
    Ros,
}

/// A vector of the neutral frame along the axes of ROS. Subtracting makes no negative zero.
pub(super) fn ros<T: Default + std::ops::Sub<Output = T>>([x, y, z]: [T; 3]) -> [T; 3] {
    [T::default() - z, T::default() - x, y]
}

pub(super) fn ros_rotation([x, y, z, w]: [f32; 4]) -> [f32; 4] {
    let [x, y, z] = ros([x, y, z]);
    [x, y, z, w]
}

/// One actor's rotations in the neutral frame. Of a quaternion's two signs, each has the one that
/// is nearer to the rotation before, so that a plot of them does not jump.
#[derive(Clone, Copy, Default)]
pub(super) struct Turning([f32; 4]);

impl Turning {
    pub(super) fn next(&mut self, rotator: [f32; 3]) -> [f32; 4] {
        let parts: [f32; 4] = UnrealFrame::rotation(rotator).unwrap_or(Quat::IDENTITY).into();
        let nearness: f32 = parts.iter().zip(self.0).map(|(new, old)| new * old).sum();
        self.0 = if nearness < 0.0 { parts.map(|part| 0.0 - part) } else { parts };
        self.0
    }
}
