//! The structures that cross the boundary.

use usot_codec::{pose, stream};

use crate::result::Outcome;

/// The bytes of a key, as `usot keygen --print c` gives them.
pub const USOT_KEY_BYTES: usize = 16;

/// Which way a device's X, Y and Z point.
#[derive(Clone, Copy, Debug)]
#[repr(u32)]
pub enum Axes {
    /// Forward, right and up, which is left-handed.
    Unreal = 1,
    /// Forward, left and up, as in ROS.
    RightHandedZUp = 2,
    /// Right, up and back, as in OpenXR and glTF.
    RightHandedYUp = 3,
    /// Forward, right and down, as in PX4 and ArduPilot.
    ForwardRightDown = 4,
}

pub(crate) fn known_axes(axes: u32) -> Result<pose::Axes, Outcome> {
    match axes {
        _ if axes == Axes::Unreal as u32 => Ok(pose::Axes::Unreal),
        _ if axes == Axes::RightHandedZUp as u32 => Ok(pose::Axes::RightHandedZUp),
        _ if axes == Axes::RightHandedYUp as u32 => Ok(pose::Axes::RightHandedYUp),
        _ if axes == Axes::ForwardRightDown as u32 => Ok(pose::Axes::ForwardRightDown),
        _ => Err(Outcome::ErrorArgument),
    }
}

/// How a reading came about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Basis {
    /// The sender vouched for it.
    Sampled = 0,
    /// It lies between two samples.
    Interpolated = 1,
    /// It goes on from the last samples.
    Predicted = 2,
}

/// A pose that can be acted on, in Unreal's left-handed axes: X forward, Y right and Z up.
#[derive(Debug)]
#[repr(C)]
pub struct Reading {
    /// X, Y and Z. Beyond eleven million kilometres all are `INT64_MAX`.
    pub micrometres: [i64; 3],
    /// X, Y, Z and W of a unit quaternion, as in Unreal's `FQuat`. Its sign may change from one
    /// reading to the next.
    pub quaternion: [f32; 4],
    /// When the actor had this pose, on your clock.
    pub time_us: u64,
    /// How long ago that was. For a prediction, it is the age of the last sample.
    pub age_us: u32,
    /// A count that wraps. If it is not that of your last reading, the actor has jumped, and did not
    /// travel from there to here.
    pub jumps: u16,
    /// Whether it was sampled, interpolated or predicted.
    pub basis: Basis,
    /// Whether pings have proved that the pose is no older, all the way from its sampling. If not, a
    /// delay that every message has had is left out of the age. An editor answers no pings, so for
    /// its poses this is false, though a delay after the relay does count.
    pub proved: bool,
    /// The sender's clock when the actor had this pose, from any start. It is the same each time that
    /// one sample is read, and rises from one to the next, until `jumps` changes. A filter fuses a
    /// reading only if one of the two has changed.
    pub sender_us: i64,
}

/// The same in a device's own terms.
#[derive(Debug)]
#[repr(C)]
pub struct Tracked {
    /// X, Y and Z.
    pub metres: [f32; 3],
    /// X, Y, Z and W. This and the rest are as in `usot_reading`.
    pub quaternion: [f32; 4],
    #[expect(missing_docs)]
    pub age_us: u32,
    #[expect(missing_docs)]
    pub time_us: u64,
    #[expect(missing_docs)]
    pub sender_us: i64,
    #[expect(missing_docs)]
    pub jumps: u16,
    #[expect(missing_docs)]
    pub basis: Basis,
    #[expect(missing_docs)]
    pub proved: bool,
}

impl Tracked {
    #[inline(always)]
    pub(crate) fn new(reading: &pose::Reading, axes: pose::Axes) -> Self {
        Self {
            metres: reading.metres(axes),
            quaternion: reading.quaternion_in(axes),
            age_us: reading.age_micros(),
            time_us: reading.time().as_micros(),
            sender_us: reading.sender_micros(),
            jumps: reading.jumps(),
            basis: reading.basis().into(),
            proved: reading.is_proved(),
        }
    }
}

impl From<pose::Basis> for Basis {
    fn from(basis: pose::Basis) -> Self {
        match basis {
            pose::Basis::Sampled => Self::Sampled,
            pose::Basis::Interpolated => Self::Interpolated,
            pose::Basis::Predicted => Self::Predicted,
        }
    }
}

impl From<&pose::Reading> for Reading {
    #[inline(always)]
    fn from(reading: &pose::Reading) -> Self {
        Self {
            micrometres: reading.micrometres(),
            quaternion: reading.quaternion(),
            time_us: reading.time().as_micros(),
            age_us: reading.age_micros(),
            jumps: reading.jumps(),
            basis: reading.basis().into(),
            sender_us: reading.sender_micros(),
            proved: reading.is_proved(),
        }
    }
}

/// A pose as Unreal's editor shows it.
#[derive(Debug)]
#[repr(C)]
pub struct Pose {
    /// X, Y and Z, in centimetres.
    pub location: [f64; 3],
    /// Roll, pitch and yaw, in degrees.
    pub rotation: [f32; 3],
}

impl From<stream::Pose> for Pose {
    fn from(stream::Pose { location, rotation }: stream::Pose) -> Self {
        Self { location, rotation }
    }
}

impl From<&Pose> for stream::Pose {
    fn from(&Pose { location, rotation }: &Pose) -> Self {
        Self { location, rotation }
    }
}

/// How fast an actor moves, in Unreal's axes.
#[derive(Debug)]
#[repr(C)]
pub struct Velocity {
    /// Centimetres a second.
    pub linear: [f32; 3],
    /// Degrees a second about the level's X, Y and Z. About Z it is positive while the yaw rises.
    pub angular: [f32; 3],
}

/// The same in a device's own axes.
#[derive(Debug)]
#[repr(C)]
pub struct TrackedVelocity {
    /// Along its X, Y and Z.
    pub metres_a_second: [f32; 3],
    /// About those axes of the world. Right-handed ones keep the right-hand rule.
    pub radians_a_second: [f32; 3],
}

/// What has become of a receiver's input. The counts wrap.
#[derive(Debug)]
#[repr(C)]
pub struct Stats {
    /// Packets, and frames of poses, that were believed.
    pub messages: u32,
    /// Those that were passed over, as doubled, late or another sender's.
    pub strays: u32,
    /// Runs of damage or loss.
    pub faults: u32,
}
