//! A sender's side of pings.

use zerocopy::{IntoBytes, transmute};

use super::{AnswerHead, IS_PROVED, Number, Ping};
use crate::beacon::{MIN_MTU, TICK_BITS, said_run};
use crate::frame::{Cause, Frame, Gatherer, Kind, Seal};
use crate::io::copy_bytes;
use crate::time::Instant;

/// A hundred receivers ping about seven times between two samples at 30 Hz. One that finds no room
/// tries again.
const WAITING: usize = 8;

/// Reads the way back, and keeps the pings that wait for their answer.
#[derive(Debug)]
pub struct Answerer {
    len: u16,
    /// How many frames have had another key, or none. It wraps.
    pub wrong_keys: u16,
    /// When the latest of them came.
    ticks: i64,
    numbers: [Number; WAITING],
    /// Whatever a receiver sends fits the shortest frame.
    gatherer: Gatherer<{ MIN_MTU / 4 + 1 }>,
}

impl Answerer {
    /// Has heard nothing.
    pub const fn new() -> Self {
        let numbers = transmute!([0u8; WAITING * size_of::<Number>()]);
        Self { len: 0, wrong_keys: 0, ticks: 0, numbers, gatherer: Gatherer::new() }
    }

    /// Takes bytes that had come by `now`, on the clock of the samples. `heard` says of each ping whether
    /// to answer it. Says whether a refresh was asked for.
    pub fn receive(
        &mut self,
        seal: &impl Seal,
        mut bytes: &[u8],
        now: Instant,
        mut heard: impl FnMut(Ping) -> bool,
    ) -> bool {
        let mut is_asked = false;
        while let Some(body) = self.gatherer.decode(&mut bytes) {
            let frame = Frame::open(body, seal);
            if seal.is_keyed() && frame == Err(Cause::Key) {
                self.wrong_keys = self.wrong_keys.wrapping_add(1);
            }
            let Ok(Frame { kind, payload, .. }) = frame else { continue };
            is_asked |= kind == Kind::REFRESH;
            if let (Kind::PING, Ok(ping)) = (kind, Ping::parse(payload))
                && heard(ping)
            {
                self.keep(seal.is_keyed(), ping.number, now);
            }
        }
        is_asked
    }

    /// With a key, each device has one place, so that a capture of its pings crowds out nobody.
    #[inline(always)]
    fn keep(&mut self, is_keyed: bool, number: Number, now: Instant) {
        let mut waiting = self.numbers.iter_mut().take(self.len.into());
        if let Some(own) = waiting.find(|it| is_keyed && it.device == number.device) {
            if (number.sent.get().wrapping_sub(own.sent.get()) as i32) < 0 {
                return;
            }
            *own = number;
        } else if let Some(free) = self.numbers.get_mut(usize::from(self.len)) {
            *free = number;
            self.len += 1;
        } else {
            return;
        }
        self.ticks = (now.as_micros() >> TICK_BITS) as i64;
    }

    /// Whether any ping waits.
    pub const fn is_owing(&self) -> bool {
        self.len > 0
    }

    /// Drops the pings that wait, because they came by another clock.
    pub const fn clear(&mut self) {
        self.len = 0;
    }

    /// Fills `payload` with as many answers as wait and fit, and gives its length, or 0.
    pub fn write(
        &mut self,
        seal: &impl Seal,
        run: u32,
        is_proved: bool,
        payload: &mut [u8],
    ) -> usize {
        let head = AnswerHead {
            run: said_run(seal, run, self.ticks).into(),
            time: ((self.ticks as u32 % IS_PROVED) | (u32::from(is_proved) * IS_PROVED)).into(),
        };
        let Some((front, room)) = payload.split_at_mut_checked(size_of::<AnswerHead>()) else {
            return 0;
        };
        let len = usize::from(self.len);
        let count = len.min(room.len() / size_of::<Number>());
        let numbers = self.numbers.get(len - count..len).unwrap_or_default().as_bytes();
        copy_bytes(front, head.as_bytes());
        copy_bytes(room.get_mut(..numbers.len()).unwrap_or_default(), numbers);
        self.len -= count as u16;
        if count == 0 { 0 } else { front.len() + numbers.len() }
    }
}

impl Default for Answerer {
    fn default() -> Self {
        Self::new()
    }
}
