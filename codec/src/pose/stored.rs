//! A pose as its wire gave it. It is converted only when someone asks.

use zerocopy::{
    FromBytes, Immutable, IntoBytes, KnownLayout, transmute, transmute_mut, transmute_ref,
};

use crate::beacon::Steps;
use crate::link::Unconverted;
use crate::space::fixed::{Point, point_from_centimetres};
use crate::space::turn::Turn;
use crate::stream::{AlignedRecord, Pose};

/// The bits of a pose in one `Form`.
#[derive(Clone, Copy, Debug, PartialEq, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
pub struct Stored {
    location: [i64; 3],
    turn: [i32; 4],
}

impl Stored {
    /// In the form [`Floats`].
    #[inline]
    pub fn of_floats(pose: &Pose) -> Self {
        let ([x, y, z], [roll, pitch, yaw]) = (pose.location, pose.rotation);
        let (wide, narrow) = (|n: f64| n.to_bits() as i64, |n: f32| n.to_bits() as i32);
        Self {
            location: [wide(x), wide(y), wide(z)],
            turn: [narrow(roll), narrow(pitch), narrow(yaw), 0],
        }
    }

    /// Makes it a record's pose, in the form [`Floats`].
    #[inline(always)]
    pub(super) fn set(&mut self, record: &AlignedRecord) {
        if cfg!(target_endian = "little") {
            let [words @ .., _]: &mut [u32; 10] = transmute_mut!(self);
            *words = *record.pose_words();
        } else {
            *self = Self::of_floats(&record.record().pose());
        }
    }

    #[inline]
    pub(super) fn floats(&self) -> Pose {
        let ([x, y, z], [roll, pitch, yaw, _]) = (self.location, self.turn);
        let (wide, narrow) = (|n: i64| f64::from_bits(n as u64), |n: i32| f32::from_bits(n as u32));
        Pose {
            location: [wide(x), wide(y), wide(z)],
            rotation: [narrow(roll), narrow(pitch), narrow(yaw)],
        }
    }

    /// In the form [`Packed`], for a history of `N`.
    #[inline]
    pub(super) fn of_packed<const N: usize>(pose: Unconverted) -> Self {
        if N == 1 { transmute!(pose) } else { Self::of_floats(&pose.pose()) }
    }

    /// In the form [`Integers`], for a history of `N`.
    #[inline(always)]
    pub(super) fn of_steps<const N: usize>(steps: Steps) -> Self {
        if N == 1 {
            return transmute!(steps);
        }
        let (point, turn) = steps.pose();
        Self::of_integers((point, turn.roughly_unit()))
    }

    #[inline]
    pub(super) const fn of_integers((location, turn): (Point, Turn)) -> Self {
        Self { location, turn: turn.0 }
    }
}

/// What the bits of a [`Stored`] mean. It is a type, so that a device links one conversion.
pub trait Form {
    /// Whether a reading holds [`Floats`].
    const IS_FLOATS: bool;

    /// What a reading holds of the pose in a history of `N`.
    #[inline(always)]
    fn for_reading<const N: usize>(pose: &Stored) -> Stored {
        *pose
    }
}

/// A [`Pose`], bit for bit.
#[derive(Debug)]
pub struct Floats;
/// Steps of the beacon, which become a [`Point`] and a [`Turn`] when they are asked for. In a history
/// they are those from the start, and of one length, because each is compared with the one before.
#[derive(Debug)]
pub struct Integers;

impl Form for Floats {
    const IS_FLOATS: bool = true;
}

/// Steps of the link, which become [`Floats`] in the same way.
#[derive(Debug)]
pub struct Packed;

impl Form for Packed {
    const IS_FLOATS: bool = true;

    #[inline(always)]
    fn for_reading<const N: usize>(pose: &Stored) -> Stored {
        if N == 1 { Stored::of_floats(&Unconverted::pose(&transmute!(*pose))) } else { *pose }
    }
}

impl Form for Integers {
    const IS_FLOATS: bool = false;

    #[inline(always)]
    fn for_reading<const N: usize>(pose: &Stored) -> Stored {
        if N == 1 { Stored::of_integers(Steps::pose(transmute_ref!(pose))) } else { *pose }
    }
}

impl Stored {
    /// `None` beyond the range of fixed point.
    #[inline(always)]
    pub(super) fn point(&self, is_floats: bool) -> Option<Point> {
        if is_floats { point_from_centimetres(self.floats().location) } else { Some(self.location) }
    }

    #[inline(always)]
    pub(super) fn turn(&self, is_floats: bool) -> Turn {
        let of_floats = || Turn::from_rotator(self.floats().rotation).unwrap_or(Turn::IDENTITY);
        if is_floats { of_floats() } else { Turn(self.turn) }
    }
}
