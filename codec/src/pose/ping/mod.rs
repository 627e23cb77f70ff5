//! Pings and their answers. `docs/beacon-format.md` has each field.
//!
//! ```text
//! ping:    device:32 sent:32   age:16 round_trip:16 losses:16 doubt:8
//! answer:  run:32 time:24 is_proved:8   ( device:32 sent:32 )+
//! ```

pub(crate) mod answerer;
pub(crate) mod pinger;

use core::time::Duration;

use zerocopy::little_endian::{U16, U32};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use super::Doubt;
use crate::beacon::{Malformed, TICK_BITS, TIME_BITS};

/// A ping's own number, which its answer repeats.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned,
)]
#[repr(C)]
struct Number {
    device: U32,
    /// The receiver's clock, in ticks.
    sent: U32,
}

/// The payload of a frame of [`Kind::PING`](crate::frame::Kind::PING): a receiver's request for its
/// sender's clock, and how it is doing.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned,
)]
#[repr(C)]
pub struct Ping {
    number: Number,
    age_millis: U16,
    round_trip_millis: U16,
    losses: U16,
    doubt: u8,
}

/// It stands for a time that is not known.
const NO_MILLIS: u16 = u16::MAX;

impl Ping {
    /// Checks a frame's payload. Bytes behind those that it knows are passed over.
    pub fn parse(payload: &[u8]) -> Result<Self, Malformed> {
        Self::read_from_prefix(payload).map(|(ping, _)| ping).or(Err(Malformed))
    }

    /// The payload.
    pub fn as_payload(&self) -> &[u8] {
        self.as_bytes()
    }

    /// Tells this receiver, and this boot of it, from any other.
    pub const fn device(&self) -> u32 {
        self.number.device.get()
    }

    /// The age of the oldest pose that the receiver gives, if it gives any.
    pub fn age(&self) -> Option<Duration> {
        duration(self.age_millis)
    }

    /// How long its latest answer took, if it has had one.
    pub fn round_trip(&self) -> Option<Duration> {
        duration(self.round_trip_millis)
    }

    /// How many frames it has missed, modulo 65,536.
    pub const fn losses(&self) -> u16 {
        self.losses.get()
    }

    /// Its doubt of the first actor that it has one of.
    pub fn doubt(&self) -> Option<Doubt> {
        Doubt::from_code(self.doubt)
    }
}

fn duration(millis: U16) -> Option<Duration> {
    (millis != NO_MILLIS).then(|| Duration::from_millis(millis.get().into()))
}

/// What the payload of a frame of [`Kind::ANSWER`](crate::frame::Kind::ANSWER) begins with.
#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
struct AnswerHead {
    run: U32,
    /// The sender's clock in ticks, and above them [`IS_PROVED`].
    time: U32,
}

const IS_PROVED: u32 = 1 << TIME_BITS;
/// A later answer is no use, and its time may have wrapped.
const LONGEST_TRIP: u32 = 60_000_000 >> TICK_BITS;

/// When the ping of `device` left that this payload answers, if it answers one. Both times are in ticks.
#[inline(never)]
pub(super) fn own_answer(payload: &[u8], device: u32, now: u32) -> Option<u32> {
    let mut numbers = payload.get(size_of::<AnswerHead>()..)?;
    loop {
        let (number, rest) = Number::ref_from_prefix(numbers).ok()?;
        if number.device == device && now.wrapping_sub(number.sent.get()) < LONGEST_TRIP {
            return Some(number.sent.get());
        }
        numbers = rest;
    }
}
