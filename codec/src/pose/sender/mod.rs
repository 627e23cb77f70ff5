//! Poses in, frames of the beacon out.

mod actor;
mod error;
mod plan;

use core::fmt;

pub use error::SenderError;

use self::actor::{Actor, BEGUN, FRESH, MUTE, OWED, WITHDRAWN};
use self::plan::Plan;
use super::ping::answerer::Answerer;
use super::{Axes, SenderOptions};
use crate::arith::{each, mix};
use crate::beacon::{
    Announcer, Cell, Extent, Head, MAX_NAME_LEN, MIN_MTU, RoundRobin, TICK_BITS, announcer_bytes,
    said_run,
};
use crate::frame::words::Pen;
use crate::frame::{End, Key, Keyed, Kind, Outgoing, Seal, Unkeyed, overhead};
use crate::growth::{Grow, move_to};
use crate::io::Drain;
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
    /// Of the frames of poses, of names and of answers.
    counters: [u8; 4],
    /// How many actors the next frame is likely to hold at least.
    usual_len: u16,
    /// How many actors wait for a frame, and whose turn it is.
    owed: u16,
    next: u16,
    options: SenderOptions,
    round_robin: RoundRobin,
    /// [`Answerer::write`], once there is a way back. A sender that has none does not link it.
    write_answers: Option<WriteAnswers<K>>,
    /// The caller's time at the last sample.
    sampled: Instant,
    pub(crate) seal: K,
    outgoing: Outgoing,
    answerer: Answerer,
    pub(crate) names: Announcer<S>,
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
        self.seal = Keyed::new(key, End::Sender);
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
            seal,
            counters: [0; 4],
            usual_len: 0,
            outgoing: Outgoing::EMPTY,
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
        } else if !self.options.has_run {
            return Err(SenderError::NoRun);
        } else if self.seal.version() == 0 {
            return Err(SenderError::NoKey);
        } else if name.len() > MAX_NAME_LEN {
            return Err(SenderError::NameLength);
        }
        let index = ActorIndex(self.names.count() as u16);
        self.names.add(name).ok_or(SenderError::Full)?;
        if let (Some(actor), true) =
            (self.actors.as_mut().get_mut(usize::from(index)), self.has_sampled)
        {
            actor.join();
        }
        Ok(index)
    }

    /// Gives an actor's pose as a tracker has it: metres, and X, Y, Z and W of a quaternion. It uses
    /// no floating-point arithmetic.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn set_tracked(
        &mut self,
        index: ActorIndex,
        axes: Axes,
        metres: [f32; 3],
        quaternion: [f32; 4],
    ) -> Result<(), SenderError> {
        let (grid, metres) = (self.options.grid(), axes.vector_to_unreal(metres));
        let location = each!(|n in 3| grid.steps_of_metres(metres[n]));
        self.place(index, location, axes.quaternion_to_unreal(quaternion))
    }

    /// Gives an actor's pose as Unreal has it. That takes trigonometry, in integers.
    pub fn set(&mut self, index: ActorIndex, pose: &Pose) -> Result<(), SenderError> {
        let grid = self.options.grid();
        let location = each!(|n in 3| grid.steps_of_centimetres(pose.location[n]));
        self.place(
            index,
            location,
            Turn::from_rotator(pose.rotation).map_or([0.0; 4], Turn::unscaled),
        )
    }

    #[inline(always)]
    fn place(
        &mut self,
        index: ActorIndex,
        location: [i64; 3],
        quaternion: [f32; 4],
    ) -> Result<(), SenderError> {
        let (grid, room) = (self.options.grid(), self.room());
        let actor =
            self.added().get_mut(usize::from(index)).ok_or(SenderError::NoSuchActor(index))?;
        actor.next_state = MUTE;
        let cell = Cell::of(location).ok_or(SenderError::Location)?;
        let (pose, largest) = grid.steps(location, quaternion).ok_or(SenderError::Orientation)?;
        if room < ANY_POSE_LEN {
            let len = Extent::len_of_one(cell, &pose, grid);
            if len > room {
                return Err(SenderError::DoesNotFit { needs: overhead(&self.seal) + len });
            }
        }
        actor.set(cell, pose, largest);
        Ok(())
    }

    /// The most bytes in a payload.
    fn room(&self) -> usize {
        self.options.mtu().saturating_sub(overhead(&self.seal))
    }

    /// Says that an actor is still as it was last set. A pose counts for one sample only, so without
    /// this or a new pose the actor ages at the receivers.
    pub fn keep(&mut self, index: ActorIndex) -> Result<(), SenderError> {
        self.actor(index).map(|actor| actor.marks |= FRESH)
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
        if self.answerer.receive(&self.seal, bytes, now, |_| true) {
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
        self.sample_each(now, |_| Some(captured));
    }

    /// The same for actors that were last seen at different times, or not at all.
    #[inline]
    pub fn sample_each(&mut self, now: Instant, mut seen: impl FnMut(usize) -> Option<Instant>) {
        self.before_sample(now);
        let mut owed = 0;
        for (index, actor) in self.added().iter_mut().enumerate() {
            owed += u16::from(seen(index).is_some_and(|time| sample_actor(actor, now, time)));
        }
        self.owed += owed;
        self.after_sample(now);
    }

    /// The same in a time that owes nothing to the actors that are left out.
    pub(crate) fn sample_some(&mut self, now: Instant, seen: impl Iterator<Item = (u16, Instant)>) {
        self.before_sample(now);
        for (index, time) in seen {
            let Ok(actor) = self.actor(ActorIndex(index)) else { continue };
            if !actor.is(BEGUN) {
                actor.join();
            }
            self.owed += u16::from(sample_actor(actor, now, time));
        }
        self.after_sample(now);
    }

    /// Spares the next frame the search outside these rising indices.
    pub(crate) fn look_among(&mut self, indices: &[u16]) {
        let from = indices.partition_point(|&it| it < self.next);
        self.next = indices.get(from).or(indices.first()).map_or(0, |&it| it);
        self.names.look_among(indices);
    }

    #[inline(always)]
    fn before_sample(&mut self, now: Instant) {
        if now < core::mem::replace(&mut self.sampled, now) {
            // No time of the old clock means anything on the new one.
            self.begin_run(mix(self.options.run.wrapping_add(1)));
        }
        self.has_sampled = true;
        if core::mem::replace(&mut self.jumps, self.next_jumps) != self.jumps {
            // A pose from before the jump must not go out with the count from after it.
            self.added().iter_mut().for_each(|actor| actor.marks &= !OWED);
            self.owed = 0;
        }
        self.is_behind = self.owed > 0;
    }

    /// Takes a [run](SenderOptions::with_run) in place of the one in the options. It lets a sender be
    /// a `static`, though its run is known only after the boot.
    #[cold]
    pub fn begin_run(&mut self, run: u32) {
        self.options = self.options.with_run(run);
        for actor in self.added() {
            actor.marks &= !(BEGUN | OWED);
        }
        self.owed = 0;
        self.answerer.clear();
        self.refresh();
    }

    fn after_sample(&mut self, now: Instant) {
        // A keyed frame of names needs a time.
        if self.write_answers.is_some() || self.seal.is_keyed() {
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
        let (run, room) = (self.options.run, self.room());
        let payload = self.outgoing.payload_mut().get_mut(..room).unwrap_or_default();
        let must_wait =
            self.is_behind && self.owed > 0 && self.poses_since_names < POSES_BETWEEN_NAMES;
        let write_answers =
            |write: WriteAnswers<K>| write(&mut self.answerer, &self.seal, run, true, payload);
        let (kind, len) = if let Some(len @ 1..) = self.write_answers.map(write_answers) {
            (Kind::ANSWER, len)
        } else if self.names.is_owing() && !must_wait {
            let actors = self.actors.as_mut();
            let said = |index| actors.get_mut(index).into_iter().for_each(Actor::list_again);
            self.poses_since_names = 0;
            let run = said_run(&self.seal, run, self.names.ticks());
            (Kind::NAMES, self.names.write(run, payload, said))
        } else if self.owed == 0 {
            return;
        } else {
            self.poses_since_names = self.poses_since_names.saturating_add(1);
            (Kind::POSES, self.write_poses(run, room))
        };
        self.outgoing.close(&self.seal, kind, &mut self.counters[kind.number() % 4], len);
    }

    #[inline(always)]
    fn write_poses(&mut self, run: u32, room: usize) -> usize {
        let actors = self.actors.as_mut().get_mut(..self.names.count()).unwrap_or_default();
        let mut first = usize::from(self.next);
        // Some actor is owed, so this ends.
        while !actors.get(first).is_some_and(|actor| actor.is(OWED)) {
            first = if first < actors.len() { first + 1 } else { 0 };
        }
        let actors = actors.get_mut(first..).unwrap_or_default();
        let (grid, now) = (self.options.grid(), ticks(self.sampled));
        let sampled = actors.first().map_or(0, |actor| actor.sampled);
        let run = said_run(&self.seal, run, now - i64::from((now as u32).wrapping_sub(sampled)));

        let plan = Plan::new(
            actors,
            grid,
            8 * room as u32,
            self.usual_len.into(),
            &mut self.outgoing.words,
        );
        self.owed -= plan.owed();
        self.next = 0;
        if self.owed > 0 {
            (self.next, self.usual_len) = (first as u16 + plan.len(), plan.len().saturating_sub(1));
        } else if first == 0 {
            self.usual_len = plan.len();
        }
        let mut pen = Pen::new(&mut self.outgoing.words);
        plan.write(
            &mut Head::new(run, sampled, self.jumps, grid, first),
            self.owed == 0,
            actors,
            &mut pen,
        );
        pen.len()
    }
}

#[inline(always)]
fn sample_actor(actor: &mut Actor, now: Instant, seen: Instant) -> bool {
    let now_ticks = ticks(now) as u32;
    actor.sample(now_ticks, now_ticks.wrapping_sub(ticks(seen.min(now)) as u32))
}

const fn ticks(time: Instant) -> i64 {
    (time.as_micros() >> TICK_BITS) as i64
}

impl<S: Storage, K: Seal> Drain for Sender<S, K> {
    fn pending(&mut self) -> &[u8] {
        if self.outgoing.is_empty()
            && self.has_sampled
            && (self.owed > 0 || self.names.is_owing() || self.answerer.is_owing())
        {
            self.make_frame();
        }
        self.outgoing.held()
    }

    fn drained(&mut self, len: usize) {
        self.outgoing.take(len);
    }
}

#[doc(hidden)]
impl<S: Reserve, K> Grow<S> for Sender<S, K> {
    fn grow_in(&mut self, storage: &mut S, capacity: usize) -> Result<(), StorageError> {
        move_to(&mut self.actors, storage.table(capacity)?);
        self.names.grow_in(storage, capacity)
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
