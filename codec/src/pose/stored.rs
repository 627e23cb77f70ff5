//! A pose as its wire gave it. It is converted only when someone asks.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::space::fixed::{Point, point_from_centimetres};
use crate::space::turn::Turn;
use crate::stream::Pose;

/// The bits of a pose in one [`Form`].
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

    #[inline]
    pub(super) fn floats(&self) -> Pose {
        let ([x, y, z], [roll, pitch, yaw, _]) = (self.location, self.turn);
        let (wide, narrow) = (|n: i64| f64::from_bits(n as u64), |n: i32| f32::from_bits(n as u32));
        Pose {
            location: [wide(x), wide(y), wide(z)],
            rotation: [narrow(roll), narrow(pitch), narrow(yaw)],
        }
    }

    #[inline]
    pub(super) const fn of_integers((location, turn): (Point, Turn)) -> Self {
        Self { location, turn: turn.0 }
    }
}

/// What the bits of a [`Stored`] mean. It is a type, so that a device links one conversion.
pub trait Form {
    /// Whether this is [`Floats`].
    const IS_FLOATS: bool;
}

/// A [`Pose`], bit for bit.
#[derive(Debug)]
pub struct Floats;
/// A [`Point`] and a [`Turn`].
#[derive(Debug)]
pub struct Integers;

impl Form for Floats {
    const IS_FLOATS: bool = true;
}

impl Form for Integers {
    const IS_FLOATS: bool = false;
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
