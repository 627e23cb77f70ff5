//! A pose as its wire gave it. It is converted only when someone asks.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, transmute};

use crate::arith::{each, join};
use crate::link::Unconverted;
use crate::space::fixed::{Point, point_from_centimetres};
use crate::space::turn::Turn;
use crate::stream::{AlignedRecord, Pose};

/// The bits of a pose in one `Form`: the low and high word of X, Y and Z, and then four words.
#[derive(Clone, Copy, Debug, PartialEq, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
pub struct Stored([u32; 10]);

impl Stored {
    #[inline(always)]
    const fn new([x, y, z]: [u64; 3], [a, b, c, d]: [u32; 4]) -> Self {
        Self([
            x as u32,
            (x >> 32) as u32,
            y as u32,
            (y >> 32) as u32,
            z as u32,
            (z >> 32) as u32,
            a,
            b,
            c,
            d,
        ])
    }

    #[inline(always)]
    const fn length(&self, axis: usize) -> u64 {
        join(self.0[2 * axis + 1], self.0[2 * axis])
    }

    /// In the form [`Floats`].
    #[inline]
    pub fn of_floats(pose: &Pose) -> Self {
        let [roll, pitch, yaw] = each!(|n in 3| pose.rotation[n].to_bits());
        Self::new(each!(|n in 3| pose.location[n].to_bits()), [roll, pitch, yaw, 0])
    }

    /// Makes it a record's pose, in the form [`Floats`].
    #[inline(always)]
    pub(super) fn set(&mut self, record: &AlignedRecord) {
        if cfg!(target_endian = "little") {
            let [words @ .., _] = &mut self.0;
            *words = *record.pose_words();
        } else {
            *self = Self::of_floats(&record.record().pose());
        }
    }

    #[inline]
    pub(super) fn floats(&self) -> Pose {
        Pose {
            location: each!(|n in 3| f64::from_bits(self.length(n))),
            rotation: each!(|n in 3| f32::from_bits(self.0[6 + n])),
        }
    }

    /// In the form [`Packed`].
    #[inline]
    pub(super) fn of_packed(pose: Unconverted) -> Self {
        transmute!(pose)
    }

    /// In the form [`Integers`].
    #[inline(always)]
    pub(super) fn of_integers((point, turn): (Point, Turn)) -> Self {
        Self::new(each!(|n in 3| point[n] as u64), each!(|n in 4| turn.0[n] as u32))
    }

    /// Likewise.
    #[inline(always)]
    pub(super) fn set_length(&mut self, axis: usize, length: i64) {
        if let Some(words) = self.0.as_chunks_mut().0.get_mut(axis) {
            *words = [length as u32, (length >> 32) as u32];
        }
    }

    /// Likewise.
    #[inline(always)]
    pub(super) fn set_turn(&mut self, turn: Turn) {
        each!(|n in 4| self.0[6 + n] = turn.0[n] as u32);
    }

    /// `None` beyond the range of fixed point.
    #[inline(always)]
    pub(super) fn point(&self, is_floats: bool) -> Option<Point> {
        if is_floats {
            point_from_centimetres(self.floats().location)
        } else {
            Some(each!(|n in 3| self.length(n) as i64))
        }
    }

    #[inline(always)]
    pub(super) fn turn(&self, is_floats: bool) -> Turn {
        let of_floats = || Turn::from_rotator(self.floats().rotation).unwrap_or(Turn::IDENTITY);
        if is_floats { of_floats() } else { Turn(each!(|n in 4| self.0[6 + n] as i32)) }
    }
}

/// What the bits of a [`Stored`] mean. It is a type, so that a device links one conversion.
pub trait Form {
    /// Whether a reading holds [`Floats`].
    const IS_FLOATS: bool;

    /// What a reading holds of a pose.
    #[inline(always)]
    fn for_reading(pose: &Stored) -> Stored {
        *pose
    }

    /// What a history does.
    #[inline(always)]
    fn for_history(pose: &Stored) -> Stored {
        Self::for_reading(pose)
    }
}

/// A [`Pose`], bit for bit.
#[derive(Debug)]
pub struct Floats;

impl Form for Floats {
    const IS_FLOATS: bool = true;
}

/// Steps of the link, which become [`Floats`] when they are asked for.
#[derive(Debug)]
pub struct Packed;

impl Form for Packed {
    const IS_FLOATS: bool = true;

    #[inline(always)]
    fn for_reading(pose: &Stored) -> Stored {
        Stored::of_floats(&Unconverted::pose(&transmute!(*pose)))
    }
}

/// A [`Point`] and a [`Turn`]. In a history all turns have one length, because each is compared with
/// the one before.
#[derive(Debug)]
pub struct Integers;

impl Form for Integers {
    const IS_FLOATS: bool = false;

    #[inline(always)]
    fn for_history(pose: &Stored) -> Stored {
        Stored::of_integers((
            pose.point(false).unwrap_or_default(),
            pose.turn(false).roughly_unit(),
        ))
    }
}
