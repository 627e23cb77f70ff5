//! What a frame of poses or of names does to a level.

use alloc::vec::Vec;

use usot_codec::internal::{Admission, Sample, Sequence, TICK_BITS, Verdict};

use super::Level;
use super::changes::RowId;
use crate::beacon::{Entry, Names, Poses};
use crate::pose::session;
use crate::pose::step::{Filed, Timed};
use crate::stream::ActorIndex;

impl Level {
    /// A timeline has judged the frames of a file, with the benefit of hindsight.
    fn judge_poses(
        &mut self,
        poses: &Poses<'_>,
        timed: &Timed,
        now: i64,
    ) -> (Verdict, Option<Sample>) {
        let rules = self.rules(timed.filed);
        let claims = self.claims(poses.run(), true, now);
        let (clock, ticks) = (&mut self.rows.clock, timed.reading >> TICK_BITS);
        let time = match timed.filed {
            None => return self.runs.judge(poses, claims, clock, now, &rules),
            Some(Filed::Stray) => return (Verdict::Stray { follows_on: false }, None),
            Some(Filed::Sample(time)) => time,
            Some(Filed::Earlier) => clock.latest() - ((clock.order() - ticks) << TICK_BITS),
        };
        let admitted = self.runs.admit(poses.run(), false, clock, now, &rules);
        let (verdict, sample) = self.runs.place(poses, ticks, time, clock, &rules);
        let start = Verdict::NewStart { is_same_catalog: false, follows_on: false };
        (if admitted == Admission::New { start } else { verdict }, sample)
    }

    pub(super) fn take_poses(&mut self, poses: &Poses<'_>, timed: &Timed, now: i64) {
        let (verdict, sample) = self.judge_poses(poses, timed, now);
        self.stats.foreign_frames += u64::from(self.runs.run() != Some(poses.run()));
        let epoch = session::of_beacon(poses.run());
        if verdict.voids_poses() || sample.is_some() && self.epoch != Some(epoch) {
            self.begin_run(poses.run(), timed.filed.is_none());
        } else if verdict == Verdict::Jump {
            self.rows.jump();
        }
        let Some(sample) = sample else { return };
        let ticks = sample.order;
        let is_of_latest = sample.time == self.rows.clock.latest();
        if is_of_latest {
            self.source.sender_clock = Some((ticks << TICK_BITS) as f64 / 1e3);
        }
        let was_open = self.source.has_frames_to_come == Some(true);
        let has_frames_to_come = !poses.is_last() && (is_of_latest || was_open);
        self.begin_sample(epoch, sample, ticks << TICK_BITS, Some(has_frames_to_come));

        let mut next = usize::from(poses.range().start);
        let mut given = Vec::new();
        self.rows.grow(poses.range().end.into());
        for (index @ ActorIndex(row), entry) in poses.entries() {
            self.rows.keep_still(next..index.into(), sample);
            next = usize::from(index) + 1;
            match entry {
                Entry::Pose(pose) => given.push((RowId(row), pose)),
                Entry::Withdrawn => self.rows.withdraw(index.into(), sample),
                Entry::Skipped => {}
            }
        }
        self.rows.keep_still(next..poses.range().end.into(), sample);
        let found = self.rows.changes.moved.len();
        self.rows.give(given.into_iter(), sample);
        self.stats.packets += 1;
        self.stats.records += (self.rows.changes.moved.len() - found) as u64;
        if verdict != Verdict::Earlier {
            self.rows.lose_lagging();
        }
    }

    pub(super) fn take_names(&mut self, names: &Names<'_>, is_live: bool, now: i64) {
        let learnt = self.names.learn(names);
        self.totals.namings += u64::from(!learnt.is_empty());
        if self.names.is_current(names.run()) {
            let said = names.pieces().filter(|piece| !piece.bytes.is_empty() && piece.offset == 0);
            said.for_each(|piece| self.rows.living.mention(piece.index.into()));
        }
        self.rows.changes.named.extend(learnt.into_iter().map(RowId));
        if !is_live {
            return;
        }
        // A link's names are believed only behind a packet of their session. Those of a sender that
        // has gone over to the beacon wait for its poses.
        if !self.source.has_packets {
            let claims = self.claims(names.run(), false, now);
            if self.runs.admit(names.run(), claims, &mut self.rows.clock, now, &self.rows.rules)
                == Admission::New
                && self.epoch.is_some()
            {
                self.begin_run(names.run(), true);
            }
        }
        if self.followed_run() == Some(names.run()) {
            self.rows.clock.take_names(names, now, &self.rows.rules);
        }
    }

    fn begin_run(&mut self, run: u32, is_live: bool) {
        self.sequence = Sequence::new();
        self.pinger.hurry();
        self.source.has_packets = false;
        self.totals.clocks += u64::from(is_live);
        self.begin_table(session::of_beacon(run), run);
    }
}
