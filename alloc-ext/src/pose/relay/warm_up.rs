//! A peer cannot see how late the first sample of a clock is, so late ones are held back from it.

use core::time::Duration;

use crate::pose::level::Level;
use crate::time::Instant;

const PROMPT: Duration = Duration::from_millis(30);
/// A receiver leaves one run for another only after half a second.
const ADOPTION: Duration = Duration::from_secs(1);
/// By then a sample may be as old as the level's patience.
const LONG_WAIT: Duration = Duration::from_secs(2);

#[derive(Debug, Default)]
pub(super) struct WarmUp {
    has_sent: bool,
    held_since: Option<Instant>,
    run_began: Option<Instant>,
}

impl WarmUp {
    pub(super) const fn has_sent(&self) -> bool {
        self.has_sent
    }

    /// Where no sample is ever prompt, the delay is the wire's own. So the longer samples have been
    /// held back, the older one may be, as long as the level itself would give it.
    pub(super) fn admits(&mut self, age: Duration, now: Instant) -> bool {
        if self.has_sent && self.run_began.is_none() {
            return true;
        }
        let waited = now.duration_since(*self.held_since.get_or_insert(now));
        age <= (PROMPT + waited / 8).min(Level::PATIENCE)
    }

    pub(super) fn has_waited_long(&self, now: Instant) -> bool {
        self.held_since.is_some_and(|since| now > since + LONG_WAIT)
    }

    pub(super) const fn begin_run(&mut self, now: Instant) {
        self.run_began = Some(now);
    }

    pub(super) fn sent(&mut self, now: Instant) {
        self.has_sent = true;
        self.held_since = None;
        self.run_began.take_if(|began| now > *began + ADOPTION);
    }
}
