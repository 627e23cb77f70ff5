//! What each step does to a level.

use alloc::borrow::ToOwned;
use alloc::string::String;
use alloc::vec::Vec;
use core::iter::once;
use core::mem::take;

use usot_codec::pose::parts::{Moment, Sequence, TICK_BITS, Track, is_loss};

use super::Level;
use crate::beacon::{Entry, Names, Poses, run_of};
use crate::editor::catalog::{Catalog, WorldKind};
use crate::pose::announced::Announced;
use crate::pose::session;
use crate::pose::step::{Shared, Step, Timed, beacon_header};
use crate::stream::{Applied, CatalogError, Epoch, Header, Packet, PacketBuf, Record, Refusal};

impl Level {
    /// Takes the next step of a [`Timeline`](crate::pose::Timeline). A refusal changes no pose.
    pub fn take(&mut self, timed: &Timed) -> Result<(), Refusal> {
        let now = timed.time.as_micros() as i64;
        self.moved.clear();
        match &timed.step {
            Step::Packet(packet) if timed.is_stray => return self.refuse(&packet.as_packet()),
            Step::Poses(_) if timed.is_stray => return Err(Refusal::WrongSession),
            Step::Packet(packet) => _ = self.take_packet(&packet.as_packet(), now)?,
            Step::Poses(payload) => {
                Poses::parse(payload).iter().for_each(|it| self.take_poses(it, timed.reading, now));
            }
            Step::Names(payload) => Names::parse(payload).iter().for_each(|it| self.take_names(it)),
            Step::Catalog(epoch, catalog) => {
                self.invalidate();
                self.take_catalog(*epoch, catalog.clone(), now).map_err(|_| Refusal::NoCatalog)?;
                // Should a later catalog be damaged, its packets can still be followed.
                self.follow();
            }
            Step::Stale => self.invalidate(),
            Step::Damage => self.source.is_disturbed = true,
            Step::Restart | Step::Lap => self.source.is_restarting = true,
            Step::Opening | Step::Doubted(_) => {}
        }
        Ok(())
    }

    /// The table counts it, unless it would obey it.
    fn refuse(&mut self, stray: &Packet<'_>) -> Result<(), Refusal> {
        let header = stray.header();
        if header.flags.is_reset() {
            Ok(())
        } else if self.tracker.epoch().is_some_and(|epoch| epoch.session == header.epoch.session) {
            self.tracker.apply(stray).map(drop)
        } else {
            Err(Refusal::WrongSession)
        }
    }

    pub(super) fn take_catalog(
        &mut self,
        epoch: Epoch,
        catalog: Shared<Catalog>,
        now: i64,
    ) -> Result<(), CatalogError> {
        self.tracker.install(epoch, catalog.actors.iter().map(|actor| actor.pose))?;
        let last = self.catalog.replace(catalog.clone()).filter(|_| !self.source.is_announced);
        if last.is_none() && self.counts.samples > 0 {
            self.counts.seatings += 1;
        }
        let seating = Shared::make_mut(&mut self.roster).seat(&catalog);
        let is_rebuilt = last.is_some_and(|last| {
            (last.world_kind, &last.map_path) == (catalog.world_kind, &catalog.map_path)
        });
        let is_restart = take(&mut self.source.is_restarting);
        if !is_rebuilt || is_restart || seating.has_replaced || seating.has_renamed {
            self.break_off();
        }
        self.counts.seatings += u64::from(seating.has_renamed);
        self.counts.names += 1;
        (self.source.is_announced, self.source.is_beacon) = (false, false);

        self.tracks.clock.hear(now);
        let time = self.tracks.clock.assume(now);
        let at = self.begin_sample(time, self.source.order + 1);
        self.source.began = time;
        self.moved = self.tracker.actors().collect();
        self.place_moved(at);
        self.moved.clear();
        for seat in (0..self.roster.len()).filter(|&seat| self.roster.is_left(seat)) {
            self.tracks.track(seat).withdraw(at);
        }
        self.header.clocks.world_seconds = catalog.world_seconds;
        self.header.actors_sampled = catalog.actors.len() as u32;
        Ok(())
    }

    pub(super) fn take_packet(
        &mut self,
        packet: &Packet<'_>,
        now: i64,
    ) -> Result<Applied, Refusal> {
        let (header, last) = (packet.header(), self.tracker.epoch());
        let is_restart = !header.flags.is_reset() && take(&mut self.source.is_restarting);
        if is_restart {
            self.tracker.restart();
        }
        let applied = self.tracker.apply(packet).inspect_err(|refusal| {
            // Damage that the decoder cannot see looks like this.
            self.source.is_disturbed |=
                matches!(refusal, Refusal::IndexOutOfRange(_) | Refusal::IndexTwice(_));
        })?;
        let follows_on = match applied {
            Applied::Reset => return Ok(applied),
            Applied::Update { missed } => {
                let replaced = header.replacements.saturating_sub(self.header.replacements);
                !is_loss(missed, replaced, self.source.is_disturbed)
            }
            _ => {
                self.begin_table(header.epoch, run_of(header.epoch.session), last);
                false
            }
        };

        let timed = self.source.timed.replace(header.epoch).filter(|_| !is_restart);
        let is_same_clock = timed.is_some_and(|timed| timed.session == header.epoch.session);
        let time = self.read_clock(Sequence::reading(&header), is_same_clock, now);
        let at = self.begin_sample(time, self.source.order + 1);
        (self.header, self.source.is_beacon) = (header, false);
        packet.records().clone_into(&mut self.moved);
        let placed = self.place_moved(at);
        if follows_on && placed < self.tracks.len() {
            self.tracks.hold(0..self.tracks.len(), at.order - 1, at);
        }
        self.settle_table(applied, time);
        Ok(applied)
    }

    fn take_poses(&mut self, poses: &Poses<'_>, reading: i64, now: i64) {
        let epoch = beacon_header(poses, reading, 0).epoch;
        let (last, is_restart) = (self.tracker.epoch(), take(&mut self.source.is_restarting));
        let is_first = is_restart || last != Some(epoch);
        let behind = self.source.reading - reading;
        let at = if is_first || behind < 0 {
            if is_first {
                self.tracker.restart();
                self.begin_table(epoch, poses.run(), last);
            } else if poses.jumps() != self.source.jumps {
                self.tracks.each(Track::jump);
                self.counts.breaks += 1;
            }
            let time = self.read_clock(reading, !is_first, now);
            self.begin_sample(time, reading >> TICK_BITS)
        } else if poses.jumps() == self.source.jumps {
            self.counts.samples += 1;
            Moment { order: reading >> TICK_BITS, time: self.tracks.clock.latest() - behind }
        } else {
            return;
        };
        (self.source.is_beacon, self.source.timed, self.source.jumps) = (true, None, poses.jumps());
        self.source.is_unsettled = !poses.is_last() && (behind <= 0 || self.source.is_unsettled);

        let since = at.order - (poses.rest().as_micros() as i64 >> TICK_BITS);
        let mut next = usize::from(poses.range().start);
        for (index, entry) in poses.entries() {
            let seat = usize::from(index);
            self.tracks.hold(core::mem::replace(&mut next, seat + 1)..seat, since, at);
            match entry {
                Entry::Pose(pose) if self.tracks.place(once((seat, pose)), at) > 0 => {
                    self.moved.push(Record::new(index, pose));
                }
                Entry::Withdrawn => self.tracks.track(seat).withdraw(at),
                _ => {}
            }
        }
        self.tracks.hold(next..poses.range().end.into(), since, at);

        let header = beacon_header(poses, self.source.reading, self.moved.len());
        let actors_sampled = header.actors_sampled.max(self.header.actors_sampled);
        self.header = Header { sequence: self.tracker.stats().packets, actors_sampled, ..header };
        let packet = PacketBuf::new(&self.header, &self.moved);
        if let Some(applied) = packet.ok().and_then(|it| self.tracker.apply(&it.as_packet()).ok()) {
            self.settle_table(applied, at.time);
        }
    }

    fn take_names(&mut self, names: &Names<'_>) {
        let is_current = self.roster.is_empty() && self.tracker.epoch().is_some();
        let [current, other] = Shared::make_mut(&mut self.announced);
        if !is_current || current.run != names.run() {
            if other.run != names.run() {
                *other = Announced::of(names.run());
            }
            other.learn(names);
            return;
        }
        let learnt = current.learn(names);
        if !learnt.is_empty() {
            self.show_names(&learnt);
        }
    }

    /// Brings the catalog of a stream up to date with its names and its table.
    fn show_names(&mut self, learnt: &[u16]) {
        let announced = &self.announced[0];
        let Some((&last, _)) = announced.names.last_key_value() else { return };
        let len = self.tracks.len().max(usize::from(last) + 1);
        let empty = || Shared::new(Catalog::new(String::new(), WorldKind::Play, Vec::new()));
        let catalog = self.catalog.get_or_insert_with(empty);
        if catalog.actors.len() < len || !learnt.is_empty() {
            let catalog = Shared::make_mut(catalog);
            announced.extend(catalog, len);
            learnt
                .iter()
                .for_each(|&index| catalog.actors[usize::from(index)] = announced.actor(index));
            (self.source.is_announced, self.counts.names) = (true, self.counts.names + 1);
        }
    }

    /// A stream has begun a table, whose actors no catalog has named.
    fn begin_table(&mut self, epoch: Epoch, run: u32, last: Option<Epoch>) {
        self.break_off();
        if last == Some(epoch) {
            return;
        }
        let first = *self.source.first.get_or_insert(last.unwrap_or(epoch));
        self.source.is_reindexed = !session::have_same_indices(first, epoch);
        let is_kept = self.source.has_stable_indices
            || last.is_none_or(|last| session::have_same_indices(last, epoch));
        self.counts.seatings += u64::from(!is_kept || !self.roster.is_empty());
        (self.catalog, self.roster, self.source.is_announced) = (None, Shared::default(), false);
        (self.counts.names, self.header.actors_sampled) = (self.counts.names + 1, 0);
        let [current, other] = Shared::make_mut(&mut self.announced);
        if current.run != run {
            *current = if other.run == run { take(other) } else { Announced::of(run) };
        }
    }

    fn settle_table(&mut self, applied: Applied, time: i64) {
        if applied == Applied::NewTable {
            self.source.began = time;
        }
        if self.roster.is_empty() {
            self.show_names(&[]);
        }
    }

    fn break_off(&mut self) {
        self.tracks.each(Track::forget);
        self.counts.breaks += 1;
    }

    fn read_clock(&mut self, reading: i64, is_same_clock: bool, now: i64) -> i64 {
        let clock = &mut self.tracks.clock;
        clock.hear(now);
        let time =
            if is_same_clock { clock.sample(reading, now) } else { clock.restart(reading, now) };
        self.source.reading = reading;
        self.source.origin.get_or_insert(reading - time);
        time
    }

    fn begin_sample(&mut self, time: i64, order: i64) -> Moment {
        self.source.origin.get_or_insert(0);
        (self.source.order, self.source.is_disturbed, self.source.is_unsettled) =
            (order, false, false);
        self.counts.samples += 1;
        Moment { order, time }
    }

    /// Says how many seats got a pose.
    fn place_moved(&mut self, at: Moment) -> usize {
        let roster = &*self.roster;
        let seated =
            |record: &Record| Some((roster.seat_of(record.index().into())?, record.pose()));
        self.tracks.place(self.moved.iter().filter_map(seated), at)
    }
}
