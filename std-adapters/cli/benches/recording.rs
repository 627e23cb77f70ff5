//! Recording a full level, and reading and exporting 100 MB and 1 GB. It needs GNU `time`.

use std::fs::File;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, SystemTime};

use serde_json::Value;
use usot_std::editor::*;
use usot_std::recording::Recorder;
use usot_std::stream::*;
use usot_testing::bench::{Bench, run_once};

const USOT: &str = env!("CARGO_BIN_EXE_usot");

const SECONDS: u64 = 20;

fn write_recording(path: &Path, catalog: &Catalog, len: usize) {
    let file = File::create(path).unwrap();
    let mut recorder = Recorder::new(&file).unwrap();
    recorder.write_catalog(Epoch::default(), catalog, SystemTime::UNIX_EPOCH).unwrap();
    for sequence in 1..=(len / packet_len(catalog.actors.len())) as u64 {
        let moved = |(index, actor): (u16, &Actor)| {
            Record::new(
                ActorIndex(index),
                Pose { location: actor.pose.location.map(|cm| cm + sequence as f64), ..actor.pose },
            )
        };
        let records: Vec<_> = (0..).zip(&catalog.actors).map(moved).collect();
        let packet = PacketBuf::new(&Header { sequence, ..Header::default() }, &records).unwrap();
        recorder
            .write_packet(
                &packet.as_packet(),
                SystemTime::UNIX_EPOCH + Duration::from_millis(17 * sequence),
            )
            .unwrap();
    }
    recorder.finish().unwrap();
    file.sync_all().unwrap();
}

fn main() {
    let (mut bench, folder) = (Bench::new(), tempfile::tempdir().unwrap());
    let [live, small, large] =
        ["live", "small", "large"].map(|name| folder.path().join(name).display().to_string());
    let options = SimulatorOptions::default().with_actors(MAX_ACTORS).with_statues(false);
    let simulator = Simulator::start(options).unwrap();

    let (_, memory) = run_once(
        USOT,
        &[
            "record",
            "--editor",
            simulator.url(),
            "--hz",
            "60",
            "--seconds",
            &SECONDS.to_string(),
            "-o",
            &live,
        ],
    );
    let state = Command::new(USOT).args(["state", "--json", &live]).output().unwrap().stdout;
    let state: Value = serde_json::from_slice(&state).unwrap();
    bench.report(
        "record a full level: packets",
        state["packets"].as_f64().unwrap() / SECONDS as f64,
        "a second",
    );
    bench.report(
        "  samples missed, start-up included",
        state["missedPackets"].as_f64().unwrap(),
        "",
    );
    bench.report("  peak memory", memory, "MB");
    std::fs::remove_file(live).unwrap();

    write_recording(small.as_ref(), &simulator.catalog(), 100_000_000);
    write_recording(large.as_ref(), &simulator.catalog(), 1_000_000_000);
    drop(simulator);
    for (file, size) in [(&small, "100 MB"), (&large, "1 GB")] {
        let best = |job| (0..3).map(|_| run_once(USOT, &[job, file]).0).fold(f64::MAX, f64::min);
        bench.report(&format!("info against state, {size}"), best("info") / best("state"), "×");
    }
    for job in ["state", "export -o - --as svg", "export -o - --as csv", "export -o - --as mcap"] {
        let [(short, _), (long, memory)] = [&small, &large]
            .map(|file| run_once(USOT, &job.split(' ').chain([file.as_str()]).collect::<Vec<_>>()));
        bench.report(&format!("{job}, 1 GB"), long, "s");
        bench.report("  against 100 MB", long / short, "×");
        bench.report("  peak memory", memory, "MB");
    }
}
