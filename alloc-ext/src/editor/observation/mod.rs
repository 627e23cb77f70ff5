//! Keeping a level current, whatever the editor and its pipe do.
//!
//! This file holds the state and its clock. `calls.rs` takes the editor's replies, `pipe.rs` its
//! packets, and `polling.rs` its snapshots. `pace.rs` has the measurements that choose between them,
//! and `search.rs` says when to look for actors that the editor has not told of.

mod calls;
mod news;
mod omissions;
mod options;
mod pace;
mod pipe;
mod polling;
mod search;

use alloc::boxed::Box;
use alloc::string::String;

pub use options::ObservationOptions;

use self::search::Next;
use super::early::{Early, full_tracker};
use super::{
    Cadence, Catalog, Event, Failure, Fallback, ObservationStats, Request, Staleness, State,
};
use crate::flow::Backoff;
use crate::pose::step::{Step, Timed};
use crate::storage::Heap;
use crate::storage::Shared;
use crate::stream::{Decoder, SessionId, Status, Tracker};
use crate::time::Instant;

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

#[derive(Clone, Copy, Debug, PartialEq)]
enum Other {
    Connected,
    Unconnected,
}

/// What comes next, or is waiting for its result.
#[derive(Clone, Debug, PartialEq)]
enum Task {
    Manifest,
    Status,
    Bind {
        name: String,
        /// The session of another program, if the editor has one.
        other: Option<Other>,
    },
    /// The pipe is ours, and the editor says that it is connected. If its host has died, its next
    /// write fails, and it comes to us.
    Vacancy,
    /// Learns whether the editor could stream, though its pipe cannot be served for this reason.
    Ask(String),
    Start,
    Stream,
    Poll,
    /// Asks whether the editor's observation is still ours.
    Release(Then),
    Stop(Then),
    Ended,
}

struct Journal {
    write: Box<dyn FnMut(Timed) + Send>,
    latest: Instant,
}

impl Journal {
    /// The times never run backwards, though a packet that beat its catalog is written after it.
    fn note(&mut self, step: Step, time: Instant) {
        self.latest = self.latest.max(time);
        (self.write)(Timed::new(step, self.latest));
    }
}

impl core::fmt::Debug for Journal {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Journal").finish_non_exhaustive()
    }
}

/// Negotiates an observation, and falls back on polling where it must. It gives the
/// [steps](Self::set_journal) for a [`Level`](crate::pose::Level).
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
    task: Task,
    /// When the task is to be taken, or the pipe has been silent too long.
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
    rest: pace::Rest,
    stream_yield: pace::Yield,
    meter: pace::Meter,
    omissions: omissions::Omissions,
    backoff: Backoff,
    decoder: Option<Decoder<Heap>>,
    pipe: pipe::Pipe,
    polling: polling::Polling,
    search: search::Search,
    early: Early,
    journal: Journal,
    /// It checks each packet against the catalog, and says what a snapshot has changed.
    /// It says when a new catalog is needed. It has poses only while polling, to see which have moved.
    table: Tracker<Heap>,
    catalog: Option<Shared<Catalog>>,
    stats: ObservationStats,
    events: news::News,
}

impl Observation {
    /// An observation that has yet to make its first call.
    pub fn new(options: ObservationOptions) -> Self {
        Self {
            options,
            state: State::Negotiating,
            task: Task::Manifest,
            due: Instant::ZERO,
            is_awaiting_result: false,
            is_told_to_stop: false,
            cadence: options.cadence,
            ours: None,
            bound: None,
            renewal: None,
            rest: pace::Rest::new(),
            stream_yield: pace::Yield::default(),
            meter: pace::Meter::default(),
            omissions: omissions::Omissions::default(),
            backoff: Backoff::default(),
            decoder: None,
            pipe: pipe::Pipe::default(),
            polling: polling::Polling::new(),
            search: search::Search::default(),
            early: Early::new(),
            journal: Journal { write: Box::new(drop), latest: Instant::ZERO },
            table: full_tracker(),
            catalog: None,
            stats: ObservationStats::default(),
            events: news::News::new(options.folds_churn),
        }
    }

    /// What it is doing.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// Whether it has stopped or given up.
    pub fn has_ended(&self) -> bool {
        self.task == Task::Ended
    }

    /// The counters.
    pub fn stats(&self) -> ObservationStats {
        ObservationStats { dropped_events: self.events.queue.dropped(), ..self.stats }
    }

    /// Takes up to `max` events, oldest first. The latest 64 are kept.
    pub fn drain_events(&mut self, max: usize) -> impl Iterator<Item = Event> {
        self.events.queue.drain(max)
    }

    /// Changes the cadence. The session and the pipe stay.
    pub fn set_cadence(&mut self, cadence: Cadence) {
        self.options.cadence = cadence;
    }

    /// Names the actors that matter, or with no names says that all do. The editor does not tell of
    /// one that is loaded, shown or relabelled, so from now on a snapshot looks for those now and then.
    pub fn look_for(&mut self, names: &[String], now: Instant) {
        if self.search.wanted.as_deref() != Some(names) {
            self.search.wanted = Some(names.into());
            if self.search.next != Next::Reply {
                self.plan_search(now);
            }
        }
    }

    fn plan_search(&mut self, now: Instant) {
        if let Some(catalog) = &self.catalog {
            self.search.plan(catalog, self.rest.cost, now);
        }
    }

    /// Has `write` called with every catalog, packet and staleness. While polling, packets are made
    /// from the snapshots. It must not wait.
    pub fn set_journal(&mut self, write: impl FnMut(Timed) + Send + 'static) {
        self.journal.write = Box::new(write);
    }

    /// Asks for a new catalog, because whoever reads the journal has lost some of its steps.
    pub fn renew_catalog(&mut self, now: Instant) {
        self.go_stale(Staleness::Damage, now);
    }

    /// Ends the observation. Go on carrying out actions until it [has ended](Self::has_ended).
    pub fn stop(&mut self) {
        self.is_told_to_stop = true;
    }

    /// When to call [`poll_action`](Self::poll_action) if nothing happens before. During a call,
    /// that is when the table goes stale.
    pub fn deadline(&self) -> Option<Instant> {
        let task = (!self.is_awaiting_result && !self.has_ended()).then_some(self.due);
        let search = self.search.due().filter(|_| task.is_some() && self.task == Task::Stream);
        task.into_iter().chain(search).chain(self.expiry().map(|(time, _)| time)).min()
    }

    /// When and why the table goes stale if no sample comes.
    fn expiry(&self) -> Option<(Instant, Staleness)> {
        match self.state {
            State::Streaming if self.task == Task::Stream => Some((self.due, Staleness::Silence)),
            State::Polling(_) if self.table.status() == Status::Live => {
                let due = self.polling.due.max(self.rest.until);
                Some((due + self.options.patience, Staleness::NoAnswer))
            }
            _ => None,
        }
    }

    /// What is to be done now.
    pub fn poll_action(&mut self, now: Instant) -> Option<Action> {
        if let Some((_, staleness)) = self.expiry().filter(|&(time, _)| now >= time) {
            self.go_stale(staleness, now);
        }
        if self.is_awaiting_result {
            return None;
        }
        let is_search_due = self.search.due().is_some_and(|due| now >= due);
        if self.task == Task::Stream
            && is_search_due
            && matches!(self.search.next, Next::Catalog(_))
        {
            self.go_stale(Staleness::Incomplete, now);
        }
        self.advance(now);
        let is_done_with_pipe = match self.task {
            Task::Poll => !self.polling.needs_pipe(),
            _ => self.has_ended(),
        };
        if is_done_with_pipe && self.bound.take().is_some() {
            return Some(Action::Unbind);
        }
        let request = match &self.task {
            Task::Stream if self.cadence != self.options.cadence => {
                Request::SetCadence(self.options.cadence)
            }
            Task::Stream if is_search_due => {
                self.search.next = Next::Reply;
                Request::Snapshot
            }
            Task::Stream | Task::Ended => return None,
            _ if now < self.due => return None,
            Task::Bind { name, .. } => {
                self.is_awaiting_result = true;
                return Some(Action::Bind(name.clone()));
            }
            Task::Manifest => Request::Manifest,
            Task::Status | Task::Vacancy | Task::Release(_) => Request::Status,
            Task::Start | Task::Ask(_) => {
                self.early.clear();
                Request::Start(self.options.cadence)
            }
            Task::Poll => Request::Snapshot,
            Task::Stop(_) => Request::Stop,
        };
        self.is_awaiting_result = true;
        self.cadence = self.options.cadence;
        self.rest.asked_at = now;
        Some(Action::Call(request))
    }

    /// Moves to whatever task the time and the news from the pipe call for.
    fn advance(&mut self, now: Instant) {
        let has_connected = self.pipe.has_ever_connected;
        match (&self.task, self.renewal.take()) {
            // It was only stalled.
            (Task::Release(then) | Task::Stop(then), _)
                if *then == Then::Poll(Fallback::NeverConnected)
                    && has_connected
                    && !self.is_told_to_stop =>
            {
                self.go(Task::Start, now)
            }
            (Task::Release(_) | Task::Stop(_) | Task::Ended, _) => {}
            _ if self.is_told_to_stop => self.release(Then::End(State::Stopped), now),
            (Task::Vacancy, _) if has_connected => self.go(Task::Start, now),
            (Task::Stream, Some(Staleness::Silence)) if !has_connected => {
                self.release(Then::Poll(Fallback::NeverConnected), now);
            }
            (Task::Stream, Some(staleness)) => self.renew(staleness, now),
            _ => {}
        }
    }

    /// Asks for a new catalog, or for snapshots if catalogs do not last.
    fn renew(&mut self, staleness: Staleness, now: Instant) {
        self.stream_yield.settle();
        if self.stream_yield.is_good() {
            self.polling.waits.reset();
        }
        let storm = Then::Poll(Fallback::Storm(staleness));
        // A packet has just shown that the session and the pipe are ours, which saves asking.
        let task = match (self.stream_yield.is_poor(), staleness) {
            (false, Staleness::Reset | Staleness::Incomplete) => Task::Start,
            (false, _) => Task::Status,
            (true, Staleness::Reset) => Task::Stop(storm),
            (true, _) => Task::Release(storm),
        };
        self.go(task, now);
    }

    /// Sets the next task. One that makes the editor list its actors waits until it has rested.
    fn go(&mut self, task: Task, due: Instant) {
        self.due = match task {
            Task::Start | Task::Ask(_) => due.max(self.rest.until),
            Task::Poll => due.max(self.rest.until).max(self.polling.due),
            _ => due,
        };
        self.task = task;
    }

    /// Marks the table, and asks for a new catalog if the stream was keeping it.
    fn go_stale(&mut self, staleness: Staleness, now: Instant) {
        if matches!(self.state, State::Streaming | State::Polling(_))
            || self.table.status() == Status::Live
        {
            self.stats.stale += 1;
            self.events.push(Event::Stale(staleness));
            self.journal.note(Step::Stale, now);
            self.renewal = Some(staleness);
        }
        self.state = State::Negotiating;
        self.table.invalidate();
    }

    /// Ends our session, if the editor may still have one of ours.
    fn release(&mut self, then: Then, now: Instant) {
        match self.ours {
            Some(_) => self.go(Task::Release(then), now),
            None => self.conclude(then, now),
        }
    }

    fn conclude(&mut self, then: Then, now: Instant) {
        match then {
            Then::Poll(fallback) => self.begin_polling(fallback, now),
            Then::End(state) => {
                if let State::Failed(failure) = &state {
                    self.events.push(Event::GaveUp(failure.clone()));
                }
                if self.table.status() == Status::Live {
                    self.journal.note(Step::Stale, now);
                }
                self.table.invalidate();
                self.state = state;
                self.task = Task::Ended;
            }
        }
    }

    fn give_up(&mut self, failure: Failure, now: Instant) {
        self.release(Then::End(State::Failed(failure)), now);
    }
}
