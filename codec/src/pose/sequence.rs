//! Which packets of USOT and of the link to believe.

use super::probation::Probation;
use crate::space::fixed::from_f64;
use crate::stream::{Header, is_loss};

/// What a packet is to the stream that is followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It is the next one.
    Next {
        /// No update can have been missed since the last.
        follows_on: bool,
    },
    /// It begins a catalog, on the same clock.
    NewCatalog,
    /// It begins a stream with a clock of its own.
    NewStart {
        /// The indices mean what they did.
        is_same_catalog: bool,
        /// The strays that came right before it are its own first packets.
        follows_on: bool,
    },
    /// It ends the catalog.
    Reset,
    /// It is doubled or late, or else of a sender that has started again.
    Stray {
        /// It comes right after the stray before it.
        follows_on: bool,
    },
}

/// Follows the sessions, revisions and sequence numbers of a stream through any restart.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sequence {
    has_begun: bool,
    is_reset: bool,
    is_disturbed: bool,
    replacements: u32,
    /// Whose the last stray was.
    stray: u32,
    revision: u64,
    sequence: u64,
    probation: Probation,
    /// Compared as words, which links no `memcmp`.
    session: u128,
    left_session: u128,
}

impl Sequence {
    /// Follows the first stream that comes.
    pub const fn new() -> Self {
        Self {
            has_begun: false,
            is_reset: false,
            is_disturbed: false,
            replacements: 0,
            stray: 0,
            revision: 0,
            sequence: 0,
            probation: Probation::NONE,
            session: 0,
            left_session: 0,
        }
    }

    /// Notes that bytes were discarded.
    pub const fn disturb(&mut self) {
        self.is_disturbed = true;
    }

    /// A header's clock in microseconds. One beyond 139 years stands still at 0.
    pub const fn reading(header: &Header) -> i64 {
        match from_f64(header.clocks.monotonic_ms, 42, 10) {
            Some(millis) => (millis * 125 + 64) >> 7,
            None => 0,
        }
    }

    /// Takes a sound packet's header.
    pub fn judge(&mut self, header: &Header, now: i64) -> Verdict {
        let session = u128::from_le_bytes(header.epoch.session.0);
        let (revision, sequence) = (header.epoch.revision.0, header.sequence);
        let is_followed = self.has_begun && session == self.session;
        let is_later = is_followed && revision == self.revision && sequence > self.sequence;
        let is_new = if is_followed {
            revision > self.revision
        } else {
            !self.has_begun || session != self.left_session
        };

        let verdict = if header.flags.is_reset() {
            if !is_later && !is_new {
                return Verdict::Stray { follows_on: false };
            }
            self.is_reset = true;
            return Verdict::Reset;
        } else if is_later && !self.is_reset {
            let replaced = header.replacements.saturating_sub(self.replacements);
            let is_lost = is_loss(sequence - self.sequence - 1, replaced, self.is_disturbed);
            // A sender that has started again may have overtaken the old numbers by now.
            Verdict::Next { follows_on: self.probation.end() < 2 && !is_lost }
        } else if is_new && is_followed {
            Verdict::NewCatalog
        } else if is_new {
            Verdict::NewStart { is_same_catalog: false, follows_on: false }
        } else {
            let (candidate, order) = (session as u32 ^ revision as u32, sequence as i64);
            let follows_on = core::mem::replace(&mut self.stray, candidate) == candidate
                && self.probation.last_of(candidate) == Some(order.wrapping_sub(1));
            if !self.probation.note(candidate, order, now) {
                return Verdict::Stray { follows_on };
            }
            // A catalog that goes on after its own reset may have other indices.
            let is_same_catalog = is_followed && revision == self.revision && !is_later;
            Verdict::NewStart { is_same_catalog, follows_on }
        };
        if !is_followed {
            self.left_session = if self.has_begun { self.session } else { session };
        }
        self.probation.end();
        (self.has_begun, self.is_reset, self.is_disturbed) = (true, false, false);
        (self.session, self.revision, self.sequence) = (session, revision, sequence);
        self.replacements = header.replacements;
        verdict
    }
}
