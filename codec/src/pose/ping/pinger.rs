//! A receiver's side of pings. All times are in microseconds.

use zerocopy::FromBytes;

use super::{AnswerHead, IS_PROVED, NO_MILLIS, Number, Ping, own_answer};
use crate::arith::{mix, thousandth};
use crate::beacon::TICK_BITS;
use crate::pose::Doubt;
use crate::pose::clock::{Clock, Offer};
use crate::pose::rules::Rules;

/// With what is added at random, pings are half a second apart on average. The bound on an age
/// loosens by 6 ms in that time, and an answer in each is under 60 bytes a second.
const PERIOD: u32 = 450_000;
/// A ping that has no answer is repeated after this long and its usual round trip, and then ever later.
const RETRY: u32 = 50_000;
/// Up to `2^17` µs are added to each wait, so that receivers which start together spread out.
const SPREAD_BITS: u32 = 17;

/// Up to a minute.
fn millis(micros: u32) -> u16 {
    thousandth(micros.min(60_000_000)) as u16
}

/// Decides when to ping, and knows its own answers. A ping carries the time at which it left, so any
/// number of them can be on their way.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pinger {
    has_device: bool,
    has_seed: bool,
    /// The caller's seed, and from the first ping on the number made of it.
    device: u32,
    random: u32,
    /// 0 until there is one.
    round_trip: u32,
    /// How long after the latest ping the next is due, and the random part of that.
    wait: u32,
    spread: u32,
    /// When it left, in ticks that wrap.
    sent: u32,
}

impl Pinger {
    /// Has sent nothing.
    pub const fn new() -> Self {
        Self {
            has_device: false,
            has_seed: false,
            device: 0,
            random: 0,
            round_trip: 0,
            wait: 0,
            spread: 0,
            sent: 0,
        }
    }

    /// Makes the pings from now on of this number too, and ignores the answers to earlier ones.
    pub const fn seed(&mut self, seed: u32) {
        self.device ^= seed;
        self.has_device = false;
        self.has_seed = true;
    }

    /// The number in its pings, once it has sent one.
    pub const fn device(&self) -> Option<u32> {
        if self.has_device { Some(self.device) } else { None }
    }

    /// Ignores the answers to earlier pings, because the caller's clock has gone back.
    pub const fn restart(&mut self) {
        self.has_device = false;
        self.hurry();
    }

    /// Makes the next ping due at once, as for a new run.
    pub const fn hurry(&mut self) {
        self.wait = 0;
        self.spread = 0;
    }

    /// Whether to send a [`ping`](Self::ping) now.
    pub fn is_due(&self, clock: &Clock, now: i64) -> bool {
        clock.offer == Offer::Answers
            && ((now >> TICK_BITS) as u32).wrapping_sub(self.sent)
                >= (self.wait + self.spread) >> TICK_BITS
    }

    /// A ping that leaves no earlier than `now`, with the age of the oldest pose that is given.
    pub fn ping(
        &mut self,
        clock: &Clock,
        now: i64,
        age: Option<u32>,
        doubt: Option<Doubt>,
        losses: u32,
    ) -> Ping {
        if !core::mem::replace(&mut self.has_device, true) {
            // With no seed, the two clocks' readings still tell most devices and boots apart. With
            // one they stay out, because a stranger can steer them.
            let times =
                if self.has_seed { 1 } else { mix(now as u32) ^ clock.sender_time(0) as u32 };
            self.device = mix(self.device ^ times);
            self.random = self.device;
        }
        self.random = mix(self.random.wrapping_add(1));
        self.spread = self.random >> (u32::BITS - SPREAD_BITS);
        let is_first_try = self.wait == 0 || self.wait > PERIOD;
        self.wait = if is_first_try { RETRY + self.round_trip } else { 2 * self.wait }.min(PERIOD);
        self.sent = (now >> TICK_BITS) as u32;
        Ping {
            number: Number { device: self.device.into(), sent: self.sent.into() },
            age_millis: age.map_or(NO_MILLIS, millis).into(),
            round_trip_millis: if self.round_trip == 0 {
                NO_MILLIS
            } else {
                millis(self.round_trip)
            }
            .into(),
            losses: (losses as u16).into(),
            doubt: doubt.map_or(0, Doubt::code),
        }
    }

    /// Takes the payload of an answer, which counts if it is of `run`, to a ping of ours. Says whether
    /// it voids every pose, as [`Clock::prove`] does.
    pub fn take_answer(
        &mut self,
        payload: &[u8],
        run: u32,
        clock: &mut Clock,
        now: i64,
        rules: &Rules,
    ) -> bool {
        let Ok((head, _)) = AnswerHead::ref_from_prefix(payload) else { return false };
        if head.run != run || !self.has_device || clock.offer != Offer::Answers {
            return false;
        }
        let ticks = (now >> TICK_BITS) as u32;
        let Some(sent) = own_answer(payload, self.device, ticks) else { return false };
        let trip = (now as u32).wrapping_sub(sent << TICK_BITS);
        self.round_trip = trip.max(1);
        // One more than a retry ever waits, which tells the two apart.
        self.wait = PERIOD + 1;
        let time = head.time.get();
        clock.prove(trip, time, time & IS_PROVED != 0, now, rules)
    }
}
