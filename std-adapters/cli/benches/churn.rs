//! What actors that have come and gone cost: `cargo bench -p usot-cli --bench churn`. It needs Linux's `/proc`.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

use usot_std::io::Drain;
use usot_std::pose::*;
use usot_std::recording::Recorder;
use usot_testing::churn::{SAMPLES_A_SPAWN, STAYING, steps};

const SPAWNS: u64 = 200_000;

fn record(spawns: u64, path: &Path) {
    let mut recorder = Recorder::new(BufWriter::new(File::create(path).unwrap())).unwrap();
    let (mut level, mut player) = (Level::new(), Player::recording());
    for step in steps(spawns) {
        level.take(&step).unwrap();
        let arrival = SystemTime::UNIX_EPOCH + Duration::from_micros(step.time.as_micros());
        recorder.write_all(arrival, |out| player.play(&step, &level, out)).unwrap();
    }
    recorder.finish().unwrap();
}

/// The best of three.
fn seconds(args: &[&str], folder: &Path) -> f64 {
    let run = |_| {
        let (start, mut usot) = (Instant::now(), Command::new(env!("CARGO_BIN_EXE_usot")));
        let ran = usot.args(args).current_dir(folder).stdout(Stdio::null()).output().unwrap();
        assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
        start.elapsed().as_secs_f64()
    };
    (0..3).map(run).fold(f64::MAX, f64::min)
}

fn commands() {
    let folders = [1_600, 16_000].map(|spawns| {
        let folder = tempfile::tempdir().unwrap();
        record(spawns, &folder.path().join("run.mcap"));
        folder
    });
    for wire in ["usot", "link", "beacon"] {
        let relay = |source| vec!["relay", source, "--as", wire, "--force", "-o"];
        let commands = [
            [relay("run.mcap"), vec![wire]].concat(),
            [relay(wire), vec!["again"]].concat(),
            vec!["info", wire],
        ];
        for args in commands {
            let [few, many] = folders.each_ref().map(|folder| seconds(&args, folder.path()));
            println!("{:<52}{few:7.3} s {many:7.3} s {:5.1} times", args.join(" "), many / few);
        }
    }
}

fn peak_mib() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let kib =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    kib.unwrap().parse::<f64>().unwrap() / 1024.0
}

/// A device follows the four that stay, with a way back, behind a relay of every actor.
fn days(encoding: Encoding, wire: impl Wire) {
    let (mut level, mut device) = (Level::new(), FixedReceiver::<_, 4>::new(wire));
    let mut relay = Relay::new(RelayOptions::new(encoding), 0x5EED).unwrap();
    device.choose(STAYING, Level::PATIENCE).unwrap();
    let tenth = SPAWNS * SAMPLES_A_SPAWN / 10;
    let (mut posed, mut bytes, mut memory) = (0, [0; 10], [0.0; 10]);
    for (sample, step) in (0..).zip(steps(SPAWNS)) {
        level.take(&step).unwrap();
        relay.hear(device.pending(), step.time, drop);
        device.drained(usize::MAX);
        relay.update(&level, step.time);
        while let frame @ [_, ..] = relay.pending() {
            device.receive(frame, step.time);
            let len = frame.len();
            relay.drained(len);
            bytes[(sample / tenth) as usize] += len;
        }
        posed += u64::from((0..4).all(|actor| device.pose(actor, step.time).is_ok()));
        if (sample + 1) % tenth == 0 {
            memory[(sample / tenth) as usize] = peak_mib();
        }
    }
    println!(
        "{encoding:?}: a pose {:.2}% of the time; in the first tenth and the last, {} and {} bytes a sample, and at most {:.1} and {:.1} MiB",
        posed as f64 / tenth as f64 * 10.0,
        bytes[0] as u64 / tenth,
        bytes[9] as u64 / tenth,
        memory[0],
        memory[9]
    );
}

fn main() {
    days(Encoding::Beacon, Beacon::new());
    days(Encoding::Link, FixedLink::<16>::new());
    commands();
}
