//! Keeping a level current, whatever the editor and its pipe do.
//!
//! This file holds the state and its clock. `calls.rs` takes the editor's replies, `pipe.rs` its
//! packets, and `polling.rs` its snapshots.

mod calls;
mod options;
mod pipe;
mod polling;

use alloc::string::String;
use core::time::Duration;

pub use options::ObservationOptions;

use super::early::Early;
use super::journal::Journal;
use super::{
    Cadence, Entry, Event, Failure, Fallback, Level, ObservationStats, Request, Staleness, State,
};
use crate::error::Rate;
use crate::flow::{Backoff, RateBudget, Subscription};
use crate::storage::Heap;
use crate::stream::{Decoder, SessionId, Status};
use crate::time::Instant;

/// A few resets in a row are normal, as at the start of play. One every two seconds is a storm.
const RENEWALS: RateBudget = RateBudget::new(Rate::Upload, 5, Duration::from_secs(2));
/// How long to poll in a storm, which is as long as that budget takes to refill.
const STORM: Duration = Duration::from_secs(10);

/// What an [`Observation`] needs done. It asks for nothing more until it has the result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// Make this call, and give the result to [`Observation::handle_reply`].
    Call(Request),
    /// Serve the pipe of this name in place of any other, and tell [`Observation::handle_bound`].
    Bind(String),
    /// Stop serving the pipe. This has no result.
    Unbind,
}

/// Why a pipe is not being served.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BindError {
    /// Another program serves it.
    #[error("another program serves the pipe")]
    Busy,
    /// It cannot be served on this machine, for this reason.
    #[error("the pipe cannot be served here: {0}")]
    Impossible(String),
}

/// What to do after our session has been ended.
#[derive(Clone, Debug, PartialEq)]
enum Then {
    Poll(Fallback),
    End(State),
}

/// What comes next, or is waiting for its result.
#[derive(Clone, Debug, PartialEq)]
enum Step {
    Manifest,
    Status,
    Bind {
        name: String,
        is_taken: bool,
    },
    Start,
    Stream,
    Poll,
    /// Asks whether the editor's observation is still ours.
    Release(Then),
    Stop(Then),
    Ended,
}

/// Negotiates an observation, keeps its table right, and falls back on polling where it must.
///
/// Carry out whatever [`poll_action`](Self::poll_action) asks, and call it again after every input
/// and by its [`deadline`](Self::deadline). Give [`handle_bytes`](Self::handle_bytes) all that the pipe
/// brings, **also while a call is under way**: an editor whose pipe is not read never answers.
///
/// ```
/// use usot_alloc::editor::*;
/// use usot_alloc::time::Instant;
///
/// let mut observation = Observation::new(ObservationOptions::default());
/// assert_eq!(observation.poll_action(Instant::ZERO), Some(Action::Call(Request::Manifest)));
///
/// observation.handle_reply(Err(CallError::Unreachable("refused".into())), Instant::ZERO);
/// assert_eq!(observation.poll_action(Instant::ZERO), None);
/// assert_eq!(observation.deadline(), Some(Instant::from_millis(200)));
/// ```
#[derive(Debug)]
pub struct Observation {
    options: ObservationOptions,
    state: State,
    step: Step,
    /// When the step is to be taken, or the pipe has been silent too long.
    due: Instant,
    is_awaiting_result: bool,
    is_told_to_stop: bool,
    /// The cadence that the editor was last asked for.
    cadence: Cadence,
    /// The session that we started last, which is the only one that we may stop.
    ours: Option<SessionId>,
    bound: Option<String>,
    /// Why a new catalog must be asked for.
    renewal: Option<Staleness>,
    renewals: RateBudget,
    backoff: Backoff,
    decoder: Option<Decoder<Heap>>,
    pipe: pipe::Pipe,
    polling: polling::Polling,
    early: Early,
    journal: Journal,
    level: Level,
    stats: ObservationStats,
    events: Subscription<Event>,
}

impl Observation {
    /// An observation that has yet to make its first call.
    pub fn new(options: ObservationOptions) -> Self {
        Self {
            options,
            state: State::Negotiating,
            step: Step::Manifest,
            due: Instant::ZERO,
            is_awaiting_result: false,
            is_told_to_stop: false,
            cadence: options.cadence,
            ours: None,
            bound: None,
            renewal: None,
            renewals: RENEWALS,
            backoff: Backoff::default(),
            decoder: None,
            pipe: pipe::Pipe::default(),
            polling: polling::Polling::default(),
            early: Early::default(),
            journal: Journal::default(),
            level: Level::new(),
            stats: ObservationStats::default(),
            events: Subscription::new(),
        }
    }

    /// The table.
    pub fn level(&self) -> &Level {
        &self.level
    }

    /// What it is doing.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// Whether it has stopped or given up.
    pub fn has_ended(&self) -> bool {
        self.step == Step::Ended
    }

    /// The counters.
    pub fn stats(&self) -> ObservationStats {
        ObservationStats { dropped_events: self.events.dropped(), ..self.stats }
    }

    /// Takes up to `max` events, oldest first. The latest 64 are kept.
    pub fn drain_events(&mut self, max: usize) -> impl Iterator<Item = Event> {
        self.events.drain(max)
    }

    /// Changes the cadence. The session and the pipe stay.
    pub fn set_cadence(&mut self, cadence: Cadence) {
        self.options.cadence = cadence;
    }

    /// Has `write` called with every change to the table, and its time. It must not wait.
    pub fn set_journal(&mut self, write: impl FnMut(Entry<'_>, Instant) + Send + 'static) {
        self.journal.write = Some(alloc::boxed::Box::new(write));
    }

    /// Ends the observation. Go on carrying out actions until it [has ended](Self::has_ended).
    pub fn stop(&mut self) {
        self.is_told_to_stop = true;
    }

    /// When to call [`poll_action`](Self::poll_action) if nothing happens before.
    pub fn deadline(&self) -> Option<Instant> {
        (!self.is_awaiting_result && !self.has_ended()).then_some(self.due)
    }

    /// What is to be done now.
    pub fn poll_action(&mut self, now: Instant) -> Option<Action> {
        if self.is_awaiting_result {
            return None;
        }
        self.advance(now);
        let is_done_with_pipe = match &self.state {
            State::Polling(fallback) => {
                self.step == Step::Poll && !matches!(fallback, Fallback::Storm(_))
            }
            _ => self.has_ended(),
        };
        if is_done_with_pipe && self.bound.take().is_some() {
            return Some(Action::Unbind);
        }
        let request = match &self.step {
            Step::Stream if self.cadence != self.options.cadence => {
                Request::SetCadence(self.options.cadence)
            }
            Step::Stream | Step::Ended => return None,
            _ if now < self.due => return None,
            Step::Bind { name, .. } => {
                self.is_awaiting_result = true;
                return Some(Action::Bind(name.clone()));
            }
            Step::Manifest => Request::Manifest,
            Step::Status | Step::Release(_) => Request::Status,
            Step::Start => {
                self.early.clear();
                Request::Start(self.options.cadence)
            }
            Step::Poll => {
                self.polling.asked_at = now;
                Request::Snapshot
            }
            Step::Stop(_) => Request::Stop,
        };
        (self.is_awaiting_result, self.cadence) = (true, self.options.cadence);
        Some(Action::Call(request))
    }

    /// Moves to whatever step the time and the news from the pipe call for.
    fn advance(&mut self, now: Instant) {
        if self.step == Step::Stream && now >= self.due && self.renewal.is_none() {
            self.go_stale(Staleness::Silence, now);
        }
        let renewal = self.renewal.take();
        match (&self.step, renewal) {
            (Step::Release(_) | Step::Stop(_) | Step::Ended, _) => {}
            _ if self.is_told_to_stop => self.release(Then::End(State::Stopped), now),
            (Step::Stream, Some(Staleness::Silence)) if !self.pipe.has_ever_connected => {
                self.release(Then::Poll(Fallback::NeverConnected), now);
            }
            (Step::Stream, Some(staleness)) => match self.renewals.spend(1, now) {
                Ok(()) => self.go(Step::Status, now),
                Err(_) => self.release(Then::Poll(Fallback::Storm(staleness)), now),
            },
            (Step::Poll, _) if self.polling.until.is_some_and(|until| now >= until) => {
                self.go(Step::Status, now)
            }
            _ => {}
        }
    }

    fn go(&mut self, step: Step, due: Instant) {
        (self.step, self.due) = (step, due);
    }

    /// Marks the table, and asks for a new catalog if the stream was keeping it.
    fn go_stale(&mut self, staleness: Staleness, now: Instant) {
        if matches!(self.state, State::Streaming | State::Polling(_))
            || self.level.status() == Status::Live
        {
            self.stats.stale += 1;
            self.events.push(Event::Stale(staleness));
            self.journal.note(Entry::Stale, now);
            self.renewal = Some(staleness);
        }
        self.state = State::Negotiating;
        self.level.invalidate();
    }

    /// Ends our session, if the editor may still have one of ours.
    fn release(&mut self, then: Then, now: Instant) {
        match self.ours {
            Some(_) => self.go(Step::Release(then), now),
            None => self.conclude(then, now),
        }
    }

    fn conclude(&mut self, then: Then, now: Instant) {
        match then {
            Then::Poll(fallback) => {
                self.polling.until = matches!(fallback, Fallback::Storm(_)).then(|| now + STORM);
                self.events.push(Event::Polling(fallback.clone()));
                self.state = State::Polling(fallback);
                self.go(Step::Poll, now);
            }
            Then::End(state) => {
                if let State::Failed(failure) = &state {
                    self.events.push(Event::GaveUp(failure.clone()));
                }
                self.level.invalidate();
                (self.state, self.step) = (state, Step::Ended);
            }
        }
    }

    fn give_up(&mut self, failure: Failure, now: Instant) {
        self.release(Then::End(State::Failed(failure)), now);
    }
}
