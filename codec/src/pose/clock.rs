//! How old a sample is. All times are in microseconds.
//!
//! One way, the fastest message so far sets the offset between the two clocks (Olson's passive
//! method), and every delay beyond that counts. With a way back, the answer to a ping bounds the
//! sender's clock from above, and so the age of every sample.

use super::Doubt;
use super::rules::Rules;
use crate::beacon::{Names, TICK_BITS, TIME_BITS};

/// Poses begin once samples have kept their own pace for this long.
const WARM_UP: i64 = 200_000;
/// A message that is this much faster than the one that began the warm-up shows a backlog.
const JITTER: i64 = 20_000;
/// After a silence of a quarter of the beacon's time, that may have wrapped.
const LONG_SILENCE: i64 = 1 << (TIME_BITS + TICK_BITS - 2);
/// A beacon's time that is more than 17 s ahead of where it should be is one from before it wrapped.
const LEAP_TICKS: i64 = 1 << 18;
/// A sender that answers pings says so within this time.
const OFFER_WAIT: i64 = 1_000_000;
/// Drift is allowed for over a silence of any length, but over only 2 s of late messages.
const LATE_DRIFT_BITS: u32 = 21;
/// A proof that is older than this has missed several answers.
const UNANSWERED: i64 = 2_000_000;
/// What rounding and the slowest reading of a clock may add up to.
const ROUNDING: i64 = 2_000;
/// Long before any clock's start.
const NEVER: i64 = -1 << 40;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    Unheard,
    /// Samples have yet to come at their own pace.
    WarmingUp,
    /// The same after a long silence. The offset is kept, so a delay that began meanwhile shows. What
    /// comes first may have waited for so long that its time has wrapped.
    Waking,
    Warm,
    /// An answer has shown that the sender's clock stood or went back.
    Reset,
}

/// Whether the sender answers pings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Offer {
    /// It has sent no names yet, which is where it would say so.
    #[default]
    Unheard,
    /// It does not.
    None,
    /// It does.
    Answers,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Proof {
    #[default]
    None,
    /// The sender is a relay that cannot prove its own source's ages.
    LastHop,
    WholeWay,
}

/// What a receiver knows of one sender's clock.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub struct Clock {
    phase: Phase,
    /// Whether it answers pings.
    pub offer: Offer,
    proof: Proof,
    /// The last packet's clock was far ahead, and was not believed.
    pub(super) has_leapt: bool,
    /// Another run has claimed the actors, and is not merely yet to say its names.
    pub(super) has_rival: bool,
    /// Of the latest sample.
    pub(super) order: i64,
    latest: i64,
    /// When a sample last came, and when anything with a time did.
    arrived: i64,
    pub(super) heard: i64,
    /// The caller's time less the sender's, by the fastest message.
    offset: i64,
    /// How far drift may have raised that since, in `2^-20` µs.
    allowance: u64,
    /// The sender's time in the message that began the warm-up, and the offset that it showed.
    first: i64,
    first_offset: i64,
    /// When the proving ping left, and what the sender's clock said after that.
    pinged: i64,
    answered: i64,
    /// Until when another run may be claiming the same actors.
    pub(super) rival_until: i64,
}

impl Clock {
    /// A clock that has had no message.
    pub const fn new() -> Self {
        Self {
            phase: Phase::Unheard,
            offer: Offer::Unheard,
            proof: Proof::None,
            has_leapt: false,
            has_rival: false,
            order: 0,
            latest: 0,
            arrived: 0,
            heard: 0,
            offset: 0,
            allowance: 0,
            first: 0,
            first_offset: 0,
            pinged: 0,
            answered: 0,
            rival_until: 0,
        }
    }

    /// Forgets the sender's clock, because the next message is of another.
    pub const fn restart(&mut self) {
        self.phase = Phase::Unheard;
        self.proof = Proof::None;
    }

    /// Forgets the sender too. It is [`new`](Self::new) in place, which links no `memcpy`.
    #[cfg_attr(target_os = "none", inline(never))]
    pub(super) const fn forget(&mut self) {
        self.restart();
        self.offer = Offer::Unheard;
        self.has_leapt = false;
        self.has_rival = false;
        self.order = 0;
        self.heard = 0;
        self.rival_until = 0;
    }

    /// Ends the warm-up, for a file or an editor, neither of which begins with a backlog.
    pub const fn skip_warm_up(&mut self) {
        self.phase = Phase::Warm;
    }

    /// Notes that the sender's clock had reached `time` when a message left that has come `now`.
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn observe(&mut self, time: i64, now: i64, rules: &Rules) {
        let offset = now - time;
        let elapsed = now - core::mem::replace(&mut self.heard, now);
        let is_first = self.phase == Phase::Unheard;
        let is_waking = elapsed > LONG_SILENCE;
        if is_first {
            self.phase = Phase::WarmingUp;
            self.offset = offset;
            self.allowance = 0;
            self.latest = time + NEVER;
            self.arrived = now + NEVER;
        } else if elapsed > 0 {
            self.allow_drift(elapsed as u64, rules);
            if is_waking && self.phase != Phase::WarmingUp {
                self.phase = Phase::Waking;
                self.proof = Proof::None;
            }
        }

        if matches!(self.phase, Phase::WarmingUp | Phase::Waking) {
            if is_first || is_waking || offset < self.first_offset - JITTER {
                self.first = time;
                self.first_offset = offset;
            } else if time - self.first >= WARM_UP {
                self.phase = Phase::Warm;
            }
        }
        // Only a prompt message may raise the offset, so a delay is never taken for drift.
        let risen = self.offset + (self.allowance >> 20) as i64;
        if self.phase != Phase::Waking && offset - risen <= rules.patience() / 2 {
            self.offset = risen.min(offset);
            self.allowance &= (1 << 20) - 1;
        }
    }

    #[cfg_attr(target_os = "none", inline(never))]
    fn allow_drift(&mut self, elapsed: u64, rules: &Rules) {
        let drift = u64::from(rules.drift(self.proof != Proof::None));
        if elapsed >> LATE_DRIFT_BITS > 0 || self.allowance < drift << LATE_DRIFT_BITS {
            self.allowance = self.allowance.saturating_add(elapsed.min(-NEVER as u64) * drift);
        }
    }

    /// Notes a sample, and gives its time, which never goes back.
    pub fn sample(&mut self, time: i64, now: i64, rules: &Rules) -> i64 {
        self.observe(time, now, rules);
        self.arrived = now;
        self.latest = self.latest.max(time);
        if self.proof != Proof::None && self.proved_age(time, now, rules) < -ROUNDING {
            self.proof = Proof::None;
        }
        self.latest
    }

    /// Takes what a frame of names says of its sender.
    pub fn take_names(&mut self, names: &Names<'_>, now: i64, rules: &Rules) {
        self.offer = Offer::None;
        if let Some(said) = names.clock() {
            self.observe(self.unwrap(said.ticks, now) << TICK_BITS, now, rules);
            if said.answers {
                self.offer = Offer::Answers;
            }
        }
    }

    /// Takes the answer to a ping that left at `pinged`, with the sender's clock in wrapping ticks.
    /// Says whether that clock has stood, gone back or leapt, so that no earlier sample has a known age.
    pub fn prove(
        &mut self,
        pinged: i64,
        ticks: u32,
        is_whole_way: bool,
        now: i64,
        rules: &Rules,
    ) -> bool {
        // The sender rounded its clock down.
        let answered = (nearest(ticks, self.sender_time(pinged) >> TICK_BITS) + 1) << TICK_BITS;
        let old = (self.proof != Proof::None).then(|| self.proved_age(self.latest, now, rules));
        let kept = (self.pinged, self.answered);
        self.pinged = pinged;
        self.answered = answered;
        self.proof = if is_whole_way { Proof::WholeWay } else { Proof::LastHop };

        let overrun = -self.proved_age(self.sender_time(now).max(self.latest), now, rules);
        // Samples that were this far ahead have been taken for ones from before the time wrapped.
        let has_leapt = answered - self.sender_time(now) > LEAP_TICKS << TICK_BITS;
        if overrun > JITTER || has_leapt {
            self.restart();
            self.observe(answered, now, rules);
            self.phase = Phase::Reset;
            self.proof = if is_whole_way { Proof::WholeWay } else { Proof::LastHop };
            self.order = answered >> TICK_BITS;
            return true;
        }
        self.offset += overrun.max(0);
        if self.phase == Phase::Waking {
            self.phase = Phase::Warm;
        }
        self.observe(answered - (1 << TICK_BITS), now, rules);
        let is_recent = now - kept.0 < UNANSWERED;
        if is_recent && old.is_some_and(|old| old < self.proved_age(self.latest, now, rules)) {
            (self.pinged, self.answered) = kept;
        }
        false
    }

    /// A time of the beacon with no wrapping. Of those that it may stand for, it is the one that goes on
    /// from the latest sample, or else the last that is not in the future.
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn unwrap(&self, ticks: u32, now: i64) -> i64 {
        if self.phase == Phase::Unheard {
            return i64::from(ticks) + (4 << TIME_BITS);
        }
        let expected = (self.latest + now - self.arrived) >> TICK_BITS;
        let near = nearest(ticks, expected);
        if (near - expected).abs() <= LEAP_TICKS {
            return near;
        }
        nearest(ticks, (self.sender_time(now) >> TICK_BITS) + LEAP_TICKS - (1 << (TIME_BITS - 1)))
    }

    /// Whether the only samples so far were so far from these ticks that they must have been leftovers.
    pub(super) fn began_with_leftovers(&self, ticks: i64) -> bool {
        self.phase == Phase::WarmingUp
            && self.proof == Proof::None
            && ticks < (self.first >> TICK_BITS) - LEAP_TICKS
    }

    /// Whether a sample is from before its clock was found to have stood.
    pub(super) fn is_before_reset(&self, time: i64) -> bool {
        self.phase == Phase::Reset && time <= self.first
    }

    pub(super) fn is_waking(&self) -> bool {
        self.phase == Phase::Waking
    }

    pub(super) fn is_warm(&self) -> bool {
        self.phase == Phase::Warm
    }

    /// Whether ages are proved from the sampling on, through every relay.
    pub fn is_proved(&self) -> bool {
        self.proof == Proof::WholeWay
    }

    /// How long before `now` the sender was last heard.
    pub const fn silence(&self, now: i64) -> i64 {
        now - self.heard
    }

    /// Of the latest sample.
    pub const fn order(&self) -> i64 {
        self.order
    }

    /// The sender's time of the latest sample.
    pub const fn latest(&self) -> i64 {
        self.latest
    }

    /// The least that the sender's clock says when the caller's says `now`.
    pub const fn sender_time(&self, now: i64) -> i64 {
        now - self.offset
    }

    /// The clocks may drift apart on the way from the answer to the sample.
    #[cfg_attr(target_os = "none", inline(never))]
    fn proved_age(&self, time: i64, now: i64, rules: &Rules) -> i64 {
        let before_answer = self.answered - time;
        let drift = (before_answer.abs().min(-NEVER) * i64::from(rules.drift(true))) >> 20;
        now - self.pinged + before_answer + drift
    }

    /// How old a sample of the sender's `time` is, at most.
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn age(&self, time: i64, now: i64, rules: &Rules) -> i64 {
        let now = now.max(self.heard);
        let seen = (self.sender_time(now) - time).max(0);
        match self.proof {
            Proof::None => seen + i64::from(rules.timing.latency),
            _ => seen.max(self.proved_age(time, now, rules)),
        }
    }

    /// Why an actor whose name has not been heard has no pose.
    pub fn doubt_of_name(&self, now: i64, rules: &Rules) -> Doubt {
        self.doubt_of_sender(now, rules).unwrap_or(Doubt::Unnamed)
    }

    /// Whether no sample has come within a quarter of the patience.
    pub fn is_overdue(&self, now: i64, rules: &Rules) -> bool {
        self.phase == Phase::Unheard || now - self.arrived > rules.patience() / 4
    }

    /// Whether no sample has come within the patience.
    pub fn is_silent(&self, now: i64, rules: &Rules) -> bool {
        // Looking both ways, so that a caller's clock that goes back does not make a pose young again.
        self.phase == Phase::Unheard || (now - self.arrived).abs() > rules.patience()
    }

    #[cfg_attr(target_os = "none", inline(never))]
    fn doubt_of_sender(&self, now: i64, rules: &Rules) -> Option<Doubt> {
        if self.is_silent(now, rules) {
            Some(Doubt::Silent)
        } else {
            (now < self.rival_until).then_some(if self.has_rival {
                Doubt::Rival
            } else {
                Doubt::Starting
            })
        }
    }

    /// Why no pose at all can be given.
    pub fn doubt(&self, now: i64, rules: &Rules) -> Option<Doubt> {
        if let Some(doubt) = self.doubt_of_sender(now, rules) {
            return Some(doubt);
        }
        let patience = rules.patience();
        if self.proof == Proof::None {
            if rules.is_two_way && self.offer == Offer::Answers {
                return Some(Doubt::Unanswered);
            }
            let may_offer = rules.is_two_way
                && self.offer == Offer::Unheard
                && self.latest - self.first < OFFER_WAIT;
            if may_offer || matches!(self.phase, Phase::WarmingUp | Phase::Waking) {
                return Some(Doubt::Starting);
            }
        }
        let age = self.age(self.latest, now, rules);
        if age <= patience {
            None
        } else if age - (now - self.arrived) <= patience / 2 {
            Some(Doubt::Silent)
        } else if self.proof != Proof::None
            && self.sender_time(now) - self.latest <= patience
            && now - self.pinged > age + UNANSWERED
        {
            Some(Doubt::Unanswered)
        } else {
            Some(Doubt::Late)
        }
    }
}

/// Of all that wrapping `ticks` may stand for, the nearest to `expected`.
pub const fn nearest(ticks: u32, expected: i64) -> i64 {
    let spare = u32::BITS - TIME_BITS;
    expected + ((ticks.wrapping_sub(expected as u32) << spare) as i32 >> spare) as i64
}
