//! The answer to "where is it?".

use core::fmt;
use core::time::Duration;

use super::Axes;
use super::stored::Stored;
use crate::arith::each;
use crate::space::fixed::{LENGTH_BITS, to_f64, to_metres};
use crate::stream::Pose;
use crate::time::Instant;

/// How a [`Reading`] came about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "camelCase"))]
pub enum Basis {
    /// The sender vouched for it.
    Sampled,
    /// It lies between two samples.
    Interpolated,
    /// It goes on from the last samples.
    Predicted,
}

/// A pose that can be acted on, in Unreal's axes: X forward, Y right and Z up.
///
/// Each form of the pose is worked out when it is asked for, so a device links only those it uses.
#[derive(Clone, Copy)]
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub struct Reading {
    pub(crate) is_floats: bool,
    pub(super) is_proved: bool,
    pub(super) basis: Basis,
    pub(super) jumps: u16,
    pub(super) age_micros: u32,
    pub(super) time: Instant,
    pub(super) sender_time: i64,
    pub(super) pose: Stored,
}

impl Reading {
    /// X, Y and Z in metres, in a device's own axes. It uses no floating-point arithmetic. An `f32`
    /// keeps a tenth of a millimetre up to 1 km from the origin. Beyond 2⁴⁰ cm all are 1.4 × 10¹².
    #[inline(always)]
    pub fn metres(&self, axes: Axes) -> [f32; 3] {
        let point = self.pose.point(self.is_floats).unwrap_or([i64::MAX; 3]);
        axes.vector_from_unreal(each!(|n in 3| to_metres(point[n])))
    }

    /// The [`quaternion`](Self::quaternion) in those axes.
    #[inline(always)]
    pub fn quaternion_in(&self, axes: Axes) -> [f32; 4] {
        axes.quaternion_from_unreal(self.quaternion())
    }

    /// X, Y and Z, in centimetres.
    #[inline(always)]
    pub fn location(&self) -> [f64; 3] {
        if self.is_floats {
            return self.pose.floats().location;
        }
        let point = self.pose.point(false).unwrap_or_default();
        each!(|n in 3| to_f64(point[n], LENGTH_BITS))
    }

    /// X, Y and Z in micrometres, with no floating point. Beyond 2⁴⁰ cm all are [`i64::MAX`].
    #[inline(always)]
    pub fn micrometres(&self) -> [i64; 3] {
        // 10,000 is 625 * 2^4, and the two shifts keep the product within 64 bits.
        let micrometres =
            |length: i64| (length >> 3).wrapping_mul(625).wrapping_add(256) >> (LENGTH_BITS - 7);
        let point = self.pose.point(self.is_floats).filter(|point| point[0] != i64::MAX);
        point.map_or([i64::MAX; 3], |point| point.map(micrometres))
    }

    /// X, Y, Z and W of a unit quaternion, as Unreal's `FQuat` has them. Its sign may change from
    /// one reading to the next.
    #[inline(always)]
    pub fn quaternion(&self) -> [f32; 4] {
        self.pose.turn(self.is_floats).quaternion()
    }

    /// Roll, pitch and yaw, in degrees.
    #[inline(always)]
    pub fn rotator(&self) -> [f32; 3] {
        if self.is_floats { self.pose.floats().rotation } else { self.pose.turn(false).rotator() }
    }

    /// The [`location`](Self::location) and the [`rotator`](Self::rotator).
    #[inline(always)]
    pub fn pose(&self) -> Pose {
        Pose { location: self.location(), rotation: self.rotator() }
    }

    /// The sender's clock when the actor had this pose, in microseconds from any start. It is the same
    /// each time that one sample is read, and rises from one to the next, until [`jumps`](Self::jumps)
    /// changes. So it gives a filter the true time between two poses.
    pub const fn sender_micros(&self) -> i64 {
        self.sender_time
    }

    /// Whether it is of another sample than `earlier` was, so that a filter fuses each only once.
    pub const fn is_new_since(&self, earlier: &Self) -> bool {
        self.sender_time != earlier.sender_time || self.jumps != earlier.jumps
    }

    #[inline(always)]
    pub(crate) fn as_integers(&self) -> Self {
        let point = self.pose.point(self.is_floats).unwrap_or([i64::MAX; 3]);
        Self {
            is_floats: false,
            pose: Stored::of_integers((point, self.pose.turn(self.is_floats))),
            ..*self
        }
    }

    /// When the actor had this pose, on the caller's clock. It moves a little as more is learnt of the
    /// sender's clock.
    pub const fn time(&self) -> Instant {
        self.time
    }

    /// How long ago that was. For a prediction, it is the age of the last sample.
    pub const fn age(&self) -> Duration {
        Duration::new((self.age_micros / 1_000_000) as u64, self.age_micros % 1_000_000 * 1000)
    }

    /// The same in microseconds, with no division.
    pub const fn age_micros(&self) -> u32 {
        self.age_micros
    }

    /// Whether pings have proved that the pose is no older, all the way from its sampling. If not, a
    /// delay that every message has had is left out of the age.
    pub const fn is_proved(&self) -> bool {
        self.is_proved
    }

    /// Whether it was sampled, interpolated or predicted.
    pub const fn basis(&self) -> Basis {
        self.basis
    }

    /// A count that wraps. **If it is not that of your last reading, the actor has jumped**, and did
    /// not travel from there to here.
    ///
    /// A new run or catalog is a jump, as are the start of play, a withdrawal, a gap longer than the
    /// patience, and a move faster than [`Smoothing::with_top_speed`](super::Smoothing::with_top_speed).
    pub const fn jumps(&self) -> u16 {
        self.jumps
    }
}

impl fmt::Debug for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reading")
            .field("pose", &self.pose())
            .field("age", &self.age())
            .field("is_proved", &self.is_proved)
            .field("basis", &self.basis)
            .field("jumps", &self.jumps)
            .finish()
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Reading {
    fn format(&self, f: defmt::Formatter<'_>) {
        let (location, turn, age) = (self.micrometres(), self.quaternion(), self.age_micros);
        defmt::write!(f, "{} µm, {}, {=u32} µs old, {}", location, turn, age, self.basis);
    }
}

/// How fast an actor moves, in Unreal's axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Velocity {
    /// Centimetres a second.
    pub linear: [f32; 3],
    /// Degrees a second about the level's X, Y and Z. About Z it is positive while the yaw rises.
    pub angular: [f32; 3],
}

impl Velocity {
    /// Metres a second, in a device's own axes.
    pub fn metres_a_second(&self, axes: Axes) -> [f32; 3] {
        axes.vector_from_unreal(self.linear.map(|speed| speed * 0.01))
    }

    /// Radians a second about those axes of the world. Right-handed ones keep the right-hand rule.
    pub fn radians_a_second(&self, axes: Axes) -> [f32; 3] {
        axes.with_sense(axes.vector_from_unreal(self.angular.map(f32::to_radians)))
    }
}
