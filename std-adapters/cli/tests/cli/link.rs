use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use usot_std::io::Input;
use usot_std::link::{Framer, Kind, MAX_PAYLOAD_LEN};
use usot_std::stream::*;
use usot_std::transport::drain;
use usot_testing::link::build::is_within;
use usot_testing::link::level::{Level, damaged};

use crate::conformance::upstream;
use crate::run::{Background, arg, fixture, usot};

fn motion(packets: usize) -> Vec<u8> {
    let mut level = Level::new(1, 12);
    (0..packets).flat_map(|_| level.next_packet()).collect()
}

fn pack(raw: &[u8], options: &[&str]) -> Vec<u8> {
    usot(&[&["pack", "-", "-o", "-"], options].concat(), raw).exits(0, "").stdout
}

fn packets(raw: &[u8]) -> Vec<Packet<'_>> {
    Packets::new(raw).map(Result::unwrap).collect()
}

#[track_caller]
fn assert_alike(sent: &[u8], received: &[u8], tolerance: Tolerance) {
    assert_eq!(sent.len(), received.len());
    for (sent, received) in packets(sent).iter().zip(packets(received)) {
        let (a, b) = (sent.header(), received.header());
        assert_eq!(Header { clocks: b.clocks, ..a }, b);
        assert!((a.clocks.world_seconds - b.clocks.world_seconds).abs() <= 1e-6);
        assert!((a.clocks.monotonic_ms - b.clocks.monotonic_ms).abs() <= 1e-3);
        for (a, b) in sent.records().iter().zip(received.records()) {
            assert!(a.index() == b.index() && is_within(tolerance, &a.pose(), &b.pose()), "{a:?}");
        }
    }
}

/// Gives how many packets there were.
fn assert_never_wrong(sent: &[u8], received: &[u8]) -> usize {
    let (mut sent, mut truth) = (packets(sent).into_iter(), std::collections::HashMap::new());
    for packet in packets(received) {
        let is_the_one = |sent: Packet<'_>| {
            truth.extend(sent.records().iter().map(|record| (record.index(), record.pose())));
            sent.header().sequence == packet.header().sequence
        };
        assert!(sent.any(is_the_one));
        let is_right = |it: &Record| is_within(Tolerance::EDITOR, &it.pose(), &truth[&it.index()]);
        assert!(packet.records().iter().all(is_right), "{packet:?}");
    }
    packets(received).len()
}

#[test]
fn packing_keeps_the_tolerance_and_every_command_reads_the_result() {
    let raw = motion(50);
    let mut lens = Vec::new();
    for (text, centimetres, degrees) in
        [("0,0", 0.0, 0.0), ("0.01,0.01", 0.01, 0.01), ("1,0.5", 1.0, 0.5)]
    {
        let packed = pack(&raw, &["--tolerance", text]);
        let unpacked = usot(&["unpack", "-", "-o", "-"], &packed).exits(0, "").stdout;
        assert_alike(&raw, &unpacked, Tolerance { centimetres, degrees });
        for command in ["dump", "state"] {
            let read = |input| usot(&[command, "-", "--json"], input).exits(0, "").stdout;
            assert!(read(&packed) == read(&unpacked), "{command}");
        }
        lens.push(packed.len());
    }
    assert!(lens.is_sorted_by(|a, b| a > b) && lens[1] == pack(&raw, &[]).len());
}

#[test]
fn wrong_usage_is_explained_and_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.link");
    for tolerance in ["0.1", "-1,1", "1,nan", "inf,1", "a,b"] {
        usot(&["pack", "-", "-o", arg(&out), "--tolerance", tolerance], b"")
            .exits(2, "expected centimetres and degrees");
    }
    assert!(!out.exists());
    std::fs::write(&out, "precious").unwrap();
    usot(&["unpack", "-", "-o", arg(&out)], b"").exits(2, "--force");
}

#[test]
fn damage_is_reported_and_a_table_left_in_doubt_is_stale() {
    let raw = motion(80);
    for (refresh, status, complaint) in
        [("0", "stale", "12 actors may have moved"), ("10", "live", "every actor is right again")]
    {
        let mut packed = pack(&raw, &["--refresh", refresh]);
        packed[1000] ^= 0x10;
        let state = usot(&["state", "-", "--json"], &packed).exits(1, complaint).json();
        assert_eq!(state["status"], status);
        assert_eq!(state["sequenceGaps"], u8::from(status == "live"));
        assert!(state["discardedBytes"].as_u64() > Some(0));
        let unpacked = usot(&["unpack", "-", "-o", "-"], &packed).exits(1, "byte ").stdout;
        assert!(assert_never_wrong(&raw, &unpacked) > 5);
    }
}

#[test]
fn watch_follows_a_link_that_is_whole_damaged_or_joined_midway() {
    let raw = motion(80);
    let (packed, truth) = (
        pack(&raw, &["--tolerance", "0,0", "--refresh", "10"]),
        usot(&["state", "-", "--json"], &raw).json(),
    );
    let mut flipped = packed.clone();
    flipped[1000] ^= 0x10;
    for (input, status) in [(&packed[..], 0), (&flipped, 1), (&packed[1000..], 1)] {
        let seen = usot(&["watch", "-", "--json"], input).exits(status, "").json();
        assert_eq!((&seen["status"], &seen["actors"]), (&truth["status"], &truth["actors"]));
    }
    let cut = usot(&["watch", "-", "--json"], &flipped[..1400]).exits(1, "before a refresh");
    assert_ne!(cut.json()["status"], "live");
}

/// Gives the bytes a few at a time.
struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.read(&mut buffer[..self.1])
    }
}

/// The format, and how many packets and faults there were.
fn read(bytes: &[u8], piece: usize) -> (Option<Format>, usize, usize) {
    let (mut reader, mut packets, mut faults) = (Reader::new(Trickle(bytes, piece)), 0, 0);
    loop {
        let input = reader.fill().unwrap();
        while let Some(event) = reader.poll() {
            packets += usize::from(matches!(event, Ok(ReadEvent::Packet(_))));
            faults += usize::from(event.is_err());
        }
        if input == Input::Ended {
            return (reader.format(), packets, faults);
        }
    }
}

#[test]
fn the_format_is_told_from_any_starting_point_and_after_any_noise() {
    let raw = motion(12);
    let packed = pack(&raw, &["--refresh", "4"]);
    for (start, piece) in (2..300).step_by(7).zip([1, 13, 4096].into_iter().cycle()) {
        assert_eq!(read(&packed[start..], piece), (Some(Format::Link), 8, 1), "{start}");
        assert_eq!(read(&raw[start..], piece), (Some(Format::Usot), 11, 1), "{start}");
    }
    for piece in [1, 13, 4096] {
        let noisy = |stream: &[u8]| read(&[&[0xA5; 3000], stream].concat(), piece);
        assert_eq!(noisy(&packed), (Some(Format::Link), 12, 1));
        assert_eq!(noisy(&raw), (Some(Format::Usot), 12, 1));
        assert_eq!(noisy(&[]), (None, 0, 1));
    }
}

#[test]
fn a_first_packet_is_not_held_back() {
    let raw = PacketBuf::new(&Header::default(), &[]).unwrap();
    for bytes in [raw.as_bytes(), &pack(raw.as_bytes(), &[])] {
        let mut reader = Reader::new(bytes);
        assert_eq!(reader.fill().unwrap(), Input::Open);
        assert!(matches!(reader.poll(), Some(Ok(ReadEvent::Packet(_)))));
    }
}

#[test]
fn a_format_can_be_forced() {
    let raw = motion(3);
    usot(&["dump", "-", "--format", "usot"], &pack(&raw, &[])).exits(1, "no packet begins here");
    assert!(usot(&["dump", "-", "--format", "link"], &raw).exits(1, "no frame").stdout.is_empty());
}

#[test]
fn a_scene_is_read_from_a_link_and_other_commands_point_to_it() {
    let plain = std::fs::read(fixture("scene/valid/dense-overlap.bin")).unwrap();
    let (mut framer, mut frames) = (Framer::new(), Vec::new());
    for payload in plain.chunks(MAX_PAYLOAD_LEN) {
        framer.push(Kind::SCENE, payload).unwrap();
        frames.push(Vec::new());
        drain(&mut framer, frames.last_mut().unwrap()).unwrap();
    }
    let packed = pack(&motion(3), &[]);
    let both = [frames[0].clone(), packed.clone(), frames[1..].concat()].concat();

    let scene = |input| usot(&["scene", "-", "--json"], input);
    assert_eq!(scene(&both).exits(0, "").json(), scene(&plain).json());
    assert_eq!(usot(&["state", "-", "--json"], &both).exits(0, "").json()["packets"], 3);
    for command in ["dump", "state"] {
        usot(&[command, "-"], &plain).exits(2, "`usot scene`");
        usot(&[command, "-"], &frames.concat()).exits(2, "`usot scene`");
    }
    scene(&packed).exits(1, "`usot state`");
    frames.remove(1);
    scene(&frames.concat()).exits(1, "frames of the scene are missing");
}

#[test]
fn a_live_source_is_packed_as_it_comes_and_a_live_output_is_refreshed() {
    let device = TcpListener::bind("127.0.0.1:0").unwrap();
    let out = format!("tcp://{}", device.local_addr().unwrap());
    let mut packing = Background::start(&["pack", "tcp-listen://:0", "-o", &out]);
    let mut editor = TcpStream::connect(packing.says("listening on tcp://")).unwrap();
    let (raw, mut wire) = (motion(3), device.accept().unwrap().0);
    editor.write_all(&raw).unwrap();

    let expected = pack(&raw, &["--refresh", "60"]);
    let mut received = vec![0; expected.len()];
    wire.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
    wire.read_exact(&mut received).unwrap();
    assert!(received == expected && received != pack(&raw, &[]));
    drop(editor);
    packing.wait().exits(0, "");
}

#[test]
#[ignore = "needs upstream data"]
fn conformance_real_motion_packs_small_and_is_never_wrong() {
    for (name, size, least) in [
        ("corridor", 0.01, 13),
        ("skeleton", 0.01, 10),
        ("corridor", 0.1, 18),
        ("skeleton", 0.1, 18),
    ] {
        let raw = std::fs::read(upstream(&format!("motion/{name}.usot"))).unwrap();
        let packed = pack(&raw, &["--tolerance", &format!("{size},{size}")]);
        assert!(packed.len() * least <= raw.len(), "{name} at {size}: {}", packed.len());
        let unpacked = usot(&["unpack", "-", "-o", "-"], &packed).exits(0, "").stdout;
        assert_alike(&raw, &unpacked, Tolerance { centimetres: size, degrees: size });
    }
    let raw = std::fs::read(upstream("motion/corridor.usot")).unwrap();
    let packed = pack(&raw, &["--refresh", "25"]);
    for one_in in [100_000, 10_000, 1000, 100] {
        let wire = damaged(&packed, one_in, &mut fastrand::Rng::with_seed(1));
        let unpacked = usot(&["unpack", "-", "-o", "-"], &wire).exits(1, "byte ").stdout;
        assert!(assert_never_wrong(&raw, &unpacked) > 0);
    }
}
