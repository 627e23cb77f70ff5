//! A host with no I/O.

use usot_alloc::editor::{Actor, Catalog, WorldKind};
use usot_alloc::link::{Event, Kind, Unpacker};
use usot_alloc::pose::{Gaps, Level, Step, Timeline};
use usot_alloc::storage::Heap;
use usot_alloc::stream::*;
use usot_alloc::time::Instant;

pub(crate) const fn ms(millis: u64) -> Instant {
    Instant::from_millis(millis)
}

pub(crate) fn at(x: f64) -> Pose {
    Pose { location: [x, 0.0, 0.0], ..Pose::default() }
}

pub(crate) fn packet(revision: u64, sequence: u64, millis: u64, poses: &[(u16, f64)]) -> Step {
    let epoch = Epoch { revision: Revision(revision), ..Epoch::default() };
    let clocks = Clocks { world_seconds: 0.0, monotonic_ms: millis as f64 };
    let records: Vec<_> = poses.iter().map(|&(it, x)| Record::new(ActorIndex(it), at(x))).collect();
    Step::Packet(
        PacketBuf::new(&Header { epoch, sequence, clocks, ..Header::default() }, &records).unwrap(),
    )
}

pub(crate) fn catalog(revision: u64, kind: WorldKind, actors: &[(&str, f64)]) -> Step {
    let actor = |&(name, x): &(&str, f64)| {
        Actor::new(format!("/M.M:L.{name}_0"), name.into(), "Pawn".into(), at(x))
    };
    let catalog = Catalog::new("/M".into(), kind, actors.iter().map(actor).collect());
    Step::Catalog(Epoch { revision: Revision(revision), ..Epoch::default() }, catalog.into())
}

pub(crate) struct Host {
    decoder: Decoder<Heap>,
    unpacker: Unpacker<Heap>,
    timeline: Timeline,
    gaps: Gaps,
    pub(crate) level: Level,
}

impl Host {
    pub(crate) fn new() -> Self {
        let (decoder, unpacker) =
            (Decoder::new_in(Heap, 200).unwrap(), Unpacker::new_in(Heap, 200).unwrap());
        Self {
            decoder,
            unpacker,
            timeline: Timeline::new(),
            gaps: Gaps::default(),
            level: Level::new(),
        }
    }

    /// Shows `each` the level after every step that this one lets through.
    pub(crate) fn take(&mut self, step: Step, now: Instant, mut each: impl FnMut(&Level)) {
        self.timeline.push(step, 0, Some(now));
        while let Some(mut timed) = self.timeline.pop() {
            self.gaps.mend(&mut timed, &self.level);
            let _ = self.level.take(&timed);
            each(&self.level);
        }
    }

    pub(crate) fn read(&mut self, mut bytes: &[u8], is_framed: bool) -> Vec<Step> {
        let mut steps = Vec::new();
        while !is_framed && let Some(packet) = self.decoder.decode(&mut bytes) {
            steps.push(packet.map_or(Step::Damage, |packet| Step::Packet(packet.into())));
        }
        while is_framed && let Some(event) = self.unpacker.decode(&mut bytes) {
            let step = match event {
                Ok(Event::Packet(packet)) => Step::Packet(packet.into()),
                Ok(Event::Frame(frame)) if frame.kind == Kind::POSES => {
                    Step::Poses(frame.payload.into())
                }
                Ok(Event::Frame(frame)) => Step::Names(frame.payload.into()),
                Ok(_) => continue,
                Err(_) => Step::Damage,
            };
            if matches!(step, Step::Packet(_)) {
                steps.push(Step::Doubted(self.unpacker.doubted().collect()));
            }
            steps.push(step);
        }
        steps
    }
}
