//! The link's sizes and speeds, on made-up motion and on any under `USOT_UPSTREAM_DATA`. The
//! baselines need `zstd`.

use std::path::PathBuf;
use std::process::Command;

use usot_std::link::{Event, Packer, PackerOptions, Unpacker};
use usot_std::storage::Heap;
use usot_std::stream::{MAX_ACTORS, Packet, Packets, Tolerance};
use usot_std::transport::drain;
use usot_testing::bench::Bench;
use usot_testing::link::level;

const ACTORS: usize = 1000;

fn streams() -> Vec<(String, Vec<u8>)> {
    let mut level = level::Level::new(1, ACTORS);
    let mut streams =
        vec![("made-up".into(), (0..150).flat_map(|_| level.next_packet()).collect())];
    if let Some(folder) = std::env::var_os("USOT_UPSTREAM_DATA").map(PathBuf::from) {
        let read = |name| std::fs::read(folder.join(format!("motion/{name}.usot"))).unwrap();
        streams.extend(["corridor", "skeleton"].map(|name| (name.into(), read(name))));
    }
    streams
}

fn pack(packets: &[Packet<'_>], options: PackerOptions) -> Vec<u8> {
    let (mut packer, mut wire) = (Packer::new_in(Heap, ACTORS, options).unwrap(), Vec::new());
    packets.iter().for_each(|packet| drain(&mut packer.pack(packet), &mut wire).unwrap());
    wire
}

/// Gives how many packets and records came out.
fn unpack(mut wire: &[u8]) -> (u64, u64) {
    let mut unpacker = Unpacker::new_in(Heap, ACTORS).unwrap();
    while let Some(event) = unpacker.decode(&mut wire) {
        if let Ok(Event::Packet(packet)) = event {
            std::hint::black_box(packet.as_bytes());
        }
    }
    (unpacker.stats().packets, unpacker.stats().records)
}

fn zstd_len(bytes: &[u8]) -> f64 {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let output = Command::new("zstd").args(["-19", "-c"]).arg(file.path()).output().unwrap();
    assert!(output.status.success());
    output.stdout.len() as f64
}

/// The headers as they are, and each record as its index and six 32-bit counts of steps: from 0,
/// or from the actor's last pose.
fn quantised(packets: &[Packet<'_>], tolerance: f64, as_changes: bool) -> Vec<u8> {
    let (mut bytes, mut last) = (Vec::new(), vec![[0; 6]; MAX_ACTORS]);
    for packet in packets {
        bytes.extend(&packet.as_bytes()[..usot_std::stream::HEADER_LEN]);
        for record in packet.records() {
            let (index, pose) = (record.index(), record.pose());
            bytes.extend(index.0.to_le_bytes());
            let values = pose.location.into_iter().chain(pose.rotation.map(f64::from));
            for (value, last) in values.zip(&mut last[usize::from(index)]) {
                let steps = (value / (2.0 * tolerance)).round() as i32;
                bytes.extend((steps - *last).to_le_bytes());
                *last = if as_changes { steps } else { 0 };
            }
        }
    }
    bytes
}

fn sizes(bench: &mut Bench, name: &str, raw: &[u8], packets: &[Packet<'_>]) {
    let mut ratio = |what: &str, len: f64| bench.report(what, raw.len() as f64 / len, "× smaller");
    ratio(&format!("{name}, zstd -19"), zstd_len(raw));
    for size in [0.01, 0.1] {
        let tolerance = Tolerance { centimetres: size, degrees: size };
        ratio(&format!("  {size}: steps, zstd -19"), zstd_len(&quantised(packets, size, false)));
        ratio(&format!("  {size}: changes, zstd -19"), zstd_len(&quantised(packets, size, true)));
        for period in [0, 600, 60, 15] {
            let options =
                PackerOptions::new().with_tolerance(tolerance).with_refresh_packets(period);
            ratio(
                &format!("  {size}: packed, refresh {period}"),
                pack(packets, options).len() as f64,
            );
        }
    }
}

fn main() {
    let mut bench = Bench::new();
    let is_filtered = std::env::args().skip(1).any(|word| !word.starts_with('-'));
    for (name, raw) in streams() {
        let packets: Vec<_> = Packets::new(&raw).map(Result::unwrap).collect();
        if !is_filtered {
            sizes(&mut bench, &name, &raw, &packets);
            let wire = pack(&packets, PackerOptions::new().with_refresh_packets(60));
            for one_in in [100_000, 10_000, 1000, 100] {
                let wire = level::damaged(&wire, one_in, &mut fastrand::Rng::with_seed(1));
                let share = unpack(&wire).0 as f64 / packets.len() as f64;
                bench.report(&format!("  1 byte in {one_in} bad"), share * 100.0, "% of packets");
            }
        }
        let wire = pack(&packets, PackerOptions::new());
        let records = unpack(&wire).1 as f64;
        let packing = bench.time(&format!("pack/{name}"), || pack(&packets, PackerOptions::new()));
        let unpacking = bench.time(&format!("unpack/{name}"), || unpack(&wire));
        bench.report(&format!("  pack {name}"), records / packing * 1e3, "million records/s");
        bench.report(&format!("  unpack {name}"), records / unpacking * 1e3, "million records/s");
    }
}
