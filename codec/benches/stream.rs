//! The stream's hot paths, each beside a `memcpy` of the same bytes. See `docs/performance.md`.

use std::hint::black_box;

use usot_codec::storage::Borrowed;
use usot_codec::stream::*;
use usot_testing::bench::Bench;

const SEQUENCE: std::ops::Range<usize> = 24..32;

/// `moved` of `actors`, picked at random, at poses that a level might have.
fn records(moved: usize, actors: usize) -> Vec<Record> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut indices = rng.choose_multiple(0..actors as u16, moved);
    indices.sort_unstable();
    let mut record = |index| {
        let location = [(); 3].map(|()| rng.f64() * 2e5 - 1e5);
        let rotation = [0.0, rng.f32() * 180.0 - 90.0, rng.f32() * 360.0 - 180.0];
        Record::new(ActorIndex(index), Pose { location, rotation })
    };
    indices.into_iter().map(&mut record).collect()
}

fn packet(records: &[Record]) -> Vec<u8> {
    let mut bytes = vec![0; packet_len(records.len())];
    encode(&Header::default(), records, &mut bytes).unwrap();
    bytes
}

fn decode_and_apply(bench: &mut Bench, moved: usize, actors: usize) -> f64 {
    let mut wire = packet(&records(moved, actors));
    let (mut buffer, mut table) = (vec![0; decoder_bytes(actors)], vec![0; tracker_bytes(actors)]);
    let mut decoder = Decoder::new_in(Borrowed::new(&mut buffer), actors).unwrap();
    let mut tracker = Tracker::new_in(Borrowed::new(&mut table), actors).unwrap();
    tracker.install(Epoch::default(), vec![Pose::default(); actors]).unwrap();
    let mut sequence = 0u64;
    bench.time(&format!("apply/{moved} of {actors}"), || {
        sequence += 1;
        wire[SEQUENCE].copy_from_slice(&sequence.to_le_bytes());
        let packet = decoder.decode(&mut black_box(&wire[..])).unwrap().unwrap();
        black_box(&mut tracker).apply(&packet).unwrap()
    })
}

fn encoding(bench: &mut Bench, moved: usize, actors: usize) -> f64 {
    let records = records(moved, actors);
    let mut wire = packet(&records);
    bench.time(&format!("encode/{moved} of {actors}"), || {
        encode(&Header::default(), black_box(&records), black_box(&mut wire)).unwrap()
    })
}

/// Nanoseconds for each byte of `len` bytes of `pattern`, which arrive 4 KiB at a time.
fn hostile(bench: &mut Bench, name: &str, pattern: &[u8], len: usize) -> f64 {
    let input: Vec<u8> = pattern.iter().copied().cycle().take(len).collect();
    let mut buffer = vec![0; decoder_bytes(MAX_ACTORS)];
    let mut decoder = Decoder::new_in(Borrowed::new(&mut buffer), MAX_ACTORS).unwrap();
    let nanos = bench.time(&format!("hostile/{name}/{} KiB", len >> 10), || {
        for mut chunk in input.chunks(4096) {
            while black_box(decoder.decode(&mut chunk)).is_some() {}
        }
    });
    nanos / len as f64
}

fn main() {
    let mut bench = Bench::new();
    for (moved, actors) in [(500, 1000), (4096, 4096), (16_384, 16_384)] {
        let memcpy = bench.memcpy(packet_len(moved));
        let apply = decode_and_apply(&mut bench, moved, actors);
        bench.report(
            &format!("decode + check + apply, {moved} of {actors}"),
            apply / memcpy,
            "× memcpy",
        );
        let encode = encoding(&mut bench, moved, actors);
        bench.report(&format!("encode, {moved} records"), encode / memcpy, "× memcpy");
    }
    let ratio = decode_and_apply(&mut bench, 16, 16_384) / decode_and_apply(&mut bench, 16, 16);
    bench.report("16 of 16384", ratio, "× 16 of 16");

    let mut noise = vec![0; 4 << 20];
    fastrand::Rng::with_seed(2).fill(&mut noise);
    let full = packet(&records(MAX_ACTORS, MAX_ACTORS));
    let mut nearly_valid = full[..HEADER_LEN].to_vec();
    nearly_valid[HEADER_LEN - 1] = 1;
    let absurd = Pose { location: [1e300; 3], ..Pose::default() };
    let mut mixed = records(MAX_ACTORS, MAX_ACTORS);
    mixed.iter_mut().step_by(2).for_each(|record| *record = Record::new(record.index(), absurd));
    for (name, pattern) in [
        ("random noise", &noise[..]),
        ("the letter U", b"U"),
        ("the magic", &full[..4]),
        ("signatures", &full[..10]),
        ("nearly valid headers", &nearly_valid),
        ("headers of full packets", &full[..HEADER_LEN]),
        ("full packets less a byte", &full[..full.len() - 1]),
        ("every other pose absurd", &packet(&mixed)),
    ] {
        let small = hostile(&mut bench, name, pattern, 1 << 20);
        let large = hostile(&mut bench, name, pattern, 4 << 20);
        bench.report(&format!("{name}, 4 MiB"), 1.0 / large, "GB/s");
        bench.report(&format!("{name}, cost of a byte"), large / small, "× that in 1 MiB");
    }
}
