//! What both replicas do with their bytes: find the frames, account for them, and ask for a snapshot.

use core::fmt;
use core::time::Duration;

use super::fault::require;
use super::frame::{self, MAX_PREFIX};
use super::message::{
    BUNDLE, Id16, MAX_CONTROL_FRAME, PREAMBLE_START, STREAM, Stamp, emit_request,
};
use super::staging::{Outcome, Staging};
use super::{Cause, Changes, Fault, Revision, Scene, SceneStorage};
use crate::arith::thousandth;
use crate::io::{Drain, Fill, Window, may_begin_with};
use crate::storage::Storage;

/// A frame's length, and a preamble even if messages are to be shorter than that.
pub(super) const EXTRA: usize = MAX_PREFIX + 1;

/// How much of a bad frame to skip. If it was cut, its length has taken in what followed, so a
/// preamble in it is kept. Only the last is, or each could have the same bytes hashed once more.
fn condemned_len(frame: &[u8]) -> usize {
    let is_preamble =
        |&at: &usize| frame.get(at..).is_some_and(|it| it.starts_with(&PREAMBLE_START));
    let room_for_a_part = frame.len().saturating_sub(PREAMBLE_START.len() - 1);
    (1..frame.len()).rfind(is_preamble).unwrap_or(room_for_a_part.max(1))
}

/// What a [`Replica`](super::Replica) has received.
#[non_exhaustive]
pub enum Event<'a, S: SceneStorage> {
    /// A transaction has committed.
    Commit(Changes<'a, S>),
    /// One has come a second time, intact, and is ignored.
    Duplicate,
    /// The publisher will send no snapshot for this long. Ours then sends one unasked.
    Refusal(Duration),
}

/// What a [`Replica`](super::Replica) has done with its input, which is always delivered + discarded + held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ReplicaStats {
    /// Transactions committed.
    pub commits: u64,
    /// Transactions ignored as duplicates.
    pub duplicates: u64,
    /// Faults reported.
    pub faults: u64,
    /// Snapshots asked for.
    pub requests: u64,
    /// Bytes of preambles, refusals, and transactions that were committed or duplicates.
    pub delivered_bytes: u64,
    /// All other bytes.
    pub discarded_bytes: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    /// A preamble must come next.
    Start,
    /// A fault has been reported, and all is skipped up to the next preamble.
    Lost,
    Stream,
    Bundle,
    AfterBundle,
}

#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub(super) struct Intake<S: SceneStorage, B: Storage, const SCENES: usize> {
    position: Position,
    ended: bool,
    /// The bytes of the open transaction that have been read.
    staged_len: usize,
    stats: ReplicaStats,
    request: Window<[u8; MAX_CONTROL_FRAME]>,
    window: Window<B::Bytes<1, EXTRA>>,
    staging: Staging<S, SCENES>,
}

impl<S: SceneStorage, B: Storage, const SCENES: usize> Intake<S, B, SCENES> {
    pub(super) const fn new(scenes: [Scene<S>; SCENES], buffer: B::Bytes<1, EXTRA>) -> Self {
        Self {
            position: Position::Start,
            ended: false,
            staged_len: 0,
            stats: ReplicaStats {
                commits: 0,
                duplicates: 0,
                faults: 0,
                requests: 0,
                delivered_bytes: 0,
                discarded_bytes: 0,
            },
            request: Window::new([0; MAX_CONTROL_FRAME]),
            staging: Staging::new(scenes),
            window: Window::new(buffer),
        }
    }

    pub(super) fn scene(&self) -> Option<&Scene<S>> {
        self.last_committed().filter(|_| self.staging.is_current)
    }

    pub(super) fn last_committed(&self) -> Option<&Scene<S>> {
        self.staging.has_scene.then(|| self.staging.changes().scene())
    }

    pub(super) fn revision(&self) -> Option<Revision> {
        (self.staging.stamp.revision != 0).then_some(Revision(self.staging.stamp.revision))
    }

    pub(super) const fn stats(&self) -> &ReplicaStats {
        &self.stats
    }

    pub(super) const fn held(&self) -> usize {
        self.staged_len + self.window.len()
    }

    pub(super) fn invalidate(&mut self) {
        self.give_up(self.window.len());
        self.request_snapshot();
    }

    pub(super) fn request_snapshot(&mut self) {
        let request = Id16(u128::from(self.stats.requests) + 1);
        if self.request.is_empty()
            && let Ok(len) = emit_request(request, self.request.space())
        {
            self.request.filled(len);
            self.stats.requests += 1;
        }
    }

    pub(super) fn decode(&mut self, input: &mut &[u8]) -> Option<Result<Event<'_, S>, Fault>> {
        let outcome = loop {
            match self.step() {
                Ok(Some(outcome)) => break outcome,
                Ok(None) => {}
                Err((Cause::Truncated, _)) if !self.ended && input.is_empty() => return None,
                Err((Cause::Truncated, _)) if !self.ended => self.window.extend(input, usize::MAX),
                Err((Cause::Truncated, _)) if self.window.is_empty() && !self.staging.is_open() => {
                    (self.position, self.ended, self.staging.stamp) =
                        (Position::Start, false, Stamp::NONE);
                    self.request.take(MAX_CONTROL_FRAME);
                }
                Err((cause, len)) => {
                    if let Some(fault) = self.fail(cause, len) {
                        return Some(Err(fault));
                    }
                }
            }
        };
        Some(Ok(match outcome {
            Outcome::Commit => Event::Commit(self.staging.changes()),
            Outcome::Duplicate => Event::Duplicate,
            Outcome::Refusal { wait_millis } => {
                let seconds = thousandth(wait_millis);
                // The bound always holds. Stated, it spares `Duration::new` a division.
                let millis = (wait_millis - 1000 * seconds).min(999);
                Event::Refusal(Duration::new(seconds.into(), millis * 1_000_000))
            }
        }))
    }

    /// Takes one frame. An error comes with the number of bytes that it condemns, and
    /// [`Cause::Truncated`] may only mean that more must be read.
    fn step(&mut self) -> Result<Option<Outcome>, (Cause, usize)> {
        let held = self.window.held();
        let may_be_preamble = |bytes: &[u8]| may_begin_with(bytes, &PREAMBLE_START);
        if may_be_preamble(held) {
            let preamble = *held.first_chunk().ok_or((Cause::Truncated, held.len()))?;
            return self.preamble(preamble).map(|()| None);
        }
        match self.position {
            Position::Stream | Position::Bundle => {}
            Position::AfterBundle => return Err((Cause::TrailingData, 1)),
            Position::Start | Position::Lost => {
                let next = (1..held.len()).find(|&at| held.get(at..).is_some_and(may_be_preamble));
                return Err((Cause::NotAScene, next.unwrap_or(held.len())));
            }
        }
        let limit = self.window.capacity().saturating_sub(EXTRA);
        let (message, rest) = frame::parse(held, limit).map_err(|cause| (cause, 1))?;
        let len = held.len() - rest.len();
        let outcome = self
            .staging
            .message(message, self.position == Position::Bundle)
            .map_err(|cause| (cause, condemned_len(held.get(..len).unwrap_or(held))))?;
        self.window.take(len);
        self.staged_len += len;
        match outcome {
            None => return Ok(None),
            Some(Outcome::Commit) if self.position == Position::Bundle => {
                self.position = Position::AfterBundle
            }
            // The deltas that follow cannot be used, and the refusal says not to ask again.
            Some(Outcome::Refusal { .. }) if !self.staging.is_current => {
                self.position = Position::Lost
            }
            Some(_) => {}
        }
        self.stats.commits += u64::from(matches!(outcome, Some(Outcome::Commit)));
        self.stats.duplicates += u64::from(matches!(outcome, Some(Outcome::Duplicate)));
        self.stats.delivered_bytes += core::mem::take(&mut self.staged_len) as u64;
        Ok(outcome)
    }

    fn preamble(&mut self, preamble: [u8; STREAM.len()]) -> Result<(), (Cause, usize)> {
        require(!self.staging.is_open(), Cause::MissingCommit).map_err(|cause| (cause, 0))?;
        self.position = match preamble {
            STREAM => Position::Stream,
            BUNDLE => Position::Bundle,
            _ if super::is_scene(&preamble) => return Err((Cause::Version, 1)),
            _ => return Err((Cause::NotAScene, 1)),
        };
        self.stats.delivered_bytes += self.window.take(preamble.len()).len() as u64;
        Ok(())
    }

    /// Gives the fault to report, unless this goes on a run that has been reported.
    fn fail(&mut self, cause: Cause, len: usize) -> Option<Fault> {
        let offset =
            self.stats.delivered_bytes + self.stats.discarded_bytes + self.staged_len as u64;
        let cause = if self.window.is_empty() { Cause::MissingCommit } else { cause };
        let is_new = self.position != Position::Lost;
        self.give_up(len);
        if is_new && cause.wants_snapshot() {
            self.request_snapshot();
        }
        self.stats.faults += u64::from(is_new);
        is_new.then_some(Fault { offset, cause })
    }

    fn give_up(&mut self, len: usize) {
        let discarded = core::mem::take(&mut self.staged_len) + self.window.take(len).len();
        self.stats.discarded_bytes += discarded as u64;
        self.position = Position::Lost;
        self.staging.withhold();
    }
}

impl<S: SceneStorage, B: Storage, const SCENES: usize> Fill for Intake<S, B, SCENES> {
    fn space(&mut self) -> &mut [u8] {
        if self.ended { &mut [] } else { self.window.space() }
    }

    fn filled(&mut self, len: usize) {
        if !self.ended {
            self.window.filled(len);
        }
    }

    fn finish(&mut self) {
        self.ended = true;
    }
}

impl<S: SceneStorage, B: Storage, const SCENES: usize> Drain for Intake<S, B, SCENES> {
    fn pending(&mut self) -> &[u8] {
        self.request.held()
    }

    fn drained(&mut self, len: usize) {
        self.request.take(len);
    }
}

impl<S: SceneStorage> fmt::Debug for Event<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Commit(changes) => f.debug_tuple("Commit").field(changes).finish(),
            Self::Duplicate => f.write_str("Duplicate"),
            Self::Refusal(wait) => f.debug_tuple("Refusal").field(wait).finish(),
        }
    }
}
