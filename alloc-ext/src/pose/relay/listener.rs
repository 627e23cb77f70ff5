//! What a relay does about its way back.
//!
//! With no key anyone can ask, so all that it sends in return is on a budget.

use core::time::Duration;

use usot_codec::internal::Answerer;
use usot_codec::pose::Ping;

use super::options::RelayOptions;
use crate::error::Rate;
use crate::flow::RateBudget;
use crate::frame::{Framer, Keyed, Kind, MAX_FRAME_LEN, overhead};
use crate::io::Drain;
use crate::time::Instant;

/// Refreshes repeat a thousand actors a second at most, and each counts as at least a hundred.
const REFRESHED_ACTOR: Duration = Duration::from_millis(1);
const LEAST_REFRESHED: u32 = 100;
/// So many can be had at once.
const REFRESHED_AT_ONCE: u32 = 4 * LEAST_REFRESHED;
/// A thousand pings a second are answered, which five hundred devices send.
const PING: Duration = Duration::from_millis(1);
const PINGS_AT_ONCE: u32 = 250;
/// So many frames in a row with another key are no mere damage.
const WRONG_KEYS: u16 = 3;

#[derive(Debug)]
pub(super) struct Listener {
    seal: Option<Keyed>,
    /// The most bytes in the payload of an answer.
    room: usize,
    answerer: Answerer,
    pub(super) answers: Framer<Option<Keyed>>,
    pings: RateBudget,
    is_refresh_wanted: bool,
    /// When the refreshes so far are paid for.
    refreshed_until: Instant,
    has_told_of_key: bool,
}

impl Listener {
    pub(super) fn new(options: &RelayOptions) -> Self {
        let seal = options.seal();
        let mtu = options.mtu.map_or(MAX_FRAME_LEN, |mtu| mtu.min(MAX_FRAME_LEN));
        Self {
            seal,
            room: mtu.saturating_sub(overhead(&seal)),
            answerer: Answerer::new(),
            answers: Framer::sealed(seal),
            pings: RateBudget::new(Rate::Emit, PINGS_AT_ONCE, PING),
            is_refresh_wanted: false,
            refreshed_until: Instant::ZERO,
            has_told_of_key: false,
        }
    }

    /// `shown` is the time on the stream's clock, if there is one to answer with.
    pub(super) fn hear(
        &mut self,
        bytes: &[u8],
        now: Instant,
        shown: Option<Instant>,
        mut heard: impl FnMut(Ping),
    ) {
        let mut has_ping = false;
        let answers = |ping| {
            has_ping = true;
            heard(ping);
            shown.is_some() && (self.seal.is_some() || self.pings.spend(1, now).is_ok())
        };
        self.is_refresh_wanted |=
            self.answerer.receive(&self.seal, bytes, shown.unwrap_or_default(), answers);
        if has_ping {
            self.answerer.wrong_keys = 0;
        }
    }

    /// It says so once.
    pub(super) fn has_found_wrong_key(&mut self) -> bool {
        self.answerer.wrong_keys >= WRONG_KEYS
            && !core::mem::replace(&mut self.has_told_of_key, true)
    }

    /// Whether to repeat all `actors` now.
    pub(super) fn grants_refresh(&mut self, actors: usize, now: Instant) -> bool {
        let credit = REFRESHED_ACTOR * (REFRESHED_AT_ONCE - LEAST_REFRESHED);
        if !self.is_refresh_wanted || self.refreshed_until > now + credit {
            return false;
        }
        self.is_refresh_wanted = false;
        let cost = REFRESHED_ACTOR * (actors as u32).max(LEAST_REFRESHED);
        self.refreshed_until = self.refreshed_until.max(now) + cost;
        true
    }

    pub(super) const fn is_owing(&self) -> bool {
        self.answerer.is_owing()
    }

    pub(super) fn is_answering(&mut self) -> bool {
        !self.answers.pending().is_empty()
    }

    /// Makes the next frame of answers, if there is none and pings wait.
    pub(super) fn make_answer(&mut self, run: u32, is_proved: bool) {
        if self.is_owing() && !self.is_answering() {
            let payload = &mut [0; MAX_FRAME_LEN][..self.room];
            let len = self.answerer.write(&self.seal, run, is_proved, payload);
            let _ = self.answers.push(Kind::ANSWER, &payload[..len]);
        }
    }

    pub(super) fn reconnect(&mut self) {
        self.answers.drained(usize::MAX);
    }
}
