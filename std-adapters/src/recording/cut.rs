//! A part of a source, as a recording that stands on its own.

use std::fmt;
use std::io::{self, Write};
use std::time::SystemTime;

use usot_alloc::pose::{Encoding, Level, Relay, RelayOptions, Step, Timed};
use usot_alloc::stream::{ActorIndex, Epoch, Header, Packet, PacketBuf, Record, Status, Tolerance};
use usot_alloc::time::Instant;

use super::recorder::Recorder;
use crate::choice::Choice;
use crate::editor::{Actor, Catalog, LookupError};
use crate::io::Drain;
use crate::link::Deframer;
use crate::roster::is_announced;

/// Poses that have been on a wire's grid stay where they are on this one.
const FINEST: Tolerance = Tolerance { centimetres: 0.001, degrees: 0.001 };

enum Way {
    /// Nothing has been written of the current table.
    Waiting,
    /// Its packets are copied. If it has a catalog, this has each actor's index in ours.
    Copying(Epoch, Option<Vec<Option<ActorIndex>>>),
    /// It is sent as a beacon, which can name actors one by one, and doubt them.
    Relaying(Box<Relay>),
}

/// Records some of a source's actors, from any step on, with their names.
///
/// Give it each step once the level has taken it. The first packet that it is given brings every
/// pose as it is then, so to begin later leave out the steps before.
///
/// ```
/// use std::time::SystemTime;
/// use usot_std::pose::{Level, Step, Timed};
/// use usot_std::editor::{Actor, Catalog, WorldKind};
/// use usot_std::recording::{Cut, Recorder};
/// use usot_std::stream::Reader;
///
/// let actor = |name: &str| Actor::new(name.into(), name.into(), "Pawn".into(), Default::default());
/// let catalog = Catalog::new("/Dock".into(), WorldKind::Play, vec![actor("Cart"), actor("Crane")]);
/// let step = Timed::new(Step::Catalog(Default::default(), catalog.into()), Default::default());
///
/// let (mut level, mut cut) = (Level::new(), Cut::new(Recorder::new(Vec::new())?, ["Crane"]));
/// level.take(&step)?;
/// cut.write(&step, &level, SystemTime::now())?;
///
/// let file = cut.finish(&level)?;
/// assert_eq!(Reader::new(&file[..]).read_level(|_| ())?.index_of("Crane")?.0, 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Cut<W: Write> {
    recorder: Recorder<W>,
    choice: Choice,
    way: Way,
    /// The time of the latest step, on both clocks.
    latest: Option<(Instant, SystemTime)>,
    packets: u64,
    has_poses: bool,
}

impl<W: Write> Cut<W> {
    /// A cut of these actors, by any name that [`Level::index_of`] takes, or of all if there are none.
    pub fn new(recorder: Recorder<W>, actors: impl IntoIterator<Item: Into<String>>) -> Self {
        let choice = Choice::of(actors);
        Self { recorder, choice, way: Way::Waiting, latest: None, packets: 0, has_poses: false }
    }

    /// Adds the step that `level` has just taken, as of `time`.
    pub fn write(&mut self, timed: &Timed, level: &Level, time: SystemTime) -> io::Result<()> {
        self.latest = Some((timed.time, time));
        self.choice.update(level);
        let is_new_table = match (&self.way, &timed.step) {
            (_, Step::Catalog(..)) | (Way::Waiting, Step::Packet(_) | Step::Poses(_)) => true,
            (Way::Copying(epoch, _), _) => {
                Some(*epoch) != level.tracker().epoch() || is_announced(level)
            }
            _ => false,
        };
        let is_opening = is_new_table && level.status() == Status::Live;
        if is_opening {
            self.open(level, time)?;
        }
        match (&self.way, &timed.step) {
            (Way::Waiting, _) => Ok(()),
            (_, Step::Stale) => self.recorder.write_stale(time),
            (Way::Relaying(_), _) => {
                self.relay(|relay| drop(relay.update(level, timed.time)), time)
            }
            (_, Step::Packet(packet)) => self.copy(&packet.as_packet(), level, is_opening, time),
            _ => Ok(()),
        }
    }

    fn open(&mut self, level: &Level, time: SystemTime) -> io::Result<()> {
        let epoch = level.tracker().epoch().unwrap_or_default();
        let chosen = level.actors().filter(|(record, _)| self.choice.contains(record.index()));
        // A catalog vouches for all that it lists.
        let has_doubt = chosen.clone().any(|(record, _)| !level.vouches_for(record.index()));
        if level.is_beacon() || is_announced(level) || level.catalog().is_some() && has_doubt {
            let mut options = RelayOptions::new(Encoding::Beacon).with_actors(self.choice.names());
            options.tolerance = Some(FINEST);
            let relay = Relay::new(options, crate::system::random::fresh_seed());
            self.way = Way::Relaying(relay.map_err(io::Error::other)?.into());
            return Ok(());
        }
        let Some(catalog) = level.catalog() else {
            self.way = Way::Copying(epoch, None);
            return Ok(());
        };
        let mut indices = vec![None; catalog.actors.len()];
        let mut cut = Catalog::new(catalog.map_path.clone(), catalog.world_kind, Vec::new());
        (cut.world_seconds, cut.captured_at) =
            (level.clocks().world_seconds, catalog.captured_at.clone());
        for (record, actor) in chosen.filter_map(|(record, actor)| Some((record, actor?))) {
            indices[usize::from(record.index())] = Some(ActorIndex(cut.actors.len() as u16));
            cut.actors.push(moved(actor, &record));
        }
        self.has_poses |= !cut.actors.is_empty();
        self.way = Way::Copying(epoch, Some(indices));
        self.recorder.write_catalog(epoch, &cut, time)
    }

    fn copy(
        &mut self,
        packet: &Packet<'_>,
        level: &Level,
        is_opening: bool,
        time: SystemTime,
    ) -> io::Result<()> {
        let Way::Copying(_, indices) = &self.way else { return Ok(()) };
        let kept = |record: Record| match indices {
            Some(indices) => {
                Some(Record::new((*indices.get(usize::from(record.index()))?)?, record.pose()))
            }
            None => self.choice.contains(record.index()).then_some(record),
        };
        let records: Vec<_> = if is_opening && indices.is_none() {
            level
                .tracker()
                .actors()
                .filter(|it| level.vouches_for(it.index()))
                .filter_map(kept)
                .collect()
        } else {
            level.moved().iter().copied().filter_map(kept).collect()
        };
        let (header, actors_changed) = (packet.header(), records.len() as u32);
        // A packet that the level has refused must not vouch for anyone.
        if level.moved().len() != packet.records().len() {
            return Ok(());
        }
        let listed = indices.as_ref().map(|indices| indices.iter().flatten().count() as u32);
        let actors_sampled = listed.unwrap_or(header.actors_sampled).max(actors_changed);
        let packet = PacketBuf::new(&Header { actors_sampled, actors_changed, ..header }, &records);
        (self.packets, self.has_poses) = (self.packets + 1, self.has_poses || actors_changed > 0);
        self.recorder.write_packet(&packet.map_err(io::Error::other)?.as_packet(), time)
    }

    fn relay(&mut self, update: impl FnOnce(&mut Relay), time: SystemTime) -> io::Result<()> {
        let Way::Relaying(relay) = &mut self.way else { return Ok(()) };
        update(relay);
        let mut frames = Deframer::new();
        while let mut bytes @ [_, ..] = relay.pending() {
            let len = bytes.len();
            while let Some(frame) = frames.decode(&mut bytes) {
                let frame = frame.map_err(io::Error::other)?;
                self.packets += u64::from(frame.kind == crate::link::Kind::POSES);
                self.recorder.write_frame(frame.kind, frame.payload, time)?;
            }
            relay.drained(len);
        }
        self.has_poses |= relay.stats().records > 0;
        Ok(())
    }

    /// How many packets or frames of poses have been written.
    pub fn packets(&self) -> u64 {
        self.packets
    }

    /// Whether no pose has been written.
    pub fn is_empty(&self) -> bool {
        !self.has_poses
    }

    /// Why each of the names that has given no actor so far has not.
    pub fn missing_actors(&self) -> impl Iterator<Item = &LookupError> {
        self.choice.failures()
    }

    /// As [`Recorder::flush`].
    pub fn flush(&mut self) -> io::Result<()> {
        self.recorder.flush()
    }

    /// Ends the recording with `level` as the source has left it, and gives back the output.
    pub fn finish(mut self, level: &Level) -> io::Result<W> {
        if let Some((now, time)) = self.latest {
            self.relay(|relay| drop(relay.finish(level, now)), time)?;
        }
        self.recorder.finish()
    }
}

/// The actor at its latest pose, with its box still around it.
fn moved(actor: &Actor, record: &Record) -> Actor {
    let mut moved = actor.clone();
    moved.pose = record.pose();
    for (axis, centre) in moved.bounds.center.iter_mut().enumerate() {
        *centre += moved.pose.location[axis] - actor.pose.location[axis];
    }
    moved
}

impl<W: Write> fmt::Debug for Cut<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cut").field("packets", &self.packets).finish_non_exhaustive()
    }
}
