//! The results of actions.

use core::time::Duration;

use super::search::Next;
use super::{BindError, Observation, Other, Task, Then};
use crate::editor::advice::{busy, incompatible};
use crate::editor::{
    CallError, Catalog, EditorStatus, Event, Failure, Fallback, Reply, Request, Staleness, Started,
    State,
};
use crate::pose::Step;
use crate::stream::{Epoch, SessionId};
use crate::time::Instant;

/// An editor that answers again after a stall tries the pipe within 100 ms, and writes at its next
/// frame.
const LAST_CHANCE: Duration = Duration::from_millis(250);

/// A catalog that took longer may have waited on the way, so it counts from when it was asked for.
const PROMPT_REPLY: Duration = Duration::from_millis(100);

impl Observation {
    /// Takes the result of an [`Action::Bind`](super::Action::Bind).
    pub fn handle_bound(&mut self, result: Result<(), BindError>, now: Instant) {
        let Task::Bind { name, other } = self.task.clone() else { return };
        self.is_awaiting_result = false;
        self.bound = result.is_ok().then(|| name.clone());
        self.pipe = Default::default();
        match (result, other, self.polling.fallback.clone()) {
            (Ok(()), None | Some(Other::Unconnected), _) => self.go(Task::Start, now),
            (_, _, Some(fallback)) => self.begin_polling(fallback, now),
            (Ok(()), ..) => self.go(Task::Vacancy, now + self.options.patience),
            (Err(BindError::Busy), ..) => self.give_up(busy(&name), now),
            (Err(BindError::Impossible(reason)), None, _) => self.go(Task::Ask(reason), now),
            (Err(BindError::Impossible(reason)), ..) => {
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
        if self.task == Task::Start && result.is_err() {
            // The reply was lost, but what came through our pipe meanwhile is of our session.
            self.ours = self.early.session.or(self.ours);
        }
        if matches!(result, Ok(Reply::Started(_) | Reply::Snapshot(..))) {
            self.rest.begin(now);
        }
        if self.search.next == Next::Reply {
            return self.end_search(result, now);
        }
        match (self.task.clone(), result) {
            (Task::Release(then), Ok(Reply::Status(status))) if self.is_ours(&status) => {
                let may_come =
                    then == Then::Poll(Fallback::NeverConnected) && self.polling.fallback.is_none();
                self.go(Task::Stop(then), if may_come { now + LAST_CHANCE } else { now })
            }
            (Task::Release(then) | Task::Stop(then), _) => {
                self.ours = None;
                self.conclude(then, now);
            }
            (Task::Stream, Ok(Reply::Failed(failure))) => {
                self.events.push(Event::CadenceRefused(failure))
            }
            (Task::Stream, Ok(_)) => {}
            (Task::Manifest, Ok(Reply::Manifest(manifest))) => {
                match manifest.check(&Request::Snapshot) {
                    Ok(()) => self.go(Task::Status, now),
                    Err(failure) => self.give_up(failure, now),
                }
            }
            // The observatory does without the core plugin, which has the manifest.
            (Task::Manifest, Err(error)) if error.is_absent() => self.go(Task::Status, now),
            (Task::Status, Ok(Reply::Status(status)))
                if self.bound.as_ref() == Some(&status.pipe_name) =>
            {
                self.go(Task::Start, now)
            }
            (Task::Status, Ok(Reply::Status(status))) => {
                let other = if status.is_connected { Other::Connected } else { Other::Unconnected };
                let other = (status.epoch.is_some() && !self.is_ours(&status)).then_some(other);
                self.go(Task::Bind { name: status.pipe_name, other }, now);
            }
            (Task::Vacancy, Ok(Reply::Status(status))) => match status.check_free() {
                Err(failure) if !self.pipe.has_ever_connected => self.give_up(failure, now),
                _ => self.go(Task::Start, now),
            },
            // A plugin from before streaming has snapshots, and no such function.
            (Task::Status, Err(ref error @ CallError::Refused { ref message, .. }))
                if error.is_absent() =>
            {
                self.release(Then::Poll(Fallback::NotSupported(message.clone())), now);
            }
            (Task::Start | Task::Ask(_), Ok(Reply::NotSupported(failure))) => {
                self.release(Then::Poll(Fallback::NotSupported(failure.message)), now);
            }
            (Task::Ask(reason), Ok(Reply::Started(started))) => {
                self.ours = Some(started.epoch.session);
                self.go(Task::Stop(Then::Poll(Fallback::CannotServe(reason))), now);
            }
            (Task::Start, Ok(Reply::Started(started))) => self.begin_stream(started, now),
            (Task::Poll, Ok(Reply::Snapshot(_, catalog))) => self.take_snapshot(catalog, now),
            (_, Ok(Reply::Failed(failure))) => self.retry(failure, now),
            (_, Err(error)) if error.is_retryable() => self.retry(error.advice(), now),
            (_, Err(error)) => self.give_up(error.advice(), now),
            (_, Ok(_)) => self.give_up(incompatible("the reply is to another request"), now),
        }
    }

    /// A failure changes nothing, since the pipe shows whether the editor is still there.
    fn end_search(&mut self, result: Result<Reply, CallError>, now: Instant) {
        self.plan_search(now);
        if let (Ok(Reply::Snapshot(_, mut snapshot)), Some(catalog)) = (result, &self.catalog) {
            snapshot.actors.retain(|actor| actor.is_finite());
            if self.search.finds_more(catalog, &snapshot) {
                self.search.next = Next::Catalog(self.rest.until);
            }
        }
    }

    fn is_ours(&self, status: &EditorStatus) -> bool {
        let session: Option<SessionId> = status.epoch.map(|epoch| epoch.session);
        session.is_some() && session == self.ours
    }

    /// Starts over, because the editor may have been restarted, with another pipe.
    fn retry(&mut self, failure: Failure, now: Instant) {
        self.go_stale(Staleness::NoAnswer, now);
        self.polling.end();
        if self.backoff.failures() >= self.options.retries {
            return self.give_up(failure, now);
        }
        let after = self.backoff.fail();
        self.events.push(Event::Retry { message: failure.message, after });
        self.go(Task::Manifest, now + after);
    }

    fn begin_stream(&mut self, started: Started, now: Instant) {
        let Started { epoch, pipe_name, mut catalog, .. } = started;
        self.ours = Some(epoch.session);
        if self.bound.as_ref() != Some(&pipe_name) {
            return self.retry(
                Failure::new("The editor has changed its pipe.", "Restart the editor."),
                now,
            );
        }
        if self.polling.fallback == Some(Fallback::NeverConnected) && !self.pipe.has_ever_connected
        {
            return self.begin_trial(catalog, now);
        }
        self.polling.end();
        self.leave_out(&mut catalog);
        let caught_up = self.early.catch_up(epoch, now);
        let first_arrival = caught_up.iter().flatten().next().map_or(now, |(arrival, _)| *arrival);
        if let Err(failure) = self.install(epoch, catalog, first_arrival) {
            return self.give_up(failure, now);
        }
        self.backoff.reset();
        self.plan_search(now);
        (self.state, self.renewal, self.pipe.is_broken) = (State::Streaming, None, false);
        self.go(Task::Stream, now + self.options.patience);
        match caught_up {
            Ok(packets) => {
                packets.iter().for_each(|(arrival, packet)| {
                    self.apply_streamed(&packet.as_packet(), *arrival)
                });
                self.due = now + self.options.patience;
            }
            Err(staleness) => self.go_stale(staleness, now),
        }
    }

    pub(super) fn leave_out(&mut self, catalog: &mut Catalog) {
        for label in self.omissions.take_from(catalog) {
            self.events.push(Event::LeftOut(label));
        }
    }

    pub(super) fn install(
        &mut self,
        epoch: Epoch,
        catalog: Catalog,
        time: Instant,
    ) -> Result<(), Failure> {
        self.table.install(epoch, catalog.actors.iter().map(|it| it.pose)).map_err(incompatible)?;
        self.stats.catalogs += 1;
        self.stream_yield.packets = 0;
        self.events.announce(epoch, &catalog, self.catalog.as_deref());
        let catalog = self.catalog.insert(catalog.into());
        let is_prompt = time <= self.rest.asked_at + PROMPT_REPLY;
        let time = if is_prompt { time } else { self.rest.asked_at };
        self.journal.note(Step::Catalog(epoch, catalog.clone()), time);
        Ok(())
    }
}
