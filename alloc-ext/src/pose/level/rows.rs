//! The core's tracks, for as many actors as a level turns out to have.

use alloc::vec::Vec;
use core::mem::{replace, take};
use core::ops::Range;
use core::time::Duration;

use usot_codec::internal::{Clock, Floats, Keyframe, Rules, Sample, Stored, Track, Update};
use usot_codec::pose::{Doubt, Reading, SMOOTH, Smoothing, Velocity};

use super::changes::{Changes, RowId};
use super::living::Living;
use crate::storage::Slot;
use crate::stream::{PacketBuf, Pose, Record};
use crate::time::Instant;

type Tracked<const POSES: usize> = (Track, [Keyframe; POSES]);

/// A level that nobody smooths takes an eighth of the memory.
#[derive(Clone, Debug)]
enum Tracks {
    Latest(Vec<Tracked<0>>),
    Smooth(Vec<Tracked<SMOOTH>>),
}

/// It can name the length of a history too, which Rust 1.88 does not infer from `_`.
macro_rules! either {
    ($tracks:expr, |$rows:ident $(, $poses:ident)?| $body:expr) => {
        match $tracks {
            Tracks::Latest($rows) => {
                $(const $poses: usize = 0;)?
                $body
            }
            Tracks::Smooth($rows) => {
                $(const $poses: usize = SMOOTH;)?
                $body
            }
        }
    };
}

/// The same for one row, as it is with the [`Whole`] packets.
macro_rules! read {
    ($self:ident, $row:ident, |$track:ident, $history:ident $(, $poses:ident)?| $body:expr) => {
        match $self.after_whole($row) {
            Some((ref $track, ref $history)) => {
                $(const $poses: usize = 0;)?
                $body
            }
            None => either!(&$self.tracks, |rows $(, $poses)?| {
                let ($track, $history) = rows.get($row).unwrap_or(&(Slot::EMPTY, Slot::EMPTY));
                $body
            }),
        }
    };
}

/// The latest of a series of packets that each gave every row. It is put into the tracks only when
/// something else comes, since the next such packet would overwrite it all.
#[derive(Clone, Debug)]
struct Whole {
    packet: PacketBuf,
    sample: Sample,
    /// The sample before it, unless the tracks have this packet.
    before: Option<Sample>,
}

impl Whole {
    fn apply(&self, (track, history): &mut Tracked<0>, record: &Record, rules: &Rules) {
        if let Some(before) = self.before {
            let pose = Stored::of_floats(&record.pose());
            track.take::<Floats, 0>(
                history,
                Update::Still,
                &Sample { still_since: 0, ..before },
                rules,
            );
            track.take::<Floats, 0>(history, Update::Given(&pose), &self.sample, rules);
        }
    }
}

/// What the changes have said of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Presence {
    /// It has had no pose in the current table.
    Absent,
    Lost,
    Known,
}

#[derive(Clone, Debug)]
pub(super) struct Rows {
    tracks: Tracks,
    whole: Option<Whole>,
    pub(super) presence: Vec<Presence>,
    pub(super) living: Living,
    pub(super) rules: Rules,
    pub(super) clock: Clock,
    pub(super) changes: Changes,
}

impl Rows {
    pub(super) fn new(patience: Duration) -> Self {
        Self {
            tracks: Tracks::Latest(Vec::new()),
            whole: None,
            presence: Vec::new(),
            living: Living::default(),
            rules: Rules::new(patience),
            clock: Clock::new(),
            changes: Changes::default(),
        }
    }

    /// The first call forgets every pose.
    pub(super) fn set_smoothing(&mut self, smoothing: Smoothing) {
        self.rules.smoothing = smoothing;
        if matches!(self.tracks, Tracks::Latest(_)) {
            self.tracks = Tracks::Smooth(Vec::new());
            self.whole = None;
            self.presence.clear();
        }
    }

    pub(super) const fn len(&self) -> usize {
        self.presence.len()
    }

    pub(super) fn grow(&mut self, len: usize) {
        if len > self.len() {
            self.settle();
            self.presence.resize(len, Presence::Absent);
            either!(&mut self.tracks, |rows| rows.resize(len, (Slot::EMPTY, Slot::EMPTY)));
        }
    }

    /// Takes a packet if it gives every row, in order. Says whether it did.
    pub(super) fn give_all(&mut self, packet: &PacketBuf, sample: Sample) -> bool {
        let (records, is_ascending) =
            (packet.as_packet().records(), packet.as_packet().is_ascending());
        let end = records.last().map_or(0, |last| usize::from(last.index()) + 1);
        if !is_ascending
            || end != records.len()
            || end != self.len()
            || matches!(self.tracks, Tracks::Smooth(_))
        {
            return false;
        }
        let leads_here = |last: &Sample| {
            last.order < sample.order && sample.time - last.time <= self.rules.patience()
        };
        let before = self.whole.as_ref().map(|whole| whole.sample).filter(leads_here);
        if before.is_some() {
            self.changes.all_moved = end as u16;
        } else {
            self.give(records.iter().map(|it| (RowId(it.index().0), it.pose())), sample);
        }
        self.whole = Some(Whole { packet: packet.clone(), sample, before });
        true
    }

    fn settle(&mut self) {
        if let (Some(whole), Tracks::Latest(rows)) = (self.whole.take(), &mut self.tracks) {
            let records = whole.packet.as_packet().records();
            rows.iter_mut().zip(records).for_each(|(row, it)| whole.apply(row, it, &self.rules));
        }
    }

    #[inline]
    fn after_whole(&self, row: usize) -> Option<Tracked<0>> {
        let (Some(whole), Tracks::Latest(rows)) = (&self.whole, &self.tracks) else { return None };
        let mut tracked = *rows.get(row)?;
        whole.apply(&mut tracked, &whole.packet.as_packet().records()[row], &self.rules);
        Some(tracked)
    }

    /// Gives poses to rows that exist. One from before what is known of its actor is no move.
    #[inline]
    pub(super) fn give(&mut self, poses: impl Iterator<Item = (RowId, Pose)>, sample: Sample) {
        self.settle();
        let (rules, presence) = (self.rules, &mut self.presence[..]);
        either!(&mut self.tracks, |rows, POSES| {
            let rows = &mut rows[..presence.len()];
            poses.for_each(|(row, pose)| {
                let (track, history) = &mut rows[usize::from(row)];
                if track.order() < sample.order {
                    let pose = Stored::of_floats(&pose);
                    track.take::<Floats, POSES>(history, Update::Given(&pose), &sample, &rules);
                    if replace(&mut presence[usize::from(row)], Presence::Known) != Presence::Known
                    {
                        self.living.insert(row.into());
                    }
                    self.changes.moved.push(row);
                }
            });
        });
    }

    /// Says whether that leaves no known row behind.
    pub(super) fn keep_still(&mut self, range: Range<usize>, sample: Sample) -> bool {
        self.settle();
        let mut has_all = true;
        either!(&mut self.tracks, |rows, POSES| {
            for row in self.living.spans(range.start..range.end.min(rows.len())).flatten() {
                let ((track, history), presence) = (&mut rows[row], &mut self.presence[row]);
                if track.order() >= sample.order {
                    continue;
                }
                if !track.take::<Floats, POSES>(history, Update::Still, &sample, &self.rules) {
                    has_all &= *presence != Presence::Known;
                } else if *presence == Presence::Lost && track.vouched().is_ok() {
                    *presence = Presence::Known;
                    self.changes.moved.push(RowId(row as u16));
                }
            }
        });
        has_all
    }

    pub(super) fn withdraw(&mut self, row: usize, sample: Sample) {
        self.settle();
        self.grow(row + 1);
        self.living.mention(row);
        either!(&mut self.tracks, |rows, POSES| {
            let (track, history) = &mut rows[row];
            track.take::<Floats, POSES>(history, Update::Withdrawn, &sample, &self.rules);
        });
        if self.vouched(row).is_err() {
            self.lose(row);
        }
    }

    /// Withdraws every actor that `sample` has not given.
    pub(super) fn withdraw_the_others(&mut self, sample: Sample) {
        let is_other = |&row: &usize| self.order(row).is_some_and(|order| order < sample.order);
        for row in Vec::from_iter(self.living.iter().filter(is_other)) {
            self.withdraw(row, sample);
        }
    }

    /// Stops looking at the rows of actors that have left, if it is time to.
    pub(super) fn retire(&mut self, now: i64) {
        if self.living.is_term_over(now) {
            let has_pose =
                |row| self.vouched(row).is_ok() || self.presence.get(row) == Some(&Presence::Known);
            self.living = self.living.next_term(now, has_pose);
        }
    }

    /// Loses the actors that no sample has vouched for within the patience.
    pub(super) fn lose_lagging(&mut self) {
        let oldest = self.clock.latest() - self.rules.patience();
        self.lose_each(|rows, row| rows.vouched(row).is_ok_and(|it| it < oldest));
    }

    pub(super) fn lose_all(&mut self) {
        self.settle();
        self.lose_each(|_, _| true);
    }

    fn lose_each(&mut self, is_lost: impl Fn(&Self, usize) -> bool) {
        let rows = self.living.spans(0..self.len()).flatten();
        let lost = rows.filter(|&row| self.presence[row] == Presence::Known && is_lost(self, row));
        Vec::from_iter(lost).into_iter().for_each(|row| self.lose(row));
    }

    fn lose(&mut self, row: usize) {
        if self.presence[row] == Presence::Known {
            self.presence[row] = Presence::Lost;
            self.changes.lost.push(RowId(row as u16));
        }
    }

    /// No actor travels to its next pose.
    pub(super) fn jump(&mut self) {
        self.settle();
        self.changes.has_jumped = true;
        either!(&mut self.tracks, |rows| rows.iter_mut().for_each(|(track, _)| track.jump()));
    }

    /// The same, and its last is void too.
    pub(super) fn forget(&mut self) {
        self.settle();
        self.changes.has_jumped = true;
        let (all, has_retired) = (0..self.len(), take(&mut self.living.has_retired));
        let spans = self.living.spans(all.clone()).chain(has_retired.then_some(all));
        either!(&mut self.tracks, |rows| spans.flatten().for_each(|row| rows[row].0.forget()));
    }

    /// The sender's time at which the row's pose was last vouched for.
    #[inline]
    pub(super) fn vouched(&self, row: usize) -> Result<i64, Doubt> {
        read!(self, row, |track, _history| track.vouched())
    }

    /// Of the latest sample that vouched for the row's pose.
    pub(super) fn order(&self, row: usize) -> Option<i64> {
        read!(self, row, |track, _history| track.vouched().ok().map(|_| track.order()))
    }

    #[inline]
    pub(super) fn last_pose(&self, row: usize) -> Pose {
        read!(self, row, |track, _history| track.last_pose())
    }

    pub(super) fn latest(&self, row: usize, now: Instant) -> Result<Reading, Doubt> {
        read!(self, row, |track, _history| track.latest::<Floats>(&self.clock, &self.rules, now))
    }

    pub(super) fn smooth(&self, row: usize, now: Instant) -> Result<Reading, Doubt> {
        self.latest(row, now)?;
        read!(self, row, |track, history, POSES| {
            track.smooth::<Floats, POSES>(history, &self.clock, &self.rules, now)
        })
    }

    pub(super) fn velocity(&self, row: usize, now: Instant) -> Result<Velocity, Doubt> {
        self.latest(row, now)?;
        read!(self, row, |track, history, POSES| {
            track.velocity::<Floats, POSES>(history, &self.clock, &self.rules, now)
        })
    }
}
