//! Bytes and the time go in; poses or doubts come out.

use core::fmt;
use core::time::Duration;

use super::choice::{Choice, ChooseError, Target};
use super::guard::Gate;
use super::history::Keyframe;
use super::options::short_micros;
use super::table::{ReceiverStats, State, Table};
use super::track::Track;
use super::way_back::WayBack;
use super::wire::{HasGuard, Staged, Wire};
use super::{Doubt, Reading, Smoothing, Timing, Velocity};
use crate::frame::{Key, Seal};
use crate::io::Drain;
use crate::storage::{Fixed, Reserve, Slot, Storage, StorageError, check_capacity, table_bytes};
use crate::stream::MAX_ACTORS;
use crate::time::{Instant, signed};

/// How many poses of each actor a [`Receiver`] keeps in order to smooth them.
pub const SMOOTH: usize = 8;

/// The tables of a [`Receiver`] for `actors` actors, in bytes. `poses` is [`SMOOTH`] for one that smooths,
/// and otherwise 0.
pub const fn receiver_bytes(actors: usize, poses: usize) -> usize {
    table_bytes::<Choice>(actors)
        + table_bytes::<Staged>(actors)
        + table_bytes::<Keyframe>(actors * poses)
}

/// A [`Receiver`] of the latest pose of up to `ACTORS` actors, with its tables inline.
pub type FixedReceiver<W, const ACTORS: usize> = Receiver<W, Fixed<ACTORS>>;

/// A [`FixedReceiver`] that can also interpolate and predict.
///
/// ```
/// use core::time::Duration;
/// use usot_codec::pose::{Beacon, Doubt, SmoothReceiver, Smoothing};
/// use usot_codec::time::Instant;
///
/// let mut receiver = SmoothReceiver::<_, 1>::new(Beacon::new());
/// receiver.choose(["Crane"], Duration::from_millis(250))?;
/// receiver.set_smoothing(Smoothing::new().with_delay(Duration::from_millis(70)));
/// assert_eq!(receiver.smooth_pose(0, Instant::ZERO).err(), Some(Doubt::Silent));
/// # Ok::<(), usot_codec::pose::ChooseError>(())
/// ```
pub type SmoothReceiver<W, const ACTORS: usize> = Receiver<W, Fixed<ACTORS>, SMOOTH>;

/// Follows chosen actors on one [`Wire`], and keeps [the rule of trust](super#the-rule-of-trust).
///
/// [`choose`](Self::choose) the actors once, [`receive`](Self::receive) bytes as they come, and ask
/// for a [`pose`](Self::pose) at any time. It gets by itself through a late join, loss, doubled and
/// late messages, a new catalog and a sender that starts again. Where there is a way back, send it
/// what [`Drain`] gives: pings, which [prove](Reading::is_proved) each age, and requests for a refresh.
///
/// ```
/// use core::time::Duration;
/// use usot_codec::io::Drain;
/// use usot_codec::pose::{Beacon, FixedReceiver};
/// # use usot_codec::time::Instant;
/// # fn now() -> Instant { Instant::ZERO }
/// # fn read_uart(_: &mut [u8]) -> &[u8] { &[] }
/// # fn aim_at(_: [f64; 3]) {}
/// # fn stop() {}
/// # fn write_uart(bytes: &[u8]) -> usize { bytes.len() }
///
/// let mut receiver = FixedReceiver::<_, 1>::new(Beacon::new());
/// receiver.choose(["Crane"], Duration::from_millis(250))?;
/// loop {
///     receiver.receive(read_uart(&mut [0; 64]), now());
///     let written = write_uart(receiver.pending());
///     receiver.drained(written);
///     match receiver.pose(0, now()) {
///         Ok(crane) => aim_at(crane.location()),
///         Err(_doubt) => stop(),
///     }
/// #   break;
/// }
/// # Ok::<(), usot_codec::pose::ChooseError>(())
/// ```
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub struct Receiver<W: Wire, S: Storage, const POSES: usize = 0> {
    state: State,
    wire: W,
    choices: S::Table<Choice>,
    beside: S::Table<W::Beside>,
    histories: S::Table<[Keyframe; POSES]>,
}

impl<W: Wire, const ACTORS: usize, const POSES: usize> Receiver<W, Fixed<ACTORS>, POSES> {
    /// A receiver with no actor chosen. `ACTORS` above [`MAX_ACTORS`] does not compile.
    pub const fn new(wire: W) -> Self {
        const { assert!(ACTORS <= MAX_ACTORS, "a catalog has at most 16,384 actors") };
        Self::with_tables(wire, [Slot::EMPTY; ACTORS], [Slot::EMPTY; ACTORS], [Slot::EMPTY; ACTORS])
    }
}

impl<W: Wire, S: Reserve, const POSES: usize> Receiver<W, S, POSES> {
    /// A receiver for up to `actors` actors, with none chosen. It takes [`receiver_bytes`].
    pub fn new_in(wire: W, mut storage: S, actors: usize) -> Result<Self, StorageError> {
        check_capacity(actors, MAX_ACTORS)?;
        Ok(Self::with_tables(
            wire,
            storage.table(actors)?,
            storage.table(actors)?,
            storage.table(actors)?,
        ))
    }
}

impl<W: Wire, S: Storage, const POSES: usize> Receiver<W, S, POSES> {
    const fn with_tables(
        wire: W,
        choices: S::Table<Choice>,
        beside: S::Table<W::Beside>,
        histories: S::Table<[Keyframe; POSES]>,
    ) -> Self {
        const {
            assert!(
                POSES <= 1 || POSES == SMOOTH,
                "a receiver smooths with SMOOTH poses, or not at all"
            )
        };
        Self { state: const { State::new() }, wire, choices, beside, histories }
    }

    /// Follows these actors from now on, each at its place in the list.
    ///
    /// No pose older than `patience` is given. Allow a few of the sender's periods: 100 ms rides out
    /// two lost messages at 30 Hz. It is capped at 71 minutes.
    pub fn choose<'a, T: Into<Target<'a>>>(
        &mut self,
        actors: impl IntoIterator<Item = T, IntoIter: Clone>,
        patience: Duration,
    ) -> Result<(), ChooseError> {
        self.choose_targets(actors.into_iter().map(Into::into), short_micros(patience))
    }

    #[inline(always)]
    pub(crate) fn choose_targets<'a>(
        &mut self,
        targets: impl Iterator<Item = Target<'a>> + Clone,
        patience_micros: u32,
    ) -> Result<(), ChooseError> {
        let (capacity, mut len) = (self.capacity(), 0);
        for target in targets.clone() {
            target.check(W::HAS_NAMES)?;
            len += 1;
            if len > capacity {
                return Err(ChooseError::TooMany { capacity });
            }
        }
        self.choices.as_mut().iter_mut().zip(targets).for_each(|(choice, it)| choice.aim(it));
        let state = &mut self.state;
        state.len = len;
        state.is_pinned = state.has_catalog;
        state.is_reindexed = false;
        state.rules.patience = patience_micros;
        let (wire, mut table, beside) = self.parts();
        wire.choose(table.choices, beside);
        table.forget_names();
        table.state.has_indices = table.state.unnamed < len;
        Ok(())
    }

    /// Says what is known of the wire and the clocks.
    pub const fn set_timing(&mut self, timing: Timing) {
        self.state.rules.timing = timing;
        self.state.rules.is_two_way = false;
    }

    /// Gives it a number that is new at each boot, and that no other receiver has, to make its pings
    /// of. Without one they are made of the time, in which two like devices could agree.
    pub const fn set_seed(&mut self, seed: u32) {
        self.state.pinger.seed(seed);
    }

    /// Takes bytes in any pieces, or a datagram. `now` is when they came, or later. A clock that goes
    /// back voids all that is known.
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn receive(&mut self, bytes: &[u8], now: Instant) {
        let now = signed(now.as_micros());
        if now < core::mem::replace(&mut self.state.now, now) {
            self.forget_time();
        }
        let (wire, mut table, beside) = self.parts();
        wire.read(bytes, &mut table, beside);
        table.state.require_proof(wire.gate());
    }

    #[cold]
    #[inline(never)]
    fn forget_time(&mut self) {
        let (wire, mut table, _) = self.parts();
        wire.forget();
        table.forget_time();
    }

    fn parts(&mut self) -> (&mut W, Table<'_, POSES>, &mut [W::Beside]) {
        let len = self.state.len.min(self.capacity());
        let choices = self.choices.as_mut().get_mut(..len).unwrap_or_default();
        let histories = self.histories.as_mut();
        (&mut self.wire, Table { state: &mut self.state, choices, histories }, self.beside.as_mut())
    }

    /// The latest pose of the actor at `place` in the choice, or why there is none to act on.
    #[inline(always)]
    pub fn pose(&self, place: usize, now: Instant) -> Result<Reading, Doubt> {
        let choice = self.choice(place, now)?;
        let age = self.state.age(choice, signed(now.as_micros()))?;
        Ok(choice.track.reading::<W::Form>(age, &self.state.clock, now))
    }

    #[inline(always)]
    fn choice(&self, place: usize, now: Instant) -> Result<&Choice, Doubt> {
        let choice = self.choices.as_ref().get(place).filter(|_| place < self.state.len);
        let (choice, gate, now) =
            (choice.ok_or(Doubt::NotChosen)?, self.wire.gate(), signed(now.as_micros()));
        if gate.seal().is_keyed() && self.state.clock.at(now, &self.state.rules).has_waited(1) {
            return Err(gate.explain_silence(now));
        }
        Ok(choice)
    }

    fn track(&self, place: usize, now: Instant) -> Result<(&Track, &[Keyframe; POSES]), Doubt> {
        let choice = self.choice(place, now)?;
        let history = self.histories.as_ref().get(place).ok_or(Doubt::NotChosen)?;
        self.state.age(choice, signed(now.as_micros())).map(|_| (&choice.track, history))
    }

    #[inline]
    pub(crate) fn way_back(&mut self) -> WayBack<'_, <W::Gate as Gate>::Seal> {
        let choices = self.choices.as_ref().get(..self.state.len).unwrap_or_default();
        WayBack {
            state: &mut self.state,
            choices,
            seal: self.wire.gate().seal(),
            has_pings: W::HAS_NAMES,
        }
    }

    /// What has become of the input so far.
    pub const fn stats(&self) -> &ReceiverStats {
        &self.state.stats
    }

    /// The most actors that can be chosen.
    pub fn capacity(&self) -> usize {
        self.choices.as_ref().len()
    }
}

impl<W: Wire + HasGuard, S: Storage, const POSES: usize> Receiver<W, S, POSES> {
    /// From now on, only frames with this key's tag count, and only once a ping has shown that they
    /// are fresh. So [`Drain`] must reach the sender, unless the wire is [declared one-way](Timing::one_way).
    ///
    /// `seed` is as for [`set_seed`](Self::set_seed). **If it is the same at two boots, a capture of
    /// the first steers the second.**
    pub fn set_key(&mut self, key: &Key, seed: u32) {
        self.wire.guard().set_key(key);
        self.set_seed(seed);
        self.forget_time();
    }
}

impl<W: Wire, S: Storage> Receiver<W, S, SMOOTH> {
    /// Says which instant [`smooth_pose`](Self::smooth_pose) and [`velocity`](Self::velocity) are for.
    pub const fn set_smoothing(&mut self, smoothing: Smoothing) {
        self.state.rules.smoothing = smoothing;
    }

    /// The pose a delay before `now`: interpolated, or predicted where no sample has come yet.
    ///
    /// An actor at rest stays where it is until its next move began, and a
    /// [jump](Reading::jumps) is never smoothed.
    #[inline(always)]
    pub fn smooth_pose(&self, place: usize, now: Instant) -> Result<Reading, Doubt> {
        let (track, history) = self.track(place, now)?;
        track.smooth::<W::Form, SMOOTH>(history, &self.state.clock, &self.state.rules, now)
    }

    /// How fast the actor moved at that instant. It is zero at rest, and right after a jump.
    pub fn velocity(&self, place: usize, now: Instant) -> Result<Velocity, Doubt> {
        let (track, history) = self.track(place, now)?;
        track.velocity::<W::Form, SMOOTH>(history, &self.state.clock, &self.state.rules, now)
    }
}

/// Pings and requests for a refresh, one frame at a time. Asking for them says that there is a way
/// back, so a sender that answers pings then gives no pose until it has, unless the wire is
/// [declared one-way](Timing::one_way).
impl<W: Wire, S: Storage, const POSES: usize> Drain for Receiver<W, S, POSES> {
    fn pending(&mut self) -> &[u8] {
        self.way_back().advance();
        self.state.outgoing.held()
    }

    fn drained(&mut self, len: usize) {
        self.state.outgoing.take(len);
    }
}

impl<W: Wire + fmt::Debug, S: Storage, const POSES: usize> fmt::Debug for Receiver<W, S, POSES> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Receiver")
            .field("wire", &self.wire)
            .field("stats", &self.state.stats)
            .finish_non_exhaustive()
    }
}
