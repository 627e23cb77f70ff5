//! What each step does to a level. The core gives the verdicts, as it does on a device.

use core::mem::take;

use usot_codec::internal::{Clock, Rules, Runs, Sample, Sequence};
use usot_codec::pose::Timing;

use super::Level;
use super::changes::RowId;
use super::rows::Presence;
use crate::beacon::{Names, Poses, run_of};
use crate::pose::session;
use crate::pose::step::{Filed, Step, Timed};
use crate::storage::Shared;
use crate::stream::{Epoch, Refusal, Status};

/// A recording does not say what drift its user had stated, so it may be that of an RC oscillator.
const RECORDED: Timing = Timing::new().with_drift_ppm(12_000);

impl Level {
    /// Takes the next step of the source. A refusal changes no pose.
    pub fn take(&mut self, timed: &Timed) -> Result<(), Refusal> {
        let now = timed.time.as_micros() as i64;
        self.rows.changes.clear();
        if now < core::mem::replace(&mut self.source.now, now) {
            self.forget_time();
        }
        self.require_proof();
        self.rows.retire(now);
        let result = self.take_step(timed, now);
        self.require_proof();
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
        self.rows.forget();
        self.rows.clock = Clock::new();
        self.runs = Runs::new();
        self.pinger.restart();
        self.totals.clocks += 1;
    }

    pub(super) fn rules(&self, filed: Option<Filed>) -> Rules {
        let mut rules = self.rows.rules;
        if filed.is_some() {
            rules.timing = RECORDED;
        }
        rules
    }

    fn take_step(&mut self, timed: &Timed, now: i64) -> Result<(), Refusal> {
        let Timed { step, filed, .. } = timed;
        match step {
            Step::Packet(packet, absences) => {
                if self.is_own(run_of(packet.as_packet().header().epoch.session)) {
                    return Ok(());
                }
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

    /// A stream has begun a table, which has no poses yet. Only the same epoch keeps its catalog.
    pub(super) fn begin_table(&mut self, epoch: Epoch, run: u32) {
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
        self.rows.forget();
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
            self.names.current.by_index.keys().for_each(|&it| self.rows.living.mention(it.into()));
            let named =
                self.names.current.by_index.last_key_value().map_or(0, |(last, _)| last + 1);
            self.rows.changes.named.extend((0..named.max(self.rows.len() as u16)).map(RowId));
        }
    }

    pub(super) fn begin_sample(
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
