//! `usot world` on a location with many rooms.

use std::process::{Command, Stdio};

use serde_json::{Value, json};
use usot_testing::bench::Bench;

fn show(bench: &mut Bench, rooms: usize) -> f64 {
    let list: Value =
        (0..rooms).map(|n| json!({ "id": format!("r{n}"), "location_id": "a" })).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(
        &file,
        json!({ "locations": { "a": { "id": "a" } }, "rooms": list }).to_string(),
    )
    .unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_usot"));
    command.arg("world").arg(file.path()).stdout(Stdio::null());
    bench.time(&format!("rooms/{rooms}"), || assert!(command.status().unwrap().success()))
}

fn main() {
    let mut bench = Bench::new();
    let [few, many] = [6_000, 60_000].map(|rooms| show(&mut bench, rooms));
    bench.report("60,000 rooms against 6,000", many / few, "×");
}
