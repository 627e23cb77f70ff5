//! What each step does to a level. The core gives the verdicts, as it does on a device.

use alloc::vec::Vec;
use core::mem::take;

use usot_codec::internal::{Runs, Sample, Sequence, TICK_BITS, Track, Verdict};

use super::Level;
use super::changes::RowId;
use super::names::RunNames;
use super::rows::Presence;
use crate::beacon::{Entry, Names, Poses, run_of};
use crate::pose::catalog::{Actor, Catalog};
use crate::pose::session;
use crate::pose::step::{Absences, Shared, Step, Timed};
use crate::stream::{ActorIndex, Epoch, Header, MAX_ACTORS, Packet, Pose, Record, Refusal, Status};

impl Level {
    /// Takes the next step of the source. A refusal changes no pose.
    pub fn take(&mut self, timed: &Timed) -> Result<(), Refusal> {
        let now = timed.time.as_micros() as i64;
        self.rows.changes.clear();
        let result = self.take_step(&timed.step, now);
        let changes = &self.rows.changes;
        self.totals.samples += u64::from(changes.is_sample);
        self.totals.jumps += u64::from(changes.has_jumped);
        result
    }

    fn take_step(&mut self, step: &Step, now: i64) -> Result<(), Refusal> {
        match step {
            Step::Packet(packet, absences) => {
                let result = self.take_packet(&packet.as_packet(), absences, now);
                self.stats.rejected += u64::from(result.is_err());
                return result;
            }
            Step::Poses(payload) => {
                return Poses::parse(payload).map_or(Ok(()), |poses| self.take_poses(&poses, now));
            }
            Step::Names(payload) => {
                if let Ok(names) = Names::parse(payload) {
                    self.take_names(&names, now);
                }
            }
            Step::Catalog(epoch, catalog) => return self.take_catalog(*epoch, catalog, now),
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
        let is_rebuilt = last.is_some_and(|last| {
            (last.world_kind, &last.map_path) == (catalog.world_kind, &catalog.map_path)
        });
        if !is_rebuilt || is_restart || is_reindexed || reassignment.has_replaced {
            self.rows.jump(Track::forget);
        }
        if is_restart {
            self.source.timed_session = None;
        }
        self.totals.reindexings += u64::from(is_reindexed);
        self.totals.namings += 1;
        self.stats.catalogs += 1;
        self.sequence = Sequence::of_catalog(epoch);
        self.runs = Runs::new();
        self.header.clocks.world_seconds = catalog.world_seconds;
        self.header.actors_sampled = catalog.actors.len() as u32;

        let sample = Sample::of_catalog(&mut self.rows.clock, now);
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
        packet: &Packet<'_>,
        absences: &Absences,
        now: i64,
    ) -> Result<(), Refusal> {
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
        let Some(sample) = self.sample_packet(&header, verdict, now) else {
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
            self.begin_table(header.epoch, run_of(header.epoch.session), sample.time);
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

    fn sample_packet(&mut self, header: &Header, verdict: Verdict, now: i64) -> Option<Sample> {
        let reading = Sequence::reading(header);
        let session = Some(header.epoch.session);
        let is_new_clock =
            matches!(verdict, Verdict::Next { .. }) && self.source.timed_session != session;
        let sample = if is_new_clock {
            // The packets behind a catalog go on from its poses, on a clock that it did not show.
            let new_start = Verdict::NewStart { is_same_catalog: true, follows_on: true };
            let sample = Sample::of_packet(new_start, reading, &mut self.rows.clock, now)?;
            let follows_on = verdict == Verdict::Next { follows_on: true };
            Sample { still_since: sample.order - i64::from(follows_on), ..sample }
        } else {
            Sample::of_packet(verdict, reading, &mut self.rows.clock, now)?
        };
        self.source.timed_session = session;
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

    fn take_poses(&mut self, poses: &Poses<'_>, now: i64) -> Result<(), Refusal> {
        let (verdict, ticks) = self.runs.judge(poses, now);
        let Some(sample) = Sample::of_frame(verdict, poses, ticks, &mut self.rows.clock, now)
        else {
            let is_followed = self.runs.run() == Some(poses.run());
            return if is_followed { Ok(()) } else { Err(Refusal::WrongSession) };
        };
        let epoch = session::of_beacon(poses.run());
        if verdict.voids_poses() {
            self.sequence = Sequence::new();
            self.source.timed_session = None;
            self.begin_table(epoch, poses.run(), sample.time);
        } else if verdict == Verdict::Jump {
            self.rows.jump(Track::jump);
        }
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
        Ok(())
    }

    fn take_names(&mut self, names: &Names<'_>, now: i64) {
        let is_of_packets = self.source.timed_session.is_some();
        if !is_of_packets
            && self.runs.judge_names(names.run(), now).voids_poses()
            && self.epoch.is_some()
        {
            self.begin_table(
                session::of_beacon(names.run()),
                names.run(),
                self.rows.clock.latest(),
            );
        }
        let is_current =
            self.catalog.is_none() && self.epoch.is_some() && self.names[0].run == names.run();
        let which = usize::from(!is_current);
        if !self.names[which].would_learn(names) {
            return;
        }
        let known = &mut Shared::make_mut(&mut self.names)[which];
        if known.run != names.run() {
            *known = RunNames::of(names.run());
        }
        let learnt = known.learn(names);
        if is_current && !learnt.is_empty() {
            self.totals.namings += 1;
            self.rows.changes.named.extend(learnt.into_iter().map(RowId));
        }
    }

    /// A stream has begun a table, which has no poses yet. Only the same epoch keeps its catalog.
    fn begin_table(&mut self, epoch: Epoch, run: u32, time: i64) {
        let last = self.epoch.replace(epoch);
        let is_announced = take(&mut self.source.is_restarting);
        let is_restart = match last {
            Some(last) if self.source.has_frames_to_come.is_some() => {
                last != epoch || self.rows.presence.contains(&Presence::Known)
            }
            _ => last == Some(epoch),
        };
        self.stats.restarts += u64::from(is_restart && !is_announced);
        self.source.began = time;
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
        if self.catalog.take().is_some() || self.names[0].run != run {
            let [current, other] = Shared::make_mut(&mut self.names);
            *current = if other.run == run { take(other) } else { RunNames::of(run) };
            let named = current.by_index.last_key_value().map_or(0, |(last, _)| last + 1);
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
        self.epoch = Some(epoch);
        self.source.is_reset = false;
        self.source.has_frames_to_come = has_frames_to_come;
        self.source.origin.get_or_insert(reading - sample.time);
        self.rows.changes.is_sample = true;
    }
}
