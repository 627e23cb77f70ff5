//! The consumers that leave nothing out: each turns every step into bytes.

use std::io::{self, Write};
use std::sync::Arc;

use parking_lot::Mutex;
use usot_alloc::pose::{Encoding, Player, Relay, RelayNote, RelayOptions, RelayStats, Step, Timed};
use usot_alloc::stream::{MAX_ACTORS, PacketBuf, Status, Tolerance};

use super::damage::{Damage, pass};
use crate::io::Drain;
use crate::link::{Kind, Packer, PackerOptions};
use crate::recording::Recorder;
use crate::source::Follower;
use crate::storage::Heap;

/// What a step has made.
#[derive(Default)]
pub(super) struct Made {
    pub(super) bytes: Vec<u8>,
    pub(super) notes: Vec<RelayNote>,
    pub(super) damage: Option<Damage>,
}

impl Made {
    fn drain(&mut self, mut source: impl Drain) {
        while let message @ [_, ..] = source.pending() {
            let len = message.len();
            pass(self.damage.as_ref(), message, &mut self.bytes);
            source.drained(len);
        }
    }
}

pub(super) trait Maker: Send {
    fn take(&mut self, timed: &Timed, follower: &Follower, made: &mut Made) -> io::Result<()>;

    fn pause(&mut self, _: &Follower, _: &mut Made) -> io::Result<()> {
        Ok(())
    }

    fn finish(&mut self, follower: &Follower, made: &mut Made) -> io::Result<()>;

    fn stats(&self) -> RelayStats;

    /// Without one, no file is made or harmed.
    fn has_result(&self) -> bool {
        true
    }
}

pub(super) struct Relayer {
    relay: Relay,
    has_begun: bool,
}

impl Relayer {
    /// A file begins only once a chosen actor is found.
    pub(super) const fn new(relay: Relay, is_to_file: bool) -> Self {
        Self { relay, has_begun: !is_to_file }
    }

    fn keep(&mut self, notes: Vec<RelayNote>, made: &mut Made) -> io::Result<()> {
        made.notes.extend(notes);
        self.has_begun |= !self.relay.finds_no_actor();
        if self.has_begun {
            made.drain(&mut self.relay);
        }
        Ok(())
    }
}

impl Maker for Relayer {
    fn take(&mut self, _: &Timed, follower: &Follower, made: &mut Made) -> io::Result<()> {
        self.pause(follower, made)
    }

    fn pause(&mut self, follower: &Follower, made: &mut Made) -> io::Result<()> {
        let notes = self.relay.update(follower.level(), follower.now());
        self.keep(notes, made)
    }

    fn finish(&mut self, follower: &Follower, made: &mut Made) -> io::Result<()> {
        let notes = self.relay.finish(follower.level(), follower.now());
        self.keep(notes, made)
    }

    fn stats(&self) -> RelayStats {
        self.relay.stats()
    }

    fn has_result(&self) -> bool {
        self.has_begun
    }
}

/// How [`Hub::copy`](super::Hub::copy) writes a source's own packets. The default is raw USOT.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CopyOptions {
    /// Packs them for the link.
    pub packing: Option<PackerOptions>,
    /// A beacon has no packets. It is written as one again, and not turned into those.
    pub keeps_beacon: bool,
}

pub(super) struct Copier {
    player: Player,
    packer: Option<(Packer<Heap>, bool)>,
    /// Divides the clocks, for a device that would otherwise find the packets early or late.
    speed: f64,
    /// Takes over once the source has shown itself to be a beacon.
    relay: Relayer,
    is_beacon: bool,
    stats: RelayStats,
}

impl Copier {
    pub(super) fn relay_options(options: CopyOptions) -> RelayOptions {
        let encoding = match (options.keeps_beacon, options.packing) {
            (true, _) => Encoding::Beacon,
            (false, Some(_)) => Encoding::Link,
            (false, None) => Encoding::Usot,
        };
        let mut relay = RelayOptions::new(encoding);
        relay.refresh = options.packing.map(|packing| packing.refresh_packets());
        relay.tolerance = options.packing.map(|packing| packing.tolerance());
        // Poses that have been on one grid stay where they are on the finest.
        if options.keeps_beacon {
            relay.tolerance = Some(Tolerance { centimetres: 0.001, degrees: 0.001 });
        }
        relay
    }

    pub(super) fn new(options: CopyOptions, speed: f64, relay: Relay) -> Self {
        let packer = options.packing.map(|packing| {
            let packer =
                Packer::new_in(Heap, MAX_ACTORS, packing).expect("MAX_ACTORS is the limit");
            (packer, packing.refresh_packets() > 0)
        });
        Self {
            player: Player::new(),
            packer,
            speed,
            relay: Relayer::new(relay, false),
            is_beacon: false,
            stats: RelayStats::default(),
        }
    }

    fn write(&mut self, mut owned: PacketBuf, made: &mut Made) -> io::Result<()> {
        if self.speed != 1.0 {
            let mut header = owned.as_packet().header();
            header.clocks.monotonic_ms /= self.speed;
            owned =
                PacketBuf::new(&header, owned.as_packet().records()).map_err(io::Error::other)?;
        }
        let packet = owned.as_packet();
        match &mut self.packer {
            Some((packer, _)) => made.drain(packer.pack(&packet)),
            None => pass(made.damage.as_ref(), packet.as_bytes(), &mut made.bytes),
        }
        self.stats.packets += 1;
        self.stats.records += packet.records().len() as u64;
        Ok(())
    }
}

impl Maker for Copier {
    fn take(&mut self, timed: &Timed, follower: &Follower, made: &mut Made) -> io::Result<()> {
        self.is_beacon |= follower.level().is_beacon();
        if self.is_beacon {
            return self.relay.take(timed, follower, made);
        }
        let level = follower.level();
        // Or a refresh would vouch for a pose that the source no longer does.
        if let (Some((packer, true)), Step::Packet(_)) = (&mut self.packer, &timed.step)
            && level.status() == Status::Live
        {
            let indices = level.tracker().actors().map(|record| record.index());
            indices.filter(|&index| !level.vouches_for(index)).for_each(|it| packer.forget(it));
        }
        let packets = self.player.play(timed, level).map_err(io::Error::other)?;
        packets.into_iter().try_for_each(|packet| self.write(packet, made))
    }

    fn finish(&mut self, follower: &Follower, made: &mut Made) -> io::Result<()> {
        if self.is_beacon {
            return self.relay.finish(follower, made);
        }
        let packet = self.player.finish().map_err(io::Error::other)?;
        packet.into_iter().try_for_each(|packet| self.write(packet, made))
    }

    fn stats(&self) -> RelayStats {
        if self.is_beacon { self.relay.stats() } else { self.stats }
    }
}

/// What a recorder has written, and the hub has yet to take.
#[derive(Clone, Default)]
struct Tape(Arc<Mutex<Vec<u8>>>);

impl Write for Tape {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[derive(Default)]
pub(super) struct Taper {
    tape: Tape,
    /// It begins with the first step, so that a source that fails leaves no file.
    recorder: Option<Recorder<Tape>>,
    stats: RelayStats,
}

impl Taper {
    fn recorder(&mut self) -> io::Result<Recorder<Tape>> {
        self.recorder.take().map_or_else(|| Recorder::new(self.tape.clone()), Ok)
    }
}

impl Maker for Taper {
    fn take(&mut self, timed: &Timed, follower: &Follower, made: &mut Made) -> io::Result<()> {
        if matches!(timed.step, Step::Damage) {
            return Ok(());
        }
        let (recorder, time) = (self.recorder()?, follower.wall_time(timed.time));
        let recorder = self.recorder.insert(recorder);
        match &timed.step {
            Step::Catalog(epoch, catalog) => recorder.write_catalog(*epoch, catalog, time)?,
            Step::Packet(packet) => recorder.write_packet(&packet.as_packet(), time)?,
            Step::Poses(payload) => recorder.write_frame(Kind::POSES, payload, time)?,
            Step::Names(payload) => recorder.write_frame(Kind::NAMES, payload, time)?,
            Step::Stale => recorder.write_stale(time)?,
            _ => {}
        }
        self.stats.packets += u64::from(matches!(timed.step, Step::Packet(_) | Step::Poses(_)));
        self.stats.records += follower.level().moved().len() as u64;
        made.bytes.append(&mut self.tape.0.lock());
        Ok(())
    }

    fn pause(&mut self, _: &Follower, made: &mut Made) -> io::Result<()> {
        self.recorder.as_mut().map_or(Ok(()), Recorder::flush)?;
        made.bytes.append(&mut self.tape.0.lock());
        Ok(())
    }

    fn finish(&mut self, _: &Follower, made: &mut Made) -> io::Result<()> {
        self.recorder()?.finish()?;
        made.bytes.append(&mut self.tape.0.lock());
        Ok(())
    }

    fn stats(&self) -> RelayStats {
        self.stats
    }
}
