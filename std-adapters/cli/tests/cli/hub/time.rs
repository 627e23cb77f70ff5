//! Clocks that are wrong, and recordings that are played again.

use std::net::TcpListener;

use serde_json::Value;
use tempfile::NamedTempFile;
use usot_std::pose::{Beacon, FixedLink, Target, Usot, Wire};

use super::ends::*;
use crate::run::{Background, arg, usot};

fn file(bytes: &[u8]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

fn clocks(stream: &[u8]) -> Vec<f64> {
    let clock = |line: &Value| line["producerMonotonicMs"].as_f64().unwrap();
    usot(&["dump", "-", "--json"], stream).lines().iter().map(clock).collect()
}

#[test]
fn one_bad_clock_or_old_packet_changes_no_length() {
    let good = |n: u64| sample(n, 5e6 + 20.0 * n as f64, &[(0, n as f64)]);
    for odd in [sample(25, 0.0, &[(0, 25.0)]), [good(3), good(25)].concat()] {
        let stream: Vec<_> =
            (0..=50).flat_map(|n| if n == 25 { odd.clone() } else { good(n) }).collect();
        let table = usot(&["export", "-", "--as", "csv", "-o", "-"], &stream);
        let last = table.text().lines().last().unwrap();
        assert_eq!(last.split(',').next().unwrap().parse(), Ok(1.0), "{last}");

        let relayed = clocks(&usot(&["relay", "-", "-o", "-"], &stream).stdout);
        assert_eq!(relayed, Vec::from_iter((0..=50).map(|n| 5e6 + 20.0 * f64::from(n))));
    }
}

#[test]
fn a_relayed_editor_has_no_leap_from_its_catalog_to_its_uptime() {
    let simulator = crate::editor::simulator(&[]);
    std::thread::sleep(std::time::Duration::from_secs(3));
    let mut relay = Background::start(&["relay", "--editor", simulator.url(), "-o", "-"]);
    let clock = usot_std::time::Clock::start();
    let sent: Vec<_> = packets(relay.child.stdout.take().unwrap()).take(5).collect();
    let [first, last] = [0, 4].map(|at| sent[at].as_packet().header().clocks.monotonic_ms);
    assert!(first < last && last - first <= clock.now().as_micros() as f64 / 1e3);
}

#[test]
fn the_opening_poses_of_a_range_keep_their_own_time() {
    let played = usot(&["replay", "-", "--from=0.51", "--speed=0", "-o", "-"], &walk(30)).stdout;
    assert_eq!(clocks(&played), [500.0, 520.0, 540.0, 560.0, 580.0]);
    assert!(xs(&played[..]).take(5).eq([25.0, 26.0, 27.0, 28.0, 29.0]));
}

#[test]
fn a_range_past_the_end_is_a_complaint_and_makes_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("late.usot");
    usot(&["replay", "-", "--from=50", "-o", arg(&out)], &walk(201)).exits(1, "ends at 4.000 s");
    assert!(!out.exists());
}

#[test]
fn a_loop_goes_on_for_the_next_client() {
    let file = file(&walk(10));
    let mut replay =
        Background::start(&["replay", arg(file.path()), "--loop", "-o", "tcp-listen://:0?as=usot"]);
    let address = replay.says("serving on tcp://");
    for _ in 0..2 {
        assert_eq!(xs(connect(&address)).filter(|&x| x == 0.0).take(2).count(), 2);
    }
}

fn trusts_every_replay(wire: impl Wire, flags: &[&str]) {
    let (file, port) = (file(&walk(150)), TcpListener::bind("127.0.0.1:0").unwrap());
    let output = format!("tcp://{}", port.local_addr().unwrap());
    let mut device = Device::new(wire, Target::StableIndex(0));
    for manner in ["--speed=1", "--speed=1", "--speed=0.5", "--speed=3", "--loop"] {
        let args = [&["replay", arg(file.path()), manner, "-o", &output], flags].concat();
        let _replay = Background::start(&args);
        let mut given = device.follow(port.accept().unwrap().0);
        for _ in 0..if manner == "--loop" { 2 } else { 1 } {
            assert!(given.any(|x| x < 140.0) && given.any(|x| x >= 145.0), "{args:?}");
        }
    }
}

#[test]
fn a_device_that_stays_on_trusts_a_second_replay_a_loop_and_any_speed() {
    std::thread::scope(|scope| {
        scope.spawn(|| trusts_every_replay(Usot::new(), &["--as=usot"]));
        scope.spawn(|| trusts_every_replay(Usot::new(), &["--as=usot", "--actor=0"]));
        scope.spawn(|| trusts_every_replay(FixedLink::<1>::new(), &["--as=link"]));
        trusts_every_replay(Beacon::new(), &[]);
    });
}
