//! The program `hub`, between a simulated editor and two devices.

use std::io::{Read, Write};
use std::net::{TcpListener, UdpSocket};
use std::process::{Command, Stdio};
use std::time::Duration;

use usot_std::editor::{Simulator, SimulatorOptions};
use usot_std::io::Drain;
use usot_std::pose::{Beacon, FixedLink, FixedReceiver, Follower, Wire};
use usot_std::time::Clock;

/// The device pings, so it has no pose until the hub has answered.
fn first_x(
    wire: impl Wire,
    mut read: impl FnMut(&mut [u8]) -> usize,
    mut write: impl FnMut(&[u8]) -> usize,
) -> f64 {
    let (mut device, clock, mut bytes) =
        (FixedReceiver::<_, 1>::new(wire), Clock::start(), [0; 256]);
    device.choose(["Drone3"], Duration::from_secs(1)).unwrap();
    let next = |_| {
        while let request @ [_, ..] = device.pending() {
            let written = write(request);
            device.drained(written);
        }
        let len = read(&mut bytes);
        device.receive(&bytes[..len], clock.now());
        device.pose(0, clock.now()).ok()
    };
    (0..1000).find_map(next).unwrap().location()[0]
}

#[test]
fn the_example_records_and_feeds_two_devices_at_once() {
    let simulator = Simulator::start(SimulatorOptions::default()).unwrap();
    simulator.set_moving(false);
    let (crane, swarm) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    swarm.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("run.mcap");
    let mut hub = Command::new(env!("CARGO_BIN_EXE_hub"))
        .arg(simulator.url())
        .arg(&file)
        .arg(format!("tcp://{}", crane.local_addr().unwrap()))
        .arg(format!("udp://{}", swarm.local_addr().unwrap()))
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let uart = crane.accept().unwrap().0;
    let on_crane = first_x(
        FixedLink::<2>::new(),
        |bytes| (&uart).read(bytes).unwrap(),
        |bytes| (&uart).write(bytes).unwrap(),
    );
    let radio = swarm.peek_from(&mut [0; 256]).unwrap().1;
    let in_swarm = first_x(
        Beacon::new(),
        |bytes| swarm.recv(bytes).unwrap(),
        |bytes| swarm.send_to(bytes, radio).unwrap(),
    );
    assert!(hub.wait().unwrap().success());

    let mut recording = Follower::open(&usot_std::transport::Endpoint::File(file)).unwrap();
    while recording.advance().unwrap().is_some() {}
    let recorded = recording.level().find("Drone3").unwrap().last_pose().unwrap().location[0];
    let truth = simulator.catalog().find("Drone3").unwrap().1.pose.location[0];
    assert!([on_crane, in_swarm, recorded].iter().all(|x| (x - truth).abs() <= 0.01));
}
