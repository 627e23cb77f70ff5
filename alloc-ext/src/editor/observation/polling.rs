//! Snapshots, turned into the catalogs and packets that a stream would have brought.

use alloc::vec::Vec;
use core::time::Duration;

use super::{Observation, Task, Then};
use crate::editor::advice::incompatible;
use crate::editor::{Actor, Catalog, Event, Failure, Fallback, State};
use crate::flow::Backoff;
use crate::stream::{
    ActorIndex, Clocks, Epoch, Header, PacketBuf, Record, Revision, SessionId, Status,
};
use crate::time::Instant;

/// A snapshot costs the editor a frame's worth of JSON.
const SHORTEST_PERIOD: Duration = Duration::from_millis(100);

/// The session of a table that is kept by polling. Its revision counts the catalogs installed.
pub(super) const SESSION: SessionId = SessionId(*b"usot is polling.");

#[derive(Debug)]
pub(super) struct Polling {
    /// Why, for as long as snapshots keep the table. That goes on while streaming is tried again.
    pub(super) fallback: Option<Fallback>,
    /// When the cadence calls for the next snapshot.
    pub(super) due: Instant,
    /// The waits before streaming is tried again.
    pub(super) waits: Backoff,
    next_try: Instant,
    /// Whether a session has been started, only to see by the next try if the editor connects.
    is_on_trial: bool,
    /// The editor's clock less ours, so that the time does not jump when polling takes over.
    clock_offset_ms: f64,
    /// Of the last packet that was made of a snapshot.
    sequence: u64,
}

fn millis(time: Instant) -> f64 {
    time.as_micros() as f64 / 1e3
}

impl Polling {
    pub(super) const fn new() -> Self {
        Self {
            fallback: None,
            due: Instant::ZERO,
            waits: Backoff::new(Duration::from_secs(2), Duration::from_secs(10)),
            next_try: Instant::ZERO,
            is_on_trial: false,
            clock_offset_ms: 0.0,
            sequence: 0,
        }
    }

    pub(super) fn end(&mut self) {
        (self.fallback, self.is_on_trial) = (None, false);
    }

    pub(super) const fn needs_pipe(&self) -> bool {
        self.is_on_trial || matches!(self.fallback, Some(Fallback::Storm(_)))
    }

    pub(super) fn follow_clock(&mut self, editors: Clocks, now: Instant) {
        self.clock_offset_ms = editors.monotonic_ms - millis(now);
    }
}

impl Observation {
    pub(super) fn begin_polling(&mut self, fallback: Fallback, now: Instant) {
        if self.polling.fallback.replace(fallback.clone()).as_ref() != Some(&fallback) {
            self.events.push(Event::Polling(fallback.clone()));
        }
        (self.polling.next_try, self.polling.is_on_trial) =
            (now + self.polling.waits.fail(), false);
        self.state = State::Polling(fallback);
        self.go(Task::Poll, now);
    }

    /// Goes on polling beside a new session, so that no sample is lost if it stays silent too.
    pub(super) fn begin_trial(&mut self, catalog: Catalog, now: Instant) {
        (self.polling.next_try, self.polling.is_on_trial) = (now + self.options.patience, true);
        self.take_snapshot(catalog, now);
    }

    pub(super) fn take_snapshot(&mut self, mut snapshot: Catalog, now: Instant) {
        let Some(fallback) = self.polling.fallback.clone() else { return };
        let period = self.options.cadence.period().max(SHORTEST_PERIOD);
        self.backoff.reset();
        self.stats.polls += 1;
        (self.state, self.polling.due) =
            (State::Polling(fallback.clone()), self.rest.asked_at + period);
        self.leave_out(&mut snapshot);
        if let Err(failure) = self.apply_snapshot(snapshot, now) {
            return self.give_up(failure, now);
        }
        self.measure(period, now);
        match (self.polling.is_on_trial, fallback) {
            (true, _) if self.pipe.has_ever_connected => self.go(Task::Start, now),
            _ if now < self.polling.next_try => self.go(Task::Poll, now),
            (true, fallback) => self.release(Then::Poll(fallback), now),
            (false, Fallback::Storm(_)) => self.go(Task::Start, now),
            (false, _) => self.go(Task::Status, now),
        }
    }

    fn apply_snapshot(&mut self, snapshot: Catalog, now: Instant) -> Result<(), Failure> {
        let tracker = &self.table;
        let is_same = |(a, b): (&Actor, &Actor)| {
            (&a.path, &a.display_name, &a.class_name) == (&b.path, &b.display_name, &b.class_name)
        };
        let has_same_actors = self.catalog.as_ref().is_some_and(|catalog| {
            catalog.actors.len() == snapshot.actors.len()
                && catalog.actors.iter().zip(&snapshot.actors).all(is_same)
        });
        let kept = tracker.epoch().filter(|epoch| {
            has_same_actors && epoch.session == SESSION && tracker.status() == Status::Live
        });
        let epoch =
            kept.unwrap_or(Epoch { session: SESSION, revision: Revision(self.stats.catalogs + 1) });

        let poses =
            (0..=u16::MAX).map(ActorIndex).zip(snapshot.actors.iter().map(|actor| actor.pose));
        let moved =
            poses.filter(|&(index, pose)| kept.is_some() && tracker.pose(index) != Some(pose));
        let records: Vec<_> = moved.map(|(index, pose)| Record::new(index, pose)).collect();
        let header = Header {
            epoch,
            sequence: kept.map_or(0, |_| self.polling.sequence) + 1,
            clocks: Clocks {
                world_seconds: snapshot.world_seconds,
                // The snapshot was taken at some time after that, so a slow reply shows as age.
                monotonic_ms: millis(self.rest.asked_at) + self.polling.clock_offset_ms,
            },
            actors_sampled: snapshot.actors.len() as u32,
            actors_changed: records.len() as u32,
            ..Header::default()
        };
        let packet = PacketBuf::new(&header, &records).map_err(incompatible)?;
        self.polling.sequence = header.sequence;
        if kept.is_none() {
            self.install(epoch, snapshot, now)?;
        }
        self.apply(&packet.as_packet(), now);
        Ok(())
    }
}
