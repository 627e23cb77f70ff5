//! The producer's end: one viewer's share of a scene, as transactions.

use core::fmt;
use core::ops::Range;

use super::cursor::take;
use super::diff::{Diff, View};
use super::fault::require;
use super::message::{Basis, Id16, MAX_CONTROL_FRAME, Message, STREAM, Stamp, emit_refusal};
use super::queue::{Queue, Waiting};
use super::stored::TileKey;
use super::table::{Table, pool_bytes};
use super::wire::WireEntry;
use super::{
    Cause, FixedLimits, Limits, PublisherOptions, PublisherStats, Revision, Scene, SceneStorage,
    Session, Viewer, frame, scene_bytes, transaction_bytes,
};
use crate::flow::RateBudget;
use crate::io::{Drain, Fill, Window};
use crate::storage::{Fixed, Reserve, Storage, StorageError, inline};
use crate::time::{Instant, micros};

/// The tables and the buffer of a [`Publisher`] with these limits, in bytes.
pub const fn publisher_bytes(limits: Limits) -> usize {
    scene_bytes(limits) + pool_bytes::<Waiting>(limits.tiles) + transaction_bytes(limits)
}

/// A [`Publisher`] with its tables inline. A `BUFFER_LEN` of [`transaction_bytes`] is always enough.
pub type FixedPublisher<
    const RECORDS: usize,
    const TILES: usize,
    const SURFACES: usize,
    const RESOURCES: usize,
    const BUFFER_LEN: usize,
> = Publisher<FixedLimits<RECORDS, TILES, SURFACES, RESOURCES>, Fixed<BUFFER_LEN>>;

/// What the next transaction must be, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Owed {
    Changes,
    /// A look at every tile.
    Rescan,
    VisibilityReset,
    Snapshot,
}

/// Unlike an `Option`, this is all zeros before the first request.
#[derive(Clone, Copy)]
#[repr(u8)]
enum Allowance {
    Untouched,
    InUse(RateBudget),
}

/// Sends one viewer what it may see of a [`Scene`].
///
/// [`connect`](Self::connect) it. Then, at each tick, call [`tick`](Self::tick) and give the
/// transport as much as it takes through [`Drain`]. What the viewer sends back goes in through
/// [`Fill`].
///
/// It keeps a mirror of what the viewer has, and sends the difference for each tile that has been
/// edited. While the transport is behind, edits fold into the next transaction. Give it the limits
/// of the viewer's [`Replica`](super::Replica), and it never sends more than that can hold.
///
/// ```
/// use usot_codec::io::Drain;
/// use usot_codec::scene::*;
/// use usot_codec::time::Instant;
///
/// let mut scene = FixedScene::<8, 4, 4, 2>::new();
/// let trap = Record::new(RecordId::new(1), Role::Marker, scene.intern("keep:trap".try_into()?)?);
/// scene.put_at([3.0, 0.0, 4.0], trap)?;
///
/// let player = |_: Tile, record: &Record| record.role != Role::Marker;
/// for (viewer, sees_it) in [(&SeesAll as &dyn Viewer, true), (&player, false)] {
///     let mut publisher = FixedPublisher::<8, 4, 4, 2, 1024>::new(PublisherOptions::new());
///     publisher.connect(Session(1))?;
///     publisher.tick(&scene, viewer, Instant::ZERO)?;
///     assert_eq!(publisher.pending().windows(4).any(|bytes| bytes == b"trap"), sees_it);
/// }
/// # Ok::<(), Cause>(())
/// ```
pub struct Publisher<S: SceneStorage, B: Storage = S> {
    options: PublisherOptions,
    stats: PublisherStats,
    /// Of the latest transaction built.
    stamp: Stamp,
    sent_revision: u64,
    owed: Owed,
    ticks: u64,
    /// The scene's count of edits when it was last looked at.
    seen_edits: u64,
    snapshot_at: Instant,
    /// What is left of this tick's budget.
    credit: usize,
    /// What the transport has yet to take of the buffer.
    unsent: Range<usize>,
    /// A request that has not been granted, or 0.
    request: Id16,
    is_request_answered: bool,
    allowance: Allowance,
    input: Window<[u8; MAX_CONTROL_FRAME]>,
    queue: Queue<S::Tiles>,
    mirror: Scene<S>,
    buffer: B::Bytes<1, 0>,
}

impl<const R: usize, const T: usize, const S: usize, const N: usize, const B: usize>
    FixedPublisher<R, T, S, N, B>
{
    /// A publisher that is not connected. A limit above the format's does not compile.
    ///
    /// A `static` lands in `.bss` with the default options. Set others afterwards, with
    /// [`set_options`](Self::set_options).
    pub const fn new(options: PublisherOptions) -> Self {
        Self::with_tables(options, Scene::new(), Queue::new(Table::new()), inline::Bytes::EMPTY)
    }
}

impl<S: Reserve> Publisher<S> {
    /// A publisher that is not connected. It takes [`publisher_bytes`].
    pub fn new_in(
        mut storage: S,
        limits: Limits,
        options: PublisherOptions,
    ) -> Result<Self, StorageError> {
        let mirror = Scene::reserve(&mut storage, limits)?;
        let queue = Queue::new(Table::reserve(&mut storage, limits.tiles)?);
        Ok(Self::with_tables(options, mirror, queue, storage.bytes(transaction_bytes(limits))?))
    }
}

impl<S: SceneStorage, B: Storage> Publisher<S, B> {
    const fn with_tables(
        options: PublisherOptions,
        mirror: Scene<S>,
        queue: Queue<S::Tiles>,
        buffer: B::Bytes<1, 0>,
    ) -> Self {
        Self {
            options,
            stats: PublisherStats {
                snapshots: 0,
                deltas: 0,
                bytes: 0,
                requests: 0,
                refusals: 0,
                discarded_bytes: 0,
            },
            stamp: Stamp::NONE,
            sent_revision: 0,
            owed: Owed::Changes,
            ticks: 0,
            seen_edits: 0,
            snapshot_at: Instant::ZERO,
            credit: 0,
            unsent: 0..0,
            request: Id16(0),
            is_request_answered: false,
            allowance: Allowance::Untouched,
            input: Window::new([0; MAX_CONTROL_FRAME]),
            queue,
            mirror,
            buffer,
        }
    }

    /// Changes the options from the next tick on.
    pub fn set_options(&mut self, options: PublisherOptions) {
        (self.options, self.allowance) = (options, Allowance::Untouched);
    }

    /// Starts on a new connection, with a snapshot. Whatever the old one had not taken is dropped.
    /// The revisions go on if the session is the same as before.
    pub fn connect(&mut self, session: Session) -> Result<(), Cause> {
        require(session.0 != 0, Cause::BadId)?;
        if session.0 != self.stamp.session {
            self.stamp = Stamp { session: session.0, revision: 0 };
        }
        (self.owed, self.unsent, self.sent_revision, self.request) =
            (Owed::Snapshot, 0..0, 0, Id16(0));
        self.finish();
        Ok(())
    }

    /// Looks at every tile again, because the viewer's answers have changed or the scene is another.
    pub fn refilter(&mut self) {
        self.owed = self.owed.max(Owed::Rescan);
    }

    /// Makes the viewer forget all that it has, and sends what it may see now, in one transaction.
    /// Unlike [`refilter`](Self::refilter), this leaves nothing hidden on show while tiles wait.
    pub fn reset_visibility(&mut self) {
        self.owed = self.owed.max(Owed::VisibilityReset);
    }

    /// The latest revision that the transport has taken all of, on this connection.
    pub fn sent_revision(&self) -> Option<Revision> {
        (self.sent_revision != 0).then_some(Revision(self.sent_revision))
    }

    /// Whether the transport has taken everything up to the last tick.
    pub fn is_idle(&self) -> bool {
        self.unsent.is_empty() && self.queue.is_empty() && self.owed == Owed::Changes
    }

    /// What has been done so far, across all connections.
    pub const fn stats(&self) -> &PublisherStats {
        &self.stats
    }

    /// Renews the budget, and builds the next transaction if the transport has taken the last.
    /// Give it the same scene each time. Before [`connect`](Self::connect) it does nothing.
    ///
    /// It fails if what the viewer may see is beyond this publisher's limits. Nothing is sent then,
    /// and each later tick tries again.
    pub fn tick<A: SceneStorage>(
        &mut self,
        scene: &Scene<A>,
        viewer: &dyn Viewer,
        now: Instant,
    ) -> Result<(), Cause> {
        if self.stamp.session == 0 {
            return Ok(());
        }
        let view = View { scene, viewer };
        (self.ticks, self.credit) = (self.ticks + 1, self.options.budget());
        if self.enqueue(&view).is_none() {
            self.owed = Owed::Snapshot;
        }
        if !self.unsent.is_empty() {
            return Ok(());
        }
        let waited = now.as_micros().saturating_sub(self.snapshot_at.as_micros());
        if self.grant_request(now)
            || (!self.options.repeat.is_zero() && waited >= micros(self.options.repeat))
        {
            self.owed = Owed::Snapshot;
        }
        if self.owed < Owed::Snapshot && self.request.0 != 0 && !self.is_request_answered {
            return self.refuse(now);
        }
        // A delta can fail where a snapshot fits: it may add to a full scene before it removes.
        if self.owed == Owed::Snapshot || self.delta(&view).is_err() {
            self.owed = Owed::Snapshot;
            self.snapshot(&view)?;
            (self.snapshot_at, self.request) = (now, Id16(0));
        }
        self.owed = Owed::Changes;
        Ok(())
    }

    /// Queues the tiles that may differ from the mirror. `None` if there are too many.
    fn enqueue<A: SceneStorage>(&mut self, view: &View<'_, A>) -> Option<()> {
        let edited =
            view.scene.edited_since(core::mem::replace(&mut self.seen_edits, view.scene.edits));
        if self.owed > Owed::Rescan || view.scene.instance() != self.mirror.instance() {
            self.owed = self.owed.max(Owed::VisibilityReset);
            return Some(());
        }
        let mirror = &self.mirror;
        let mut push = |key: TileKey| match key.tile() {
            tile if mirror.find_tile(tile).is_none() && !view.shows_anything(tile) => Some(()),
            tile => self.queue.push(key, view.viewer.priority(tile), self.ticks),
        };
        match edited.filter(|_| self.owed == Owed::Changes) {
            Some(mut edited) => edited.try_for_each(push),
            None => {
                self.owed = Owed::Changes;
                mirror
                    .tiles()
                    .chain(view.scene.tiles())
                    .try_for_each(|tile| push(TileKey::new(tile).ok()?))
            }
        }
    }

    fn budget(&self) -> RateBudget {
        match self.allowance {
            Allowance::Untouched => self.options.request_budget(),
            Allowance::InUse(budget) => budget,
        }
    }

    fn grant_request(&mut self, now: Instant) -> bool {
        let mut budget = self.budget();
        let is_granted = self.request.0 != 0 && budget.spend(1, now).is_ok();
        self.allowance = Allowance::InUse(budget);
        is_granted
    }

    fn refuse(&mut self, now: Instant) -> Result<(), Cause> {
        let wait =
            self.budget().ready_at(1).unwrap_or(now).as_micros().saturating_sub(now.as_micros());
        let wait_millis = u32::try_from(wait.div_ceil(1000)).unwrap_or(u32::MAX);
        let (preamble, rest) =
            self.buffer.as_mut().split_first_chunk_mut().ok_or(Cause::BufferTooSmall)?;
        *preamble = STREAM;
        self.unsent = 0..STREAM.len() + emit_refusal(self.request, wait_millis, rest)?;
        self.is_request_answered = true;
        self.stats.refusals += 1;
        Ok(())
    }

    const fn next_stamp(&self) -> Stamp {
        Stamp { revision: self.stamp.revision + 1, ..self.stamp }
    }

    fn snapshot<A: SceneStorage>(&mut self, view: &View<'_, A>) -> Result<(), Cause> {
        let (stamp, instance) = (self.next_stamp(), view.scene.instance());
        self.queue.clear();
        view.copy_to(&mut self.mirror)?;
        let mut writer = self.options.writer(self.buffer.as_mut());
        writer.contents(&self.mirror)?;
        self.unsent =
            writer.finish(Basis::Snapshot { stamp, tile_size: instance.tile_size }, &instance)?;
        self.stamp = stamp;
        self.stats.snapshots += 1;
        Ok(())
    }

    fn delta<A: SceneStorage>(&mut self, view: &View<'_, A>) -> Result<(), Cause> {
        /// A delta's head, digest and frame, at the most.
        const OVERHEAD: usize = 96;
        let (stamp, old, new) = (self.next_stamp(), self.mirror.instance(), view.scene.instance());
        let mut writer = self.options.writer(self.buffer.as_mut());
        if self.owed == Owed::VisibilityReset {
            let (generation, tile_size) = (new.generation, new.tile_size);
            let restart = match (old.id == new.id, old == new) {
                (_, true) => WireEntry::VisibilityReset,
                (true, _) => WireEntry::Regenerate { generation, tile_size },
                (false, _) => {
                    WireEntry::Transition { instance: new.id.into(), generation, tile_size }
                }
            };
            self.mirror.apply(&restart, &mut &[][..])?;
            writer.entry(&restart)?;
            self.queue.clear();
            view.copy_to(&mut self.mirror)?;
            writer.contents(&self.mirror)?;
        }
        // A tile's cost is known only once it is written, so the largest so far stands for the next.
        let mut largest = 0;
        while (largest == 0 || OVERHEAD + writer.len() + largest <= self.credit)
            && let Some(tile) = self.queue.pop()
        {
            let before = writer.len();
            Diff { view, mirror: &mut self.mirror, writer: &mut writer }.tile(tile.tile())?;
            largest = largest.max(writer.len() - before);
        }
        if writer.len() > 0 {
            self.unsent = writer.finish(Basis::Delta { stamp, base: self.stamp.revision }, &old)?;
            self.stamp = stamp;
            self.stats.deltas += 1;
        }
        Ok(())
    }
}

impl<S: SceneStorage, B: Storage> Drain for Publisher<S, B> {
    fn pending(&mut self) -> &[u8] {
        let end = self.unsent.start + self.unsent.len().min(self.credit);
        self.buffer.as_ref().get(self.unsent.start..end).unwrap_or_default()
    }

    fn drained(&mut self, len: usize) {
        let len = len.min(self.pending().len());
        self.unsent.start += len;
        self.credit -= len;
        self.stats.bytes += len as u64;
        if len > 0 && self.unsent.is_empty() {
            self.sent_revision = self.stamp.revision;
        }
    }
}

/// The viewer's requests. They are read at once, so there is nothing to poll.
impl<S: SceneStorage, B: Storage> Fill for Publisher<S, B> {
    fn space(&mut self) -> &mut [u8] {
        self.input.space()
    }

    fn filled(&mut self, len: usize) {
        self.input.filled(len);
        loop {
            let held = self.input.held();
            let request = frame::parse(held, MAX_CONTROL_FRAME - 1).and_then(
                |(mut message, rest)| match take(&mut message)? {
                    Message::Request(id) if id.0 != 0 && message.is_empty() => {
                        Ok((id, held.len() - rest.len()))
                    }
                    _ => Err(Cause::Malformed),
                },
            );
            match request {
                Err(Cause::Truncated) => return,
                Err(_) => self.stats.discarded_bytes += self.input.take(1).len() as u64,
                Ok((id, len)) => {
                    self.input.take(len);
                    // One answer serves all that wait, so a flood of requests cannot crowd out deltas.
                    self.is_request_answered &= self.request.0 != 0;
                    self.request = id;
                    self.stats.requests += 1;
                }
            }
        }
    }

    fn finish(&mut self) {
        self.stats.discarded_bytes += self.input.take(MAX_CONTROL_FRAME).len() as u64;
    }
}

impl<S: SceneStorage, B: Storage> fmt::Debug for Publisher<S, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Publisher")
            .field("options", &self.options)
            .field("stats", &self.stats)
            .finish_non_exhaustive()
    }
}
