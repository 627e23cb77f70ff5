//! Steps to give a level, and a follower to give bytes.

use usot_std::pose::*;
use usot_std::stream::{ActorIndex, Clocks, Epoch, Header, PacketBuf, Pose, Record, Revision};
use usot_std::time::Instant;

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
    PacketBuf::new(&Header { epoch, sequence, clocks, ..Header::default() }, &records)
        .unwrap()
        .into()
}

pub(crate) fn catalog(revision: u64, kind: WorldKind, actors: &[(&str, f64)]) -> Step {
    let actor = |&(name, x): &(&str, f64)| {
        Actor::new(format!("/M.M:L.{name}_0"), name.into(), "Pawn".into(), at(x))
    };
    let catalog = Catalog::new("/M".into(), kind, actors.iter().map(actor).collect());
    Step::Catalog(Epoch { revision: Revision(revision), ..Epoch::default() }, catalog.into())
}

pub(crate) fn take(level: &mut Level, step: Step, millis: u64) {
    let _ = level.take(&Timed::new(step, ms(millis)));
}

/// Shows `each` the level after every step that the bytes hold.
pub(crate) fn feed(
    follower: &mut Follower,
    bytes: &[u8],
    now: Instant,
    mut each: impl FnMut(&Level),
) {
    follower.receive(bytes, now).unwrap();
    loop {
        match follower.advance().unwrap() {
            Some(Event::Step(_)) => each(follower.level()),
            Some(Event::Notice(_)) => {}
            _ => return,
        }
    }
}
