//! A trajectory all the way to a device and to a viewer. The expected poses are worked out here with
//! matrices, which the library does not use.

use std::time::Duration;

use usot_std::link::{Deframer, Kind};
use usot_std::pose::{Beacon, Doubt, FixedReceiver};
use usot_std::time::Instant;

use crate::conformance::upstream;
use crate::import::{Folder, assert_near, samples};
use crate::run::usot;

/// Where the body's forward, right and up point in Unreal, for a TUM row's quaternion.
fn body_of_quaternion(row: &[f64]) -> [f64; 9] {
    let length = row[4..].iter().map(|part| part * part).sum::<f64>().sqrt();
    let [x, y, z, w] = [4, 5, 6, 7].map(|column| row[column] / length);
    let forward = [1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y + w * z), 2.0 * (x * z - w * y)];
    let left = [2.0 * (x * y - w * z), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z + w * x)];
    let up = [2.0 * (x * z + w * y), 2.0 * (y * z - w * x), 1.0 - 2.0 * (x * x + y * y)];
    [forward[0], -forward[1], forward[2], -left[0], left[1], -left[2], up[0], -up[1], up[2]]
}

/// The same for a rotator.
fn body_of_rotator(degrees: [f32; 3]) -> [f64; 9] {
    let [(sr, cr), (sp, cp), (sy, cy)] =
        degrees.map(|angle| f64::from(angle).to_radians().sin_cos());
    let forward = [cp * cy, cp * sy, sp];
    let right = [sr * sp * cy - cr * sy, sr * sp * sy + cr * cy, -sr * cp];
    let up = [-(cr * sp * cy + sr * sy), cy * sr - cr * sp * sy, cr * cp];
    [forward, right, up].concat().try_into().unwrap()
}

fn arrives_as_it_was(tum: &str) {
    let numbers = |line: &str| line.split(' ').map(|cell| cell.parse().unwrap()).collect();
    let rows: Vec<Vec<f64>> =
        tum.lines().filter(|line| !line.starts_with('#')).map(numbers).collect();
    let folder = Folder::new();
    let recording = folder.path("drone.mcap");
    usot(&["import", &folder.save("drone.txt", tum), "-o", &recording], b"").exits(0, "");

    let exported = samples(&std::fs::read(&recording).unwrap(), "ros");
    assert_eq!(exported.len(), rows.len());
    for ((_, found), row) in exported.iter().zip(&rows) {
        assert_near(&found[..1], &[row[0] - rows[0][0]], 5e-7);
        assert_near(&found[1..4], &row[1..4], 1e-12);
        assert_near(&found[4..], &row[4..], 1e-6);
    }

    let replay = ["replay", &recording, "-o", "-", "--speed", "0", "--as", "beacon"];
    let mut receiver = FixedReceiver::<_, 1>::new(Beacon::new());
    receiver.choose(["drone"], Duration::from_millis(100)).unwrap();
    // The catalog has the first pose, and then its packet has it too.
    let (mut rest, mut frames) = (rows[..1].iter().chain(&rows).peekable(), Deframer::new());
    for byte in usot(&replay, b"").exits(0, "").stdout {
        let Some(&row) = rest.peek() else { break };
        let now = Instant::from_micros(((row[0] - rows[0][0]) * 1e6) as u64);
        receiver.receive(&[byte], now);
        if frames.decode(&mut &[byte][..]).is_some_and(|it| it.unwrap().kind == Kind::POSES) {
            rest.next();
            let seen = match receiver.pose(0, now) {
                Err(Doubt::Starting) if now < Instant::from_millis(250) => continue,
                seen => seen.unwrap(),
            };
            let location = [100.0 * row[1], -100.0 * row[2], 100.0 * row[3]];
            assert!(seen.age() < Duration::from_millis(1), "{seen:?}");
            assert_near(&seen.pose().location, &location, 0.011);
            assert_near(&body_of_rotator(seen.pose().rotation), &body_of_quaternion(row), 4e-4);
        }
    }
    assert_eq!(rest.count(), 0);
}

#[test]
fn a_tumbling_flight_reaches_a_device_and_a_viewer_as_it_was() {
    let row = |step: u32| {
        let time = f64::from(step) / 20.0;
        let ((sin, cos), (sway, lift)) = (time.sin_cos(), (0.3 * time).sin_cos());
        let [x, y, z] = [0.6 * sway, 0.8 * sway, lift].map(|part| part * sin);
        format!("{:.9} {} {} {} {x} {y} {z} {cos}\n", 1e9 + time, 3.0 * cos, -2.0 * sin, 1.0 + lift)
    };
    arrives_as_it_was(&String::from_iter((0..300).map(row)));
}

#[test]
#[ignore = "needs upstream data"]
fn conformance_of_a_real_drones_flight_at_a_device_and_a_viewer() {
    arrives_as_it_was(&std::fs::read_to_string(upstream("trajectory/drone.txt")).unwrap());
}
