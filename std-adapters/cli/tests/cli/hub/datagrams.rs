//! The beacon over UDP, on loopback.

use std::io::ErrorKind::{TimedOut, WouldBlock};
use std::net::UdpSocket;

use usot_std::io::Drain;
use usot_std::pose::{Axes, Beacon, FixedSender, SenderOptions};
use usot_std::time::Clock;

use super::ends::*;
use crate::editor::{simulator, status_line};
use crate::run::Background;

#[test]
fn each_datagram_fits_the_mtu_and_a_device_finds_its_name() {
    let (simulator, radio) = (simulator(&[]), UdpSocket::bind("127.0.0.1:0").unwrap());
    radio.set_read_timeout(Some(LONG)).unwrap();
    let output = format!("udp://{}?mtu=40", radio.local_addr().unwrap());
    let _relay = Background::start(&["relay", "--editor", simulator.url(), "-o", &output]);
    let (mut device, mut datagram) = (Device::new(Beacon::new(), "Drone3"), [0; 1500]);
    let mut next = || {
        let len = radio.recv(&mut datagram).unwrap();
        assert!(len <= 40);
        device.take(&datagram[..len])
    };
    let truth = simulator.catalog().find("Drone3").unwrap().1.pose.location[0].round();
    // So small a frame has a coarse grid, on which it may round the other way.
    let x = (0..10_000).find_map(|_| next()).unwrap();
    assert!((x - truth).abs() <= 1.0, "{x} for {truth}");
}

#[test]
fn a_host_doubts_two_senders_of_one_name_and_says_so() {
    let mut watch = Background::start(&["watch", "udp-listen://:0", "--actor=head", "--json"]);
    let radio = UdpSocket::bind("127.0.0.1:0").unwrap();
    radio.connect(watch.says("listening on udp://")).unwrap();
    let trackers = std::thread::spawn(move || {
        let mut senders =
            [1, 2].map(|run| FixedSender::<1>::new(SenderOptions::new().with_run(run)));
        let heads = senders.each_mut().map(|sender| sender.add("head").unwrap());
        let clock = Clock::start();
        loop {
            for ((sender, head), x) in senders.iter_mut().zip(heads).zip([1.0, 2.0]) {
                sender
                    .set_tracked(head, Axes::RightHandedZUp, [x, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0])
                    .unwrap();
                sender.sample(clock.now());
                while let frame @ [_, ..] = sender.pending() {
                    let Ok(len) = radio.send(frame) else { return };
                    sender.drained(len);
                }
            }
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    });
    status_line(&mut watch, |line| line["actors"][0]["doubt"] == "rival");
    watch.says("two senders claim");
    drop(watch);
    trackers.join().unwrap();
}

#[test]
fn a_trackers_answers_prove_its_ages_through_a_relay() {
    let mut relay = Background::start(&["relay", "udp-listen://:0", "-o", "tcp-listen://:0"]);
    let radio = UdpSocket::bind("127.0.0.1:0").unwrap();
    radio.connect(relay.says("listening on udp://")).unwrap();
    radio.set_read_timeout(Some(std::time::Duration::from_millis(10))).unwrap();
    let tracker = std::thread::spawn(move || {
        let mut sender = FixedSender::<1>::new(SenderOptions::new().with_run(1));
        let (head, clock, mut ping) = (sender.add("head").unwrap(), Clock::start(), [0; 32]);
        loop {
            let len = match radio.recv(&mut ping) {
                Ok(len) => len,
                Err(error) if matches!(error.kind(), WouldBlock | TimedOut) => 0,
                Err(_) => return,
            };
            sender.receive(&ping[..len], clock.now());
            sender.set(head, &Default::default()).unwrap();
            sender.sample(clock.now());
            while let frame @ [_, ..] = sender.pending() {
                let Ok(len) = radio.send(frame) else { return };
                sender.drained(len);
            }
        }
    });
    let source = relay.says("serving on ");
    let mut watch = Background::start(&["watch", &source, "--actor=head", "--json", "--rate=5"]);
    status_line(&mut watch, |line| line["actors"][0]["proved"] == true);
    drop(relay);
    tracker.join().unwrap();
}

#[cfg(target_os = "linux")]
#[test]
fn an_address_that_never_takes_a_datagram_is_an_error() {
    crate::run::usot(&["replay", "-", "-o", "udp://127.0.0.1:0"], &walk(20))
        .exits(2, "cannot write to udp://");
}

#[test]
fn a_name_that_a_tracker_lacks_gets_one_line_about_that_sender() {
    let mut sender = FixedSender::<1>::new(SenderOptions::new().with_run(1));
    let (head, mut beacon) = (sender.add("head").unwrap(), Vec::new());
    for millis in (0..2500).step_by(20) {
        sender.set(head, &Default::default()).unwrap();
        sender.sample(usot_std::time::Instant::from_millis(millis));
        usot_std::transport::drain(&mut sender, &mut beacon).unwrap();
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, beacon).unwrap();
    for command in [&["watch"][..], &["relay", "-o", "-"]] {
        let args = [command, &[crate::run::arg(file.path()), "--actor=haed"]].concat();
        let said = crate::run::usot(&args, b"").exits(1, "the nearest: \"head\"").stderr;
        assert!(said.matches("haed").count() == 1 && !said.contains("Unreal"), "{said}");
    }
}
