//! Poses in the order of time, as a recording.
//!
//! Every packet vouches for all the actors of its catalog. So an actor is in the catalog only from
//! its first pose to its last, and not during a gap or an absence.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::time::{Duration, SystemTime};

use usot_alloc::editor::{Actor, Catalog, WorldKind};
use usot_alloc::stream::{ActorIndex, Clocks, Header, Pose, Record, SessionId, encode, packet_len};

use super::intake::{Intake, Track};
use super::spool::Entry;
use crate::recording::Recorder;

/// Each catalog lists everyone. So in a larger crowd, those that come and go share one: it waits
/// for [`CROWD_PERIOD`], or until half the crowd has had a row.
const CROWD: usize = 256;
const CROWD_PERIOD: u64 = 50_000_000;

#[derive(Default)]
struct Stage {
    tracks: Vec<Track>,
    start: i64,
    now: i64,
    header: Header,
    /// The latest pose of each actor that is present.
    present: BTreeMap<u32, Pose>,
    /// The actors of the latest catalog, in rising order.
    listed: Vec<u32>,
    catalog_time: i64,
    rows_since_catalog: usize,
    needs_catalog: bool,
    /// No packet may be written, since it would vouch for that actor.
    lists_an_absentee: bool,
    /// When gaps begin, and whose.
    exits: BTreeSet<(i64, u32)>,
    /// Those that have a pose of `now`, in rising order.
    moved: Vec<u32>,
}

pub(super) fn write(intake: Intake, out: &mut Recorder<impl Write>) -> io::Result<()> {
    let Intake { tracks, spool, span: Some((start, end)), .. } = intake else { return Ok(()) };
    let mut stage = Stage { tracks, start, now: start, needs_catalog: true, ..Stage::default() };
    // A receiver that stays on must not take one import for the rest of another.
    let session = u128::from(u64::from_be_bytes(*b"imported")) << 64 | u128::from(spool.digest);
    stage.header.epoch.session = SessionId(session.to_be_bytes());
    spool.drain(|entry| {
        if entry.time > stage.now || stage.moved.last() == Some(&entry.actor) {
            stage.pass_time_to(entry.time.min(end), out)?;
        }
        if entry.time <= end {
            stage.add(entry, end);
        }
        Ok(())
    })?;
    // The recording lasts as long as its rows, even if nobody is there at the end.
    stage.needs_catalog |= stage.present.is_empty();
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
        self.needs_catalog |= self.present.insert(entry.actor, pose).is_none();
        self.moved.push(entry.actor);
        self.rows_since_catalog += 1;
        let track = &self.tracks[entry.actor as usize];
        let silence = entry.next_time.min(end).saturating_sub(entry.time);
        if let Some(longest) = track.longest_step.filter(|&longest| silence > longest) {
            self.exits.insert((entry.time + track.usual_step.min(longest).max(1), entry.actor));
        }
    }

    fn remove(&mut self, actor: u32) {
        self.needs_catalog |= self.present.remove(&actor).is_some();
        self.lists_an_absentee |= self.listed.binary_search(&actor).is_ok();
    }

    fn pass_time_to(&mut self, time: i64, out: &mut Recorder<impl Write>) -> io::Result<()> {
        loop {
            let next = self.exits.first().map_or(time, |&(exit, _)| exit.min(time));
            self.write_instant(next, out)?;
            self.now = next;
            while let Some((_, actor)) = self.exits.range(..=(next, u32::MAX)).next().copied() {
                self.exits.pop_first();
                self.remove(actor);
            }
            if next == time {
                return Ok(());
            }
        }
    }

    /// Writes what has happened `now`. Nothing more happens until `next`.
    fn write_instant(&mut self, next: i64, out: &mut Recorder<impl Write>) -> io::Result<()> {
        // MCAP has no times before 1970, so a file that has some begins then.
        let since_1970 = Duration::from_nanos(self.now.abs_diff(self.start.min(0)));
        let arrival = SystemTime::UNIX_EPOCH + since_1970;
        let may_wait = self.present.len() > CROWD.max(2 * self.rows_since_catalog)
            && next.abs_diff(self.catalog_time) < CROWD_PERIOD;
        if self.needs_catalog && !may_wait {
            self.write_catalog(arrival, out)?;
        }
        let record = |actor| {
            let index = self.listed.binary_search(&actor).ok()?;
            Some(Record::new(ActorIndex(index as _), *self.present.get(&actor)?))
        };
        let records = Vec::from_iter(self.moved.drain(..).filter_map(record));
        if records.is_empty() || self.lists_an_absentee {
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
        self.catalog_time = self.now;
        self.rows_since_catalog = 0;
        self.needs_catalog = false;
        self.lists_an_absentee = false;
        if self.present.is_empty() {
            return out.write_stale(at);
        }
        let actors = self.present.iter().map(|(&actor, &pose)| {
            let Track { id, label, .. } = &self.tracks[actor as usize];
            Actor::new(id.clone(), label.clone(), "Trajectory".into(), pose)
        });
        let mut catalog = Catalog::new("Import".into(), WorldKind::Play, actors.collect());
        catalog.world_seconds = self.header.clocks.world_seconds;
        self.header.epoch.revision.0 += 1;
        self.header.actors_sampled = self.present.len() as u32;
        out.write_catalog(self.header.epoch, &catalog, at)
    }
}
