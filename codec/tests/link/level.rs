//! Seeded motion, and a bad wire.

use super::build::packet;
use super::codec::stream::*;

/// Actors that walk, fly, ride on the one before or stand still, with gaps in their indices. Like
/// the editor, it sends only those that moved.
pub(crate) struct Level {
    rng: fastrand::Rng,
    header: Header,
    actors: Vec<([f64; 6], [f64; 6])>,
}

impl Level {
    pub(crate) fn new(seed: u64, actors: usize) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let place =
            |_| ([5e4, 5e4, 500.0, 0.0, 0.0, 360.0].map(|n| (rng.f64() - 0.5) * n), [0.0; 6]);
        let header = Header { actors_sampled: actors as u32, ..Header::default() };
        Self { actors: (0..actors).map(place).collect(), rng, header }
    }

    pub(crate) fn next(&mut self) -> Vec<u8> {
        let Self { rng, header, actors } = self;
        let (spread, mut records) = ((MAX_ACTORS / actors.len()).min(7), Vec::new());
        let mut carrier = [0.0; 6];
        for (n, (place, velocity)) in actors.iter_mut().enumerate() {
            let moves = match n % 8 {
                0..4 => [true, true, false, false, false, true],
                7 => [false; 6],
                _ => [true; 6],
            };
            let is_paused = rng.u8(..) == 0;
            if header.sequence > 0 && (is_paused || !moves[0]) {
                continue;
            }
            for axis in (0..6).filter(|&axis| moves[axis]) {
                let wandered = velocity[axis] * 0.99 + (rng.f64() - 0.5) * 0.6;
                velocity[axis] = if n % 8 == 6 { carrier[axis] } else { wandered };
                place[axis] += velocity[axis];
            }
            carrier = *velocity;
            let [x, y, z, angles @ ..] = *place;
            let rotation = angles.map(|angle| ((angle + 180.0).rem_euclid(360.0) - 180.0) as f32);
            let index = ActorIndex((n * spread) as u16);
            records.push(Record::new(index, Pose { location: [x, y, z], rotation }));
        }
        header.sequence += 1;
        header.clocks.world_seconds += 1.0 / 60.0;
        header.clocks.monotonic_ms += 16.5 + rng.f64() / 3.0;
        (header.actors_changed, header.sampling_micros) = (records.len() as u32, rng.u32(40..50));
        packet(*header, &records)
    }
}

/// Flips, drops or inserts one byte in `one_in`.
pub(crate) fn damaged(bytes: &[u8], one_in: u32, rng: &mut fastrand::Rng) -> Vec<u8> {
    let mut wire = Vec::new();
    for &byte in bytes {
        match rng.u32(..3 * one_in) {
            0 => wire.push(byte ^ 1 << rng.u8(..8)),
            1 => {}
            2 => wire.extend([rng.u8(..), byte]),
            _ => wire.push(byte),
        }
    }
    wire
}
