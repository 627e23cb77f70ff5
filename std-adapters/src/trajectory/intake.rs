//! One file's rows, checked against each other and sorted out by actor.

use std::collections::{HashMap, HashSet};
use std::f32::consts::TAU;
use std::time::Duration;

use usot_alloc::stream::{MAX_ACTORS, Pose};

use super::batch::Parsed;
use super::error::{BadRow, ImportError, Setting, quoted};
use super::file::Trajectory;
use super::layout::{Format, Rotation, median};
use super::row::Values;
use super::spool::{Entry, Spool};
use super::stage::Part;
use crate::editor::ActorId;
use crate::text::from_cell;

const MAX_NAME_LEN: usize = 1024;
/// How many steps between rows tell the usual one.
const SAMPLED_STEPS: usize = 1000;
const STEPS_IN_A_GAP: f64 = 5.0;
const LEAST_GAP: Duration = Duration::from_secs(1);

/// What was found in one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Imported {
    /// How many rows were taken.
    pub rows: u64,
    /// How many actors they are of.
    pub actors: usize,
    /// How many of those have another's name, but for its case or the punctuation at its end.
    pub lookalikes: usize,
    /// How many rows were bad.
    pub bad_rows: u64,
    /// How many rows gave way to a later one of the same actor and time.
    pub repeated_rows: u64,
    /// From its earliest time to its latest.
    pub length: Duration,
    /// A longer step between an actor's rows is a gap. Our own CSV has none, unless one is set.
    pub longest_step: Option<Duration>,
}

/// The rows of all files so far.
#[derive(Default)]
pub(super) struct Tracks {
    pub(super) parts: Vec<Part>,
    pub(super) spool: Spool,
    /// The earliest time and the latest.
    pub(super) span: Option<(i64, i64)>,
    /// Differs between most sets of rows.
    pub(super) digest: u64,
    ids: HashMap<ActorId, u32>,
    /// The time of each part's last row.
    ends: Vec<i64>,
}

/// One actor in one file.
struct Track {
    actor: u32,
    rows: u64,
    /// The time of the last row that was kept.
    settled: Option<i64>,
    /// With its line. It waits for the next row, which shows whether its time is out of order.
    latest: Option<(Entry, u64)>,
}

pub(super) struct Intake<'a> {
    all: &'a mut Tracks,
    name: Option<&'a str>,
    report: &'a mut dyn FnMut(BadRow),
    tracks: Vec<Track>,
    by_key: HashMap<Vec<u8>, usize>,
    is_ours: bool,
    found: Imported,
    backward_rows: u64,
    span: Option<(i64, i64)>,
    steps: Vec<f64>,
    largest_angle: f32,
}

fn unusable<T>(text: impl Into<String>) -> Result<T, ImportError> {
    Err(ImportError::Unusable(text.into()))
}

fn widened(span: Option<(i64, i64)>, time: i64) -> Option<(i64, i64)> {
    Some(span.map_or((time, time), |(first, last)| (first.min(time), last.max(time))))
}

impl<'a> Intake<'a> {
    pub(super) fn new(
        all: &'a mut Tracks,
        name: Option<&'a str>,
        report: &'a mut dyn FnMut(BadRow),
    ) -> Self {
        Self {
            all,
            name,
            report,
            tracks: Vec::new(),
            by_key: HashMap::new(),
            is_ours: false,
            found: Imported::default(),
            backward_rows: 0,
            span: None,
            steps: Vec::new(),
            largest_angle: 0.0,
        }
    }

    pub(super) fn read(mut self, mut file: Trajectory<'_>) -> Result<Imported, ImportError> {
        self.is_ours = file.layout.format == Format::Ours;
        let (mut count, rate) = (0, file.options.rate.unwrap_or(1.0));
        file.read(|row, listed_time| {
            count += 1;
            match &row.values {
                Some(Ok(values)) => return self.take(row, values, listed_time, rate, count - 1),
                Some(Err(problem)) => self.skip(row.line.number, problem.clone()),
                None => {}
            }
            Ok(())
        })?;
        for track in 0..self.tracks.len() {
            self.settle(track, Entry::NEVER)?;
        }
        self.check(&file)?;
        Ok(self.finish(file.options.longest_step))
    }

    fn skip(&mut self, line: u64, problem: String) {
        self.found.bad_rows += 1;
        (self.report)(BadRow { line, problem });
    }

    /// `count` rows came before this one.
    fn take(
        &mut self,
        row: &Parsed,
        values: &Values,
        listed_time: Option<i64>,
        rate: f64,
        count: u64,
    ) -> Result<(), ImportError> {
        let (time, Pose { location, rotation }) = (listed_time.or(values.time), values.pose);
        let track = self.track(row, time)?;
        let Track { actor, rows, .. } = &mut self.tracks[track];
        let frame = values.frame.unwrap_or(if row.key.is_empty() { count } else { *rows } as f64);
        let time = time.unwrap_or_else(|| (frame / rate * 1e9).round() as i64);
        *rows += 1;
        self.largest_angle =
            rotation.iter().fold(self.largest_angle, |most, it| most.max(it.abs()));
        let world_seconds = values.world_seconds.unwrap_or(f64::NAN);
        let entry = Entry { time, next_time: 0, world_seconds, location, rotation, actor: *actor };
        self.follow(track, entry, row.line.number)
    }

    fn track(&mut self, row: &Parsed, time: Option<i64>) -> Result<usize, ImportError> {
        let (key, line) = (&row.key[..], row.line.number);
        if key.is_empty() && !self.tracks.is_empty() {
            return Ok(0);
        }
        if let Some(&track) = self.by_key.get(key) {
            return Ok(track);
        }
        let (id, label) = (self.named(key, line)?, self.named(&row.label, line)?);
        let next = self.all.parts.len();
        let actor = *self.all.ids.get(&ActorId::from_path(&id)).unwrap_or(&(next as u32));
        if actor as usize == next {
            if next == MAX_ACTORS {
                return unusable(format!(
                    "line {line} names more actors than the limit of {MAX_ACTORS}"
                ));
            }
            self.all.ids.insert(ActorId::from_path(&id), actor);
            self.all.parts.push(Part { id, label, usual_step: 0, longest_step: i64::MAX });
            self.all.ends.push(i64::MIN);
        } else if let Some(track) = self.tracks.iter().position(|track| track.actor == actor) {
            return Ok(track);
        } else if key.is_empty() || time <= Some(self.all.ends[actor as usize]) {
            let text = format!("an earlier file has the actor {} too", quoted(label.as_bytes()));
            return Err(ImportError::Ambiguous(Setting::Name, text));
        }
        self.by_key.insert(key.into(), self.tracks.len());
        let settled = Some(self.all.ends[actor as usize]).filter(|end| *end > i64::MIN);
        self.tracks.push(Track { actor, rows: 0, settled, latest: None });
        Ok(self.tracks.len() - 1)
    }

    fn named(&self, cell: &[u8], line: u64) -> Result<String, ImportError> {
        let Ok(text) = str::from_utf8(cell) else {
            let name = quoted(cell);
            return unusable(format!(
                "the name {name} in line {line} is not UTF-8; save the file as that"
            ));
        };
        let text = if self.is_ours { from_cell(text) } else { text.into() };
        let parts = [self.name.unwrap_or_default(), &text];
        let name = Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("/");
        if name.len() > MAX_NAME_LEN {
            return unusable(format!(
                "the name in line {line} is longer than the limit of {MAX_NAME_LEN} bytes"
            ));
        }
        Ok(name)
    }

    /// Each actor's times must rise. Of two rows out of order, the one that fits worse is skipped.
    fn follow(&mut self, track: usize, entry: Entry, line: u64) -> Result<(), ImportError> {
        let Track { settled, latest, .. } = self.tracks[track];
        match latest {
            Some((latest, _)) if entry.time == latest.time && !self.is_ours => {
                self.found.repeated_rows += 1;
            }
            Some((latest, _)) if entry.time >= latest.time => self.settle(track, entry.time)?,
            Some((_, earlier)) if Some(entry.time) > settled => {
                self.backward_rows += 1;
                self.skip(earlier, format!("its time is after that of line {line}"));
            }
            Some((_, earlier)) => {
                self.backward_rows += 1;
                self.skip(line, format!("its time is before that of line {earlier}"));
                return Ok(());
            }
            None => {}
        }
        self.tracks[track].latest = Some((entry, line));
        Ok(())
    }

    fn settle(&mut self, track: usize, next_time: i64) -> Result<(), ImportError> {
        let Some((entry, _)) = self.tracks[track].latest.take() else { return Ok(()) };
        self.tracks[track].settled = Some(entry.time);
        if self.steps.len() < SAMPLED_STEPS && next_time != Entry::NEVER && next_time > entry.time {
            self.steps.push(next_time.abs_diff(entry.time) as f64);
        }
        self.found.rows += 1;
        self.span = widened(self.span, entry.time);
        self.all.span = widened(self.all.span, entry.time);
        self.all.ends[entry.actor as usize] = entry.time;
        let bits = entry
            .location
            .iter()
            .fold(entry.time as u64, |bits, cm| bits.rotate_left(7) ^ cm.to_bits());
        self.all.digest =
            (self.all.digest.rotate_left(5) ^ bits).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        Ok(self.all.spool.push(Entry { next_time, ..entry })?)
    }

    /// Refuses a file whose faults are too many to be those of single rows.
    fn check(&self, file: &Trajectory<'_>) -> Result<(), ImportError> {
        let Imported { rows, repeated_rows, .. } = self.found;
        if rows == 0 {
            return unusable("none of its rows is sound");
        }
        if self.backward_rows > rows {
            return unusable("most of its times go backwards; sort the rows by time");
        }
        if repeated_rows > 2 && 2 * repeated_rows >= rows {
            return unusable(format!(
                "{repeated_rows} rows repeat the time before them. If they are of several actors, call \
                 their column \"name\". If a spreadsheet has rounded the times, use the file it was given"
            ));
        }
        let may_be_radians = self.largest_angle > 0.0 && self.largest_angle <= TAU + 0.01;
        if matches!(file.layout.rotation, Rotation::Angles(_, None)) && may_be_radians {
            let text = "its angles may be in degrees or in radians".into();
            return Err(ImportError::Ambiguous(Setting::AngleUnit, text));
        }
        Ok(())
    }

    fn finish(self, longest_step: Option<Duration>) -> Imported {
        let usual_step = median(self.steps);
        let usual_gap = Duration::from_nanos((STEPS_IN_A_GAP * usual_step) as u64).max(LEAST_GAP);
        let longest_step = longest_step.or((!self.is_ours).then_some(usual_gap));
        for track in &self.tracks {
            let part = &mut self.all.parts[track.actor as usize];
            part.usual_step = usual_step as i64;
            let nanos = longest_step.and_then(|step| step.as_nanos().try_into().ok());
            part.longest_step = nanos.unwrap_or(i64::MAX);
        }
        let length =
            Duration::from_nanos(self.span.map_or(0, |(first, last)| last.abs_diff(first)));
        let plain = |track: &Track| {
            let id = &self.all.parts[track.actor as usize].id;
            id.trim_end_matches(['.', ',', ';', ':']).to_lowercase()
        };
        let actors = self.tracks.len();
        let lookalikes = actors - self.tracks.iter().map(plain).collect::<HashSet<_>>().len();
        Imported { actors, lookalikes, length, longest_step, ..self.found }
    }
}
