//! From the simulated editor, through its pipe and a hub, to a device's `Receiver`.

#![cfg(all(feature = "editor", feature = "sim", feature = "hub"))]

use std::io::Read;
use std::time::{Duration, Instant};

use usot_std::editor::{
    Command, Editor, ObservationOptions, Quirk, Simulator, SimulatorOptions, WorldKind,
};
use usot_std::pose::*;
use usot_std::stream::Pose;
use usot_std::time::Clock;
use usot_std::transport::Source;

const LONG: Duration = Duration::from_secs(60);
const NAMES: [&str; 2] = ["Walker1", "Statue4"];

struct Device<W: Wire> {
    port: Source,
    receiver: FixedReceiver<W, 2>,
    clock: Clock,
}

impl<W: Wire> Device<W> {
    fn new(mut port: Source, wire: W, patience: Duration) -> Self {
        port.set_timeout(Some(Duration::from_millis(10)));
        let mut receiver = FixedReceiver::<_, 2>::new(wire);
        receiver.choose(NAMES, patience).unwrap();
        Self { port, receiver, clock: Clock::start() }
    }

    #[track_caller]
    fn until(&mut self, mut holds: impl FnMut([Result<Reading, Doubt>; 2]) -> bool) {
        let (start, mut bytes) = (Instant::now(), [0; 2048]);
        loop {
            let len = self.port.read(&mut bytes).unwrap_or(0);
            self.receiver.receive(&bytes[..len], self.clock.now());
            let readings = [0, 1].map(|place| self.receiver.pose(place, self.clock.now()));
            if holds(readings) {
                return;
            }
            assert!(start.elapsed() < LONG, "{readings:?}");
        }
    }

    /// Lets the walker take a step, stops the level, and waits for both true poses.
    #[track_caller]
    fn converges(&mut self, simulator: &Simulator) {
        simulator.set_moving(true);
        std::thread::sleep(Duration::from_millis(50));
        simulator.set_moving(false);
        let truth = NAMES.map(|name| truth(simulator, name));
        self.until(|readings| readings.into_iter().zip(truth).all(|(it, pose)| is_at(it, pose)));
    }
}

fn truth(simulator: &Simulator, name: &str) -> Pose {
    simulator.catalog().find(name).unwrap().1.pose
}

fn is_at(reading: Result<Reading, Doubt>, truth: Pose) -> bool {
    let is_near = |(ours, true_one): (f64, f64)| (ours - true_one).abs() <= 0.021;
    reading.is_ok_and(|it| it.location().into_iter().zip(truth.location).all(is_near))
}

fn simulator(quirks: &[Quirk]) -> Simulator {
    Simulator::start(SimulatorOptions::default().with_quirks(quirks)).unwrap()
}

fn hub(simulator: &Simulator) -> Hub {
    let editor = Editor::connect(simulator.url()).unwrap();
    Hub::new(Follower::of_editor(editor, ObservationOptions::default().with_retries(100)))
}

fn options(encoding: Encoding) -> RelayOptions {
    let mut options = RelayOptions::new(encoding).with_actors(NAMES);
    // No load on the machine may turn a rebuilt catalog into a lost one.
    options.rebuild = LONG;
    options
}

fn over_udp(hub: &mut Hub, patience: Duration) -> Device<Beacon> {
    let port = Source::open(&"udp-listen://:0".parse().unwrap()).unwrap();
    hub.relay(&port.peer_endpoint().unwrap().into(), options(Encoding::Beacon)).unwrap();
    Device::new(port, Beacon::new(), patience)
}

fn over_tcp(hub: &mut Hub, patience: Duration) -> Device<FixedLink<2>> {
    let address = hub.relay(&"tcp-listen://:0".parse().unwrap(), options(Encoding::Link));
    Device::new(Source::open(&address.unwrap().unwrap()).unwrap(), FixedLink::new(), patience)
}

#[test]
fn devices_on_udp_and_tcp_follow_two_names_into_play() {
    let simulator = simulator(&[Quirk::WorldPartition, Quirk::TransientPawn]);
    let mut hub = hub(&simulator);
    let (mut radio, mut cable) = (over_udp(&mut hub, LONG), over_tcp(&mut hub, LONG));
    let hub = hub.start();
    radio.converges(&simulator);
    cable.converges(&simulator);

    Editor::connect(simulator.url()).unwrap().perform(Command::StartPlay, LONG).unwrap();
    assert_eq!(simulator.catalog().world_kind, WorldKind::Play);
    radio.converges(&simulator);
    cable.converges(&simulator);
    hub.stop();
    assert!(hub.finish(drop).outputs.iter().all(|output| output.stats.packets > 1));
    assert_eq!(simulator.status().epoch, None);
}

#[test]
fn a_rebuilt_catalog_costs_a_device_no_reset_and_gives_it_no_other_actor() {
    fn check<W: Wire>(connect: fn(&mut Hub, Duration) -> Device<W>) {
        let simulator = simulator(&[]);
        let mut hub = hub(&simulator);
        let (mut device, statue) = (connect(&mut hub, LONG), truth(&simulator, NAMES[1]));
        let _hub = hub.start();
        device.converges(&simulator);
        let jumps = device.receiver.pose(0, device.clock.now()).unwrap().jumps();
        // The second round is a storm, which makes the observer poll.
        for is_storm in [false, true, false] {
            simulator.set_quirk(Quirk::ResetStorm, is_storm);
            for _ in 0..3 {
                simulator.set_moving(true);
                simulator.rebuild();
                std::thread::sleep(Duration::from_millis(100));
                simulator.set_moving(false);
                let goal = truth(&simulator, NAMES[0]);
                device.until(|[walker, still]| {
                    assert!(is_at(still, statue), "{still:?}");
                    assert_eq!(walker.map(|it| it.jumps()), Ok(jumps));
                    is_at(walker, goal)
                });
            }
        }
    }
    check(over_udp);
    check(over_tcp);
}

#[test]
fn a_devices_poses_age_while_a_poll_hangs() {
    fn check<W: Wire>(connect: fn(&mut Hub, Duration) -> Device<W>) {
        let simulator = simulator(&[Quirk::NotSupported]);
        let mut hub = hub(&simulator);
        let mut device = connect(&mut hub, Duration::from_millis(250));
        let _hub = hub.start();
        device.converges(&simulator);

        // Each call now hangs for less than the observer's own patience, so no reset tells of it.
        let mut last_pose = Instant::now();
        device.until(|readings| {
            simulator.stall(Duration::from_millis(1500));
            if readings.iter().any(Result::is_ok) {
                last_pose = Instant::now();
            }
            last_pose.elapsed() > Duration::from_secs(1)
        });
        simulator.stall(Duration::ZERO);
        device.converges(&simulator);
    }
    check(over_udp);
    check(over_tcp);
}
