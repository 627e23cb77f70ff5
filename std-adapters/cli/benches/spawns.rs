//! What a device gets through `usot relay` from a level that never stops spawning.
//!
//! Usage: `cargo bench -p usot-cli --bench spawns -- [SECONDS]`

use std::io::{BufRead, BufReader, Read};
use std::net::TcpStream;
use std::process::{Command, Stdio};
use std::time::Duration;

use usot_std::editor::{Simulator, SimulatorOptions};
use usot_std::pose::{Beacon, Doubt, FixedLink, FixedReceiver, Reading, Target, Usot, Wire};
use usot_std::time::Clock;

const NAMES: [&str; 2] = ["Walker1", "Statue4"];
const WIRES: [&str; 3] = ["usot", "link", "beacon"];
const PATIENCE: Duration = Duration::from_millis(250);
/// How far each can be from its true place: the walker goes 140 cm a second, and a pose may be a
/// call older than its patience says. Other actors are metres away.
const REACH_CM: [f64; 2] = [50.0, 0.021];

#[derive(Default)]
struct Tally {
    with_pose: Duration,
    samples: u32,
    /// Resets, and gaps longer than the patience.
    jumps: u32,
    wrong: u32,
    oldest: Duration,
}

fn count_wrong(readings: [Result<Reading, Doubt>; 2], simulator: &Simulator) -> u32 {
    let catalog = simulator.catalog();
    let is_wrong = |&place: &usize| {
        let truth = catalog.find(NAMES[place]).unwrap().1.pose.location;
        let is_off = |(ours, truth): (f64, f64)| (ours - truth).abs() > REACH_CM[place];
        readings[place].is_ok_and(|it| it.location().into_iter().zip(truth).any(is_off))
    };
    (0..2).filter(is_wrong).count() as u32
}

/// Asks for both poses every few milliseconds, from the first that comes.
fn follow(wire: impl Wire, address: &str, simulator: &Simulator, span: Duration) -> Tally {
    let mut port = TcpStream::connect(address).unwrap();
    port.set_read_timeout(Some(Duration::from_millis(1))).unwrap();
    let mut receiver = FixedReceiver::<_, 2>::new(wire);
    receiver.choose([0, 1].map(Target::StableIndex), PATIENCE).unwrap();
    let (clock, mut bytes, mut tally) = (Clock::start(), [0; 4096], Tally::default());
    let (mut began, mut asked, mut last) = (None, clock.now(), None::<Reading>);
    while began.is_none_or(|began| asked < began + span) {
        let len = port.read(&mut bytes).unwrap_or(0);
        let now = clock.now();
        receiver.receive(&bytes[..len], now);
        let readings = [0, 1].map(|place| receiver.pose(place, now));
        let passed = now.duration_since(std::mem::replace(&mut asked, now));
        assert!(began.is_some() || now.as_micros() < 10_000_000, "no pose has come: {readings:?}");
        let [Ok(walker), Ok(_)] = readings else { continue };
        began.get_or_insert(now);
        tally.with_pose += passed;
        tally.oldest = tally.oldest.max(walker.age());
        let Some(last) = last.replace(walker) else { continue };
        tally.jumps += u32::from(last.jumps() != walker.jumps());
        if last.location() != walker.location() {
            tally.samples += 1;
            tally.wrong += count_wrong(readings, simulator);
        }
    }
    tally
}

fn measure(spawns: f64, span: Duration) -> [Tally; 3] {
    let options = SimulatorOptions::default()
        .with_actors(200)
        .with_call_time(Duration::from_millis(33))
        .with_spawn_period(Duration::from_secs_f64(spawns.recip()));
    let simulator = &Simulator::start(options).unwrap();
    let mut relay = Command::new(env!("CARGO_BIN_EXE_usot"))
        .args(["relay", "--hz", "30", "--editor", simulator.url()])
        .args(NAMES.map(|name| format!("--actor={name}")))
        .args(WIRES.map(|wire| format!("--output=tcp-listen://:0?as={wire}")))
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut said = BufReader::new(relay.stderr.take().unwrap()).lines().map(Result::unwrap);
    let address = |line: String| Some(line.split_once("serving on tcp://")?.1.to_owned());
    let [usot, link, beacon] = WIRES.map(|_| said.find_map(address).unwrap());
    let tallies = std::thread::scope(|scope| {
        let devices = [
            scope.spawn(|| follow(Usot::new(), &usot, simulator, span)),
            scope.spawn(|| follow(FixedLink::<2>::new(), &link, simulator, span)),
            scope.spawn(|| follow(Beacon::new(), &beacon, simulator, span)),
        ];
        devices.map(|device| device.join())
    });
    relay.kill().unwrap();
    relay.wait().unwrap();
    tallies.map(Result::unwrap)
}

fn main() {
    let seconds = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(60.0);
    println!("| Spawns a second | Wire | With a pose | Rate | Oldest | Jumps | Wrong poses |");
    for spawns in [0.5, 2.0, 20.0] {
        let tallies = measure(spawns, Duration::from_secs_f64(seconds));
        for (wire, Tally { with_pose, samples, jumps, wrong, oldest }) in WIRES.iter().zip(tallies)
        {
            let share = (with_pose.as_secs_f64() / seconds * 100.0).min(100.0);
            let (rate, oldest) = (f64::from(samples) / seconds, oldest.as_millis());
            println!(
                "| {spawns} | {wire} | {share:.2}% | {rate:.1} Hz | {oldest} ms | {jumps} | {wrong} |"
            );
        }
    }
}
