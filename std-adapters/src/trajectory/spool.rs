//! Poses in any order, given back by time, in memory that does not grow with them.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use itertools::Itertools;
use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes};

/// How many entries are sorted at once, and how many are read ahead for all runs together: 4 MiB.
const BATCH: usize = 1 << 16;

#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub(super) struct Entry {
    /// In nanoseconds.
    pub(super) time: i64,
    /// That of the actor's next entry, or [`NEVER`](Self::NEVER).
    pub(super) next_time: i64,
    /// NaN if the file has none.
    pub(super) world_seconds: f64,
    /// NaN if the actor is absent from this time on.
    pub(super) location: [f64; 3],
    pub(super) rotation: [f32; 3],
    pub(super) actor: u16,
    /// How many poses the actor has had at this same time, as in our own CSV it can.
    pub(super) round: u16,
}

impl Entry {
    pub(super) const NEVER: i64 = i64::MAX;

    pub(super) fn absence(actor: u16, time: i64) -> Self {
        Self { time, actor, world_seconds: f64::NAN, location: [f64::NAN; 3], ..Self::new_zeroed() }
    }

    fn order(&self) -> (i64, u16, u16) {
        (self.time, self.round, self.actor)
    }

    pub(super) fn is_absence(&self) -> bool {
        self.location[0].is_nan()
    }
}

#[derive(Debug, Default)]
pub(super) struct Spool {
    batch: Vec<Entry>,
    file: Option<File>,
    /// How many sorted batches the file has.
    runs: usize,
    /// Differs between most sets of entries.
    pub(super) digest: u64,
}

impl Spool {
    pub(super) fn push(&mut self, entry: Entry) -> io::Result<()> {
        for bits in entry.location.map(f64::to_bits).into_iter().chain([entry.time as u64]) {
            self.digest = (self.digest.rotate_left(5) ^ bits).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        }
        self.batch.push(entry);
        if self.batch.len() < BATCH {
            return Ok(());
        }
        self.save().map_err(|error| {
            let folder = tempfile::env::temp_dir();
            let text = format!("cannot write a temporary file in {}: {error}", folder.display());
            io::Error::new(error.kind(), text)
        })
    }

    fn save(&mut self) -> io::Result<()> {
        self.batch.sort_by_key(Entry::order);
        let file = self.file.take().map_or_else(tempfile::tempfile, Ok)?;
        self.file.insert(file).write_all(self.batch.as_bytes())?;
        self.batch.clear();
        self.runs += 1;
        Ok(())
    }

    /// An actor's entries of one instant stay in their order.
    pub(super) fn drain(
        mut self,
        mut take: impl FnMut(&Entry) -> io::Result<()>,
    ) -> io::Result<()> {
        self.batch.sort_by_key(Entry::order);
        let Some(file) = &self.file else { return self.batch.iter().try_for_each(take) };
        let share = BATCH.div_ceil(self.runs);
        let run = |run: usize| {
            let starts = (0..BATCH).step_by(share).map(move |at| run * BATCH + at);
            let pieces = starts.map(move |at| read(file, at..(at + share).min((run + 1) * BATCH)));
            pieces.flatten_ok().map_ok(move |entry| (entry, run))
        };
        // An error comes first, and ends the merge.
        let order = |item: &io::Result<(Entry, usize)>| {
            item.as_ref().ok().map(|(it, run)| (it.order(), *run))
        };
        let saved = (0..self.runs).map(run).kmerge_by(|a, b| order(a) < order(b));
        let unsaved = self.batch.iter().map(|&entry| Ok((entry, self.runs)));
        saved.merge_by(unsaved, |a, b| order(a) < order(b)).try_for_each(|item| take(&item?.0))
    }
}

fn read(mut file: &File, entries: Range<usize>) -> io::Result<Vec<Entry>> {
    let mut piece = vec![Entry::new_zeroed(); entries.len()];
    file.seek(SeekFrom::Start(entries.start as u64 * size_of::<Entry>() as u64))?;
    file.read_exact(piece.as_mut_bytes()).map(|()| piece)
}
