//! Poses in any order, given back by time, in memory that does not grow with them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes};

/// How many entries are sorted at once, and how many are read ahead for all runs together: 4 MiB.
const BATCH: usize = 1 << 16;

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub(super) struct Entry {
    /// In nanoseconds.
    pub(super) time: i64,
    /// That of the actor's next entry, or [`NEVER`](Self::NEVER).
    pub(super) next_time: i64,
    /// NaN if the file has none.
    pub(super) world_seconds: f64,
    pub(super) location: [f64; 3],
    pub(super) rotation: [f32; 3],
    pub(super) actor: u32,
}

impl Entry {
    pub(super) const NEVER: i64 = i64::MAX;

    /// An actor's entries of one instant stay in their order.
    fn order(&self) -> (i64, u32) {
        (self.time, self.actor)
    }
}

#[derive(Default)]
pub(super) struct Spool {
    batch: Vec<Entry>,
    file: Option<BufWriter<File>>,
    /// The bytes of each sorted run in the file.
    runs: Vec<Range<u64>>,
    last_saved: Option<(i64, u32)>,
}

impl Spool {
    pub(super) fn push(&mut self, entry: Entry) -> io::Result<()> {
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
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(BufWriter::new(tempfile::tempfile()?)),
        };
        file.write_all(self.batch.as_bytes())?;
        let (len, first) =
            (self.batch.as_bytes().len() as u64, self.batch.first().map(Entry::order));
        match self.runs.last_mut() {
            Some(run) if self.last_saved <= first => run.end += len,
            last => {
                let start = last.map_or(0, |run| run.end);
                self.runs.push(start..start + len);
            }
        }
        self.last_saved = self.batch.last().map(Entry::order);
        self.batch.clear();
        Ok(())
    }

    pub(super) fn drain(
        mut self,
        mut take: impl FnMut(&Entry) -> io::Result<()>,
    ) -> io::Result<()> {
        self.batch.sort_by_key(Entry::order);
        let Some(file) = self.file else { return self.batch.iter().try_for_each(take) };
        let (mut file, share) = (file.into_inner()?, BATCH.div_ceil(self.runs.len()));
        let saved = self.runs.into_iter().map(|unread| Run { unread, ahead: Vec::new(), at: 0 });
        let mut runs: Vec<_> =
            saved.chain([Run { unread: 0..0, ahead: self.batch, at: 0 }]).collect();
        let mut heads = BinaryHeap::new();
        for (number, run) in runs.iter_mut().enumerate() {
            heads.extend(run.peek(&mut file, share)?.map(|entry| Reverse((entry.order(), number))));
        }
        while let Some(Reverse((_, number))) = heads.pop() {
            let run = &mut runs[number];
            take(&run.ahead[run.at])?;
            run.at += 1;
            heads.extend(run.peek(&mut file, share)?.map(|entry| Reverse((entry.order(), number))));
        }
        Ok(())
    }
}

struct Run {
    unread: Range<u64>,
    ahead: Vec<Entry>,
    at: usize,
}

impl Run {
    fn peek(&mut self, file: &mut File, share: usize) -> io::Result<Option<&Entry>> {
        if self.at == self.ahead.len() && !self.unread.is_empty() {
            let left = (self.unread.end - self.unread.start) / size_of::<Entry>() as u64;
            self.ahead.resize(left.min(share as u64) as usize, Entry::new_zeroed());
            file.seek(SeekFrom::Start(self.unread.start))?;
            file.read_exact(self.ahead.as_mut_bytes())?;
            self.unread.start += self.ahead.as_bytes().len() as u64;
            self.at = 0;
        }
        Ok(self.ahead.get(self.at))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_come_back_by_time_and_else_in_their_order() {
        let (mut random, mut spool, mut expected) =
            (fastrand::Rng::with_seed(1), Spool::default(), Vec::new());
        for number in 0..4 * BATCH as i64 + 7 {
            let time = if number < 2 * BATCH as i64 { number / 100 } else { random.i64(-5..2000) };
            spool.push(Entry { time, next_time: number, ..Entry::new_zeroed() }).unwrap();
            expected.push((time, number));
        }
        assert_eq!(spool.runs.len(), 3);
        let mut found = Vec::new();
        let keep = |entry: &Entry| {
            found.push((entry.time, entry.next_time));
            Ok(())
        };
        spool.drain(keep).unwrap();
        expected.sort_unstable();
        assert!(found == expected);
    }
}
