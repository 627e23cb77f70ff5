//! The consumer's end: bytes in, checked scenes out.

use core::fmt;
use core::time::Duration;

use super::fault::require;
use super::frame::{self, MAX_PREFIX};
use super::message::{
    BUNDLE, Id16, MAX_CONTROL_FRAME, PREAMBLE_START, STREAM, Stamp, emit_request,
};
use super::staging::{Outcome, Staging};
use super::{
    Cause, Changes, Fault, FixedLimits, Limits, Revision, Scene, SceneStorage, scene_bytes,
};
use crate::io::{Drain, Fill, Window, may_begin_with};
use crate::storage::{Fixed, Reserve, Storage, StorageError, check_capacity, inline};

/// A frame's length, and a preamble even if messages are to be shorter than that.
const EXTRA: usize = MAX_PREFIX + 1;

/// The tables and the buffer of a [`Replica`], in bytes.
pub const fn replica_bytes(limits: Limits, message_len: usize) -> usize {
    2 * scene_bytes(limits) + message_len + EXTRA
}

/// How much of a bad frame to skip. If it was cut, its length has taken in what followed, so a
/// preamble in it is kept. Only the last is, or each could have the same bytes hashed once more.
fn condemned_len(frame: &[u8]) -> usize {
    let is_preamble =
        |&at: &usize| frame.get(at..).is_some_and(|it| it.starts_with(&PREAMBLE_START));
    let room_for_a_part = frame.len().saturating_sub(PREAMBLE_START.len() - 1);
    (1..frame.len()).rfind(is_preamble).unwrap_or(room_for_a_part.max(1))
}

/// A [`Replica`] for messages of up to `MESSAGE_LEN` bytes, with its tables inline.
pub type FixedReplica<
    const RECORDS: usize,
    const TILES: usize,
    const SURFACES: usize,
    const RESOURCES: usize,
    const MESSAGE_LEN: usize,
> = Replica<FixedLimits<RECORDS, TILES, SURFACES, RESOURCES>, Fixed<MESSAGE_LEN>>;

/// What a [`Replica`] has received.
#[non_exhaustive]
pub enum Event<'a, S: SceneStorage> {
    /// A transaction has committed.
    Commit(Changes<'a, S>),
    /// One has come a second time, intact, and is ignored.
    Duplicate,
    /// The publisher will send no snapshot for this long. Ours then sends one unasked.
    Refusal(Duration),
}

/// What a [`Replica`] has done with its input, which is always delivered + discarded + held.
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

/// Keeps a checked copy of a publisher's scene, or reads a bundle.
///
/// It is fed like a [`Decoder`](crate::stream::Decoder): through [`decode`](Self::decode), or
/// through [`Fill`] and [`poll`](Self::poll). A transaction is staged apart, and readers see all
/// of it or none.
///
/// After a [`Fault`] the scene is withheld, since what was lost may have been an order to forget
/// it. The replica then skips to the next snapshot, and asks for one if that can help. Where there
/// is a way back to the publisher, send it what [`Drain`] gives.
///
/// Call [`Fill::finish`] when a connection ends. The next one starts afresh.
///
/// ```
/// use usot_codec::io::Drain;
/// use usot_codec::scene::*;
/// # let mut publisher = FixedPublisher::<8, 4, 4, 2, 1024>::new(PublisherOptions::new());
/// # publisher.connect(Session(1))?;
/// # publisher.tick(&FixedScene::<8, 4, 4, 2>::new(), &SeesAll, usot_codec::time::Instant::ZERO)?;
/// # let mut snapshot = publisher.pending();
///
/// let mut replica = FixedReplica::<8, 4, 4, 2, 512>::new();
/// assert!(matches!(replica.decode(&mut snapshot), Some(Ok(Event::Commit(_)))));
/// assert!(replica.scene().is_some());
///
/// assert!(matches!(replica.decode(&mut &b"\x05noise"[..]), Some(Err(_))));
/// assert!(replica.scene().is_none());
/// assert!(!replica.pending().is_empty(), "it asks for a snapshot");
/// # Ok::<(), Cause>(())
/// ```
pub struct Replica<S: SceneStorage, B: Storage = S> {
    position: Position,
    ended: bool,
    /// The bytes of the open transaction that have been read.
    staged_len: usize,
    stats: ReplicaStats,
    request: Window<[u8; MAX_CONTROL_FRAME]>,
    staging: Staging<S>,
    window: Window<B::Bytes<1, EXTRA>>,
}

impl<const R: usize, const T: usize, const S: usize, const N: usize, const M: usize>
    FixedReplica<R, T, S, N, M>
{
    /// A replica with no scene. A limit above the format's does not compile.
    pub const fn new() -> Self {
        const { assert!(M <= frame::MAX_LEN, "a message has at most 1 MiB") };
        Self::with_tables([Scene::new(), Scene::new()], inline::Bytes::EMPTY)
    }
}

impl<const R: usize, const T: usize, const S: usize, const N: usize, const M: usize> Default
    for FixedReplica<R, T, S, N, M>
{
    fn default() -> Self {
        Self::new()
    }
}

impl<S: Reserve> Replica<S> {
    /// A replica with no scene, for messages of up to `message_len` bytes. Any message fits
    /// [`frame::MAX_LEN`]. It takes [`replica_bytes`].
    pub fn new_in(
        mut storage: S,
        limits: Limits,
        message_len: usize,
    ) -> Result<Self, StorageError> {
        check_capacity(message_len, frame::MAX_LEN)?;
        let scenes = [Scene::reserve(&mut storage, limits)?, Scene::reserve(&mut storage, limits)?];
        Ok(Self::with_tables(scenes, storage.bytes(message_len)?))
    }
}

impl<S: SceneStorage, B: Storage> Replica<S, B> {
    const fn with_tables(scenes: [Scene<S>; 2], buffer: B::Bytes<1, EXTRA>) -> Self {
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

    /// The scene, unless there is none yet or it is withheld.
    pub fn scene(&self) -> Option<&Scene<S>> {
        self.last_committed().filter(|_| self.staging.is_current)
    }

    /// The last scene that committed, even if it is withheld. It may show what the viewer is no
    /// longer meant to see.
    pub fn last_committed(&self) -> Option<&Scene<S>> {
        self.staging.has_scene.then(|| self.staging.changes().scene())
    }

    /// The revision of that scene, if it came over the current connection.
    pub fn revision(&self) -> Option<Revision> {
        (self.staging.stamp.revision != 0).then_some(Revision(self.staging.stamp.revision))
    }

    /// What has become of the input so far.
    pub const fn stats(&self) -> &ReplicaStats {
        &self.stats
    }

    /// How many bytes of input are neither delivered nor discarded yet.
    pub const fn held(&self) -> usize {
        self.staged_len + self.window.len()
    }

    /// Withholds the scene and asks for a snapshot, because the transport knows that it has lost
    /// bytes. Poll for all that came before the loss first.
    pub fn invalidate(&mut self) {
        self.give_up(self.window.len());
        self.request_snapshot();
    }

    /// Asks for a snapshot, unless a request is still waiting to be drained.
    pub fn request_snapshot(&mut self) {
        let request = Id16(u128::from(self.stats.requests) + 1);
        if self.request.is_empty()
            && let Ok(len) = emit_request(request, self.request.space())
        {
            self.request.filled(len);
            self.stats.requests += 1;
        }
    }

    /// The next event or fault among the bytes held. `None` asks for more input.
    pub fn poll(&mut self) -> Option<Result<Event<'_, S>, Fault>> {
        self.decode(&mut &[][..])
    }

    /// The next event or fault, taking bytes off the front of `input` as needed. `None` means that
    /// all of `input` has been taken.
    pub fn decode(&mut self, input: &mut &[u8]) -> Option<Result<Event<'_, S>, Fault>> {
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
                Event::Refusal(Duration::from_millis(wait_millis.into()))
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

impl<S: SceneStorage, B: Storage> Fill for Replica<S, B> {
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

/// Requests for a snapshot.
impl<S: SceneStorage, B: Storage> Drain for Replica<S, B> {
    fn pending(&mut self) -> &[u8] {
        self.request.held()
    }

    fn drained(&mut self, len: usize) {
        self.request.take(len);
    }
}

impl<S: SceneStorage, B: Storage> fmt::Debug for Replica<S, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Replica")
            .field("scene", &self.scene())
            .field("stats", &self.stats)
            .finish_non_exhaustive()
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
