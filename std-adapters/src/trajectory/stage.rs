//! Poses in the order of time, as a recording.
//!
//! Every packet vouches for all the actors of its catalog. So an actor is in the catalog only from
//! its first pose to its last, and not during a gap.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::io::{self, Write};
use std::time::{Duration, SystemTime};

use usot_alloc::stream::{
    ActorIndex, Clocks, Epoch, Header, Pose, Record, Revision, SessionId, encode, packet_len,
};

use super::spool::Entry;
use crate::editor::{Actor, Catalog, WorldKind};
use crate::recording::Recorder;

/// Each catalog lists everyone. So in a larger crowd, newcomers wait for [`CROWD_PERIOD`] to share one.
const CROWD: usize = 256;
const CROWD_PERIOD: i64 = 50_000_000;

/// One actor's part in the recording.
pub(super) struct Part {
    pub(super) id: String,
    pub(super) label: String,
    /// How long its pose holds when no other follows, in nanoseconds.
    pub(super) usual_step: i64,
    pub(super) longest_step: i64,
}

pub(super) struct Stage<'a, W: Write> {
    recorder: &'a mut Recorder<W>,
    parts: &'a [Part],
    /// The first time and the last.
    span: (i64, i64),
    now: i64,
    header: Header,
    /// The latest pose of each actor that is present.
    present: BTreeMap<u32, Pose>,
    /// Each actor's place in the latest catalog.
    indices: Vec<Option<ActorIndex>>,
    catalog_time: i64,
    /// When the next catalog is due, if the actors present are not those of the latest.
    recast_time: Option<i64>,
    exits: BinaryHeap<Reverse<(i64, u32)>>,
    /// Those that have a pose of `now`, in rising order.
    moved: Vec<(u32, Pose)>,
    records: Vec<Record>,
    buffer: Vec<u8>,
}

impl<'a, W: Write> Stage<'a, W> {
    pub(super) fn new(
        recorder: &'a mut Recorder<W>,
        parts: &'a [Part],
        span: (i64, i64),
        session: SessionId,
    ) -> Self {
        Self {
            recorder,
            parts,
            span,
            now: span.0,
            header: Header { epoch: Epoch { session, revision: Revision(0) }, ..Header::default() },
            present: BTreeMap::new(),
            indices: vec![None; parts.len()],
            catalog_time: i64::MIN,
            recast_time: None,
            exits: BinaryHeap::new(),
            moved: Vec::new(),
            records: Vec::new(),
            buffer: vec![0; packet_len(parts.len())],
        }
    }

    pub(super) fn add(&mut self, entry: &Entry) -> io::Result<()> {
        if entry.time > self.now || self.moved.last().is_some_and(|(last, _)| *last == entry.actor)
        {
            self.write_moves()?;
            self.pass_time_to(entry.time)?;
        }
        let seconds = self.elapsed().as_secs_f64();
        let world_seconds =
            if entry.world_seconds.is_nan() { seconds } else { entry.world_seconds };
        self.header.clocks = Clocks { world_seconds, monotonic_ms: seconds * 1e3 };
        let pose = Pose { location: entry.location, rotation: entry.rotation };
        self.moved.push((entry.actor, pose));
        if self.present.insert(entry.actor, pose).is_none() {
            self.recast();
        }
        let part = &self.parts[entry.actor as usize];
        let silence = entry.next_time.min(self.span.1).saturating_sub(entry.time);
        if silence > part.longest_step {
            let held = part.usual_step.min(part.longest_step).max(1);
            self.exits.push(Reverse((entry.time + held, entry.actor)));
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        self.recast_time = self.recast_time.and(Some(self.now));
        self.write_moves()
    }

    fn elapsed(&self) -> Duration {
        Duration::from_nanos(self.now.abs_diff(self.span.0))
    }

    /// MCAP has no times before 1970, so a file that has some begins then.
    fn arrival(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_nanos(self.now.abs_diff(self.span.0.min(0)))
    }

    fn recast(&mut self) {
        let wait = if self.present.len() > CROWD { CROWD_PERIOD } else { 0 };
        self.recast_time.get_or_insert(self.now.max(self.catalog_time.saturating_add(wait)));
    }

    fn pass_time_to(&mut self, time: i64) -> io::Result<()> {
        loop {
            let exit = self.exits.peek().map(|Reverse((time, _))| *time);
            self.now = exit.into_iter().chain(self.recast_time).fold(time, i64::min);
            while let Some(&Reverse((exit, actor))) = self.exits.peek()
                && exit <= self.now
            {
                self.exits.pop();
                self.present.remove(&actor);
                self.recast();
            }
            if self.now == time {
                return Ok(());
            }
            self.write_catalog_if_due()?;
        }
    }

    fn write_catalog_if_due(&mut self) -> io::Result<()> {
        if self.recast_time.take_if(|due| *due <= self.now).is_none() {
            return Ok(());
        }
        self.catalog_time = self.now;
        if self.present.is_empty() {
            return self.recorder.write_stale(self.arrival());
        }
        self.indices.fill(None);
        let mut actors = Vec::new();
        for (index, (&actor, &pose)) in (0..).map(ActorIndex).zip(&self.present) {
            self.indices[actor as usize] = Some(index);
            let Part { id, label, .. } = &self.parts[actor as usize];
            actors.push(Actor::new(id.clone(), label.clone(), "Trajectory".into(), pose));
        }
        let mut catalog = Catalog::new("Import".into(), WorldKind::Play, actors);
        catalog.world_seconds = self.header.clocks.world_seconds;
        self.header.epoch.revision.0 += 1;
        self.header.actors_sampled = self.present.len() as u32;
        self.recorder.write_catalog(self.header.epoch, &catalog, self.arrival())
    }

    fn write_moves(&mut self) -> io::Result<()> {
        self.write_catalog_if_due()?;
        let listed =
            |(actor, pose): (u32, Pose)| Some(Record::new(self.indices[actor as usize]?, pose));
        self.records.clear();
        self.records.extend(self.moved.drain(..).filter_map(listed));
        self.header.sequence += 1;
        self.header.actors_changed = self.records.len() as u32;
        let len =
            encode(&self.header, &self.records, &mut self.buffer).map_err(io::Error::other)?;
        self.recorder.write_encoded(&self.buffer[..len], self.arrival())
    }
}
