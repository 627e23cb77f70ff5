//! A sender's side of pings.

use zerocopy::{IntoBytes, transmute};

use super::{AnswerHead, IS_PROVED, Number, Ping};
use crate::beacon::{MIN_MTU, TICK_BITS};
use crate::frame::{Gatherer, Kind};
use crate::io::copy;
use crate::time::Instant;

/// A hundred receivers ping about seven times between two samples at 30 Hz. One that finds no room
/// tries again.
const WAITING: usize = 8;

/// Reads the way back, and keeps the pings that wait for their answer.
#[derive(Debug)]
pub struct Answerer {
    len: usize,
    /// When the latest of them came.
    ticks: u32,
    numbers: [Number; WAITING],
    /// Whatever a receiver sends fits the shortest frame.
    gatherer: Gatherer<{ MIN_MTU - 2 }>,
}

impl Answerer {
    /// Has heard nothing.
    pub const fn new() -> Self {
        let numbers = transmute!([0u8; WAITING * size_of::<Number>()]);
        Self { len: 0, ticks: 0, numbers, gatherer: Gatherer::new() }
    }

    /// Takes bytes that had come by `now`, on the clock of the samples. Shows `heard` each ping, and
    /// says whether a refresh was asked for.
    pub fn receive(&mut self, mut bytes: &[u8], now: Instant, mut heard: impl FnMut(Ping)) -> bool {
        let mut is_asked = false;
        while let Some(frame) = self.gatherer.decode(&mut bytes) {
            let Ok(frame) = frame else { continue };
            is_asked |= frame.kind == Kind::REFRESH;
            let Some(ping) = Ping::parse(frame.payload).ok().filter(|_| frame.kind == Kind::PING)
            else {
                continue;
            };
            heard(ping);
            if let Some(free) = self.numbers.get_mut(self.len) {
                *free = ping.number;
                self.len += 1;
                self.ticks = (now.as_micros() >> TICK_BITS) as u32 % IS_PROVED;
            }
        }
        is_asked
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
    pub fn write(&mut self, run: u32, is_proved: bool, payload: &mut [u8]) -> usize {
        let head = AnswerHead {
            run: run.into(),
            time: (self.ticks | (u32::from(is_proved) * IS_PROVED)).into(),
        };
        let Some((front, room)) = payload.split_at_mut_checked(size_of::<AnswerHead>()) else {
            return 0;
        };
        let count = self.len.min(room.len() / size_of::<Number>());
        let numbers = self.numbers.get(self.len - count..self.len).unwrap_or_default().as_bytes();
        copy(front, head.as_bytes());
        copy(room.get_mut(..numbers.len()).unwrap_or_default(), numbers);
        self.len -= count;
        if count == 0 { 0 } else { front.len() + numbers.len() }
    }
}

impl Default for Answerer {
    fn default() -> Self {
        Self::new()
    }
}
