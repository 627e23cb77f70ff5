//! Observes a troubled simulator for a long time: `cargo test --bench soak -- SECONDS [SEED]`.
//!
//! It fails if the two tables differ after any trouble, or if either process grows. The observer is
//! a child process, so that each is measured alone. Beside them a [`Rig`] goes the whole way to
//! devices. It needs Linux's `/proc`.

mod rig;

use std::io::{BufRead, BufReader, Write};
use std::process::{self, Child, ChildStdout, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use usot_std::editor::*;
use usot_std::pose::{self, Follower};
use usot_std::stream::{self, Pose, Tolerance};

use self::rig::Rig;

const OBSERVE: &str = "--observe";
/// How long the tables may take to agree, which is several times the 10 s of polling in a storm.
const SETTLING: Duration = Duration::from_secs(60);
/// The allocator may keep a freed table or two, of 768 KiB each.
const SLACK_KIB: u64 = 2048;
const MIN_ROUNDS: usize = 4;

#[derive(Clone, Copy, Debug)]
enum Trouble {
    Rebuilds,
    PlayOrStop,
    Restart,
    /// Nobody takes the observer's table or events.
    SlowReader,
    /// The observer's process is suspended, so that its pipe fills up.
    Freeze,
    Quirk(Quirk),
}

const ROUND: [Trouble; 8] = [
    Trouble::Rebuilds,
    Trouble::PlayOrStop,
    Trouble::Restart,
    Trouble::SlowReader,
    Trouble::Freeze,
    Trouble::Quirk(Quirk::Damage),
    Trouble::Quirk(Quirk::Damage),
    Trouble::Quirk(Quirk::ResetStorm),
];

/// Each of these is on during a third of the troubles.
const BACKGROUND: [Quirk; 4] =
    [Quirk::LostResets, Quirk::EarlyPackets, Quirk::BlockingWrites, Quirk::Damage];

/// What the observer's process answers to each line.
#[derive(Serialize, Deserialize)]
struct Sight {
    is_live: bool,
    is_streaming: bool,
    actors: Vec<(String, [f64; 3], [f32; 3])>,
    summary: String,
}

impl Sight {
    fn of(follower: &Follower) -> Self {
        let (level, observer) = (follower.level(), follower.observer().expect("it is an editor"));
        let (packets, stats, state) = (level.stats().packets, observer.stats(), observer.state());
        let actors = level.rows().map(|(_, pose, row)| {
            let path = row.actor().map(|actor| actor.path.clone()).unwrap_or_default();
            (path, pose.location, pose.rotation)
        });
        Self {
            is_live: level.status() == stream::Status::Live,
            is_streaming: state == State::Streaming,
            actors: actors.collect(),
            summary: format!("{state:?} after {packets} packets, {stats:?}"),
        }
    }

    fn agrees_with(&self, truth: &Catalog) -> bool {
        self.is_live
            && self.actors.len() == truth.actors.len()
            && self.actors.iter().zip(&truth.actors).all(|((path, location, rotation), actor)| {
                let pose = Pose { location: *location, rotation: *rotation };
                *path == actor.path && Tolerance::EDITOR.covers(&pose, &actor.pose)
            })
    }
}

/// The child process. Each line of its input says whether to `read` or to `idle`.
fn observe(url: &str) -> Result<()> {
    let options = ObservationOptions::default().with_cadence(Cadence::MAX).with_retries(64);
    let follower = Mutex::new(Follower::of_editor(Editor::connect(url)?, options));
    let (is_reading, is_done) = (AtomicBool::new(true), AtomicBool::new(false));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                // It pauses before and after each read.
                let (mut follower, mut pauses) = (follower.lock().unwrap(), 0);
                while is_reading.load(Ordering::Relaxed) && pauses < 3 {
                    let event = follower.advance();
                    pauses += u8::from(!matches!(
                        event,
                        Ok(Some(pose::Event::Step(_) | pose::Event::Notice(_)))
                    ));
                }
                drop(follower);
                sleep(Duration::from_millis(50));
            }
        });
        let answered = std::io::stdin().lines().try_for_each(|line| {
            is_reading.store(line? == "read", Ordering::Relaxed);
            Ok(writeln!(
                std::io::stdout(),
                "{}",
                serde_json::to_string(&Sight::of(&follower.lock().unwrap()))?
            )?)
        });
        is_done.store(true, Ordering::Relaxed);
        answered
    })
}

/// What a process holds, in the order of [`Usage::MEASURES`].
#[derive(Clone, Copy)]
struct Usage([u64; 3]);

impl Usage {
    /// Each with the growth that it is allowed.
    const MEASURES: [(&str, u64); 3] = [("KiB", SLACK_KIB), ("threads", 0), ("descriptors", 0)];

    fn of(pid: u32) -> Result<Self> {
        let status = std::fs::read_to_string(format!("/proc/{pid}/status"))?;
        let field = |name: &'static str| {
            let rest = status.lines().find_map(|line| line.strip_prefix(name));
            rest.and_then(|rest| rest.split_whitespace().next()?.parse().ok()).context(name)
        };
        let descriptors = std::fs::read_dir(format!("/proc/{pid}/fd"))?.count() as u64;
        Ok(Self([field("VmRSS:")?, field("Threads:")?, descriptors]))
    }

    /// A single checkpoint can catch a call's thread and socket, which the median leaves out.
    fn median(checkpoints: &[Self]) -> Self {
        Self(std::array::from_fn(|measure| {
            let mut values: Vec<u64> = checkpoints.iter().map(|usage| usage.0[measure]).collect();
            values.sort_unstable();
            values[values.len() / 2]
        }))
    }
}

impl std::fmt::Display for Usage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [memory, threads, descriptors] = self.0;
        write!(f, "{memory} KiB, {threads} threads, {descriptors} descriptors")
    }
}

/// Compares the first quarter of the checkpoints with the last.
fn check_flat(who: &str, checkpoints: &[Usage]) -> Result<()> {
    let quarter = checkpoints.len() / 4;
    let early = Usage::median(&checkpoints[..quarter]);
    let late = Usage::median(&checkpoints[checkpoints.len() - quarter..]);
    println!("{who}: early {early}; late {late}");
    for (((unit, slack), early), late) in Usage::MEASURES.into_iter().zip(early.0).zip(late.0) {
        ensure!(late <= early + slack, "the {who} grew from {early} to {late} {unit}");
    }
    Ok(())
}

fn freeze(pid: u32, time: Duration) -> Result<()> {
    let script = format!("kill -STOP {pid}; sleep {}; kill -CONT {pid}", time.as_secs_f64());
    ensure!(process::Command::new("sh").args(["-c", &script]).status()?.success());
    Ok(())
}

struct Soak {
    rng: fastrand::Rng,
    simulator: Simulator,
    rig: Rig,
    observer: Child,
    answers: BufReader<ChildStdout>,
}

fn simulate(listen: &str, rng: &mut fastrand::Rng) -> Result<Simulator> {
    let options = SimulatorOptions::default().with_listen(listen).with_seed(rng.u64(..));
    Ok(Simulator::start(options.with_actors(rng.usize(200..=300)))?)
}

impl Soak {
    fn start(seed: u64) -> Result<Self> {
        let mut rng = fastrand::Rng::with_seed(seed);
        let simulator = simulate("127.0.0.1:0", &mut rng)?;
        let mut observer = process::Command::new(std::env::current_exe()?)
            .args([OBSERVE, simulator.url()])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let answers = BufReader::new(observer.stdout.take().context("no output")?);
        Ok(Self { rig: Rig::start(&mut rng)?, rng, simulator, observer, answers })
    }

    fn tell(&mut self, word: &str) -> Result<Sight> {
        writeln!(self.observer.stdin.as_ref().context("no input")?, "{word}")?;
        let line = (&mut self.answers).lines().next().context("the observer has died")??;
        Ok(serde_json::from_str(&line)?)
    }

    fn some_time(&mut self, max_ms: u64) -> Duration {
        Duration::from_millis(self.rng.u64(..=max_ms))
    }

    fn cause(mut self, trouble: Trouble) -> Result<Self> {
        match trouble {
            Trouble::Rebuilds => {
                for _ in 0..self.rng.u32(1..=3) {
                    sleep(self.some_time(500));
                    self.simulator.rebuild();
                }
            }
            Trouble::PlayOrStop => {
                let editor = Editor::connect(self.simulator.url())?;
                let is_stopped = editor.play_state()?.phase().is_none();
                editor.command(if is_stopped { Command::StartPlay } else { Command::Stop })?;
                editor.settle(SETTLING)?;
            }
            Trouble::Restart => {
                let (address, down) =
                    (self.simulator.url().replace("http://", ""), self.some_time(3000));
                drop(self.simulator);
                sleep(down);
                self.simulator = simulate(&address, &mut self.rng)?;
            }
            Trouble::SlowReader => {
                self.tell("idle")?;
                sleep(self.some_time(2000));
                self.simulator.rebuild();
                sleep(self.some_time(2000));
            }
            Trouble::Freeze => {
                freeze(self.observer.id(), self.some_time(5000))?;
            }
            Trouble::Quirk(quirk) => {
                self.simulator.set_quirk(quirk, true);
                sleep(self.some_time(if quirk == Quirk::ResetStorm { 200 } else { 4000 }));
            }
        }
        Ok(self)
    }

    /// Motion ends before the trouble does, so that no later packet mends a lost update.
    fn survive(mut self, trouble: Trouble) -> Result<Self> {
        for quirk in BACKGROUND {
            self.simulator.set_quirk(quirk, self.rng.u32(..3) == 0);
        }
        self.simulator.set_moving(true);
        self.rig.disturb(&mut self.rng)?;
        sleep(self.some_time(2000));
        self = self.cause(trouble)?;
        self.simulator.set_moving(false);
        sleep(self.some_time(100));
        for quirk in [Quirk::Damage, Quirk::ResetStorm] {
            self.simulator.set_quirk(quirk, false);
        }
        self.settle(false).with_context(|| format!("after {trouble:?}"))?;
        self.rig.settle()?;
        Ok(self)
    }

    fn settle(&mut self, must_stream: bool) -> Result<Sight> {
        let (start, truth) = (Instant::now(), self.simulator.catalog());
        loop {
            let sight = self.tell("read")?;
            if sight.agrees_with(&truth) && (sight.is_streaming || !must_stream) {
                return Ok(sight);
            }
            ensure!(start.elapsed() < SETTLING, "the tables differ: {}", sight.summary);
            sleep(Duration::from_millis(200));
        }
    }
}

fn soak(seconds: u64, seed: u64) -> Result<()> {
    let (start, mut soak) = (Instant::now(), Soak::start(seed)?);
    let (mut observer, mut simulator, mut relay) = (Vec::new(), Vec::new(), Vec::new());
    soak.simulator.set_moving(false);
    let mut sight = soak.settle(true)?;
    while start.elapsed().as_secs() < seconds || observer.len() < MIN_ROUNDS {
        let mut round = ROUND;
        soak.rng.shuffle(&mut round);
        soak = round.into_iter().try_fold(soak, Soak::survive)?;
        sight = soak.settle(true)?;
        sleep(Duration::from_millis(500));
        let usage =
            (Usage::of(soak.observer.id())?, Usage::of(process::id())?, Usage::of(soak.rig.pid())?);
        let seconds = start.elapsed().as_secs();
        println!("{seconds:5} s: observer {}; simulator {}; relay {}", usage.0, usage.1, usage.2);
        relay.push(usage.2);
        observer.push(usage.0);
        simulator.push(usage.1);
    }
    let troubles = observer.len() * ROUND.len();
    println!("seed {seed}: the tables agreed after each of {troubles} troubles");
    println!("{}", sight.summary);
    ensure!(soak.observer.wait()?.success(), "the observer did not end well");
    ensure!(soak.simulator.status().epoch.is_none(), "the observation was left running");
    soak.rig.finish()?;
    let flat = [("observer", observer), ("simulator", simulator), ("relay", relay)];
    flat.map(|(who, checkpoints)| check_flat(who, &checkpoints)).into_iter().collect()
}

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [OBSERVE, url] => observe(url),
        // A run of all benchmarks should not take this long.
        [] => Ok(writeln!(std::io::stdout(), "the soak runs only when it is given SECONDS")?),
        [seconds] => soak(seconds.parse().context("SECONDS")?, 1),
        [seconds, seed] => soak(seconds.parse().context("SECONDS")?, seed.parse().context("SEED")?),
        _ => bail!("expected SECONDS [SEED]"),
    }
}
