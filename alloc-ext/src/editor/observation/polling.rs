//! Snapshots, turned into the catalogs and packets that a stream would have brought.

use alloc::vec::Vec;
use core::time::Duration;

use super::Observation;
use super::calls::incompatible;
use crate::editor::{Actor, Catalog, Failure};
use crate::stream::{
    ActorIndex, Clocks, Epoch, Header, PacketBuf, Record, Revision, SessionId, Status,
};
use crate::time::Instant;

/// A snapshot costs the editor a frame's worth of JSON.
const SHORTEST_PERIOD: Duration = Duration::from_millis(100);

/// The session of a table that is kept by polling. Its revision counts the catalogs installed.
const SESSION: SessionId = SessionId(*b"usot is polling.");

#[derive(Debug, Default)]
pub(super) struct Polling {
    pub(super) asked_at: Instant,
    /// When to try streaming again.
    pub(super) until: Option<Instant>,
}

impl Observation {
    pub(super) fn take_snapshot(&mut self, snapshot: Catalog, now: Instant) {
        self.backoff.reset();
        self.stats.polls += 1;
        self.due = self.polling.asked_at + self.options.cadence.period().max(SHORTEST_PERIOD);
        if let Err(failure) = self.apply_snapshot(snapshot, now) {
            self.give_up(failure, now);
        }
    }

    fn apply_snapshot(&mut self, snapshot: Catalog, now: Instant) -> Result<(), Failure> {
        let tracker = self.level.tracker();
        let is_same = |(a, b): (&Actor, &Actor)| {
            (&a.path, &a.display_name, &a.class_name) == (&b.path, &b.display_name, &b.class_name)
        };
        let has_same_actors = self.level.catalog().is_some_and(|catalog| {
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
            sequence: kept.map_or(0, |_| self.level.last_header().sequence) + 1,
            clocks: Clocks {
                world_seconds: snapshot.world_seconds,
                monotonic_ms: now.as_micros() as f64 / 1e3,
            },
            actors_sampled: snapshot.actors.len() as u32,
            actors_changed: records.len() as u32,
            ..Header::default()
        };
        let packet = PacketBuf::new(&header, &records).map_err(incompatible)?;
        if kept.is_none() {
            self.install(epoch, snapshot, now)?;
        }
        self.apply(&packet.as_packet(), now);
        Ok(())
    }
}
