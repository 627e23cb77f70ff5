//! The whole way: a level that spawns, `usot relay` with a key, and two devices that ping and reboot.

use std::io::{BufRead, BufReader};
use std::net::UdpSocket;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;
use usot_std::editor::{Quirk, Simulator, SimulatorOptions};
use usot_std::io::Drain;
use usot_std::pose::{Beacon, FixedLink, FixedReceiver, Wire, fresh_seed};
use usot_std::stream::{Pose, Tolerance};
use usot_std::time::Clock;

use crate::{SETTLING, freeze};

const ACTOR: &str = "Walker1";
const PATIENCE: Duration = Duration::from_millis(250);
/// The editor's tolerance and the wire's.
const CLOSE: Tolerance = Tolerance { centimetres: 0.025, degrees: 0.025 };
/// The walker goes 140 cm a second, and an editor's own delay is not in a pose's age.
const REACH_CM: f64 = 140.0;

#[derive(Default)]
struct Device {
    is_rebooting: bool,
    boots: u32,
    pose: Option<Pose>,
    /// Of the times that it was asked, and that it gave a pose, or one far from the truth.
    asked: u64,
    given: u64,
    wrong: u64,
}

pub(crate) struct Rig {
    simulator: Arc<Simulator>,
    relay: Child,
    devices: [Arc<Mutex<Device>>; 2],
    /// The relay's latest word on its peers.
    peers: Arc<Mutex<Value>>,
    folder: TempDir,
}

fn run<W: Wire>(
    port: &UdpSocket,
    boot: impl Fn() -> FixedReceiver<W, 1>,
    shared: &Mutex<Device>,
    simulator: &Simulator,
) -> Result<()> {
    port.set_read_timeout(Some(Duration::from_millis(20)))?;
    let (mut bytes, mut relay) = ([0; 2048], None);
    loop {
        let (mut receiver, clock) = (boot(), Clock::start());
        receiver.choose([ACTOR], PATIENCE)?;
        shared.lock().unwrap().boots += 1;
        while !std::mem::take(&mut shared.lock().unwrap().is_rebooting) {
            let (len, from) = port.recv_from(&mut bytes).ok().unzip();
            relay = from.or(relay);
            receiver.receive(&bytes[..len.unwrap_or(0)], clock.now());
            if let (ping @ [_, ..], Some(relay)) = (receiver.pending(), relay) {
                port.send_to(ping, relay)?;
                receiver.drained(usize::MAX);
            }
            let mut device = shared.lock().unwrap();
            let truth = truth(simulator)?;
            device.pose = receiver.pose(0, clock.now()).ok().map(|reading| reading.pose());
            let is_far = |ours: Pose| {
                ours.location.iter().zip(truth.location).any(|(a, b)| (a - b).abs() > REACH_CM)
            };
            device.wrong += u64::from(device.pose.is_some_and(is_far));
            device.given += u64::from(device.pose.is_some());
            device.asked += 1;
        }
    }
}

fn truth(simulator: &Simulator) -> Result<Pose> {
    Ok(simulator.catalog().find(ACTOR)?.1.pose)
}

impl Rig {
    pub(crate) fn start(rng: &mut fastrand::Rng) -> Result<Self> {
        let options = SimulatorOptions::default().with_listen("127.0.0.1:0").with_seed(rng.u64(..));
        let simulator = Arc::new(Simulator::start(
            options
                .with_call_time(Duration::from_millis(33))
                .with_spawn_period(Duration::from_secs(2)),
        )?);
        let (folder, key) = (tempfile::tempdir()?, usot_std::key::generate());
        usot_std::key::write(&folder.path().join("rig.key"), &key)?;
        let (beacon, link) = (UdpSocket::bind("127.0.0.1:0")?, UdpSocket::bind("127.0.0.1:0")?);
        let mut relay = Command::new(env!("CARGO_BIN_EXE_usot"))
            .args([
                "relay",
                "--editor",
                simulator.url(),
                "--key=rig.key",
                "--record=rig.mcap",
                "--watch",
                "--json",
            ])
            .arg(format!("--output=udp://{}", beacon.local_addr()?))
            .arg(format!("--output=udp://{}?as=link", link.local_addr()?))
            .current_dir(&folder)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;

        let (lines, peers) =
            (relay.stdout.take().context("no output")?, Arc::<Mutex<Value>>::default());
        let latest = Arc::clone(&peers);
        std::thread::spawn(move || {
            for line in BufReader::new(lines).lines().map_while(Result::ok) {
                *latest.lock().unwrap() =
                    serde_json::from_str::<Value>(&line).unwrap()["peers"].take();
            }
        });
        let devices = [(); 2].map(|()| Arc::<Mutex<Device>>::default());
        let [first, second] = devices.clone().map(|device| (device, Arc::clone(&simulator)));
        let on_beacon = move || {
            let mut receiver = FixedReceiver::new(Beacon::keyed());
            receiver.set_key(&key, fresh_seed() as u32);
            receiver
        };
        let on_link = move || {
            let mut receiver = FixedReceiver::new(FixedLink::<64, _>::keyed());
            receiver.set_key(&key, fresh_seed() as u32);
            receiver
        };
        std::thread::spawn(move || run(&beacon, on_beacon, &first.0, &first.1).unwrap());
        std::thread::spawn(move || run(&link, on_link, &second.0, &second.1).unwrap());
        Ok(Self { simulator, relay, devices, peers, folder })
    }

    pub(crate) fn pid(&self) -> u32 {
        self.relay.id()
    }

    pub(crate) fn disturb(&mut self, rng: &mut fastrand::Rng) -> Result<()> {
        self.simulator.set_moving(true);
        match rng.usize(..5) {
            device @ ..2 => self.devices[device].lock().unwrap().is_rebooting = true,
            2 => self.simulator.rebuild(),
            3 => self.simulator.set_quirk(Quirk::Damage, true),
            // Often in the middle of the call for a catalog.
            _ => {
                self.simulator.rebuild();
                sleep(Duration::from_millis(rng.u64(..100)));
                freeze(self.pid(), Duration::from_millis(rng.u64(..3000)))?;
            }
        }
        Ok(())
    }

    /// Waits until both devices have the true pose, and the relay shows them so and no earlier boot.
    pub(crate) fn settle(&mut self) -> Result<()> {
        self.simulator.set_moving(false);
        self.simulator.set_quirk(Quirk::Damage, false);
        let start = Instant::now();
        loop {
            let (truth, peers) = (truth(&self.simulator)?, self.peers.lock().unwrap().clone());
            let poses = self.devices.each_ref().map(|device| device.lock().unwrap().pose);
            let pinging = peers.as_array().into_iter().flatten().filter(|it| it["device"].is_u64());
            if poses.iter().all(|pose| pose.is_some_and(|pose| CLOSE.covers(&pose, &truth)))
                && pinging.map(|peer| &peer["state"]).eq(["inStep"; 2])
            {
                return Ok(());
            }
            ensure!(
                start.elapsed() < SETTLING,
                "the devices have {poses:?} for {truth:?}: {peers}"
            );
            sleep(Duration::from_millis(100));
        }
    }

    pub(crate) fn finish(&mut self) -> Result<()> {
        ensure!(Command::new("kill").args(["-INT", &self.pid().to_string()]).status()?.success());
        self.relay.wait()?;
        let mut info = Command::new(env!("CARGO_BIN_EXE_usot"));
        let info = info.args(["info", "rig.mcap", "--json"]).current_dir(&self.folder).output()?;
        let info: Value = serde_json::from_slice(&info.stdout)?;
        let recorded = info["peers"].as_array().context("the recording has no peers")?.len();
        println!("the recording has {} packets, and {recorded} rows of peers", info["packets"]);
        for (wire, device) in ["beacon", "link"].iter().zip(&self.devices) {
            let Device { boots, asked, given, wrong, .. } = *device.lock().unwrap();
            println!("{wire}: {boots} boots, a pose {given} of {asked} times, {wrong} wrong");
            ensure!(wrong == 0, "the device on the {wire} had a wrong or an old pose");
        }
        Ok(())
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        _ = self.relay.kill().and(self.relay.wait());
    }
}
