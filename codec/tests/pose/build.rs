//! Short ways to make streams.

use std::time::Duration;

use usot_codec::pose::{Doubt, FixedReceiver, Receiver, SenderOptions, Target, Wire};
use usot_codec::storage::Storage;
use usot_codec::stream::*;
use usot_codec::time::Instant;

pub(crate) const PATIENCE: Duration = Duration::from_millis(100);

/// One way, a stream of 30 samples a second gives poses from this one on.
pub(crate) const WARM: u64 = 7;
pub(crate) const OPTIONS: SenderOptions = SenderOptions::new().with_run(1);

pub(crate) const fn ms(millis: u64) -> Instant {
    Instant::from_millis(millis)
}

pub(crate) fn at(x: f64) -> Pose {
    Pose { location: [x, 0.0, 0.0], ..Pose::default() }
}

pub(crate) fn header(sequence: u64, millis: u64) -> Header {
    let clocks = Clocks { world_seconds: 0.0, monotonic_ms: millis as f64 };
    Header { sequence, clocks, ..Header::default() }
}

pub(crate) fn packet(header: &Header, poses: &[(u16, Pose)]) -> Vec<u8> {
    let records: Vec<_> =
        poses.iter().map(|&(index, pose)| Record::new(ActorIndex(index), pose)).collect();
    let mut bytes = vec![0; packet_len(records.len())];
    encode(header, &records, &mut bytes).unwrap();
    bytes
}

pub(crate) fn receiver<'a, W: Wire>(
    wire: W,
    actors: impl IntoIterator<Item: Into<Target<'a>>, IntoIter: Clone>,
) -> FixedReceiver<W, 2> {
    let mut receiver = FixedReceiver::new(wire);
    receiver.choose(actors, PATIENCE).unwrap();
    receiver
}

/// To a tenth of a centimetre.
pub(crate) fn x_of<W: Wire, S: Storage, const N: usize>(
    receiver: &Receiver<W, S, N>,
    place: usize,
    millis: u64,
) -> Result<f64, Doubt> {
    receiver.pose(place, ms(millis)).map(|seen| (seen.location()[0] * 10.0).round() / 10.0)
}
