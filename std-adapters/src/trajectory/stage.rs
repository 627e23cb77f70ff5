//! Poses in the order of time, as a recording.
//!
//! Every packet vouches for all the actors of its catalog. So an actor is in the catalog only from
//! its first pose to its last, and not during a gap or an absence.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::mem::{replace, take};
use std::time::{Duration, SystemTime};

use usot_alloc::editor::{Actor, Catalog, WorldKind};
use usot_alloc::stream::{ActorIndex, Clocks, Header, Pose, Record, SessionId, encode, packet_len};

use super::intake::{Intake, Track};
use super::spool::Entry;
use crate::recording::Recorder;

/// Each catalog lists everyone. So in a larger crowd whose rows have separate times, those that come
/// or go share one. Newcomers wait for up to [`CROWD_PERIOD`], and those that have had their last
/// pose leave with the first of them.
const CROWD: usize = 256;
const CROWD_PERIOD: i64 = 50_000_000;

#[derive(Default)]
struct Stage {
    tracks: Vec<Track>,
    start: i64,
    now: i64,
    header: Header,
    /// The latest pose of each actor that is present.
    present: BTreeMap<u16, Pose>,
    /// The actors of the latest catalog, in rising order.
    listed: Vec<u16>,
    rows_since_catalog: usize,
    /// By then a newcomer needs its catalog, or its pose would be replaced or taken away unwritten.
    catalog_due: i64,
    /// The listed actors that have left at `now`.
    left: BTreeSet<u16>,
    /// When gaps begin, and whose.
    exits: BTreeSet<(i64, u16)>,
    /// Those that have a pose of `now`, in rising order.
    moved: Vec<u16>,
}

pub(super) fn write(intake: Intake, out: &mut Recorder<impl Write>) -> io::Result<()> {
    let Intake { tracks, spool, span: Some((start, end)), .. } = intake else { return Ok(()) };
    let mut stage = Stage { tracks, start, now: start, catalog_due: start, ..Stage::default() };
    // A receiver that stays on must not take one import for the rest of another.
    let session = u128::from(u64::from_be_bytes(*b"imported")) << 64 | u128::from(spool.digest);
    stage.header.epoch.session = SessionId(session.to_be_bytes());
    let mut round = 0;
    spool.drain(|entry| {
        let is_next_round = replace(&mut round, entry.round) < entry.round;
        if entry.time > stage.now || is_next_round || stage.moved.last() == Some(&entry.actor) {
            stage.pass_time_to(entry.time.min(end), out)?;
        }
        if entry.time <= end {
            stage.add(entry, end);
        }
        Ok(())
    })?;
    stage.write_instant(Entry::NEVER, out)
}

impl Stage {
    fn add(&mut self, entry: &Entry, end: i64) {
        let seconds = self.now.abs_diff(self.start) as f64 / 1e9;
        let world_seconds = Some(entry.world_seconds).filter(|it| !it.is_nan()).unwrap_or(seconds);
        self.header.clocks = Clocks { world_seconds, monotonic_ms: seconds * 1e3 };
        if entry.is_absence() {
            return self.remove(entry.actor);
        }
        let pose = Pose { location: entry.location, rotation: entry.rotation };
        self.present.insert(entry.actor, pose);
        self.moved.push(entry.actor);
        self.rows_since_catalog += 1;
        let track = &self.tracks[entry.actor as usize];
        let silence = entry.next_time.min(end).saturating_sub(entry.time);
        let gap = track.longest_step.filter(|&longest| silence > longest);
        let exit = gap.map(|longest| entry.time + track.usual_step.min(longest).max(1));
        self.exits.extend(exit.map(|exit| (exit, entry.actor)));
        if self.listed.binary_search(&entry.actor).is_err() {
            self.catalog_due = self.catalog_due.min(exit.unwrap_or(entry.next_time));
        }
    }

    fn remove(&mut self, actor: u16) {
        self.present.remove(&actor);
        self.left.extend(self.listed.binary_search(&actor).and(Ok(actor)));
    }

    fn pass_time_to(&mut self, time: i64, out: &mut Recorder<impl Write>) -> io::Result<()> {
        loop {
            let next = self.exits.first().map_or(time, |&(exit, _)| exit.min(time));
            self.write_instant(next, out)?;
            self.now = next;
            while let Some((_, actor)) = self.exits.range(..=(next, u16::MAX)).next().copied() {
                self.exits.pop_first();
                self.remove(actor);
            }
            if next == time {
                return Ok(());
            }
        }
    }

    /// Lets those leave now that would at their gap, if their last pose has been written.
    fn hasten_exits(&mut self) {
        for (time, actor) in take(&mut self.exits) {
            if self.listed.binary_search(&actor).is_ok()
                && self.moved.binary_search(&actor).is_err()
            {
                self.remove(actor);
            } else {
                self.exits.insert((time, actor));
            }
        }
    }

    /// Writes what has happened `now`. Nothing more happens until `next`.
    fn write_instant(&mut self, next: i64, out: &mut Recorder<impl Write>) -> io::Result<()> {
        // MCAP has no times before 1970, so a file that has some begins then.
        let since_1970 = Duration::from_nanos(self.now.abs_diff(self.start.min(0)));
        let arrival = SystemTime::UNIX_EPOCH + since_1970;
        let is_crowded = self.present.len() > CROWD.max(2 * self.rows_since_catalog);
        if is_crowded && !self.left.is_empty() {
            self.hasten_exits();
        }
        let may_wait = is_crowded && self.left.is_empty() && next < self.catalog_due;
        let has_changed = !self.left.is_empty() || self.present.len() > self.listed.len();
        let needs_catalog = (has_changed || self.header.epoch.revision.0 == 0) && !may_wait;
        if needs_catalog {
            // One that is back already must be seen to leave, or it would slide to its new pose.
            let left = take(&mut self.left);
            let back = Vec::from_iter(left.iter().filter_map(|it| self.present.remove_entry(it)));
            if !back.is_empty() {
                self.write_catalog(arrival, out)?;
                self.present.extend(back);
            }
            self.write_catalog(arrival, out)?;
        }
        // The recording lasts as long as its rows, even if nobody is there at the end.
        if self.present.is_empty() && (needs_catalog || next == Entry::NEVER) {
            out.write_stale(arrival)?;
        }
        let record = |actor| {
            let index = self.listed.binary_search(&actor).ok()?;
            Some(Record::new(ActorIndex(index as _), *self.present.get(&actor)?))
        };
        let records = Vec::from_iter(self.moved.drain(..).filter_map(record));
        if records.is_empty() {
            return Ok(());
        }
        self.header.sequence += 1;
        self.header.actors_changed = records.len() as u32;
        let mut packet = vec![0; packet_len(records.len())];
        encode(&self.header, &records, &mut packet).map_err(io::Error::other)?;
        out.write_encoded(&packet, arrival)
    }

    fn write_catalog(&mut self, at: SystemTime, out: &mut Recorder<impl Write>) -> io::Result<()> {
        self.listed = self.present.keys().copied().collect();
        self.catalog_due = self.now.saturating_add(CROWD_PERIOD);
        self.rows_since_catalog = 0;
        let actors = self.present.iter().map(|(&actor, &pose)| {
            let Track { id, label, .. } = &self.tracks[actor as usize];
            Actor::new(id.clone(), label.clone(), "Trajectory".into(), pose)
        });
        let mut catalog = Catalog::new("Import".into(), WorldKind::Play, actors.collect());
        catalog.world_seconds = self.header.clocks.world_seconds;
        if self.header.epoch.revision.0 == 0 {
            let later = (0..).zip(&self.tracks).filter(|it| !self.present.contains_key(&it.0));
            catalog.awaited.extend(later.map(|(_, track)| track.label.clone()));
        }
        self.header.epoch.revision.0 += 1;
        self.header.actors_sampled = self.present.len() as u32;
        out.write_catalog(self.header.epoch, &catalog, at)
    }
}
