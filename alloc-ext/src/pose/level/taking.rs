//! What each step does to a level. The core gives the verdicts, as it does on a device.

use alloc::vec::Vec;
use core::mem::take;

use usot_codec::internal::{Clock, Rules, Runs, Sample, Sequence, TICK_BITS, Track, Verdict};
use usot_codec::pose::Timing;

use super::Level;
use super::changes::RowId;
use super::rows::Presence;
use crate::beacon::{Entry, Names, Poses, run_of};
use crate::pose::catalog::{Actor, Catalog};
use crate::pose::session;
use crate::pose::step::{Absences, Filed, Step, Timed};
use crate::storage::Shared;
use crate::stream::{
    ActorIndex, Epoch, Header, MAX_ACTORS, Packet, PacketBuf, Pose, Record, Refusal, Status,
};

/// A recording does not say what drift its user had stated, so it may be that of an RC oscillator.
const RECORDED: Timing = Timing::new().with_drift_ppm(12_000);

const NEW_START: Verdict = Verdict::NewStart { is_same_catalog: false, follows_on: false };

impl Level {
    /// Takes the next step of the source. A refusal changes no pose.
    pub fn take(&mut self, timed: &Timed) -> Result<(), Refusal> {
        let now = timed.time.as_micros() as i64;
        self.rows.changes.clear();
        if now < core::mem::replace(&mut self.source.now, now) {
            self.forget_time();
        }
        let result = self.take_step(timed, now);
        if self.rows.changes.is_sample && (timed.filed.is_some() || self.catalog.is_some()) {
            self.rows.clock.skip_warm_up();
        }
        let changes = &self.rows.changes;
        self.totals.samples += u64::from(changes.is_sample);
        self.totals.jumps += u64::from(changes.has_jumped);
        result
    }

    /// The caller's clock has gone back, which voids all that was timed.
    fn forget_time(&mut self) {
        self.rows.lose_all();
        self.rows.jump(Track::forget);
        self.rows.clock = Clock::new();
        self.runs = Runs::new();
        self.pinger.restart();
        self.totals.clocks += 1;
    }

    fn rules(&self, filed: Option<Filed>) -> Rules {
        let mut rules = self.rows.rules;
        if filed.is_some() {
            rules.timing = RECORDED;
        }
        rules
    }

    fn take_step(&mut self, timed: &Timed, now: i64) -> Result<(), Refusal> {
        let Timed { step, filed, .. } = timed;
        match step {
            Step::Packet(packet, _)
                if self.is_own(run_of(packet.as_packet().header().epoch.session)) => {}
            Step::Packet(packet, absences) => {
                let result = self.take_packet(packet, absences, *filed, now);
                self.stats.rejected += u64::from(result.is_err());
                return result;
            }
            Step::Poses(payload) => {
                if let Ok(poses) = Poses::parse(payload)
                    && !self.is_own(poses.run())
                {
                    self.take_poses(&poses, timed, now);
                }
            }
            Step::Names(payload) => {
                if let Ok(names) = Names::parse(payload)
                    && !self.is_own(names.run())
                {
                    self.take_names(&names, filed.is_none(), now);
                }
            }
            Step::Answer(payload) => self.take_answer(payload, now),
            Step::Catalog(epoch, catalog) => {
                return self.take_catalog(*epoch, catalog, *filed, now);
            }
            Step::Stale => self.invalidate(),
            Step::Damage => self.sequence.disturb(),
            Step::Reconnect => self.source.has_reconnected = true,
            Step::Restart | Step::Lap => {
                self.stats.restarts += u64::from(matches!(step, Step::Restart));
                self.sequence = Sequence::new();
                self.runs = Runs::new();
                self.source.is_restarting = true;
            }
            Step::Opening => {}
        }
        Ok(())
    }

    /// Makes a live table stale, as a [`Step::Stale`] does.
    pub fn invalidate(&mut self) {
        self.sequence.invalidate();
        self.source.is_reset = true;
        self.rows.lose_all();
        if self.status == Status::Live {
            self.status = Status::Stale;
        }
    }

    fn take_catalog(
        &mut self,
        epoch: Epoch,
        catalog: &Shared<Catalog>,
        filed: Option<Filed>,
        now: i64,
    ) -> Result<(), Refusal> {
        if catalog.actors.len() > MAX_ACTORS || !catalog.actors.iter().all(Actor::is_finite) {
            self.invalidate();
            return Err(Refusal::NoCatalog);
        }
        let last = self.catalog.replace(catalog.clone());
        let is_restart = take(&mut self.source.is_restarting);
        if last.is_none() || self.epoch.is_none_or(|last| last.session != epoch.session) {
            self.rows.lose_all();
        }
        let reassignment = Shared::make_mut(&mut self.roster).assign(catalog);
        let is_reindexed = reassignment.has_renamed || last.is_none() && self.totals.samples > 0;
        let is_new_clock = last.is_none() || is_restart;
        let is_rebuilt = last.is_some_and(|last| {
            (last.world_kind, &last.map_path) == (catalog.world_kind, &catalog.map_path)
        });
        if !is_rebuilt || is_restart || is_reindexed || reassignment.has_replaced {
            self.rows.jump(Track::forget);
        }
        self.totals.reindexings += u64::from(is_reindexed);
        self.totals.namings += 1;
        self.stats.catalogs += 1;
        self.sequence = Sequence::of_catalog(epoch);
        self.runs = Runs::new();
        self.header.clocks.world_seconds = catalog.world_seconds;
        self.header.actors_sampled = catalog.actors.len() as u32;

        self.names.switch_to(None);
        self.source.is_shift_checked = false;

        // A catalog has no time of its own. It is the reply to a call that has just been made.
        let (time, verdict) = match (filed, is_new_clock) {
            (Some(Filed::Sample(time)), true) => (time, NEW_START),
            (Some(Filed::Sample(time)), false) => (time, Verdict::NewCatalog),
            (_, true) => (now, NEW_START),
            (_, false) => (self.rows.clock.sender_time(now), Verdict::NewCatalog),
        };
        let sample = self.sample(verdict, time, filed, now).expect("both verdicts give one");
        self.begin_sample(epoch, sample, sample.time, None);
        self.source.sender_clock = None;
        self.list(catalog, sample);
        let mut listed = self.rows.changes.moved.clone();
        listed.sort_unstable();
        self.listed = Some((now, listed));
        Ok(())
    }

    /// Gives a catalog's poses. One that the actor was known to have is no move.
    fn list(&mut self, catalog: &Catalog, sample: Sample) {
        self.rows.grow(self.roster.len());
        for row in (0..self.rows.len()).filter(|&row| self.roster.index(row).is_none()) {
            self.rows.withdraw(row, sample);
            self.rows.presence[row] = Presence::Absent;
        }
        let rows = self.roster.rows.iter().copied().map(RowId);
        let poses = rows.clone().zip(catalog.actors.iter().map(|actor| actor.pose));
        let moved = poses.clone().filter(|(row, pose)| !self.is_known_at(*row, pose));
        let moved = moved.map(|(row, _)| row).collect();
        self.rows.give(poses, sample);
        self.rows.changes.moved = moved;
        self.rows.changes.named.extend(rows);
    }

    fn is_known_at(&self, row: RowId, pose: &Pose) -> bool {
        let row = usize::from(row);
        self.rows.presence[row] == Presence::Known && self.rows.last_pose(row) == *pose
    }

    fn take_packet(
        &mut self,
        owned: &PacketBuf,
        absences: &Absences,
        filed: Option<Filed>,
        now: i64,
    ) -> Result<(), Refusal> {
        let packet = &owned.as_packet();
        let header = packet.header();
        // Damage that the decoder cannot see looks like this.
        let end = self.check_indices(packet).inspect_err(|_| self.sequence.disturb())?;
        let mut verdict = self.sequence.judge(&header, now);
        let is_stray = |verdict| matches!(verdict, Verdict::Stray { .. });
        if !header.flags.is_reset() && take(&mut self.source.has_reconnected) && is_stray(verdict) {
            self.sequence = Sequence::new();
            verdict = self.sequence.judge(&header, now);
        }
        if !verdict.keeps_strays() && !self.strays.is_empty() {
            self.strays.clear();
        }
        let time = self.time_of(&header, verdict, filed, now);
        let Some(sample) = self.sample(verdict, time, filed, now) else {
            if verdict == Verdict::Reset {
                self.stats.resets += 1;
                self.invalidate();
            } else if !header.flags.is_reset() {
                self.strays.extend(packet.records().iter().map(|it| (it.index(), it.pose())));
                return Err(self.sequence.refusal(&header));
            }
            return Ok(());
        };

        if verdict.voids_poses() {
            self.begin_table(header.epoch, run_of(header.epoch.session));
        } else if header.epoch == self.header.epoch && header.sequence > self.header.sequence {
            let missed = header.sequence - self.header.sequence - 1;
            self.stats.sequence_gaps += u64::from(missed > 0);
            self.stats.missed_packets = self.stats.missed_packets.saturating_add(missed);
        }
        self.begin_sample(header.epoch, sample, Sequence::reading(&header), None);
        self.header = header;
        self.source.sender_clock = Some(header.clocks.monotonic_ms);
        self.stats.packets += 1;
        self.stats.records += packet.records().len() as u64;

        let is_plain =
            self.catalog.is_none() && self.strays.is_empty() && absences.withdrawn.is_empty();
        if is_plain && self.rows.give_all(owned, sample) {
            return Ok(());
        }
        let repeated = self.repeated_from_catalog(packet, now);
        self.give(packet.records(), end, sample);
        if !self.strays.is_empty() {
            let kept = take(&mut self.strays).into_iter();
            let kept = kept.filter(|(index, _)| absences.doubted.binary_search(index).is_err());
            let kept: Vec<_> = kept.map(|(index, pose)| Record::new(index, pose)).collect();
            self.give(&kept, kept.last().map_or(0, |it| usize::from(it.index()) + 1), sample);
        }
        if self.rows.changes.moved.len() < self.rows.len() || !absences.withdrawn.is_empty() {
            self.keep_the_others(absences, sample);
        }
        if !repeated.is_empty() {
            self.rows.changes.moved.retain(|row| repeated.binary_search(row).is_err());
        }
        Ok(())
    }

    /// Gives one more than the highest index.
    fn check_indices(&self, packet: &Packet<'_>) -> Result<usize, Refusal> {
        let indices = packet.records().iter().map(Record::index);
        let mut highest = indices.clone().next_back();
        if !packet.is_ascending() {
            let mut sorted: Vec<_> = indices.collect();
            sorted.sort_unstable();
            if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
                return Err(Refusal::IndexTwice(pair[0]));
            }
            highest = sorted.pop();
        }
        let Some(highest) = highest else { return Ok(0) };
        let is_of_catalog = self.catalog.is_some() && self.epoch == Some(packet.header().epoch);
        if is_of_catalog && usize::from(highest) >= self.roster.rows.len() {
            return Err(Refusal::IndexOutOfRange(highest));
        }
        Ok(usize::from(highest) + 1)
    }

    /// The sender's time of a packet.
    fn time_of(
        &mut self,
        header: &Header,
        verdict: Verdict,
        filed: Option<Filed>,
        now: i64,
    ) -> i64 {
        let reading = Sequence::reading(header);
        match (filed, verdict) {
            (Some(Filed::Sample(time)), _) => return time,
            (Some(_), _) => return self.rows.clock.latest(),
            (None, Verdict::NewStart { .. }) => self.source.shift = 0,
            (None, Verdict::Next { .. })
                if self.catalog.is_some() && !self.source.is_shift_checked =>
            {
                // A new catalog shows that the editor is there now, whatever became of its clock.
                let prompt = self.rows.clock.sender_time(now) - reading;
                let half_patience = self.rows.rules.patience() / 2;
                if (prompt - self.source.shift).abs() > half_patience {
                    self.source.shift = prompt;
                }
                self.source.is_shift_checked = true;
            }
            _ => {}
        }
        reading + self.source.shift
    }

    fn sample(
        &mut self,
        verdict: Verdict,
        time: i64,
        filed: Option<Filed>,
        now: i64,
    ) -> Option<Sample> {
        let rules = self.rules(filed);
        if matches!(verdict, Verdict::NewStart { .. }) {
            self.totals.clocks += u64::from(filed.is_none());
            self.runs = Runs::new();
            self.pinger.hurry();
        }
        let sample = Sample::of_packet(verdict, time, &mut self.rows.clock, now, &rules)?;
        self.source.has_packets = true;
        Some(sample)
    }

    /// A catalog and a packet of one instant are one sample of each actor. Sorted.
    fn repeated_from_catalog(&mut self, packet: &Packet<'_>, now: i64) -> Vec<RowId> {
        let Some((_, listed)) = self.listed.take().filter(|&(time, _)| time == now) else {
            return Vec::new();
        };
        let rows =
            packet.records().iter().filter_map(|it| Some((self.row_of(it.index())?, it.pose())));
        let repeated = rows.filter(|(row, pose)| {
            listed.binary_search(row).is_ok() && self.is_known_at(*row, pose)
        });
        let mut repeated: Vec<_> = repeated.map(|(row, _)| row).collect();
        repeated.sort_unstable();
        repeated
    }

    /// `end` is one more than the highest index.
    fn give(&mut self, records: &[Record], end: usize, sample: Sample) {
        if self.catalog.is_some() {
            let rows = &self.roster.rows;
            let row_and_pose =
                |it: &Record| Some((RowId(*rows.get(usize::from(it.index()))?), it.pose()));
            self.rows.give(records.iter().filter_map(row_and_pose), sample);
        } else {
            self.rows.grow(end);
            self.rows.give(records.iter().map(|it| (RowId(it.index().0), it.pose())), sample);
        }
    }

    /// A packet calls every actor still that it neither gives nor leaves out.
    fn keep_the_others(&mut self, absences: &Absences, sample: Sample) {
        for &index in &absences.withdrawn {
            self.rows.withdraw(index.into(), sample);
        }
        let mut next = 0;
        for doubted in absences.doubted.iter().copied().map(usize::from) {
            self.rows.keep_still(next..doubted, sample);
            next = doubted + 1;
        }
        self.rows.keep_still(next..MAX_ACTORS, sample);
        self.rows.lose_lagging();
    }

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
        let admitted = self.runs.admit(poses.run(), false, clock, now);
        let (verdict, sample) = self.runs.place(poses, ticks, time, clock, now, &rules);
        (if admitted.voids_poses() { admitted } else { verdict }, sample)
    }

    fn take_poses(&mut self, poses: &Poses<'_>, timed: &Timed, now: i64) {
        let (verdict, sample) = self.judge_poses(poses, timed, now);
        self.stats.foreign_frames += u64::from(self.runs.run() != Some(poses.run()));
        let epoch = session::of_beacon(poses.run());
        if verdict.voids_poses() || sample.is_some() && self.epoch != Some(epoch) {
            self.begin_run(poses.run(), timed.filed.is_none());
        } else if verdict == Verdict::Jump {
            self.rows.jump(Track::jump);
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

    fn take_names(&mut self, names: &Names<'_>, is_live: bool, now: i64) {
        let learnt = self.names.learn(names);
        self.totals.namings += u64::from(!learnt.is_empty());
        self.rows.changes.named.extend(learnt.into_iter().map(RowId));
        if !is_live {
            return;
        }
        // A link's names are believed only behind a packet of their session. Those of a sender that
        // has gone over to the beacon wait for its poses.
        if !self.source.has_packets {
            let claims = self.claims(names.run(), false, now);
            if self.runs.admit(names.run(), claims, &mut self.rows.clock, now).voids_poses()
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

    /// A stream has begun a table, which has no poses yet. Only the same epoch keeps its catalog.
    fn begin_table(&mut self, epoch: Epoch, run: u32) {
        let last = self.epoch.replace(epoch);
        let is_announced = take(&mut self.source.is_restarting);
        let is_restart = match last {
            Some(last) if self.source.has_frames_to_come.is_some() => {
                last != epoch || self.rows.presence.contains(&Presence::Known)
            }
            _ => last == Some(epoch),
        };
        self.stats.restarts += u64::from(is_restart && !is_announced);
        self.source.began = None;
        self.listed = None;
        self.rows.lose_all();
        self.rows.jump(Track::forget);
        self.rows.presence.fill(Presence::Absent);
        if last == Some(epoch) {
            return;
        }

        let first = *self.source.first_epoch.get_or_insert(last.unwrap_or(epoch));
        self.source.is_reindexed = !session::have_same_indices(first, epoch);
        let is_kept = self.source.has_stable_indices
            || last.is_none_or(|last| session::have_same_indices(last, epoch));
        self.totals.reindexings += u64::from(!is_kept || self.catalog.is_some());
        self.totals.namings += 1;
        self.header.actors_sampled = 0;
        self.roster = Shared::default();
        self.catalog = None;
        if !self.names.is_current(run) {
            self.names.switch_to(Some(run));
            let named =
                self.names.current.by_index.last_key_value().map_or(0, |(last, _)| last + 1);
            self.rows.changes.named.extend((0..named.max(self.rows.len() as u16)).map(RowId));
        }
    }

    fn begin_sample(
        &mut self,
        epoch: Epoch,
        sample: Sample,
        reading: i64,
        has_frames_to_come: Option<bool>,
    ) {
        self.status = Status::Live;
        self.source.began.get_or_insert(sample.time);
        self.epoch = Some(epoch);
        self.source.is_reset = false;
        self.source.has_frames_to_come = has_frames_to_come;
        self.source.origin.get_or_insert(reading - sample.time);
        self.rows.changes.is_sample = true;
    }
}
