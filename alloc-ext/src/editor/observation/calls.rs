//! The results of actions.

use alloc::format;

use super::{BindError, Observation, Step, Then};
use crate::editor::{
    CallError, Catalog, EditorStatus, Entry, Event, Failure, Fallback, Reply, Request, Staleness,
    Started, State,
};
use crate::stream::{Epoch, SessionId};
use crate::time::Instant;

fn busy(pipe_name: &str) -> Failure {
    let message =
        format!("Another program is observing this editor, so its pipe {pipe_name} is busy.");
    Failure::new(message, "An editor has only one observation: close that program, and try again.")
}

impl Observation {
    /// Takes the result of an [`Action::Bind`](super::Action::Bind).
    pub fn handle_bound(&mut self, result: Result<(), BindError>, now: Instant) {
        let Step::Bind { name, is_taken } = self.step.clone() else { return };
        self.is_awaiting_result = false;
        self.bound = result.is_ok().then(|| name.clone());
        self.pipe = Default::default();
        match result {
            // The pipe is free here and connected there, so its host is on the editor's machine.
            Ok(()) if is_taken => self.give_up(busy(&name), now),
            Ok(()) => self.go(Step::Start, now),
            Err(BindError::Busy) => self.give_up(busy(&name), now),
            Err(BindError::Impossible(reason)) => {
                self.release(Then::Poll(Fallback::CannotServe(reason)), now)
            }
        }
    }

    /// Takes the result of an [`Action::Call`](super::Action::Call).
    pub fn handle_reply(&mut self, result: Result<Reply, CallError>, now: Instant) {
        if !core::mem::take(&mut self.is_awaiting_result) {
            return;
        }
        self.stats.failed_calls += u64::from(matches!(result, Err(_) | Ok(Reply::Failed(_))));
        if self.step == Step::Start && result.is_err() {
            // The reply was lost, but what came through our pipe meanwhile is of our session.
            self.ours = self.early.session.or(self.ours);
        }
        match (self.step.clone(), result) {
            (Step::Release(then), Ok(Reply::Status(status))) if self.is_ours(&status) => {
                self.go(Step::Stop(then), now)
            }
            (Step::Release(then) | Step::Stop(then), _) => {
                self.ours = None;
                self.conclude(then, now);
            }
            (Step::Stream, Ok(Reply::Failed(failure))) => {
                self.events.push(Event::CadenceRefused(failure))
            }
            (Step::Stream, Ok(_)) => {}
            (Step::Manifest, Ok(Reply::Manifest(manifest))) => {
                match manifest.check(&Request::Snapshot) {
                    Ok(()) => self.go(Step::Status, now),
                    Err(failure) => self.give_up(failure, now),
                }
            }
            (Step::Status, Ok(Reply::Status(status)))
                if self.bound.as_ref() == Some(&status.pipe_name) =>
            {
                self.go(Step::Start, now)
            }
            (Step::Status, Ok(Reply::Status(status))) => {
                let is_taken =
                    status.epoch.is_some() && status.is_connected && !self.is_ours(&status);
                self.go(Step::Bind { name: status.pipe_name, is_taken }, now);
            }
            // A plugin from before streaming has snapshots, and no such function.
            (Step::Status, Err(CallError::Refused { status: 400..500, message }))
            | (Step::Start, Ok(Reply::NotSupported(Failure { message, .. }))) => {
                self.release(Then::Poll(Fallback::NotSupported(message)), now);
            }
            (Step::Start, Ok(Reply::Started(started))) => self.begin_stream(started, now),
            (Step::Poll, Ok(Reply::Snapshot(_, catalog))) => self.take_snapshot(catalog, now),
            (_, Ok(Reply::Failed(failure))) => self.retry(failure, now),
            (_, Err(error)) if error.is_retryable() => {
                let recovery =
                    "Check that it is still running, with its Remote Control server started.";
                self.retry(
                    Failure::new(format!("The editor does not answer ({error})."), recovery),
                    now,
                );
            }
            (_, Err(error)) => self.give_up(incompatible(error), now),
            (_, Ok(_)) => self.give_up(incompatible("the reply is to another request"), now),
        }
    }

    fn is_ours(&self, status: &EditorStatus) -> bool {
        let session: Option<SessionId> = status.epoch.map(|epoch| epoch.session);
        session.is_some() && session == self.ours
    }

    /// Starts over, because the editor may have been restarted, with another pipe.
    fn retry(&mut self, failure: Failure, now: Instant) {
        self.go_stale(Staleness::NoAnswer, now);
        if self.backoff.failures() >= self.options.retries {
            return self.give_up(failure, now);
        }
        let after = self.backoff.fail();
        self.events.push(Event::Retry { message: failure.message, after });
        self.go(Step::Manifest, now + after);
    }

    fn begin_stream(&mut self, started: Started, now: Instant) {
        let Started { epoch, pipe_name, catalog, .. } = started;
        self.ours = Some(epoch.session);
        if self.bound.as_ref() != Some(&pipe_name) {
            return self.retry(
                Failure::new("The editor has changed its pipe.", "Restart the editor."),
                now,
            );
        }
        let caught_up = self.early.catch_up(epoch, now);
        let first_arrival = caught_up.iter().flatten().next().map_or(now, |(arrival, _)| *arrival);
        if let Err(failure) = self.install(epoch, catalog, first_arrival) {
            return self.give_up(failure, now);
        }
        self.backoff.reset();
        (self.state, self.renewal, self.pipe.is_broken) = (State::Streaming, None, false);
        self.go(Step::Stream, now + self.options.patience);
        match caught_up {
            Ok(packets) => {
                packets
                    .iter()
                    .for_each(|(arrival, packet)| self.apply(&packet.as_packet(), *arrival));
                self.due = now + self.options.patience;
            }
            Err(staleness) => self.go_stale(staleness, now),
        }
    }

    pub(super) fn install(
        &mut self,
        epoch: Epoch,
        catalog: Catalog,
        time: Instant,
    ) -> Result<(), Failure> {
        let actors = catalog.actors.len();
        self.level.install(epoch, catalog).map_err(incompatible)?;
        self.journal.note(Entry::Catalog(&self.level), time);
        self.stats.catalogs += 1;
        self.events.push(Event::Catalog { epoch, actors });
        Ok(())
    }
}

pub(super) fn incompatible(error: impl core::fmt::Display) -> Failure {
    let recovery =
        "Check that the UE Shed plugins are enabled, and that they and usot are up to date.";
    Failure::new(format!("The editor cannot be observed: {error}."), recovery)
}
