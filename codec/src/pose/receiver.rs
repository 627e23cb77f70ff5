//! Bytes and the time go in; poses or doubts come out.

use core::fmt;
use core::time::Duration;

use super::choice::{Choice, ChooseError, Target};
use super::guard::Gate;
use super::ping::pinger::Pinger;
use super::table::{ReceiverStats, State, Table};
use super::track::{Keyframe, Track};
use super::wire::{HasGuard, Wire};
use super::{Doubt, Ping, Reading, Smoothing, Timing, Velocity};
use crate::frame::{Key, Kind, OVERHEAD, Seal, emit};
use crate::io::{Drain, Window};
use crate::storage::{Fixed, Reserve, Slot, Storage, StorageError, check_capacity, table_bytes};
use crate::stream::MAX_ACTORS;
use crate::time::{Instant, signed};

/// How many poses of each actor a [`Receiver`] keeps in order to smooth them.
pub const SMOOTH: usize = 8;

/// A keyed ping.
const OUTGOING_LEN: usize = OVERHEAD + size_of::<Ping>() + size_of::<u32>();

/// The tables of a [`Receiver`] that keeps `poses` poses of `actors` actors, in bytes.
pub const fn receiver_bytes(actors: usize, poses: usize) -> usize {
    table_bytes::<Choice>(actors) + table_bytes::<Keyframe>(actors * poses)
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
pub struct Receiver<W, S: Storage, const POSES: usize = 1> {
    state: State,
    /// The counters of the requests and of the pings.
    counters: [u8; 2],
    outgoing: Window<[u8; OUTGOING_LEN]>,
    wire: W,
    choices: S::Table<Choice>,
    histories: S::Table<[Keyframe; POSES]>,
}

impl<W: Wire, const ACTORS: usize, const POSES: usize> Receiver<W, Fixed<ACTORS>, POSES> {
    /// A receiver with no actor chosen. `ACTORS` above [`MAX_ACTORS`] does not compile.
    pub const fn new(wire: W) -> Self {
        const { assert!(ACTORS <= MAX_ACTORS, "a catalog has at most 16,384 actors") };
        Self::with_tables(wire, [Slot::EMPTY; ACTORS], [Slot::EMPTY; ACTORS])
    }
}

impl<W: Wire, S: Reserve, const POSES: usize> Receiver<W, S, POSES> {
    /// A receiver for up to `actors` actors, with none chosen. It takes [`receiver_bytes`].
    pub fn new_in(wire: W, mut storage: S, actors: usize) -> Result<Self, StorageError> {
        check_capacity(actors, MAX_ACTORS)?;
        Ok(Self::with_tables(wire, storage.table(actors)?, storage.table(actors)?))
    }
}

impl<W: Wire, S: Storage, const POSES: usize> Receiver<W, S, POSES> {
    const fn with_tables(
        wire: W,
        choices: S::Table<Choice>,
        histories: S::Table<[Keyframe; POSES]>,
    ) -> Self {
        const { assert!(POSES == 1 || POSES == SMOOTH, "a receiver keeps 1 or SMOOTH poses") };
        let outgoing = Window::new([0; OUTGOING_LEN]);
        Self { state: State::new(), counters: [0; 2], outgoing, wire, choices, histories }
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
        let (targets, capacity, mut len) = (actors.into_iter().map(Into::into), self.capacity(), 0);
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
        state.rules.set_patience(patience);
        let (wire, mut table) = self.parts(0);
        wire.forget_claims();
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
    pub fn receive(&mut self, bytes: &[u8], now: Instant) {
        let now = signed(now.as_micros());
        if now < core::mem::replace(&mut self.state.now, now) {
            self.forget_time();
        }
        let (wire, mut table) = self.parts(now);
        wire.read(bytes, &mut table);
        table.state.require_proof(wire.gate());
    }

    #[cold]
    #[inline(never)]
    fn forget_time(&mut self) {
        let (wire, mut table) = self.parts(0);
        wire.forget();
        table.forget_time();
    }

    fn parts(&mut self, now: i64) -> (&mut W, Table<'_, POSES>) {
        let len = self.state.len.min(self.capacity());
        let choices = self.choices.as_mut().get_mut(..len).unwrap_or_default();
        let histories = self.histories.as_mut();
        (&mut self.wire, Table { state: &mut self.state, choices, histories, now })
    }

    /// The latest pose of the actor at `place` in the choice, or why there is none to act on.
    #[inline(always)]
    pub fn pose(&self, place: usize, now: Instant) -> Result<Reading, Doubt> {
        let (track, history) = self.track(place, now)?;
        track.latest::<W::Form, POSES>(history, &self.state.clock, &self.state.rules, now)
    }

    fn track(&self, place: usize, now: Instant) -> Result<(&Track, &[Keyframe; POSES]), Doubt> {
        let choice = self.choices.as_ref().get(place).filter(|_| place < self.state.len);
        let (choice, history) =
            choice.zip(self.histories.as_ref().get(place)).ok_or(Doubt::NotChosen)?;
        let now = signed(now.as_micros());
        let gate = self.wire.gate();
        if gate.seal().is_keyed() && self.state.clock.is_silent(now, &self.state.rules) {
            return Err(gate.explain_silence(now));
        }
        self.state.doubt(choice, now).map_or(Ok((&choice.track, history)), Err)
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

impl<W: Wire, S: Storage, const POSES: usize> Receiver<W, S, POSES> {
    /// The age of the oldest pose that it gives, and its first doubt.
    fn health(&self) -> (Option<i64>, Option<Doubt>) {
        let State { clock, rules, now, len, .. } = &self.state;
        let (mut oldest, mut first_doubt) = (None, None);
        for place in 0..*len {
            let track = self.track(place, Instant::from_micros(*now as u64));
            match track.and_then(|(track, history)| track.trusted(history, clock, rules, *now)) {
                Ok((_, age)) => oldest = oldest.max(Some(age)),
                Err(doubt) => first_doubt = first_doubt.or(Some(doubt)),
            }
        }
        (oldest, first_doubt)
    }

    fn send(&mut self, kind: Kind, payload: &[u8]) {
        let counter = &mut self.counters[usize::from(kind == Kind::PING)];
        if let Some(wire) = self.outgoing.front::<[u8; OUTGOING_LEN]>()
            && let Some((len, _)) =
                emit(self.wire.gate().seal(), kind, *counter, [payload, &[]], wire)
        {
            self.outgoing.hold_front(len);
            *counter = counter.wrapping_add(1);
        }
    }
}

/// Pings and requests for a refresh, one frame at a time. Asking for them says that there is a way
/// back, so a sender that answers pings then gives no pose until it has, unless the wire is
/// [declared one-way](Timing::one_way).
impl<W: Wire, S: Storage, const POSES: usize> Drain for Receiver<W, S, POSES> {
    fn pending(&mut self) -> &[u8] {
        let state = &mut self.state;
        if self.wire.gate().seal().version() == 0 {
            return &[];
        }
        if W::HAS_NAMES && !state.rules.timing.is_one_way() {
            state.rules.is_two_way = true;
            state.take_answer = Some(Pinger::take_answer);
        }
        if !self.outgoing.is_empty() {
            return self.outgoing.held();
        }
        if W::HAS_NAMES && state.rules.is_two_way && state.pinger.is_due(&state.clock, state.now) {
            let (age, doubt) = self.health();
            let State { pinger, clock, now, stats, .. } = &mut self.state;
            let ping = pinger.ping(clock, *now, age, doubt, stats.losses);
            self.send(Kind::PING, ping.as_payload());
        } else if core::mem::take(&mut state.owes_request) {
            self.send(Kind::REFRESH, &[]);
        }
        self.outgoing.held()
    }

    fn drained(&mut self, len: usize) {
        self.outgoing.take(len);
    }
}

impl<W: fmt::Debug, S: Storage, const POSES: usize> fmt::Debug for Receiver<W, S, POSES> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Receiver")
            .field("wire", &self.wire)
            .field("stats", &self.state.stats)
            .finish_non_exhaustive()
    }
}
