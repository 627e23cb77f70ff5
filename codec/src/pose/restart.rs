//! Telling a sender that has started again from a doubled or late message, or from a second sender.
//!
//! One message cannot show which it is. But strays come between the messages of the sender that is
//! followed, and a new start goes on while that one has fallen silent.

/// A candidate must keep coming, in order, for this many messages and this many microseconds.
const MESSAGES: u8 = 3;
const SPAN: i64 = 100_000;
/// A candidate that has been silent for this long makes way for another.
const SILENCE: i64 = 500_000;

/// The messages that have come since the last one of the sender that is followed.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct RestartCheck {
    messages: u8,
    candidate: u32,
    order: i64,
    began: i64,
    heard: i64,
}

impl RestartCheck {
    pub(super) const NONE: Self = Self { messages: 0, candidate: 0, order: 0, began: 0, heard: 0 };

    /// The sender that is followed has been heard. Says how many strays in a row came before.
    pub(super) const fn end(&mut self) -> u8 {
        core::mem::replace(&mut self.messages, 0)
    }

    /// The order of the last stray, if that was one of `candidate`.
    pub(super) const fn last_of(&self, candidate: u32) -> Option<i64> {
        if self.messages > 0 && self.candidate == candidate { Some(self.order) } else { None }
    }

    /// Notes a stray, and says whether its sender has now passed.
    pub(super) fn note(&mut self, candidate: u32, order: i64, now: i64) -> bool {
        match self.last_of(candidate) {
            Some(last) if order >= last => {
                self.messages = self.messages.saturating_add((order > last).into());
            }
            // The first candidate keeps its turn. If each message began the check anew, two
            // senders whose messages alternate would both fail it for ever.
            None if self.messages > 0 && now - self.heard < SILENCE => return false,
            _ => (self.messages, self.candidate, self.began) = (1, candidate, now),
        }
        (self.order, self.heard) = (order, now);
        self.messages >= MESSAGES && now - self.began >= SPAN
    }
}
