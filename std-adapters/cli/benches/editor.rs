//! A full catalog's parse, and `usot watch` on a full level. The second needs Linux's `/proc`.

use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::Value;
use usot_std::editor::*;
use usot_std::stream::MAX_ACTORS;
use usot_testing::bench::Bench;

const SECONDS: u64 = 60;
/// The unit of the times in `/proc`, on every Linux.
const TICKS_A_SECOND: f64 = 100.0;

/// A process's processor time in seconds, and its resident memory in MB.
fn usage(pid: u32) -> (f64, f64) {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
    let field = |number: usize| stat.split(' ').nth(number - 1).unwrap().parse::<f64>().unwrap();
    ((field(14) + field(15)) / TICKS_A_SECOND, field(24) * 4096e-6)
}

fn parse(bench: &mut Bench, catalog: Catalog) {
    let body =
        Reply::Started(Started::new(Default::default(), Cadence::MAX, "pipe".into(), catalog))
            .to_http();
    let ours = bench.time("catalog/usot", || {
        Reply::from_http(&Request::Start(Cadence::MAX), 200, body.as_bytes()).unwrap()
    });
    let value = bench.time("catalog/serde_json", || {
        body.parse::<Value>().unwrap()["ResultJson"].as_str().unwrap().parse::<Value>().unwrap()
    });
    bench.report(
        &format!("parse a full catalog, {:.1} MB with its envelope", body.len() as f64 / 1e6),
        ours / 1e6,
        "ms",
    );
    bench.report("  the same", ours / value, "× serde_json::Value");
}

fn observe(bench: &mut Bench, simulator: &Simulator) {
    let watch = Command::new(env!("CARGO_BIN_EXE_usot"))
        .args([
            "watch",
            "--json",
            "--hz",
            "60",
            "--editor",
            simulator.url(),
            "--seconds",
            &(SECONDS + 4).to_string(),
        ])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let after = |seconds| {
        std::thread::sleep(Duration::from_secs(seconds));
        (usage(watch.id()), simulator.status().counters)
    };
    let (((cpu_before, early), before), ((cpu_after, late), after)) = (after(3), after(SECONDS));
    let output = String::from_utf8(watch.wait_with_output().unwrap().stdout).unwrap();
    let state: Value = output.lines().last().unwrap().parse().unwrap();
    bench.report(
        "watch a full level: packets",
        (after["packets"] - before["packets"]) / SECONDS as f64,
        "a second",
    );
    bench.report("  gaps, start-up included", state["sequenceGaps"].as_f64().unwrap(), "");
    bench.report(
        "  samples replaced in the minute",
        after["replacements"] - before["replacements"],
        "",
    );
    bench.report("  processor", (cpu_after - cpu_before) / SECONDS as f64 * 100.0, "% of one core");
    bench.report("  memory at the start", early, "MB");
    bench.report("  memory at the end", late, "MB");
}

fn main() {
    let mut bench = Bench::new();
    let options = SimulatorOptions::default().with_actors(MAX_ACTORS).with_statues(false);
    let simulator = Simulator::start(options).unwrap();
    parse(&mut bench, simulator.catalog());
    if !std::env::args().any(|filter| filter == "catalog") {
        observe(&mut bench, &simulator);
    }
}
