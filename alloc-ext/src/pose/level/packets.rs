//! What a catalog or a packet does to a level.

use alloc::vec::Vec;
use core::mem::take;

use usot_codec::internal::{Runs, Sample, Sequence, Verdict};

use super::Level;
use super::changes::RowId;
use super::rows::Presence;
use crate::beacon::run_of;
use crate::pose::catalog::{Actor, Catalog};
use crate::pose::step::{Absences, Filed};
use crate::storage::Shared;
use crate::stream::{Epoch, Header, MAX_ACTORS, Packet, PacketBuf, Pose, Record, Refusal};

const NEW_START: Verdict = Verdict::NewStart { is_same_catalog: false, follows_on: false };

impl Level {
    pub(super) fn take_catalog(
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
        let is_reindexed = last.is_none() && self.totals.samples > 0;
        let is_new_clock = last.is_none() || is_restart;
        let is_rebuilt = last.is_some_and(|last| {
            (last.world_kind, &last.map_path) == (catalog.world_kind, &catalog.map_path)
        });
        if !is_rebuilt || is_restart || is_reindexed || reassignment.has_replaced {
            self.rows.forget();
        }
        self.totals.reindexings += u64::from(is_reindexed || reassignment.has_renamed);
        self.totals.namings += 1;
        self.stats.catalogs += 1;
        self.sequence = Sequence::of_catalog(epoch);
        self.runs = Runs::new();
        self.header.clocks.world_seconds = catalog.world_seconds;
        self.header.actors_sampled = catalog.actors.len() as u32;

        self.names.switch_to(None);
        self.source.is_shift_checked = false;

        // A catalog has no time of its own. Its step has that of its call.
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
        let presence = &self.rows.presence;
        let has_left = |&row: &usize| {
            self.roster.index(row).is_none()
                && presence.get(row).is_some_and(|it| *it != Presence::Absent)
        };
        for row in Vec::from_iter(self.rows.living.iter().filter(has_left)) {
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

    pub(super) fn take_packet(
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
        if verdict == Verdict::Fewer {
            self.rows.withdraw_the_others(sample);
        } else if self.rows.changes.moved.len() < self.rows.len() || !absences.withdrawn.is_empty()
        {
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
                // It was sampled between its catalog and its arrival, whatever became of the editor's clock.
                let earliest = self.rows.clock.latest() - reading;
                let prompt = self.rows.clock.sender_time(now) - reading;
                let half_patience = self.rows.rules.patience() / 2;
                if !(earliest - half_patience..=prompt + half_patience).contains(&self.source.shift)
                {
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
        if !self.rows.keep_still(next..MAX_ACTORS, sample) || next > 0 {
            self.rows.lose_lagging();
        }
    }
}
