//! All that a receiver knows, whatever the wire.

use core::time::Duration;

use super::Doubt;
use super::choice::{BY_NAME, Choice, PINNED, UNNAMED};
use super::clock::{Clock, Offer};
use super::guard::{Context, Gate};
use super::history::Keyframe;
use super::ping::pinger::Pinger;
use super::rules::Rules;
use super::sample::{Sample, Verdict};
use crate::beacon::{NameHash, NameJoiner, Names};
use crate::frame::{Frame, Outgoing, Seal};

/// How long to wait for a refresh before asking again, at first and at most, in microseconds.
const FIRST_WAIT: u32 = 50_000;
const LONGEST_WAIT: u32 = 3_200_000;

/// What has become of a [`Receiver`](super::Receiver)'s input. The counts wrap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ReceiverStats {
    /// Packets, and frames of poses, that were believed.
    pub messages: u32,
    /// Those that were passed over, as doubled, late or another sender's. With a key, also the frames
    /// that no ping has shown to be fresh.
    pub strays: u32,
    /// Runs of damage or loss, or of frames that lack the key.
    pub faults: u32,
    /// Frames of poses or motion that never came, as far as their counters show.
    pub losses: u32,
}

/// The part that does not depend on the storage.
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub(super) struct State {
    /// The [`PINNED`] choices have had their catalog.
    pub(super) is_pinned: bool,
    pub(super) is_reindexed: bool,
    pub(super) has_catalog: bool,
    pub(super) is_reset: bool,
    pub(super) is_too_small: bool,
    pub(super) owes_request: bool,
    /// A fault has been counted, and no sound frame has come since.
    is_in_damage: bool,
    /// Some choice is by index, so any run claims it.
    pub(super) has_indices: bool,
    /// The counter that the next frame of poses or motion should have, once one has come.
    next_counter: Option<u8>,
    /// Those of the requests and of the pings.
    pub(super) counters: [u8; 2],
    pub(super) unnamed: usize,
    pub(super) len: usize,
    wait: u32,
    pub(super) stats: ReceiverStats,
    pub(super) rules: Rules,
    /// When a refresh was last asked for. It wraps.
    asked: u32,
    /// The time of the latest input.
    pub(super) now: i64,
    pub(super) clock: Clock,
    /// Two, because the pieces of two senders' names may come in turns.
    open_names: [OpenName; 2],
    /// [`Pinger::take_answer`], once there is a way back. A device that has none does not link it.
    pub(super) take_answer: Option<TakeAnswer>,
    pub(super) pinger: Pinger,
    /// It holds a keyed ping.
    pub(super) outgoing: Outgoing<8>,
}

type TakeAnswer = fn(&mut Pinger, &[u8], u32, &mut Clock, i64, &Rules) -> bool;

/// A name that is coming in pieces.
#[derive(Clone, Copy)]
struct OpenName {
    run: u32,
    joiner: NameJoiner,
    /// Of the pieces so far.
    hash: u64,
}

impl State {
    pub(super) const fn new() -> Self {
        Self {
            is_pinned: false,
            is_reindexed: false,
            has_catalog: false,
            is_reset: false,
            is_too_small: false,
            owes_request: false,
            is_in_damage: false,
            has_indices: false,
            next_counter: None,
            counters: [0; 2],
            unnamed: 0,
            len: 0,
            wait: 0,
            stats: ReceiverStats { messages: 0, strays: 0, faults: 0, losses: 0 },
            rules: Rules::new(Duration::ZERO),
            asked: 0,
            now: 0,
            clock: Clock::new(),
            open_names: [OpenName { run: 0, joiner: NameJoiner::new(), hash: 0 }; 2],
            take_answer: None,
            pinger: Pinger::new(),
            outgoing: Outgoing::EMPTY,
        }
    }

    /// With a key, no pose is given without a proof, whatever the sender has or has not said.
    #[inline(always)]
    pub(super) fn require_proof(&mut self, gate: &impl Gate) {
        if gate.seal().is_keyed() {
            self.rules.is_two_way = !self.rules.timing.is_one_way();
            self.clock.offer = Offer::Answers;
        }
    }

    /// The age of a choice's pose, if there is one to act on.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    pub(super) fn age(&self, choice: &Choice, now: i64) -> Result<u32, Doubt> {
        let clock = self.clock.at(now, &self.rules);
        if self.is_too_small {
            return Err(Doubt::Capacity);
        } else if self.is_reset {
            return Err(Doubt::Reset);
        } else if self.is_reindexed && choice.kind == PINNED {
            return Err(Doubt::Reindexed);
        }
        clock.doubt_of_sender().map_or(Ok(()), Err)?;
        if choice.index == UNNAMED {
            return Err(Doubt::Unnamed);
        }
        choice.track.age_of_sender(clock)
    }

    /// Whether no sample has come within a part of the patience.
    #[inline(always)]
    pub(super) fn has_waited(&self, parts: u32) -> bool {
        self.clock.at(self.now, &self.rules).has_waited(parts)
    }
}

/// The chosen actors, as a wire is given them for one piece of input.
pub struct Table<'a, const N: usize> {
    pub(super) state: &'a mut State,
    pub(super) choices: &'a mut [Choice],
    pub(super) histories: &'a mut [[Keyframe; N]],
}

impl<const N: usize> core::fmt::Debug for Table<'_, N> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Table").finish_non_exhaustive()
    }
}

impl<const N: usize> Table<'_, N> {
    pub(super) fn note_fault(&mut self) {
        self.state.stats.faults = self.state.stats.faults.wrapping_add(1);
    }

    /// The frame in `body`, if it counts.
    #[inline(always)]
    pub(super) fn open<'a, const HAS_MOTION: bool>(
        &mut self,
        gate: &mut impl Gate,
        body: &'a mut [u8],
    ) -> Option<Frame<'a>> {
        let state = &mut *self.state;
        state.require_proof(gate);
        let context =
            Context { device: state.pinger.device(), now: state.now, rules: &state.rules };
        let opened = gate.open::<HAS_MOTION>(body, &context);
        if !core::mem::replace(&mut state.is_in_damage, opened.is_err()) && opened.is_err() {
            self.note_fault();
        }
        if matches!(opened, Ok(None)) {
            self.state.stats.strays = self.state.stats.strays.wrapping_add(1);
            // Behind a lost frame of motion, the gate passes none until an anchor comes.
            if HAS_MOTION && self.state.has_waited(4) {
                self.want_refresh(false);
            }
        }
        opened.ok()?
    }

    /// Counts the frames that are missing before one of the stream that is followed.
    #[cfg_attr(target_os = "none", inline(never))]
    pub(super) fn note_counter(&mut self, counter: u8) {
        let state = &mut *self.state;
        let missed = counter.wrapping_sub(state.next_counter.unwrap_or(counter));
        if missed < 128 {
            state.stats.losses = state.stats.losses.wrapping_add(missed.into());
            state.next_counter = Some(counter.wrapping_add(1));
        }
    }

    /// Takes an answer to pings, which counts if it is of `run`.
    #[inline(always)]
    pub(super) fn take_answer(&mut self, payload: &[u8], run: u32) {
        let State { take_answer, pinger, clock, rules, now, .. } = &mut *self.state;
        if take_answer.is_some_and(|take| take(pinger, payload, run, clock, *now, rules)) {
            self.begin_catalog(true);
        }
    }

    /// Counts a packet or a frame of poses, and does what its verdict says of all actors at once.
    #[inline(always)]
    pub(super) fn take_verdict(&mut self, verdict: Verdict) {
        let ReceiverStats { messages, strays, .. } = &mut self.state.stats;
        let counter = if matches!(verdict, Verdict::Stray { .. }) { strays } else { messages };
        *counter = counter.wrapping_add(1);
        match verdict {
            Verdict::Reset => {
                self.state.is_reset = true;
                self.state.has_catalog = false;
            }
            Verdict::Jump => self.choices.iter_mut().for_each(|choice| choice.track.jump()),
            Verdict::NewCatalog => self.begin_catalog(false),
            Verdict::NewStart { is_same_catalog, .. } => self.begin_catalog(is_same_catalog),
            _ => {}
        }
    }

    /// The same for a packet, whose clock says `reading`. Gives its sample, if it has one.
    #[inline(always)]
    pub(super) fn take_packet(&mut self, verdict: Verdict, reading: i64) -> Option<Sample> {
        self.take_verdict(verdict);
        Sample::of_packet(
            verdict,
            reading,
            &mut self.state.clock,
            self.state.now,
            &self.state.rules,
        )
    }

    /// Voids every pose, because a catalog begins.
    #[cfg_attr(target_os = "none", inline(never))]
    pub(super) fn begin_catalog(&mut self, has_same_indices: bool) {
        self.choices.iter_mut().for_each(|choice| choice.track.forget());
        let state = &mut *self.state;
        state.is_reindexed |= state.is_pinned && !has_same_indices;
        state.is_pinned = true;
        state.has_catalog = true;
        state.is_reset = false;
        state.wait = 0;
    }

    /// Voids all that was timed, because the caller's clock has gone back.
    #[inline(always)]
    pub(super) fn forget_time(&mut self) {
        self.begin_catalog(true);
        self.forget_names();
        self.state.clock.forget();
        self.state.pinger.restart();
    }

    /// Voids every name, because they are another run's.
    pub(super) fn forget_names(&mut self) {
        self.state.unnamed = 0;
        self.state.next_counter = None;
        self.state.pinger.hurry();
        for choice in self.choices.iter_mut().filter(|choice| choice.kind == BY_NAME) {
            choice.index = UNNAMED;
            choice.track.forget();
            self.state.unnamed += 1;
        }
    }

    /// Takes a frame of names, which `is_ours` if its run is followed. `is_followed` is told whether
    /// the frame has said a chosen name, and says whether its run is followed from now on.
    #[inline]
    pub(super) fn take_names(
        &mut self,
        names: &Names<'_>,
        is_ours: bool,
        mut is_followed: impl FnMut(&mut Self, bool) -> bool,
    ) {
        let [first, second] = &self.state.open_names;
        let which = usize::from(
            first.run != names.run() && (second.run == names.run() || first.joiner.is_open()),
        );
        for piece in names.pieces() {
            if is_ours && self.state.unnamed == 0 {
                break;
            }
            let open = &mut self.state.open_names[which];
            if piece.offset != 0 && open.run != names.run() || !open.joiner.accepts(&piece) {
                continue;
            }
            open.run = names.run();
            open.hash = NameHash::extend(
                if piece.offset == 0 { NameHash::EMPTY } else { open.hash },
                piece.bytes,
            );
            let hash = open.hash;
            for place in 0..if piece.is_last { self.choices.len() } else { 0 } {
                if self.choices.get(place).is_some_and(|choice| choice.name == hash)
                    && is_followed(self, true)
                    && let Some(choice) =
                        self.choices.get_mut(place).filter(|it| it.index == UNNAMED)
                {
                    choice.index = piece.index.0;
                    self.state.unnamed -= 1;
                }
            }
        }
        if is_followed(self, false) {
            self.state.clock.take_names(names, self.state.now, &self.state.rules);
        }
    }

    /// Asks for a refresh: at once for a new loss, and ever more rarely for what none has mended.
    #[cfg_attr(target_os = "none", inline(never))]
    pub(super) fn want_refresh(&mut self, is_new_loss: bool) {
        let state = &mut *self.state;
        if is_new_loss {
            state.wait = state.wait.min(FIRST_WAIT);
        }
        if (state.now as u32).wrapping_sub(state.asked) >= state.wait {
            let longer = (2 * state.wait).clamp(FIRST_WAIT, LONGEST_WAIT);
            state.wait = if is_new_loss { FIRST_WAIT } else { longer };
            state.owes_request = true;
            state.asked = state.now as u32;
        }
    }
}
