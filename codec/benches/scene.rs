//! What a delta costs in a small scene and in the largest, and how fast a snapshot commits.

use std::hint::black_box;

use usot_codec::io::{Drain, Fill};
use usot_codec::scene::*;
use usot_codec::space::{Color, Quat, Transform, Vec3};
use usot_codec::storage::Borrowed;
use usot_codec::time::Instant;
use usot_testing::bench::Bench;

const PER_TILE: u64 = 4;
const DELTAS: usize = 4096;

fn put(scene: &mut Scene<Borrowed<'_>>, number: u64, along: f32) {
    let tile = Tile::new((number / PER_TILE % 128) as i32, (number / PER_TILE / 128) as i32, 0);
    let rotation = Quat::try_from([0.0, 0.6, 0.0, 0.8]).unwrap();
    let record = Record::new(RecordId::new(number + 1), Role::Prop, ResourceIndex(0))
        .with_transform(Transform { rotation, ..Transform::from_translation(Vec3::RIGHT * along) });
    if along == 0.0 {
        scene.put_surface(tile, Surface::new(SurfaceId(0), 0.0, Color::WHITE)).unwrap();
    }
    scene.put(tile, record.with_support(Support::Surface(SurfaceId(0)))).unwrap();
}

fn commit(replica: &mut Replica<Borrowed<'_>>, mut bytes: &[u8]) {
    assert!(matches!(replica.decode(black_box(&mut bytes)), Some(Ok(Event::Commit(_)))));
}

/// Nanoseconds to publish a delta, to commit one, and to commit the snapshot. Each delta moves one
/// record, picked at random.
fn measure(bench: &mut Bench, records: u64) -> [f64; 3] {
    let tiles = records.div_ceil(PER_TILE) as usize;
    let limits = Limits::new(records as usize, tiles, tiles, 1);
    let mut memory = [scene_bytes(limits), publisher_bytes(limits), replica_bytes(limits, 1 << 16)]
        .map(|len| vec![0; len]);
    let [a, b, c] = memory.each_mut().map(|memory| Borrowed::new(memory));
    let (mut scene, mut publisher) = (
        Scene::new_in(a, limits).unwrap(),
        Publisher::new_in(b, limits, PublisherOptions::new()).unwrap(),
    );
    let mut replica = Replica::new_in(c, limits, 1 << 16).unwrap();
    scene.intern("town:barrel".try_into().unwrap()).unwrap();
    (0..records).for_each(|number| put(&mut scene, number, 0.0));
    publisher.connect(Session(1)).unwrap();

    let (mut rng, mut moves) = (fastrand::Rng::with_seed(1), 0);
    let mut publish = |keep: &mut dyn FnMut(&[u8])| {
        moves = moves % 1_000_000 + 1;
        put(&mut scene, rng.u64(..records), moves as f32);
        publisher.tick(&scene, &SeesAll, Instant::ZERO).unwrap();
        keep(publisher.pending());
        publisher.drained(usize::MAX);
    };
    let mut stream = Vec::new();
    (0..=DELTAS).for_each(|_| publish(&mut |bytes| stream.push(bytes.to_vec())));
    let publishing =
        bench.time(&format!("publish/{records}"), || publish(&mut |bytes| _ = black_box(bytes)));

    let restart = |replica: &mut Replica<Borrowed<'_>>| {
        replica.finish();
        commit(replica, &stream[0]);
    };
    let snapshot = bench.time(&format!("snapshot/{records}"), || restart(&mut replica));
    // The first delta after a snapshot also copies that snapshot, so it belongs to the set-up.
    let committing = bench.time_after(&format!("commit/{records}"), |start_clock| {
        restart(&mut replica);
        commit(&mut replica, &stream[1]);
        start_clock();
        stream[2..].iter().for_each(|delta| commit(&mut replica, delta));
    });
    let with_copy = bench.time(&format!("snapshot and a delta/{records}"), || {
        restart(&mut replica);
        commit(&mut replica, &stream[1]);
    });
    bench.report(
        &format!("snapshot of {records} and its first delta"),
        records as f64 * 1e3 / with_copy,
        "M records/s",
    );
    bench.report(&format!("one move in {records}"), stream[DELTAS].len() as f64, "bytes");
    [publishing, committing / (DELTAS - 1) as f64, snapshot]
}

fn main() {
    let mut bench = Bench::new();
    let (small, large) = (measure(&mut bench, 100), measure(&mut bench, 65_536));
    for (name, at) in [("edit + publish", 0), ("check + commit", 1)] {
        bench.report(&format!("{name} one move in 100"), small[at], "ns");
        bench.report("  the same in 65536", large[at] / small[at], "× that");
    }
    bench.report("check + commit a snapshot of 65536", 65_536e3 / large[2], "M records/s");
}
