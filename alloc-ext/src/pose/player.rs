//! A source's samples, none left out, made to stand on their own.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use usot_codec::internal::is_loss;

use super::catalog::{Actor, Catalog, LookupError};
use super::level::{Change, Level, RowId};
use super::relay::{Encoding, Relay, RelayNote, RelayOptions, RelayStats};
use super::selection::Selection;
use super::session;
use super::step::{Absences, Step, Timed};
use crate::frame::{Framer, Kind};
use crate::io::Drain;
use crate::link::{Packer, PackerOptions};
use crate::storage::Heap;
use crate::stream::{
    ActorIndex, Epoch, Flags, Header, MAX_ACTORS, Packet, PacketBuf, Pose, Record, Status,
    Tolerance,
};
use crate::time::Instant;

/// Poses that have been on a wire's grid stay where they are on this one.
const FINEST: Tolerance = Tolerance { centimetres: 0.001, degrees: 0.001 };

/// What a [`Player`] gives. One for a wire gives only the first two.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Message<'a> {
    /// A packet of USOT.
    Packet(Packet<'a>),
    /// A frame with its framing, or whatever else a [`Relay`] has encoded.
    Encoded(&'a [u8]),
    /// The catalog of the packets that follow.
    Catalog(Epoch, &'a Catalog),
    /// That catalog no longer holds.
    Stale,
    /// Packets were lost here, and the numbers of the others cannot show that.
    Damage,
}

/// How a [`Player`] writes a source's own packets to a wire. The default is raw USOT.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CopyOptions {
    /// Packs them for the link.
    pub packing: Option<PackerOptions>,
    /// A beacon has no packets. It is written as one again, and not turned into those.
    pub keeps_beacon: bool,
}

impl CopyOptions {
    /// For the relay that a beacon goes through.
    pub fn relay_options(&self) -> RelayOptions {
        let mut relay = RelayOptions::new(match (self.keeps_beacon, self.packing) {
            (true, _) => Encoding::Beacon,
            (false, Some(_)) => Encoding::Link,
            (false, None) => Encoding::Usot,
        });
        relay.is_live = false;
        relay.refresh = self.packing.map(|packing| packing.refresh_packets());
        relay.tolerance = self.packing.map(|packing| packing.tolerance());
        if self.keeps_beacon {
            relay.tolerance = Some(FINEST);
        }
        relay
    }
}

#[derive(Debug)]
enum Sink {
    /// A recording of every step as it came.
    Recording(Box<Framer>),
    /// A recording of some actors. It has the table whose packets are copied, with each row's index
    /// in our catalog if there is one.
    Cut(Option<(Epoch, Option<Vec<Option<ActorIndex>>>)>),
    /// A wire has no catalogs. It may be a link, which may refresh.
    Wire(Option<(Box<Packer<Heap>>, bool)>),
}

/// Writes a source down again: to a recording, a part of one, or a wire.
///
/// Show it each step once the level has taken it. It passes on the source's own packets where it
/// can, with those that a reader would otherwise lack: the poses that no packet will bring go first,
/// a stale table becomes a reset, and each lap is a new session. What packets cannot say, such as
/// a beacon's names and doubts, goes through a [`Relay`].
///
/// ```
/// use usot_alloc::pose::*;
/// use usot_alloc::time::Instant;
///
/// let actor = |name: &str| Actor::new(name.into(), name.into(), "Pawn".into(), Default::default());
/// let catalog = Catalog::new("/Dock".into(), WorldKind::Play, vec![actor("Cart"), actor("Crane")]);
/// let step = Timed::new(Step::Catalog(Default::default(), catalog.into()), Instant::ZERO);
///
/// let (mut level, mut player) = (Level::new(), Player::cutting(["Crane"], 0x5EED));
/// level.take(&step)?;
/// let mut kept = Vec::new();
/// player.play(&step, &level, &mut |message| {
///     if let Message::Catalog(_, catalog) = message {
///         kept.extend(catalog.actors.iter().map(|actor| actor.display_name.clone()));
///     }
/// });
/// assert_eq!(kept, ["Crane"]);
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Player {
    sink: Sink,
    selection: Selection,
    relay: Option<Box<Relay>>,
    is_relaying: bool,
    has_found_actor: bool,
    /// Divides the clocks, for a device that would otherwise find the packets early or late.
    speed: f64,
    /// Poses that no packet has brought, and their time. The header is that of the last packet.
    opening: Option<(Header, Vec<Record>, Instant)>,
    /// The latest packet given, unless that was a reset, and the level's order of it.
    last: Option<(Header, i64)>,
    /// How many numbers the packets of that session have been made to skip.
    skipped: u64,
    /// The source has had damage since its latest packet.
    is_damaged: bool,
    lap: u64,
    stats: RelayStats,
}

type Out<'a> = &'a mut dyn FnMut(Message<'_>);

impl Player {
    fn new(sink: Sink, relay: Option<Relay>) -> Self {
        Self {
            sink,
            selection: Selection::default(),
            speed: relay.as_ref().map_or(1.0, |relay| relay.options().speed),
            relay: relay.map(Box::new),
            is_relaying: false,
            has_found_actor: false,
            opening: None,
            last: None,
            skipped: 0,
            is_damaged: false,
            lap: 0,
            stats: RelayStats::default(),
        }
    }

    /// For a recording of everything, strays included.
    pub fn recording() -> Self {
        Self::new(Sink::Recording(Box::default()), None)
    }

    /// For a recording of these actors, or of all if there are none, from any step on. It begins with
    /// every pose as it is at the first sample. `seed` is as for [`Relay::new`].
    pub fn cutting(actors: impl IntoIterator<Item: Into<String>>, seed: u128) -> Self {
        let mut options = RelayOptions::new(Encoding::Beacon).with_actors(actors);
        options.tolerance = Some(FINEST);
        options.is_live = false;
        let selection = Selection::new(&options.actors);
        let relay = Relay::new(options, seed).expect("the beacon has that tolerance");
        Self { selection, ..Self::new(Sink::Cut(None), Some(relay)) }
    }

    /// For a wire. `relay` should have the [options for it](CopyOptions::relay_options), and its speed
    /// holds for packets too.
    pub fn copying(options: CopyOptions, relay: Relay) -> Self {
        let packer = options.packing.map(|packing| {
            let packer = Packer::new_in(Heap, MAX_ACTORS, packing).expect("that is the limit");
            (Box::new(packer), packing.refresh_packets() > 0)
        });
        Self::new(Sink::Wire(packer), Some(relay))
    }

    /// For a wire that gets all that `relay` makes, whatever the source.
    pub fn relaying(relay: Relay) -> Self {
        Self { is_relaying: true, ..Self::new(Sink::Wire(None), Some(relay)) }
    }

    /// Gives `out` the messages for a step that `level` has just taken.
    pub fn play(&mut self, timed: &Timed, level: &Level, out: Out<'_>) -> Vec<RelayNote> {
        self.is_damaged |= matches!(timed.step, Step::Damage);
        match self.sink {
            Sink::Recording(_) => self.record(timed, level, out),
            Sink::Cut(_) => self.cut(timed, level, out),
            Sink::Wire(_) => {
                self.is_relaying |= level.has_frames_to_come().is_some();
                if !self.is_relaying {
                    self.copy(timed, level, out);
                }
            }
        }
        self.pause(level, timed.time, out)
    }

    /// Says that no step has come until `now`.
    pub fn pause(&mut self, level: &Level, now: Instant, out: Out<'_>) -> Vec<RelayNote> {
        self.relay(out, |relay| relay.update(level, now))
    }

    /// Gives what is still owed when the source has ended.
    pub fn finish(&mut self, level: &Level, now: Instant, out: Out<'_>) -> Vec<RelayNote> {
        self.open(None, out);
        self.relay(out, |relay| relay.finish(level, now))
    }

    /// What has been given. A recording counts each frame of poses as a packet.
    pub fn stats(&self) -> RelayStats {
        let mut stats = self.stats;
        if let Some(relay) = &self.relay {
            stats += relay.stats();
            if matches!(self.sink, Sink::Cut(_)) {
                stats.packets = self.stats.packets;
            }
        }
        stats
    }

    /// Whether actors were chosen for its relay, and none has ever been found. Until then it gives nothing.
    pub fn finds_no_actor(&self) -> bool {
        self.is_relaying && !self.has_found_actor
    }

    /// Why each of a [cut](Self::cutting)'s names that has given no actor so far has not.
    pub fn missing_actors(&self) -> impl Iterator<Item = &LookupError> {
        self.selection.missing()
    }

    fn relay(
        &mut self,
        out: Out<'_>,
        update: impl FnOnce(&mut Relay) -> Vec<RelayNote>,
    ) -> Vec<RelayNote> {
        let Some(relay) = self.relay.as_mut().filter(|_| self.is_relaying) else {
            return Vec::new();
        };
        let notes = update(relay);
        self.has_found_actor |= !relay.finds_no_actor();
        if self.has_found_actor {
            drain(&mut **relay, &mut |message| {
                if let (Sink::Cut(_), Message::Encoded(frame)) = (&self.sink, message) {
                    self.stats.packets += u64::from(Kind::of_written(frame) == Some(Kind::POSES));
                }
                out(message);
            });
        }
        notes
    }

    fn record(&mut self, timed: &Timed, level: &Level, out: Out<'_>) {
        let (kind, payload) = match &timed.step {
            Step::Catalog(epoch, catalog) => return out(Message::Catalog(*epoch, catalog)),
            Step::Stale => return out(Message::Stale),
            Step::Packet(packet, absences) => {
                return self.pass(&packet.as_packet(), absences, level, out);
            }
            Step::Poses(payload) => (Kind::POSES, payload),
            Step::Names(payload) => (Kind::NAMES, payload),
            _ => return,
        };
        self.stats.packets += u64::from(kind == Kind::POSES);
        self.stats.records +=
            level.changes().filter(|it| matches!(it, Change::Moved(_))).count() as u64;
        if let Sink::Recording(framer) = &mut self.sink
            && framer.push(kind, payload).is_ok()
        {
            drain(&mut **framer, out);
        }
    }

    fn cut(&mut self, timed: &Timed, level: &Level, out: Out<'_>) {
        self.selection.update(level);
        let Sink::Cut(table) = &self.sink else { return };
        let has_begun = table.is_some() || self.is_relaying;
        let is_new_table = match (table, &timed.step) {
            (_, Step::Catalog(..)) => true,
            (Some((epoch, _)), _) => Some(*epoch) != level.epoch() || level.has_stream_names(),
            (None, _) => !has_begun && level.has_sampled(),
        };
        let is_opening = is_new_table && level.status() == Status::Live;
        if is_opening {
            self.begin_cut(level, out);
        }
        match &timed.step {
            Step::Stale if has_begun => out(Message::Stale),
            Step::Packet(..) if self.is_relaying => {}
            Step::Packet(packet, _) if is_opening && level.catalog().is_none() => {
                self.give(packet.as_packet().header(), &current(level), level.order(), out);
            }
            // A packet that the level has refused must not vouch for anyone.
            Step::Packet(packet, absences)
                if level.has_sampled()
                    || level.status() == Status::Stale
                        && packet.as_packet().header().flags.is_reset() =>
            {
                self.pass(&packet.as_packet(), absences, level, out);
            }
            _ => {}
        }
    }

    fn begin_cut(&mut self, level: &Level, out: Out<'_>) {
        let chosen = level.rows().filter(|(.., row)| self.selection.contains(row.id()));
        // A catalog vouches for all that it lists, so it cannot begin a table that has a doubt.
        let has_doubt =
            level.catalog().is_some() && chosen.clone().any(|(.., row)| !row.is_current());
        self.is_relaying =
            has_doubt || level.has_stream_names() || level.has_frames_to_come().is_some();
        let is_first =
            matches!(core::mem::replace(&mut self.sink, Sink::Cut(None)), Sink::Cut(None));
        if let (true, Some(relay)) = (self.is_relaying, &mut self.relay) {
            return relay.reconnect();
        }
        let epoch = level.epoch().unwrap_or_default();
        let Some(catalog) = level.catalog() else {
            self.sink = Sink::Cut(Some((epoch, None)));
            return;
        };
        let mut indices = alloc::vec![None; catalog.actors.len()];
        let mut cut = Catalog::new(catalog.map_path.clone(), catalog.world_kind, Vec::new());
        cut.world_seconds = level.header().clocks.world_seconds;
        cut.captured_at.clone_from(&catalog.captured_at);
        if is_first {
            cut.awaited.extend(level.absentees().filter(|it| self.selection.has_name(it)).cloned());
        }
        for (index, pose, _) in chosen {
            indices[usize::from(index)] = Some(ActorIndex(cut.actors.len() as u16));
            cut.actors.push(moved_to(&catalog.actors[usize::from(index)], pose));
        }
        self.stats.records += cut.actors.len() as u64;
        self.sink = Sink::Cut(Some((epoch, Some(indices))));
        out(Message::Catalog(epoch, &cut));
    }

    fn copy(&mut self, timed: &Timed, level: &Level, out: Out<'_>) {
        match &timed.step {
            Step::Catalog(..) | Step::Opening => self.opening = opening(level, timed.time),
            Step::Packet(packet, absences) => {
                let packet = packet.as_packet();
                let header = packet.header();
                // Otherwise a refresh would vouch for a pose that the source no longer does.
                if let Sink::Wire(Some((packer, true))) = &mut self.sink
                    && level.status() == Status::Live
                {
                    let doubted = level.rows().filter(|(.., row)| !row.is_current());
                    doubted.for_each(|(index, ..)| packer.forget(index));
                }
                // No number comes before this packet's, so it and the poses must go as one.
                if self.opening.is_some() && header.sequence == 0 && !header.flags.is_reset() {
                    self.opening = opening(level, timed.time);
                    return self.open(None, out);
                }
                self.open(Some((&header, timed.time)), out);
                self.pass(&packet, absences, level, out);
            }
            Step::Stale | Step::Lap => {
                self.open(None, out);
                if let Some((last, order)) = self.last {
                    let sequence = last.sequence.saturating_add(1);
                    let reset = Header { sequence, flags: Flags::RESET, actors_changed: 0, ..last };
                    self.give(reset, &[], order, out);
                }
                self.lap += u64::from(matches!(timed.step, Step::Lap));
            }
            _ => {}
        }
    }

    /// Gives the opening poses, as the packet before `next` if there is one.
    fn open(&mut self, next: Option<(&Header, Instant)>, out: Out<'_>) {
        let Some((mut header, records, time)) = self.opening.take() else { return };
        if let Some((next, next_time)) = next {
            let earlier = next_time.duration_since(time).as_secs_f64() * 1e3;
            header.clocks.monotonic_ms = (next.clocks.monotonic_ms - earlier).max(0.0);
            header.sequence = next.sequence.saturating_sub(1);
            header.replacements = next.replacements;
        }
        self.give(header, &records, 0, out);
    }

    /// Passes on a packet of the source. Where a link has left an actor out, USOT would call it still.
    /// So that packet gets a gap in the sequence, and the pose of every other actor. The same goes
    /// for a loss that only damage has shown.
    fn pass(&mut self, packet: &Packet<'_>, absences: &Absences, level: &Level, out: Out<'_>) {
        let header = packet.header();
        let has_loss = core::mem::take(&mut self.is_damaged)
            && level.rows().any(|(.., row)| !row.is_current());
        let last = self.last.filter(|(last, _)| last.epoch == header.epoch);
        if has_loss && last.is_none() && !matches!(self.sink, Sink::Wire(_)) {
            out(Message::Damage);
        }
        if let Some((last, order)) = last.filter(|_| level.has_sampled()) {
            let missed = header.sequence.saturating_sub(last.sequence).saturating_sub(1);
            let replaced = header.replacements.saturating_sub(last.replacements);
            let was_current = |&index: &ActorIndex| {
                level.row_of(index).is_some_and(|row| level.row(row).order() == Some(order))
            };
            let has_withdrawn = !absences.withdrawn.is_empty()
                && level.changes().any(|change| matches!(change, Change::Lost(_)));
            let would_mislead =
                has_loss || has_withdrawn || absences.doubted.iter().any(was_current);
            if would_mislead && !is_loss(missed, replaced, false) {
                self.skipped += 1 + u64::from(replaced);
                return self.give(header, &current(level), level.order(), out);
            }
        }
        if self.skipped > 0
            || self.lap > 0
            || self.speed != 1.0
            || matches!(self.sink, Sink::Cut(_))
        {
            return self.give(header, packet.records(), level.order(), out);
        }
        self.last = Some((header, level.order())).filter(|_| !header.flags.is_reset());
        self.write(packet, out);
    }

    /// Writes a packet, in the indices and on the clock of the sink.
    fn give(&mut self, mut header: Header, records: &[Record], order: i64, out: Out<'_>) {
        if self.last.is_some_and(|(last, _)| last.epoch.session != header.epoch.session) {
            self.skipped = 0;
        }
        self.last = Some((header, order)).filter(|_| !header.flags.is_reset());
        header.sequence = header.sequence.saturating_add(self.skipped);
        header.epoch.session = session::of_lap(header.epoch.session, self.lap);
        header.clocks.monotonic_ms /= self.speed;
        let chosen;
        let mut records = records;
        if let Sink::Cut(Some((_, indices))) = &self.sink {
            let kept = |record: &Record| match indices {
                Some(indices) => {
                    Some(Record::new((*indices.get(usize::from(record.index()))?)?, record.pose()))
                }
                None => self.selection.contains(RowId(record.index().0)).then_some(*record),
            };
            chosen = Vec::from_iter(records.iter().filter_map(kept));
            records = &chosen;
            let listed = indices.as_ref().map(|indices| indices.iter().flatten().count() as u32);
            header.actors_changed = records.len() as u32;
            header.actors_sampled =
                listed.unwrap_or(header.actors_sampled).max(header.actors_changed);
        }
        // Only a clock that the speed has made infinite is refused, and no reader could use it.
        if let Ok(packet) = PacketBuf::new(&header, records) {
            self.write(&packet.as_packet(), out);
        }
    }

    fn write(&mut self, packet: &Packet<'_>, out: Out<'_>) {
        self.stats.packets += 1;
        self.stats.records += packet.records().len() as u64;
        match &mut self.sink {
            Sink::Wire(Some((packer, _))) => drain(packer.pack(packet), out),
            _ => out(Message::Packet(*packet)),
        }
    }
}

fn drain(mut source: impl Drain, out: Out<'_>) {
    while let message @ [_, ..] = source.pending() {
        let len = message.len();
        out(Message::Encoded(message));
        source.drained(len);
    }
}

/// The poses that the latest sample vouches for.
fn current(level: &Level) -> Vec<Record> {
    let rows = level.rows().filter(|(.., row)| row.is_current());
    rows.map(|(index, pose, _)| Record::new(index, pose)).collect()
}

fn opening(level: &Level, time: Instant) -> Option<(Header, Vec<Record>, Instant)> {
    let epoch = level.epoch().filter(|_| level.status() == Status::Live)?;
    let (last, records) = (level.header(), current(level));
    let actors_changed = records.len() as u32;
    let actors_sampled = last.actors_sampled.max(actors_changed);
    let sequence = if last.epoch == epoch { last.sequence } else { 0 };
    let header =
        Header { epoch, sequence, flags: Flags(0), actors_sampled, actors_changed, ..last };
    Some((header, records, time))
}

/// The actor at a later pose, with its box still around it.
fn moved_to(actor: &Actor, pose: Pose) -> Actor {
    let mut moved = Actor { pose, ..actor.clone() };
    for (axis, centre) in moved.bounds.center.iter_mut().enumerate() {
        *centre += pose.location[axis] - actor.pose.location[axis];
    }
    moved
}
