//! The run and the time of a keyed frame, which together never come again.
//!
//! The beacon's time wraps every 18 minutes, and a tag would then fit a frame of the lap before. So
//! with a key, the field of the run also counts the laps.

use super::layout::TIME_BITS;
use super::names::Names;
use crate::frame::{Kind, Seal};

/// `2^32` over the golden ratio. Runs that a user counts up lie thousands of laps apart.
const SPREAD: u32 = 0x9E37_79B9;

/// What a frame of `run` says in its first field, if its time is `ticks`.
#[inline(always)]
pub fn said_run(seal: &impl Seal, run: u32, ticks: i64) -> u32 {
    if seal.is_keyed() { Stamp::new(run, ticks).said_run() } else { run }
}

/// The run whose keyed frames say `said` in lap `lap`.
pub const fn true_run(said: u32, lap: u32) -> u32 {
    const INVERSE: u32 = 0x144C_BC89;
    const { assert!(SPREAD.wrapping_mul(INVERSE) == 1) };
    said.wrapping_sub(lap).wrapping_mul(INVERSE)
}

/// A keyed frame's run and time as one count of ticks, in the upper 56 bits.
#[derive(Clone, Copy)]
pub(crate) struct Stamp(u64);

impl Stamp {
    const SPARE_BITS: u32 = u32::BITS - TIME_BITS;
    pub(crate) const ZERO: Self = Self(0);

    #[inline(always)]
    pub(crate) const fn new(run: u32, ticks: i64) -> Self {
        let start = (run.wrapping_mul(SPREAD) as u64) << u32::BITS;
        Self(start.wrapping_add((ticks as u64) << Self::SPARE_BITS))
    }

    /// Of a frame of poses, of names, or of answers.
    pub(crate) fn of_frame(kind: Kind, payload: &[u8]) -> Option<Self> {
        let (run, rest) = payload.split_first_chunk()?;
        let ticks = match kind {
            Kind::NAMES => Names::parse(payload).ok()?.clock()?.ticks,
            _ => u32::from_le_bytes(*rest.first_chunk()?),
        };
        Some(Self(crate::arith::join(u32::from_le_bytes(*run), ticks << Self::SPARE_BITS)))
    }

    pub(crate) const fn said_run(self) -> u32 {
        (self.0 >> u32::BITS) as u32
    }

    /// How many ticks it is after `other`. Beyond 38 hours either way, it is of another run.
    #[inline]
    pub(crate) fn since(self, other: Self) -> Option<i32> {
        (self.0.wrapping_sub(other.0) as i64 >> Self::SPARE_BITS).try_into().ok()
    }
}
