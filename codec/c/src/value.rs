//! The structures that cross the boundary.

use usot_codec::{pose, stream};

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
}

impl From<&pose::Reading> for Reading {
    /// Inlined where the wire is known, so that only its conversions are linked.
    #[inline(always)]
    fn from(reading: &pose::Reading) -> Self {
        Self {
            micrometres: reading.micrometres(),
            quaternion: reading.quaternion(),
            time_us: reading.time().as_micros(),
            age_us: reading.age_micros(),
            jumps: reading.jumps(),
            basis: match reading.basis() {
                pose::Basis::Sampled => Basis::Sampled,
                pose::Basis::Interpolated => Basis::Interpolated,
                pose::Basis::Predicted => Basis::Predicted,
            },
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
