//! The core's rule of trust, for as many actors as a level turns out to have.

use alloc::vec::Vec;
use core::time::Duration;

use usot_codec::pose::parts::{Clock, Entry, Floats, Moment, Rules, Stored, Track};
use usot_codec::pose::{Doubt, Reading, SMOOTH, Smoothing, Velocity};

use crate::storage::Slot;
use crate::stream::Pose;
use crate::time::Instant;

type Row<const POSES: usize> = (Track, [Entry; POSES]);

/// A level that nobody smooths is copied eight times as fast.
#[derive(Clone, Debug)]
enum Table {
    Latest(Vec<Row<1>>),
    Smooth(Vec<Row<SMOOTH>>),
}

/// It can name the length of a history too, which Rust 1.88 does not infer from `_`.
macro_rules! either {
    ($table:expr, |$rows:ident $(, $poses:ident)?| $body:expr) => {
        match $table {
            Table::Latest($rows) => {
                $(const $poses: usize = 1;)?
                $body
            }
            Table::Smooth($rows) => {
                $(const $poses: usize = SMOOTH;)?
                $body
            }
        }
    };
}

/// By seat.
#[derive(Clone, Debug)]
pub(super) struct Tracks {
    table: Table,
    rules: Rules,
    pub(super) clock: Clock,
}

impl Tracks {
    pub(super) const fn new(patience: Duration) -> Self {
        Self { table: Table::Latest(Vec::new()), rules: Rules::new(patience), clock: Clock::new() }
    }

    pub(super) const fn set_patience(&mut self, patience: Duration) {
        self.rules.set_patience(patience);
    }

    /// The first call forgets every pose.
    pub(super) fn set_smoothing(&mut self, smoothing: Smoothing) {
        self.rules.set_smoothing(smoothing);
        if matches!(self.table, Table::Latest(_)) {
            self.table = Table::Smooth(Vec::new());
        }
    }

    pub(super) fn len(&self) -> usize {
        either!(&self.table, |rows| rows.len())
    }

    /// Says how many of them were news.
    pub(super) fn place(
        &mut self,
        poses: impl Iterator<Item = (usize, Pose)>,
        at: Moment,
    ) -> usize {
        let (rules, mut news) = (self.rules, 0);
        either!(&mut self.table, |rows, POSES| for (seat, pose) in poses {
            let (track, history) = row(rows, seat);
            news += usize::from(track.order() < at.order);
            track.place::<Floats, POSES>(history, &Stored::of_floats(&pose), at, &rules);
        });
        news
    }

    pub(super) fn hold(&mut self, seats: impl Iterator<Item = usize>, since: i64, at: Moment) {
        either!(&mut self.table, |rows| for seat in seats {
            if let Some((track, history)) = rows.get_mut(seat) {
                track.hold(history, since, at);
            }
        });
    }

    pub(super) fn track(&mut self, seat: usize) -> &mut Track {
        either!(&mut self.table, |rows| &mut row(rows, seat).0)
    }

    pub(super) fn each(&mut self, change: fn(&mut Track)) {
        either!(&mut self.table, |rows| rows.iter_mut().for_each(|(track, _)| change(track)));
    }

    /// The latest pose that was vouched for, and the steady time of that.
    pub(super) fn vouched(&self, seat: usize) -> Result<(i64, Pose), Doubt> {
        either!(&self.table, |rows| {
            rows.get(seat).map_or(Err(Doubt::Unknown), |(track, history)| track.vouched(history))
        })
    }

    pub(super) fn latest(&self, seat: usize, now: Instant) -> Result<Reading, Doubt> {
        either!(&self.table, |rows, POSES| {
            let (track, history) = rows.get(seat).unwrap_or(&(Slot::EMPTY, Slot::EMPTY));
            track.latest::<Floats, POSES>(history, &self.clock, &self.rules, now)
        })
    }

    pub(super) fn smooth(&self, seat: usize, now: Instant) -> Result<Reading, Doubt> {
        either!(&self.table, |rows, POSES| {
            let (track, history) = rows.get(seat).unwrap_or(&(Slot::EMPTY, Slot::EMPTY));
            track.smooth::<Floats, POSES>(history, &self.clock, &self.rules, now)
        })
    }

    pub(super) fn velocity(&self, seat: usize, now: Instant) -> Result<Velocity, Doubt> {
        either!(&self.table, |rows, POSES| {
            let (track, history) = rows.get(seat).unwrap_or(&(Slot::EMPTY, Slot::EMPTY));
            track.velocity::<Floats, POSES>(history, &self.clock, &self.rules, now)
        })
    }
}

/// The table grows to have it.
#[inline]
fn row<const POSES: usize>(rows: &mut Vec<Row<POSES>>, seat: usize) -> &mut Row<POSES> {
    if seat >= rows.len() {
        rows.resize(seat + 1, (Slot::EMPTY, Slot::EMPTY));
    }
    &mut rows[seat]
}
