//! Poses in, frames of the beacon out.

mod actor;
mod axes;
mod error;
mod plan;

use core::fmt;

use zerocopy::IntoBytes;

pub use axes::Axes;
pub use error::SenderError;

use self::actor::{Actor, MUTE, PLACED, WITHDRAWN};
use self::plan::Plan;
use super::SenderOptions;
use super::ping::answerer::Answerer;
use crate::arith::mix;
use crate::beacon::{
    Announcer, Bounds, Extent, Head, MAX_NAME_LEN, MIN_MTU, RoundRobin, TICK_BITS, announcer_bytes,
    said_run,
};
use crate::frame::bits::{Carry, Writer};
use crate::frame::{End, Framer, Key, Keyed, Kind, MAX_PAYLOAD_LEN, Seal, Unkeyed, overhead};
use crate::io::Drain;
use crate::space::fixed::{Point, point_from_centimetres};
use crate::space::turn::Turn;
use crate::storage::{Fixed, Reserve, Slot, Storage, StorageError, check_capacity, table_bytes};
use crate::stream::{ActorIndex, MAX_ACTORS, Pose};
use crate::time::Instant;

/// While the wire is behind, this many frames of poses go between two of names.
const POSES_BETWEEN_NAMES: u8 = 3;
/// Every pose fits a payload of so many bytes.
const ANY_POSE_LEN: usize = 40;

type WriteAnswers<K> = fn(&mut Answerer, &K, u32, bool, &mut [u8]) -> usize;

/// The tables of a [`Sender`] for `actors` actors, in bytes.
pub const fn sender_bytes(actors: usize) -> usize {
    table_bytes::<Actor>(actors) + announcer_bytes(actors)
}

/// A [`Sender`] for up to `ACTORS` actors, with its tables inline.
pub type FixedSender<const ACTORS: usize, K = Unkeyed> = Sender<Fixed<ACTORS>, K>;

/// Sends named poses as the [beacon](crate::beacon).
///
/// [`add`](Self::add) the actors. Then, at each tick, give [`receive`](Self::receive) what has come
/// back, [set](Self::set_tracked), [`keep`](Self::keep) or [`withdraw`](Self::withdraw) their poses, call
/// [`sample`](Self::sample), and give the transport what it takes through [`Drain`]. What is
/// [pending](Drain::pending) is one frame, and so one datagram.
///
/// A frame is made when the transport asks for it. On a wire too thin for everything the actors
/// take turns, each with its latest sample. See [the module](super) for an example.
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub struct Sender<S: Storage, K = Unkeyed> {
    has_sampled: bool,
    /// The wire had not taken the sample before the last.
    is_behind: bool,
    poses_since_names: u8,
    /// As of the last sample, and as of now.
    jumps: u8,
    next_jumps: u8,
    options: SenderOptions,
    /// How many actors wait for a frame, and whose turn it is.
    owed: usize,
    next: usize,
    round_robin: RoundRobin,
    /// [`Answerer::write`], once there is a way back. A sender that has none does not link it.
    write_answers: Option<WriteAnswers<K>>,
    /// The caller's time at the last sample.
    sampled: Instant,
    framer: Framer<K>,
    pub(crate) names: Announcer<S>,
    answerer: Answerer,
    actors: S::Table<Actor>,
}

impl<const ACTORS: usize> FixedSender<ACTORS> {
    /// A sender with no actors. `ACTORS` above [`MAX_ACTORS`] does not compile.
    pub const fn new(options: SenderOptions) -> Self {
        Self::inline(options, Unkeyed)
    }
}

impl<const ACTORS: usize> FixedSender<ACTORS, Keyed> {
    /// The same for keyed frames. It takes no actor until it has [its key](Self::set_key).
    pub const fn keyed(options: SenderOptions) -> Self {
        Self::inline(options, Keyed::NO_KEY)
    }
}

impl<const ACTORS: usize, K: Seal> FixedSender<ACTORS, K> {
    const fn inline(options: SenderOptions, seal: K) -> Self {
        const { assert!(ACTORS <= MAX_ACTORS, "a catalog has at most 16,384 actors") };
        Self::with_tables(options, seal, Announcer::new(), [Slot::EMPTY; ACTORS])
    }
}

impl<S: Reserve> Sender<S> {
    /// A sender for up to `actors` actors. It takes [`sender_bytes`].
    pub fn new_in(storage: S, actors: usize, options: SenderOptions) -> Result<Self, StorageError> {
        Self::sealed_in(storage, actors, options, Unkeyed)
    }
}

impl<S: Reserve, K: Seal> Sender<S, K> {
    /// The same for frames that are [`Keyed`], at the [`End::Sender`].
    pub fn sealed_in(
        mut storage: S,
        actors: usize,
        options: SenderOptions,
        seal: K,
    ) -> Result<Self, StorageError> {
        check_capacity(actors, MAX_ACTORS)?;
        let table = storage.table(actors)?;
        Ok(Self::with_tables(options, seal, Announcer::new_in(&mut storage, actors)?, table))
    }
}

impl<S: Storage> Sender<S, Keyed> {
    /// Gives every frame from now on this key's tag, and hears no frame without one.
    pub const fn set_key(&mut self, key: &Key) {
        self.framer.seal = Keyed::new(key, End::Sender);
    }
}

impl<S: Storage, K: Seal> Sender<S, K> {
    const fn with_tables(
        options: SenderOptions,
        seal: K,
        names: Announcer<S>,
        actors: S::Table<Actor>,
    ) -> Self {
        Self {
            has_sampled: false,
            is_behind: false,
            poses_since_names: 0,
            jumps: 0,
            next_jumps: 0,
            options,
            owed: 0,
            next: 0,
            round_robin: RoundRobin::START,
            write_answers: None,
            sampled: Instant::ZERO,
            answerer: Answerer::new(),
            framer: Framer::sealed(seal),
            names,
            actors,
        }
    }

    /// Adds an actor with no pose at the next index. With an empty name it has only that index.
    ///
    /// Names share 32 bytes for each unit of capacity. It may be called at any time.
    pub fn add(&mut self, name: &str) -> Result<ActorIndex, SenderError> {
        let is_same = |other: &[u8]| other.iter().eq(name.as_bytes());
        if !name.is_empty() && (0..self.names.count()).any(|index| is_same(self.names.name(index)))
        {
            return Err(SenderError::NameTwice);
        }
        if self.options.mtu() < MIN_MTU {
            return Err(SenderError::Mtu);
        } else if self.options.is_too_fine() {
            return Err(SenderError::Tolerance);
        } else if self.options.run().is_none() {
            return Err(SenderError::NoRun);
        } else if self.framer.seal.version() == 0 {
            return Err(SenderError::NoKey);
        } else if name.len() > MAX_NAME_LEN {
            return Err(SenderError::NameLength);
        }
        let index = ActorIndex(self.names.count() as u16);
        self.names.add(name).ok_or(SenderError::Full)?;
        Ok(index)
    }

    /// Gives an actor's pose as a tracker has it: metres, and X, Y, Z and W of a quaternion. It uses
    /// no floating-point arithmetic.
    pub fn set_tracked(
        &mut self,
        index: ActorIndex,
        axes: Axes,
        metres: [f32; 3],
        quaternion: [f32; 4],
    ) -> Result<(), SenderError> {
        self.place(index, axes.point(metres), axes.turn(quaternion))
    }

    /// Gives an actor's pose as Unreal has it. That takes trigonometry, in integers.
    pub fn set(&mut self, index: ActorIndex, pose: &Pose) -> Result<(), SenderError> {
        self.place(index, point_from_centimetres(pose.location), Turn::from_rotator(pose.rotation))
    }

    #[inline]
    fn place(
        &mut self,
        index: ActorIndex,
        point: Option<Point>,
        turn: Option<Turn>,
    ) -> Result<(), SenderError> {
        let (grid, mtu) = (self.options.grid(), self.options.mtu());
        let overhead = overhead(&self.framer.seal);
        let actor = self.actor(index)?;
        actor.next_state = MUTE;
        actor.next_pose =
            grid.steps(point.ok_or(SenderError::Location)?, turn.ok_or(SenderError::Orientation)?);
        if mtu < overhead + ANY_POSE_LEN {
            let mut alone = Extent::EMPTY;
            alone.add(&mut { Bounds::NONE }, 0, Some(&actor.next_pose));
            let needs = overhead + alone.len(grid, None).div_ceil(8) as usize;
            if needs > mtu {
                return Err(SenderError::DoesNotFit { needs });
            }
        }
        actor.next_state = PLACED;
        actor.is_fresh = 1;
        Ok(())
    }

    /// Says that an actor is still as it was last set. A pose counts for one sample only, so without
    /// this or a new pose the actor ages at the receivers.
    pub fn keep(&mut self, index: ActorIndex) -> Result<(), SenderError> {
        self.actor(index).map(|actor| actor.is_fresh = 1)
    }

    /// Tells the receivers that there is no pose for an actor, until it is set again.
    pub fn withdraw(&mut self, index: ActorIndex) -> Result<(), SenderError> {
        self.actor(index).map(|actor| actor.next_state = WITHDRAWN)
    }

    fn actor(&mut self, index: ActorIndex) -> Result<&mut Actor, SenderError> {
        self.added().get_mut(usize::from(index)).ok_or(SenderError::NoSuchActor(index))
    }

    fn added(&mut self) -> &mut [Actor] {
        self.actors.as_mut().get_mut(..self.names.count()).unwrap_or_default()
    }

    /// Tells the receivers that no actor travelled to its next pose, as after a new calibration.
    pub const fn jump(&mut self) {
        self.next_jumps = self.jumps.wrapping_add(1);
    }

    /// Takes what has come back by `now`, which may be nothing, and answers pings and requests for a
    /// refresh. `now` is on the clock of the samples, and is read after the bytes.
    ///
    /// The first call tells receivers that this sender answers, so they then wait for it to.
    pub fn receive(&mut self, bytes: &[u8], now: Instant) {
        self.write_answers = Some(Answerer::write);
        if self.answerer.receive(&self.framer.seal, bytes, now, |_| true) {
            self.refresh();
        }
    }

    /// How many frames have come back with another key, or with none. If it rises, and receivers have
    /// no poses, their key is not this one. It wraps.
    pub const fn wrong_keys(&self) -> u16 {
        self.answerer.wrong_keys
    }

    /// Says that the actors that have been set or kept since the last sample were so at `now`, and
    /// makes frames due. A clock that stands still vouches for nothing, and one that goes back begins
    /// a new run.
    pub fn sample(&mut self, now: Instant) {
        self.sample_each(now, |_| Some(now));
    }

    /// The same for poses that were captured earlier, so that the tracker's own latency counts as
    /// age. Use it for every sample or for none.
    pub fn sample_captured(&mut self, captured: Instant, now: Instant) {
        self.names.set_clock(now, self.write_answers.is_some());
        self.sample_each(now, |_| Some(captured.min(now)));
    }

    /// The same for actors that were last seen at different times, or not at all.
    #[inline]
    pub fn sample_each(&mut self, now: Instant, mut seen: impl FnMut(usize) -> Option<Instant>) {
        if now < core::mem::replace(&mut self.sampled, now) {
            // No time of the old clock means anything on the new one.
            self.begin_run(mix(self.run().wrapping_add(1)));
        }
        self.has_sampled = true;
        if core::mem::replace(&mut self.jumps, self.next_jumps) != self.jumps {
            // A pose from before the jump must not go out with the count from after it.
            self.added().iter_mut().for_each(|actor| actor.is_owed = 0);
            self.owed = 0;
        }
        self.is_behind = self.owed > 0;
        let mut owed = 0;
        for (index, actor) in self.added().iter_mut().enumerate() {
            owed += usize::from(seen(index).is_some_and(|time| actor.sample(ticks(time))));
        }
        self.owed += owed;
        self.after_sample(now);
    }

    /// Takes a [run](SenderOptions::with_run) in place of the one in the options. It lets a sender be
    /// a `static`, though its run is known only after the boot.
    #[cold]
    pub fn begin_run(&mut self, run: u32) {
        self.options = self.options.with_run(run);
        for actor in self.added() {
            actor.has_begun = 0;
            actor.is_owed = 0;
            actor.sampled = -1;
        }
        self.owed = 0;
        self.answerer.clear();
        self.refresh();
    }

    fn run(&self) -> u32 {
        self.options.run().unwrap_or(0)
    }

    fn after_sample(&mut self, now: Instant) {
        // A keyed frame of names needs a time.
        if self.write_answers.is_some() || self.framer.seal.is_keyed() {
            self.names.set_clock(now, self.write_answers.is_some());
        }
        let (len, period) = (self.names.count(), self.options.refresh_samples());
        if period > 0 {
            self.names.rotate(now);
            let mut round_robin = self.round_robin;
            round_robin.turns(len, len as u32, period.into()).for_each(|index| self.repeat(index));
            self.round_robin = round_robin;
        }
    }

    /// The pose follows the name, so a receiver that has just found its actor need not wait again.
    fn repeat(&mut self, index: usize) {
        if !self.names.owe(index, true) {
            self.added().get_mut(index).into_iter().for_each(Actor::list_again);
        }
    }

    /// Repeats every name and pose. [`receive`](Self::receive) does so when it is asked to.
    pub fn refresh(&mut self) {
        (0..self.names.count()).for_each(|index| self.repeat(index));
    }

    /// Whether the transport has yet to take some of the last sample.
    pub const fn is_sending(&self) -> bool {
        self.owed > 0
    }

    /// The most actors that can be added.
    pub fn capacity(&self) -> usize {
        self.actors.as_ref().len()
    }

    #[inline(never)]
    fn make_frame(&mut self) {
        let run = self.run();
        let room =
            self.options.mtu().saturating_sub(overhead(&self.framer.seal)).min(MAX_PAYLOAD_LEN);
        // A writer of bits needs a word more than it fills. These words are zeroed by the routine that
        // zeroes the plan, where bytes would link another.
        let mut words = [0u64; (MAX_PAYLOAD_LEN + 4).div_ceil(8)];
        let payload = words.as_mut_bytes();
        let must_wait =
            self.is_behind && self.owed > 0 && self.poses_since_names < POSES_BETWEEN_NAMES;
        let write_answers = |write: WriteAnswers<K>| {
            write(
                &mut self.answerer,
                &self.framer.seal,
                run,
                true,
                payload.get_mut(..room).unwrap_or_default(),
            )
        };
        let (kind, len) = if let Some(len @ 1..) = self.write_answers.map(write_answers) {
            (Kind::ANSWER, len)
        } else if self.names.is_owing() && !must_wait {
            let actors = self.actors.as_mut();
            let said = |index| actors.get_mut(index).into_iter().for_each(Actor::list_again);
            self.poses_since_names = 0;
            let run = said_run(&self.framer.seal, run, self.names.ticks());
            (Kind::NAMES, self.names.write(run, payload.get_mut(..room).unwrap_or_default(), said))
        } else if self.owed == 0 {
            return;
        } else {
            self.poses_since_names = self.poses_since_names.saturating_add(1);
            (Kind::POSES, self.write_poses(run, payload, room))
        };
        let _ = self.framer.push(kind, payload.get(..len).unwrap_or_default());
    }

    fn write_poses(&mut self, run: u32, payload: &mut [u8], room: usize) -> usize {
        let (grid, jumps, next, owed) = (self.options.grid(), self.jumps, self.next, self.owed);
        let actors = self.added();
        let is_owed =
            |index: &usize| actors.get(*index).is_some_and(|actor: &Actor| actor.is_owed != 0);
        let first = (next..actors.len()).chain(0..next).find(is_owed).unwrap_or(0);
        let sampled = actors.get(first).map_or(0, |actor| actor.sampled);
        let run = said_run(&self.framer.seal, run, sampled);
        let actors = self.added().get_mut(first..).unwrap_or_default();
        let (plan, basis) = Plan::new(actors, grid, 8 * room as u32);
        let is_last = plan.owed >= owed;
        let head = Head { run, jumps, grid, first: first as u16, is_last, ..Head::BLANK };
        let mut writer = Writer::new(payload, Carry::NONE);
        plan.write(&basis, head, actors, &mut writer);
        (self.owed, self.next) =
            if is_last { (0, 0) } else { (owed - plan.owed, first + plan.len) };
        writer.len()
    }
}

const fn ticks(time: Instant) -> i64 {
    (time.as_micros() >> TICK_BITS) as i64
}

impl<S: Storage, K: Seal> Drain for Sender<S, K> {
    fn pending(&mut self) -> &[u8] {
        if self.framer.pending().is_empty()
            && self.has_sampled
            && (self.owed > 0 || self.names.is_owing() || self.answerer.is_owing())
        {
            self.make_frame();
        }
        self.framer.pending()
    }

    fn drained(&mut self, len: usize) {
        self.framer.drained(len);
    }
}

impl<S: Storage, K> fmt::Debug for Sender<S, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sender")
            .field("actors", &self.names.count())
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}
