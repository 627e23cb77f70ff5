use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use usot_std::editor::*;
use usot_std::json::MAX_LEN;
use usot_std::recording::{Cause, Recorder};
use usot_std::stream::{
    self, ActorIndex, Clocks, Epoch, Header, PacketBuf, Pose, Reader, Record, Revision,
};

use crate::run::{Background, arg, eventually, fixture, usot};
use crate::stream::moves;

const HOSTILE: &str = "=1+1;@x <b>&\x1b";

fn at(x: f64) -> Pose {
    Pose { location: [x, 200.0, 300.0], rotation: [0.0, 0.0, 90.0] }
}

/// A cart that moves a metre a second for five seconds, and a post that stands still. After two
/// seconds the table goes stale, and a new catalog swaps their indices.
fn recording() -> Vec<u8> {
    let mut file = Vec::new();
    let mut recorder = Recorder::new(&mut file).unwrap();
    let time = |seconds: u64| SystemTime::UNIX_EPOCH + Duration::from_secs(1_800_000_000 + seconds);
    for (revision, seconds) in [(1, 0..=2), (2, 3..=5)] {
        let epoch = Epoch { revision: Revision(revision), ..Epoch::default() };
        let cart = Actor::new(
            "/M.M:L.Cart".into(),
            "Cart".into(),
            "Pawn".into(),
            at(*seconds.start() as f64 * 100.0),
        );
        let mut actors =
            vec![cart, Actor::new("/M.M:L.Post".into(), HOSTILE.into(), "Mesh".into(), at(-50.0))];
        actors.rotate_left(revision as usize - 1);
        recorder
            .write_catalog(
                epoch,
                &Catalog::new("/M".into(), WorldKind::Editor, actors),
                time(*seconds.start()),
            )
            .unwrap();
        for (second, sequence) in seconds.skip(1).zip(1..) {
            let record = Record::new(ActorIndex(revision as u16 - 1), at(second as f64 * 100.0));
            let header = Header { epoch, sequence, ..Header::default() };
            recorder
                .write_packet(
                    &PacketBuf::new(&header, &[record]).unwrap().as_packet(),
                    time(second),
                )
                .unwrap();
        }
        if revision == 1 {
            recorder.write_stale(time(2)).unwrap();
        }
    }
    recorder.finish().unwrap();
    file
}

/// Each packet of a stream as its actors' x, or as "reset".
fn story(stream: &[u8]) -> Value {
    let brief = |packet: &Value| match packet["reset"].as_bool().unwrap() {
        true => json!("reset"),
        false => packet["records"]
            .as_array()
            .unwrap()
            .iter()
            .map(|record| record["location"][0].clone())
            .collect(),
    };
    usot(&["dump", "-", "--json"], stream).exits(0, "").lines().iter().map(brief).collect()
}

fn saved(bytes: &[u8]) -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("in");
    fs::write(&path, bytes).unwrap();
    (folder, path)
}

fn replayed(path: &Path, args: &[&str]) -> Vec<u8> {
    usot(&[&["replay", arg(path), "-o", "-", "--speed", "0"], args].concat(), b"")
        .exits(0, "")
        .stdout
}

#[test]
fn a_recording_of_version_1_names_its_actors_through_a_reset() {
    for bytes in [fs::read(fixture("recording/version-1.mcap")).unwrap(), recording()] {
        for command in ["state", "watch"] {
            let state = usot(&[command, "-", "--json"], &bytes).exits(0, "").json();
            let actors = state["actors"]
                .as_array()
                .unwrap()
                .iter()
                .map(|actor| json!([actor["id"], actor["location"][0]]));
            assert_eq!(
                actors.collect::<Value>(),
                json!([["/M.M:L.Post", -50], ["/M.M:L.Cart", 500]])
            );
            assert_eq!((&state["status"], &state["packets"]), (&json!("live"), &json!(4)));
        }
        assert!(!usot(&["state", "-"], &bytes).stdout.contains(&0x1B));
    }
}

#[test]
fn every_prefix_gives_all_that_is_whole_and_says_that_it_is_cut() {
    let file = recording();
    let packet_ends: Vec<_> = (0..file.len())
        .filter(|&at| file[at..].starts_with(b"USOT\x01"))
        .map(|at| at + 144)
        .collect();
    assert_eq!(packet_ends.len(), 4);
    for len in 1..=file.len() {
        let (mut reader, mut packets, mut causes) = (Reader::new(&file[..len]), 0, Vec::new());
        for _ in 0..2 {
            reader.fill().unwrap();
            while let Some(event) = reader.poll() {
                match event {
                    Ok(stream::ReadEvent::Packet(_)) => packets += 1,
                    Err(fault) => causes.push(fault.cause),
                    _ => {}
                }
            }
        }
        assert_eq!(packets, packet_ends.iter().filter(|&&end| end <= len).count());
        assert_eq!(
            causes,
            Vec::from_iter(
                (len < file.len()).then_some(stream::ReadCause::Recording(Cause::Truncated))
            ),
            "{len}"
        );
    }
}

#[test]
fn damage_and_foreign_files_are_named() {
    let file = recording();
    let changed = |old: &[u8], skip: usize| {
        let (mut file, at) =
            (file.clone(), file.windows(old.len()).position(|bytes| bytes == old).unwrap());
        file[at + skip] ^= 2;
        file
    };
    let run = usot(&["dump", "-", "--json"], &changed(b"USOT\x01", 105)).exits(1, "is left out");
    assert_eq!(run.lines().len(), 3);
    let mut released = fs::read(fixture("recording/version-1.mcap")).unwrap();
    let packet = released.windows(5).position(|bytes| bytes == b"USOT\x01").unwrap();
    released[packet + 105] ^= 2;
    usot(&["state", "-"], &released).exits(1, "checksum is wrong");
    let first_length = 9..17;
    for (len, complaint) in [(MAX_LEN + 1024, "cut short"), (MAX_LEN + 1025, "limit of 64 MiB")] {
        released[first_length.clone()].copy_from_slice(&(len as u64).to_le_bytes());
        usot(&["state", "-"], &released).exits(1, complaint);
    }
    released = fs::read(fixture("recording/version-1.mcap")).unwrap();
    released[packet + 4] ^= 2;
    usot(&["state", "-"], &released).exits(1, "a recorded packet is damaged: version 3");
    usot(&["state", "-"], &changed(b"usot.version", 16)).exits(1, "version is not 1");
    usot(&["state", "-"], &usot(&["export", "-", "-o", "-", "--as", "mcap"], &file).stdout)
        .exits(1, "is no recording");
}

#[test]
fn a_raw_stream_recorded_and_replayed_gives_the_same_packets() {
    let raw = fs::read(fixture("stream/crowd.usot")).unwrap();
    let (_folder, path) =
        saved(&usot(&["record", "-", "-o", "-"], &raw).exits(0, "recorded").stdout);
    assert!(replayed(&path, &[]) == raw);
}

#[test]
fn the_catalogs_poses_go_first_in_replay_and_pack() {
    let (_folder, path) = saved(&recording());
    let expected = json!([[0, -50], [100], [200], "reset", [-50, 300], [400], [500]]);
    assert_eq!(story(&replayed(&path, &[])), expected);
    assert_eq!(
        story(
            &usot(&["pack", arg(&path), "-o", "-", "--tolerance", "0,0"], b"").exits(0, "").stdout
        ),
        expected
    );
    assert_eq!(
        story(&replayed(&path, &["--from", "1.5", "--to", "4"])),
        json!([[100, -50], [200], "reset", [-50, 300], [400]])
    );
    usot(&["state", "-"], &replayed(&path, &[])).exits(0, "");
}

#[test]
fn replay_waits_for_each_packets_time_and_loops_as_new_sessions() {
    let at_second = |sequence: u64| {
        let clocks = Clocks { world_seconds: 0.0, monotonic_ms: 7e6 + 1e5 * sequence as f64 };
        PacketBuf::new(&Header { sequence, clocks, ..Header::default() }, &[])
            .unwrap()
            .as_bytes()
            .to_vec()
    };
    let (_folder, path) = saved(&[0, 1].map(at_second).concat());
    let replay = |args: &[&str]| {
        usot(&[&["replay", arg(&path), "-o", "-", "--seconds", "1"], args].concat(), b"")
            .exits(0, "")
            .stdout
    };
    assert_eq!(replay(&[]), at_second(0));
    let state =
        usot(&["state", "-", "--json"], &replay(&["--loop", "--speed", "1e4"])).exits(0, "").json();
    assert!(state["resets"].as_u64() >= Some(2) && state["rejected"] == 0, "{state}");
}

#[test]
fn replays_faults_follow_the_seed() {
    let clean: Vec<u8> = (1..=200).flat_map(|sequence| moves(sequence, &[0])).collect();
    let (_folder, path) = saved(&clean);
    let all =
        |seed| replayed(&path, &["--drop", "0.1", "--flip", "0.1", "--cut", "0.1", "--seed", seed]);
    assert!(all("1") == all("1") && all("1") != all("2"));
    let flipped = replayed(&path, &["--flip", "1"]);
    assert_eq!(flipped.iter().zip(&clean).map(|(a, b)| (a ^ b).count_ones()).sum::<u32>(), 200);
    assert!(
        (70..130).contains(&story(&replayed(&path, &["--drop", "0.5"])).as_array().unwrap().len())
    );
    let cut = replayed(&path, &["--cut", "1"]);
    assert!(!cut.is_empty() && usot(&["dump", "-"], &cut).exits(1, "").stdout.len() < 1000);
}

#[test]
fn a_killed_recorder_leaves_what_it_had_received() {
    let (_folder, path) = saved(b"");
    let mut recorder =
        Background::start(&["record", "tcp-listen://:0", "-o", arg(&path), "--force"]);
    let mut peer = std::net::TcpStream::connect(recorder.says("listening on tcp://")).unwrap();
    let indices: Vec<_> = (0..2000).collect();
    let feeder = std::thread::spawn(move || {
        (1..2000).try_for_each(|sequence| peer.write_all(&moves(sequence, &indices)))
    });
    while fs::metadata(&path).unwrap().len() < 1 << 20 {
        std::thread::sleep(Duration::from_millis(1));
    }
    drop(recorder);
    drop(feeder.join());
    let state =
        usot(&["state", arg(&path), "--json"], b"").exits(1, "the recording is cut short").json();
    assert!(
        state["packets"].as_u64().unwrap() + 1
            >= fs::metadata(&path).unwrap().len() / (96 + 2000 * 48 + 31)
    );
    assert_eq!(state["actors"][1999]["location"][0], state["packets"]);
}

/// Nothing follows the packets, so only a flush can bring them to the file.
#[test]
fn a_recorder_that_is_killed_in_a_pause_has_lost_nothing() {
    let (_folder, path) = saved(b"");
    let mut recorder =
        Background::start(&["record", "tcp-listen://:0", "-o", arg(&path), "--force"]);
    let mut peer = std::net::TcpStream::connect(recorder.says("listening on tcp://")).unwrap();
    let mut sent = Vec::new();
    for sequence in 1..=3 {
        let packet = moves(sequence, &[0]);
        peer.write_all(&packet).unwrap();
        eventually(|| fs::read(&path).unwrap().ends_with(&packet));
        sent.extend(packet);
    }
    drop(recorder);
    let replay = usot(&["replay", arg(&path), "-o", "-", "--speed", "0"], b"");
    assert_eq!(replay.exits(1, "cut short").stdout, sent);
}

/// At 1 Hz a still level would take ten minutes to fill the recorder's buffer.
#[test]
fn an_editors_recording_is_written_out_packet_by_packet_and_opens_after_a_kill() {
    let simulator = Simulator::start(SimulatorOptions::default()).unwrap();
    simulator.set_moving(false);
    let (_folder, path) = saved(b"");
    let recorder = Background::start(&[
        "record",
        "--editor",
        simulator.url(),
        "--hz",
        "1",
        "-o",
        arg(&path),
        "--force",
    ]);
    eventually(|| fs::read(&path).unwrap().windows(5).any(|bytes| bytes == b"USOT\x01"));
    drop(recorder);
    let _ = fs::remove_file(simulator.status().pipe_name);
    let state = usot(&["state", arg(&path), "--json"], b"").exits(1, "cut short").json();
    assert_eq!((&state["status"], state["actors"].as_array().unwrap().len()), (&json!("live"), 24));
}

#[test]
fn a_catalog_too_large_to_read_back_is_refused_and_the_recording_goes_on() {
    // Each of these is escaped as six bytes.
    let catalog = Catalog::new("\x01".repeat(MAX_LEN / 6), WorldKind::Editor, Vec::new());
    let (mut file, now) = (Vec::new(), SystemTime::now());
    let mut recorder = Recorder::new(&mut file).unwrap();
    let error = recorder.write_catalog(Epoch::default(), &catalog, now).unwrap_err();
    assert_eq!(error.to_string(), "the catalog is larger than the limit of 64 MiB");
    recorder.write_packet(&stream::Packet::parse(&moves(1, &[0])).unwrap(), now).unwrap();
    recorder.finish().unwrap();
    assert_eq!(story(&file), json!([[1]]));
}

#[test]
fn a_full_disk_is_an_error_that_keeps_what_was_written() {
    let mut disk = [0; 1000];
    let mut recorder = Recorder::new(&mut disk[..]).unwrap();
    let packet = moves(1, &[0]);
    let mut add = || {
        recorder
            .write_packet(&stream::Packet::parse(&packet).unwrap(), SystemTime::now())
            .and_then(|()| recorder.flush())
    };
    let written = std::iter::from_fn(|| add().ok()).count();
    assert!(written > 0 && recorder.finish().is_err());
    assert_eq!(usot(&["dump", "-", "--json"], &disk).exits(1, "cut short").lines().len(), written);
    if cfg!(target_os = "linux") {
        usot(&["record", "-", "-o", "/dev/full"], &packet)
            .exits(2, "cannot write to /dev/full: No space left");
    }
}

#[test]
fn an_editor_is_recorded_whole_by_stream_or_by_polling() {
    for quirk in [Quirk::EarlyPackets, Quirk::NotSupported] {
        let simulator = Simulator::start(SimulatorOptions::default()).unwrap();
        simulator.set_quirk(quirk, true);
        let (_folder, path) = saved(b"");
        let mut recorder = Background::start(&[
            "record",
            "--editor",
            simulator.url(),
            "-o",
            arg(&path),
            "--force",
        ]);
        recorder.says("catalog of 24 actors");
        Editor::connect(simulator.url()).unwrap().command(Command::StartPlay).unwrap();
        recorder.says("catalog of 24 actors");
        simulator.set_moving(false);
        let truth = simulator.catalog();
        let is_right = |(seen, actor): (&Value, &Actor)| {
            seen["id"] == actor.id.as_str()
                && (seen["location"][0].as_f64().unwrap() - actor.pose.location[0]).abs() <= 0.01
        };
        let agrees = |state: &Value| {
            state["actors"]
                .as_array()
                .unwrap()
                .iter()
                .zip(&truth.actors)
                .filter(|&pair| is_right(pair))
                .count()
                == 24
        };
        let state = (0..2000)
            .map(|_| usot(&["state", arg(&path), "--json"], b"").json())
            .find(agrees)
            .unwrap();
        assert_eq!(state["rejected"], 0);
        let first = &usot(&["dump", arg(&path), "--json"], b"").lines()[0];
        assert!(
            quirk != Quirk::EarlyPackets
                || first["sequence"].as_u64()
                    <= first["producerReplacements"].as_u64().map(|n| n + 1)
        );
    }
}

#[test]
fn csv_has_units_filters_and_names_that_stay_text() {
    let csv = |args: &[&str]| {
        usot(&[&["export", "-", "-o", "-", "--as", "csv"], args].concat(), &recording())
    };
    assert_eq!(
        csv(&["--from", "1.5", "--to", "2"]).exits(0, "").text(),
        "time_s,world_time_s,index,id,name,x_cm,y_cm,z_cm,roll_deg,pitch_deg,yaw_deg\n\
         2.0,0.0,0,/M.M:L.Cart,Cart,200.0,200.0,300.0,0.0,0.0,90.0\n\
         2.0,0.0,1,/M.M:L.Post,'=1+1;'@x <b>&\\u{1b},-50.0,200.0,300.0,0.0,0.0,90.0\n\
         2.000001,0.0,0,/M.M:L.Cart,Cart,,,,,,\n\
         2.000001,0.0,1,/M.M:L.Post,'=1+1;'@x <b>&\\u{1b},,,,,,\n"
    );
    let neutral = csv(&["--actor", "Cart", "--actor", "Dog", "--frame", "neutral"])
        .exits(1, "no actor is named \"Dog\"");
    assert_eq!(neutral.text().lines().count(), 8);
    assert!(
        neutral
            .text()
            .ends_with("5.0,0.0,1,/M.M:L.Cart,Cart,2.0,3.0,-5.0,0.0,-0.70710677,0.0,0.70710677\n"),
        "{}",
        neutral.text()
    );
    csv(&["--from", "9"]).exits(1, "nothing to export");
    csv(&["--from", "2", "--to", "1"]).exits(2, "--to is before --from");
    usot(&["export", "-", "-o", "-"], b"").exits(2, "must end in .mcap, .csv or .svg");
}

#[test]
fn svg_has_a_scale_escaped_names_and_a_bounded_size() {
    let svg = |input: &[u8]| {
        usot(&["export", "-", "-o", "-", "--as", "svg"], input).exits(0, "").text().to_owned()
    };
    let plot = svg(&recording());
    assert!(
        plot.contains(">1 m</text>") && plot.contains(r">=1+1;@x &lt;b&gt;&amp;\u{1b}</text>"),
        "{plot}"
    );
    assert!(plot.contains("d=\"M240.0 767.3L240.0 621.8L240.0 476.4M240.0 330.9L"), "{plot}");

    let indices: Vec<_> = (0..1100).collect();
    let long = svg(&(1..=250).flat_map(|sequence| moves(sequence, &indices)).collect::<Vec<_>>());
    assert!(long.len() < 1_300_000 && long.contains("only the first 1000 are drawn"));
}

#[test]
fn a_packed_relay_gives_the_same_poses() {
    let stream: Vec<u8> = (1..=50).flat_map(|sequence| moves(sequence, &[3, 9])).collect();
    let packed =
        usot(&["relay", "-", "-o", "-", "--actor", "9", "--packed", "--tolerance", "0,0"], &stream)
            .exits(0, "")
            .stdout;
    assert_eq!(story(&packed), (1..=50).map(|x| json!([x])).collect::<Value>());
    assert!(packed.len() < stream.len() / 3);
}
