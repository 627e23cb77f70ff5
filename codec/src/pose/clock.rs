//! How old a sample is. All times are in microseconds.
//!
//! One way, the fastest message so far sets the offset between the two clocks (Olson's passive
//! method), and every delay beyond that counts. With a way back, the answer to a ping bounds the
//! sender's clock from above, and so the age of every sample.
//!
//! Each message settles how long ago things were. A question then takes only 32 bits, in which a time
//! stops at 71 minutes.

use super::Doubt;
use super::rules::Rules;
use crate::arith::rough_product;
use crate::beacon::{Names, TICK_BITS, TIME_BITS};

/// Poses begin once samples have kept their own pace for this long.
const WARM_UP: i32 = 200_000;
/// A message that is this much faster than the one that began the warm-up shows a backlog.
const JITTER: i32 = 20_000;
/// After a silence of a quarter of the beacon's time, that may have wrapped.
const LONG_SILENCE: u32 = 1 << (TIME_BITS + TICK_BITS - 2);
/// A beacon's time that is more than 17 s ahead of where it should be is one from before it wrapped.
const LEAP_TICKS: i32 = 1 << 18;
/// A sender that answers pings says so within this time.
const OFFER_WAIT: i32 = 1_000_000;
/// Drift is allowed for over a silence of any length, but over only 2 s of late messages.
const LATE_DRIFT_BITS: u32 = 21;
/// A proof that is older than this has missed several answers.
const UNANSWERED: u32 = 2_000_000;
/// What rounding and the slowest reading of a clock may add up to.
const ROUNDING: i64 = 2_000;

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

/// The things of which a clock knows how long ago they were.
#[derive(Clone, Copy)]
pub(super) enum Last {
    /// Anything with a time came.
    Message,
    /// A sample came, and a later one than any before.
    Sample,
    News,
    /// The proving ping left.
    Ping,
    /// The latest sample was taken, at the earliest.
    Sampling,
}

/// What a receiver knows of one sender's clock.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub struct Clock {
    phase: Phase,
    /// Whether it answers pings.
    pub offer: Offer,
    proof: Proof,
    /// A sample has come since the clock began.
    has_sample: bool,
    /// The samples span the time in which a sender makes its offer.
    has_had_time: bool,
    /// The last packet's clock was far ahead, and was not believed.
    pub(super) has_leapt: bool,
    /// Another run has claimed the actors, and is not merely yet to say its names.
    pub(super) has_rival: bool,
    /// For each [`Last`].
    since: [u32; 5],
    /// For how much longer another run may be claiming the same actors.
    pub(super) contested: u32,
    /// The caller's time of which those are said.
    now: i64,
    /// Of the latest sample.
    pub(super) order: i64,
    latest: i64,
    /// The caller's time less the sender's, by the fastest message.
    offset: i64,
    /// How far drift may have raised that since, in `2^-20` µs.
    allowance: u64,
    /// The sender's time in the message that began the warm-up, and the low bits of the caller's.
    first: i64,
    first_came: u32,
    /// How far the sender's clock was past the latest sample after the proving ping left.
    answer_lead: i32,
}

/// `a - b`, as far as 32 bits go.
#[cfg_attr(target_os = "none", inline(never))]
fn gap(a: i64, b: i64) -> i32 {
    let gap = a.wrapping_sub(b);
    if i64::from(gap as i32) == gap { gap as i32 } else { (gap >> 63) as i32 ^ i32::MAX }
}

/// The same where only a later `a` counts.
#[cfg_attr(target_os = "none", inline(never))]
fn span(a: i64, b: i64) -> u32 {
    let span = a.wrapping_sub(b);
    if span >> 32 == 0 { span as u32 } else { !(span >> 63) as u32 }
}

impl Clock {
    /// A clock that has had no message.
    pub const fn new() -> Self {
        Self {
            phase: Phase::Unheard,
            offer: Offer::Unheard,
            proof: Proof::None,
            has_sample: false,
            has_had_time: false,
            has_leapt: false,
            has_rival: false,
            since: [0; 5],
            contested: 0,
            now: 0,
            order: 0,
            latest: 0,
            offset: 0,
            allowance: 0,
            first: 0,
            first_came: 0,
            answer_lead: 0,
        }
    }

    /// Forgets the sender's clock, because the next message is of another.
    pub const fn restart(&mut self) {
        self.phase = Phase::Unheard;
        self.proof = Proof::None;
        self.has_sample = false;
    }

    /// Forgets the sender too. It is [`new`](Self::new) in place, which links no `memcpy`.
    #[cfg_attr(target_os = "none", inline(never))]
    pub(super) const fn forget(&mut self) {
        self.restart();
        self.offer = Offer::Unheard;
        self.has_leapt = false;
        self.has_rival = false;
        self.order = 0;
        self.contested = 0;
        self.note(Last::Message);
        self.note(Last::News);
    }

    /// Ends the warm-up, for a file or an editor, neither of which begins with a backlog.
    pub const fn skip_warm_up(&mut self) {
        self.phase = Phase::Warm;
    }

    pub(super) const fn since(&self, last: Last) -> u32 {
        self.since[last as usize]
    }

    pub(super) const fn note(&mut self, last: Last) {
        self.since[last as usize] = 0;
    }

    /// Lets the time pass, and the clocks drift.
    #[cfg_attr(target_os = "none", inline(never))]
    pub(super) fn advance(&mut self, now: i64, rules: &Rules) {
        let long = (now - self.now).clamp(0, 1 << 40) as u64;
        let elapsed = span(now, core::mem::replace(&mut self.now, now));
        self.since.iter_mut().for_each(|since| *since = since.saturating_add(elapsed));
        self.contested = self.contested.saturating_sub(elapsed);
        let drift = rules.drift(self.proof != Proof::None);
        let is_silence = self.since(Last::Message) >> LATE_DRIFT_BITS > 0;
        if is_silence || self.allowance >> LATE_DRIFT_BITS < drift.into() {
            self.allowance = self.allowance.saturating_add(long * u64::from(drift));
        }
    }

    /// Notes that the sender's clock had reached `time` when a message left that has just come.
    #[cfg_attr(target_os = "none", inline(never))]
    fn observe(&mut self, rules: &Rules, time: i64) {
        let offset = self.now - time;
        let is_first = self.phase == Phase::Unheard;
        let is_waking = self.since(Last::Message) > LONG_SILENCE;
        self.note(Last::Message);
        if is_first {
            self.phase = Phase::WarmingUp;
            self.offset = offset;
            self.allowance = 0;
        } else if is_waking && self.phase != Phase::WarmingUp {
            self.phase = Phase::Waking;
            self.proof = Proof::None;
        }

        let spanned = gap(time, self.first);
        if matches!(self.phase, Phase::WarmingUp | Phase::Waking) {
            let waited = (self.now as u32).wrapping_sub(self.first_came) as i32;
            if is_first || is_waking || spanned > waited.wrapping_add(JITTER) {
                self.first = time;
                self.first_came = self.now as u32;
                self.has_had_time = false;
            } else if spanned >= WARM_UP {
                self.phase = Phase::Warm;
            }
        } else {
            self.has_had_time |= spanned >= OFFER_WAIT;
        }
        // Only a prompt message may raise the offset, so a delay is never taken for drift.
        let risen = self.offset + (self.allowance >> 20) as i64;
        let delay = span(offset, risen);
        if self.phase != Phase::Waking && delay <= rules.patience / 2 {
            self.offset = offset - i64::from(delay);
            self.allowance &= (1 << 20) - 1;
        }
    }

    /// Works out the age of the latest sample anew.
    #[cfg_attr(target_os = "none", inline(never))]
    fn settle(&mut self, rules: &Rules) {
        let mut age = span(self.now - self.offset, self.latest);
        if self.proof != Proof::None {
            match self.proved_age(rules) {
                proved if proved < -ROUNDING => self.proof = Proof::None,
                proved => age = age.max(span(proved, 0)),
            }
        }
        self.since[Last::Sampling as usize] = age;
    }

    /// Of the latest sample. The clocks may drift apart on the way from the answer to it.
    #[inline(always)]
    fn proved_age(&self, rules: &Rules) -> i64 {
        let drift = most_drift(self.answer_lead.unsigned_abs(), rules);
        i64::from(self.since(Last::Ping)) + i64::from(self.answer_lead) + i64::from(drift)
    }

    /// Notes a sample, and gives its time, which never goes back.
    pub fn sample(&mut self, time: i64, now: i64, rules: &Rules) -> i64 {
        self.advance(now, rules);
        self.take_sample(rules, time);
        self.latest
    }

    /// The same for a clock that has been advanced.
    #[cfg_attr(target_os = "none", inline(never))]
    pub(super) fn take_sample(&mut self, rules: &Rules, time: i64) {
        self.observe(rules, time);
        self.note(Last::Sample);
        let lead = gap(time, self.latest);
        if !core::mem::replace(&mut self.has_sample, true) || lead > 0 {
            self.latest = time;
            self.answer_lead = self.answer_lead.saturating_sub(lead);
        }
        self.settle(rules);
    }

    /// Takes what a frame of names says of its sender.
    pub fn take_names(&mut self, names: &Names<'_>, now: i64, rules: &Rules) {
        self.offer = Offer::None;
        if let Some(said) = names.clock() {
            self.advance(now, rules);
            self.observe(rules, self.unwrap(said.ticks) << TICK_BITS);
            self.settle(rules);
            if said.answers {
                self.offer = Offer::Answers;
            }
        }
    }

    /// Takes the answer to a ping that left `trip` ago, with the sender's clock in wrapping ticks.
    /// Says whether that clock has stood, gone back or leapt, so that no earlier sample has a known age.
    #[inline]
    pub fn prove(
        &mut self,
        trip: u32,
        ticks: u32,
        is_whole_way: bool,
        now: i64,
        rules: &Rules,
    ) -> bool {
        self.advance(now, rules);
        let seen = self.sender_time(now);
        // The sender rounded its clock down.
        let answered = (nearest(ticks, seen >> TICK_BITS) + 1) << TICK_BITS;
        if !self.has_sample {
            self.latest = answered;
        }
        let before = (self.since(Last::Ping), self.answer_lead, self.proved_age(rules));
        let is_recent = self.proof != Proof::None && before.0 < UNANSWERED && self.has_sample;

        // How far the samples have shown the clock to be past the most that the answer allows.
        let lead = gap(answered, seen);
        let past = span(self.latest, seen).saturating_add_signed(lead.saturating_neg());
        let overrun = past.saturating_sub(trip).saturating_sub(most_drift(past, rules));
        // Samples that were this far ahead have been taken for ones from before the time wrapped.
        let is_reset = overrun > JITTER as u32 || lead > LEAP_TICKS << TICK_BITS;
        if is_reset {
            self.restart();
            self.latest = answered;
            self.order = answered >> TICK_BITS;
        }
        self.offset += i64::from(overrun);
        if self.phase == Phase::Waking {
            self.phase = Phase::Warm;
        }
        self.observe(rules, answered - if is_reset { 0 } else { 1 << TICK_BITS });
        if is_reset {
            self.phase = Phase::Reset;
        }
        self.proof = if is_whole_way { Proof::WholeWay } else { Proof::LastHop };
        self.since[Last::Ping as usize] = trip;
        self.answer_lead = gap(answered, self.latest);
        if is_recent && !is_reset && before.2 < self.proved_age(rules) {
            (self.since[Last::Ping as usize], self.answer_lead, _) = before;
        }
        self.settle(rules);
        is_reset
    }

    /// A time of the beacon with no wrapping, for a clock that has been advanced. Of those that it may
    /// stand for, it is the one that goes on from the latest sample, or else the last that is not in the future.
    #[cfg_attr(target_os = "none", inline(never))]
    pub(super) fn unwrap(&self, ticks: u32) -> i64 {
        let mut expected = (self.latest + i64::from(self.since(Last::Sample))) >> TICK_BITS;
        let goes_on = self.has_sample && self.since(Last::Sample) < u32::MAX;
        if self.phase == Phase::Unheard {
            expected = 4 << TIME_BITS;
        } else if !goes_on || ticks_past(ticks, expected).abs() > LEAP_TICKS {
            expected = (self.sender_time(self.now) >> TICK_BITS)
                + i64::from(LEAP_TICKS - (1 << (TIME_BITS - 1)));
        }
        nearest(ticks, expected)
    }

    /// Whether the only samples so far were so far from this time that they must have been leftovers.
    pub(super) fn began_with_leftovers(&self, time: i64) -> bool {
        self.phase == Phase::WarmingUp
            && self.proof == Proof::None
            && gap(time, self.first) < -LEAP_TICKS << TICK_BITS
    }

    /// Whether a sample is from before its clock was found to have stood.
    pub(super) fn is_before_reset(&self, time: i64) -> bool {
        self.phase == Phase::Reset && time <= self.first
    }

    /// The low bits of the caller's time at which a sample last came.
    pub(super) const fn sampled_at(&self) -> u32 {
        (self.now as u32).wrapping_sub(self.since(Last::Sample))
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
        now - self.now + self.since(Last::Message) as i64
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

    /// The clock as it is at `now`.
    #[inline(always)]
    pub fn at<'a>(&'a self, now: i64, rules: &'a Rules) -> ClockAt<'a> {
        let passed = match span(now, self.now) {
            // A caller's clock that goes back does not make a pose young again.
            0 if span(self.now, now) > rules.patience => u32::MAX,
            passed => passed,
        };
        ClockAt { clock: self, rules, passed }
    }

    /// How old the latest sample is at most, however long ago that was.
    pub fn long_age(&self, now: i64, rules: &Rules) -> i64 {
        (now - self.now).max(0) + i64::from(ClockAt { clock: self, rules, passed: 0 }.latest_age())
    }
}

/// How far two clocks can drift apart in a time that a proof spans.
#[cfg_attr(target_os = "none", inline(never))]
fn most_drift(time: u32, rules: &Rules) -> u32 {
    rough_product(time, rules.drift(true) << 12)
}

/// What a [`Clock`] says at one moment.
#[derive(Clone, Copy, Debug)]
pub struct ClockAt<'a> {
    clock: &'a Clock,
    rules: &'a Rules,
    passed: u32,
}

impl ClockAt<'_> {
    #[inline(always)]
    const fn since(&self, last: Last) -> u32 {
        self.clock.since(last).saturating_add(self.passed)
    }

    #[inline(always)]
    fn latest_age(&self) -> u32 {
        let latency = if self.clock.proof == Proof::None { self.rules.timing.latency } else { 0 };
        self.since(Last::Sampling).saturating_add(latency)
    }

    /// How old a sample of the sender's `time` is at most, if that is within the patience.
    #[inline(always)]
    pub(super) fn young_age(&self, time: i64) -> Option<u32> {
        let mut age = self.latest_age();
        if time != self.clock.latest {
            let behind = span(self.clock.latest, time);
            let drift =
                if self.clock.proof == Proof::None { 0 } else { most_drift(behind, self.rules) };
            age = age.checked_add(behind)?.checked_add(drift)?;
        }
        (age <= self.rules.patience).then_some(age)
    }

    /// Whether no sample has come within a part of the patience.
    #[inline(always)]
    pub fn has_waited(&self, parts: u32) -> bool {
        !self.clock.has_sample || self.since(Last::Sample) > self.rules.patience / parts
    }

    /// Why an actor whose name has not been heard has no pose.
    #[inline(always)]
    pub fn doubt_of_name(&self) -> Doubt {
        self.doubt_of_sender().unwrap_or(Doubt::Unnamed)
    }

    #[inline(always)]
    pub(super) fn doubt_of_sender(&self) -> Option<Doubt> {
        if self.has_waited(1) {
            return Some(Doubt::Silent);
        }
        let contest = if self.clock.has_rival { Doubt::Rival } else { Doubt::Starting };
        (self.passed < self.clock.contested).then_some(contest)
    }

    /// Why no pose at all can be given.
    #[inline(always)]
    pub fn doubt(&self) -> Option<Doubt> {
        self.doubt_of_sender().or_else(|| self.doubt_of_age())
    }

    #[inline(always)]
    pub(super) fn doubt_of_age(&self) -> Option<Doubt> {
        let (&Clock { proof, offer, phase, has_had_time, .. }, rules) = (self.clock, self.rules);
        if proof == Proof::None {
            if rules.is_two_way && offer == Offer::Answers {
                return Some(Doubt::Unanswered);
            }
            let may_offer = rules.is_two_way && offer == Offer::Unheard && !has_had_time;
            if may_offer || matches!(phase, Phase::WarmingUp | Phase::Waking) {
                return Some(Doubt::Starting);
            }
        }
        let age = self.latest_age();
        (age > rules.patience).then(|| self.cause_of(age))
    }

    #[cold]
    fn cause_of(&self, age: u32) -> Doubt {
        let Self { clock, rules, .. } = self;
        if age.saturating_sub(self.since(Last::Sample)) <= rules.patience / 2 {
            Doubt::Silent
        } else if clock.proof != Proof::None
            && span(clock.sender_time(clock.now), clock.latest) <= rules.patience
            && self.since(Last::Ping).saturating_sub(age) > UNANSWERED
        {
            Doubt::Unanswered
        } else {
            Doubt::Late
        }
    }
}

/// How far wrapping `ticks` are past `expected`, by the shorter way.
const fn ticks_past(ticks: u32, expected: i64) -> i32 {
    let spare = u32::BITS - TIME_BITS;
    (ticks.wrapping_sub(expected as u32) << spare) as i32 >> spare
}

/// Of all that wrapping `ticks` may stand for, the nearest to `expected`.
pub const fn nearest(ticks: u32, expected: i64) -> i64 {
    expected + ticks_past(ticks, expected) as i64
}
