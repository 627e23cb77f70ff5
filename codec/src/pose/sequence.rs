//! Which packets of USOT and of the link to believe.

use super::restart::RestartCheck;
use super::sample::Verdict;
use crate::space::fixed::from_f64;
use crate::stream::{Epoch, Header, Refusal, Revision};

/// Whether `missed` sequence numbers may have held an update. A producer carries forward what it
/// has `replaced`, but after a disturbance only an unbroken sequence clears the suspicion.
pub fn is_loss(missed: u64, replaced: u32, is_disturbed: bool) -> bool {
    missed > if is_disturbed { 0 } else { replaced.into() }
}

/// Bytes 4 to 7 of the id of a session that keeps each actor at its index.
pub const KEEP: [u8; 4] = *b"keep";
/// What such a session adds to its revision when actors have left, and nothing else has happened.
pub const FEWER: u64 = 1 << 16;

/// Follows the sessions, revisions and sequence numbers of a stream through any restart.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sequence {
    has_begun: bool,
    is_reset: bool,
    is_disturbed: bool,
    /// A catalog has come, and no packet of it yet.
    awaits_first: bool,
    replacements: u32,
    /// Whose the last stray was.
    stray: u32,
    revision: u64,
    sequence: u64,
    restart: RestartCheck,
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
            awaits_first: false,
            replacements: 0,
            stray: 0,
            revision: 0,
            sequence: 0,
            restart: RestartCheck::NONE,
            session: 0,
            left_session: 0,
        }
    }

    /// Follows the next stream that comes.
    pub const fn forget(&mut self) {
        self.has_begun = false;
    }

    /// Notes that bytes were discarded.
    pub const fn disturb(&mut self) {
        self.is_disturbed = true;
    }

    /// Follows the packets of a catalog, from whichever sequence number they begin with.
    pub fn of_catalog(epoch: Epoch) -> Self {
        let session = u128::from_le_bytes(epoch.session.0);
        let revision = epoch.revision.0;
        Self {
            has_begun: true,
            awaits_first: true,
            session,
            left_session: session,
            revision,
            ..Self::new()
        }
    }

    /// Notes that the catalog has ended, for a reason that no packet gave.
    pub const fn invalidate(&mut self) {
        self.is_reset = true;
    }

    /// Why a packet that has just been judged is a stray.
    pub fn refusal(&self, header: &Header) -> Refusal {
        let (expected, found) = (Revision(self.revision), header.epoch.revision);
        if u128::from_le_bytes(header.epoch.session.0) != self.session {
            Refusal::WrongSession
        } else if found != expected {
            Refusal::WrongRevision { expected, found }
        } else if self.is_reset {
            Refusal::NoCatalog
        } else {
            Refusal::OldSequence { last: self.sequence, found: header.sequence }
        }
    }

    /// A header's clock in microseconds. One beyond 139 years stands still at 0.
    pub const fn reading(header: &Header) -> i64 {
        match from_f64(header.clocks.monotonic_ms, 42, 13) {
            Some(millis) => (millis * 125 + 512) >> 10,
            None => 0,
        }
    }

    /// Takes a sound packet's header.
    pub fn judge(&mut self, header: &Header, now: i64) -> Verdict {
        let session = u128::from_le_bytes(header.epoch.session.0);
        let (revision, sequence) = (header.epoch.revision.0, header.sequence);
        let is_followed = self.has_begun && session == self.session;
        let is_same_catalog = is_followed && revision == self.revision;
        let is_later = is_same_catalog && (sequence > self.sequence || self.awaits_first);
        let is_new = if is_followed {
            revision > self.revision
        } else {
            !self.has_begun || session != self.left_session
        };

        let has_fewer = is_followed
            && is_new
            && revision as u16 == self.revision as u16
            && (session >> 32) as u32 == u32::from_le_bytes(KEEP);

        let verdict = if header.flags.is_reset() {
            if !is_later && !is_new {
                return Verdict::Stray { follows_on: false };
            }
            self.is_reset = true;
            return Verdict::Reset;
        } else if (is_later || has_fewer) && !self.is_reset {
            let replaced = header.replacements.saturating_sub(self.replacements);
            // A catalog does not say which number comes first, so only damage shows a loss behind it.
            let missed = if self.awaits_first {
                self.is_disturbed.into()
            } else {
                sequence.wrapping_sub(self.sequence).wrapping_sub(1)
            };
            let is_lost = is_loss(missed, replaced, self.is_disturbed);
            // A sender that has started again may have overtaken the old numbers by now.
            let follows_on = self.restart.end() < 2 && !is_lost;
            if has_fewer && follows_on { Verdict::Fewer } else { Verdict::Next { follows_on } }
        } else if is_new && is_followed {
            Verdict::NewCatalog
        } else if is_new {
            Verdict::NewStart { is_same_catalog: false, follows_on: false }
        } else {
            let (candidate, order) = (session as u32 ^ revision as u32, sequence as i64);
            let follows_on = core::mem::replace(&mut self.stray, candidate) == candidate
                && self.restart.last_of(candidate) == Some(order.wrapping_sub(1));
            if !self.restart.note(candidate, order, now) {
                return Verdict::Stray { follows_on };
            }
            // A catalog that goes on after its own reset may have other indices.
            Verdict::NewStart { is_same_catalog: is_same_catalog && !is_later, follows_on }
        };
        if !is_followed {
            self.left_session = if self.has_begun { self.session } else { session };
        }
        self.restart.end();
        self.has_begun = true;
        self.is_reset = false;
        self.is_disturbed = false;
        self.awaits_first = false;
        (self.session, self.revision, self.sequence) = (session, revision, sequence);
        self.replacements = header.replacements;
        verdict
    }
}
