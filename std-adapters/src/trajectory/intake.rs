//! One file's rows, checked against each other and sorted out by actor.

use std::collections::HashMap;
use std::mem;
use std::time::Duration;

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;
use usot_alloc::editor::ActorId;
use usot_alloc::stream::{MAX_ACTORS, Pose};

use super::column::Role;
use super::error::{BadRow, Question, Result, quoted, unusable};
use super::number::median;
use super::row::Row;
use super::spool::{Entry, Spool};
use crate::text::from_cell;

const MAX_NAME_LEN: usize = 1024;
/// How many steps between rows tell the usual one.
const SAMPLED_STEPS: usize = 1000;
const STEPS_IN_A_GAP: f64 = 5.0;
const LEAST_GAP: Duration = Duration::from_secs(1);
/// How long a pose holds at most, if a bad row with no sound time follows it.
const LAST_MOMENT_NANOS: u64 = 1_000_000;

/// What was found in one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Imported {
    /// How many poses were taken.
    pub rows: u64,
    /// How many of those have a roll of over 60°, as when a body's axes are not the world's.
    pub rolled_rows: u64,
    /// How many actors the file has.
    pub actors: usize,
    /// How many of those have another's name, but for its case, width, spaces or punctuation.
    pub lookalikes: usize,
    /// How many rows have a time, and no pose.
    pub absent_rows: u64,
    /// How many rows were bad.
    pub bad_rows: u64,
    /// How many rows gave way to a later one of the same actor and time.
    pub repeated_rows: u64,
    /// From its earliest time to its latest.
    pub length: Duration,
    /// A longer step between an actor's rows is a gap. Our own CSV has none, unless one is set.
    pub longest_step: Option<Duration>,
}

/// One actor's rows. Times are in nanoseconds.
#[derive(Debug, Default)]
pub(super) struct Track {
    pub(super) id: String,
    pub(super) label: String,
    /// How long its pose holds when no other follows.
    pub(super) usual_step: i64,
    pub(super) longest_step: Option<i64>,
    rows: u64,
    /// The time of the last row that was kept.
    settled: Option<i64>,
    /// With its line. It waits for the next row, which shows whether its time is out of order.
    latest: Option<(Entry, u64)>,
    /// The line of its last bad row that has no sound time.
    bad_line: u64,
}

/// The rows of all files so far.
#[derive(Debug, Default)]
pub(super) struct Intake {
    pub(super) tracks: Vec<Track>,
    pub(super) spool: Spool,
    /// The earliest time and the latest.
    pub(super) span: Option<(i64, i64)>,
    pub(super) file: File,
    ids: HashMap<ActorId, usize>,
}

/// What belongs to the file being read.
#[derive(Debug, Default)]
pub(super) struct File {
    /// What goes before each actor's name.
    name: String,
    rate: f64,
    is_ours: bool,
    /// Those that have not been reported.
    pub(super) bad_rows: Vec<BadRow>,
    by_key: HashMap<Vec<u8>, usize>,
    found: Imported,
    backward_rows: u64,
    /// The line of the last bad row that may be any actor's.
    bad_line: u64,
    span: Option<(i64, i64)>,
    steps: Vec<f64>,
}

fn widened(span: Option<(i64, i64)>, time: i64) -> Option<(i64, i64)> {
    Some(span.map_or((time, time), |(first, last)| (first.min(time), last.max(time))))
}

/// The absence that a bad row between two times is, if it has no time of its own.
fn absence_between(actor: u16, time: i64, next_time: i64) -> Entry {
    let moment = LAST_MOMENT_NANOS.min(next_time.abs_diff(time) / 2);
    Entry::absence(actor, time.saturating_add_unsigned(moment))
}

impl Intake {
    pub(super) fn begin(&mut self, name: &str, rate: f64, is_ours: bool) {
        self.file = File { name: name.into(), rate, is_ours, ..File::default() };
    }

    fn skip(&mut self, line: u64, problem: String) {
        self.file.found.bad_rows += 1;
        self.file.bad_rows.push(BadRow { line, problem });
    }

    /// `listed` is its time in a file of times, and `count` rows came before it.
    pub(super) fn take(&mut self, row: Row<'_>, listed: Option<i64>, count: u64) -> Result<()> {
        let line = row.record.line;
        let stamp = row.time().and_then(|time| {
            let frame = if time.is_none() { row.number(Role::Frame)? } else { None };
            Ok((listed.or(time), frame, row.number(Role::WorldTime)?))
        });
        let (time, frame, world_seconds) = match stamp {
            Ok(stamp) => stamp,
            Err(problem) => {
                self.skip(line, problem);
                // A quote may have swallowed the rows of others.
                match self.file.by_key.get(row.key()).filter(|_| !row.record.has_quotes) {
                    Some(&actor) => self.tracks[actor].bad_line = line,
                    None => self.file.bad_line = line,
                }
                return Ok(());
            }
        };
        let actor = self.actor(row, time)?;
        let earlier_rows = if row.key().is_empty() { count } else { self.tracks[actor].rows };
        self.tracks[actor].rows += 1;
        let counted = frame.unwrap_or(earlier_rows as f64) / self.file.rate * 1e9;
        let mut entry = Entry::absence(actor as u16, time.unwrap_or(counted.round() as i64));
        entry.world_seconds = world_seconds.unwrap_or(f64::NAN);
        match row.pose() {
            Ok(Some(Pose { location, rotation })) => entry = Entry { location, rotation, ..entry },
            Ok(None) => self.file.found.absent_rows += 1,
            Err(problem) => self.skip(line, problem),
        }
        self.follow(actor, entry, line)
    }

    fn actor(&mut self, row: Row<'_>, time: Option<i64>) -> Result<usize> {
        let (key, line) = (row.key(), row.record.line);
        // A file of one actor is spared the look-up.
        let is_alone = key.is_empty() && row.layout.bodies.len() == 1;
        let only = self.file.by_key.values().next().filter(|_| is_alone);
        if let Some(&actor) = only.or_else(|| self.file.by_key.get(key)) {
            return Ok(actor);
        }
        let id = self.named(key, line)?;
        let label = self.named(row.name(Role::Name).unwrap_or(key), line)?;
        let next = self.tracks.len();
        let actor = self.ids.get(&ActorId::from_path(&id)).copied().unwrap_or(next);
        if actor == MAX_ACTORS {
            return unusable(format!("line {line} names more actors than the limit of {actor}"));
        } else if actor == next {
            self.ids.insert(ActorId::from_path(&id), actor);
            self.tracks.push(Track { id, label, ..Track::default() });
        } else if self.tracks[actor].latest.is_some() {
            // This file has spelt its name in another way before.
        } else if key.is_empty() || time <= self.tracks[actor].settled {
            let doubt = format!("an earlier file has the actor {} too", quoted(label));
            return Err(Question::new("name", &doubt, "NAME").into());
        }
        self.file.by_key.insert(key.into(), actor);
        Ok(actor)
    }

    fn named(&self, cell: &[u8], line: u64) -> Result<String> {
        let refuse =
            |why: &str| unusable(format!("the name {} in line {line} {why}", quoted(cell)));
        let Ok(text) = str::from_utf8(cell) else { return refuse("is not UTF-8; save it as that") };
        let text = if self.file.is_ours { from_cell(text) } else { text.into() };
        let name = [&self.file.name, &text].into_iter().filter(|part| !part.is_empty()).join("/");
        // An accent may be one character with its letter, or a character of its own.
        match String::from_iter(name.nfc()) {
            name if name.len() <= MAX_NAME_LEN => Ok(name),
            _ => refuse(&format!("is longer than the limit of {MAX_NAME_LEN} bytes")),
        }
    }

    /// Each actor's times must rise. Of two rows out of order, the one that fits worse is bad.
    fn follow(&mut self, actor: usize, mut entry: Entry, line: u64) -> Result<()> {
        let Track { settled, latest, .. } = self.tracks[actor];
        match latest {
            Some((latest, _)) if entry.time == latest.time && !self.file.is_ours => {
                self.file.found.repeated_rows += 1;
            }
            Some((latest, _)) if entry.time >= latest.time => {
                let next_round = latest.round.saturating_add((!latest.is_absence()).into());
                entry.round = if entry.time == latest.time { next_round } else { 0 };
                self.settle(actor, entry.time)?;
            }
            Some((_, earlier)) if Some(entry.time) > settled => {
                self.file.backward_rows += 1;
                self.skip(earlier, format!("its time is after that of line {line}"));
                if let Some(settled) = settled {
                    self.spool.push(absence_between(entry.actor, settled, entry.time))?;
                }
            }
            Some((_, earlier)) => {
                self.file.backward_rows += 1;
                self.skip(line, format!("its time is before that of line {earlier}"));
                self.tracks[actor].bad_line = line;
                return Ok(());
            }
            None => {}
        }
        self.tracks[actor].latest = Some((entry, line));
        Ok(())
    }

    fn settle(&mut self, actor: usize, next_time: i64) -> Result<()> {
        let (file, track) = (&mut self.file, &mut self.tracks[actor]);
        let Some((entry, line)) = track.latest.take() else { return Ok(()) };
        if file.steps.len() < SAMPLED_STEPS && next_time != Entry::NEVER && next_time > entry.time {
            file.steps.push(next_time.abs_diff(entry.time) as f64);
        }
        file.found.rows += u64::from(!entry.is_absence());
        file.found.rolled_rows += u64::from(entry.rotation[0].abs() > 60.0 && !file.is_ours);
        file.span = widened(file.span, entry.time);
        self.span = widened(self.span, entry.time);
        track.settled = Some(entry.time);
        if mem::take(&mut track.bad_line).max(file.bad_line) < line {
            return Ok(self.spool.push(Entry { next_time, ..entry })?);
        }
        let absence = absence_between(entry.actor, entry.time, next_time);
        self.spool.push(Entry { next_time: absence.time, ..entry })?;
        Ok(self.spool.push(absence)?)
    }

    /// Ends the file. It is refused if its faults are too many to be those of single rows.
    pub(super) fn finish(&mut self, longest_step: Option<Duration>) -> Result<Imported> {
        let actors = self.file.by_key.values().copied().sorted().dedup().collect_vec();
        actors.iter().try_for_each(|&actor| self.settle(actor, Entry::NEVER))?;
        let File { found, steps, span, backward_rows, is_ours, .. } = mem::take(&mut self.file);
        let timed_rows = found.rows + found.absent_rows;
        if found.rows == 0 {
            return unusable("none of its rows has a sound pose");
        } else if backward_rows > timed_rows {
            return unusable("most of its times go backwards; sort the rows by time");
        } else if found.repeated_rows > 2 && 2 * found.repeated_rows >= timed_rows {
            return unusable(
                "many rows repeat the time before them. If they are of several actors, give --column \
                 name=COLUMN. If a spreadsheet has rounded the times, use the file it was given",
            );
        }
        let usual_step = median(steps);
        let usual_gap = Duration::from_nanos((STEPS_IN_A_GAP * usual_step) as u64).max(LEAST_GAP);
        let longest_step = longest_step.or((!is_ours).then_some(usual_gap));
        for &actor in &actors {
            let track = &mut self.tracks[actor];
            track.usual_step = usual_step as i64;
            track.longest_step = longest_step.and_then(|step| step.as_nanos().try_into().ok());
            // Otherwise the rows of a longer file would vouch for it.
            if let Some((_, last)) = span.filter(|_| is_ours) {
                self.spool.push(Entry::absence(actor as u16, last.saturating_add(1000)))?;
            }
        }
        let length = Duration::from_nanos(span.map_or(0, |(first, last)| last.abs_diff(first)));
        let ids = actors.iter().map(|&actor| &self.tracks[actor].id);
        let bare = ids.map(|id| id.trim_matches([' ', '.', ',', ';', ':']));
        let plain = bare.map(|id| String::from_iter(id.nfkc()).to_lowercase());
        let lookalikes = actors.len() - plain.unique().count();
        Ok(Imported { actors: actors.len(), lookalikes, length, longest_step, ..found })
    }
}
