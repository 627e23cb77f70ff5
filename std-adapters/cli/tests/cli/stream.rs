use std::fs;
use std::path::Path;

use serde_json::json;
use usot_std::stream::*;

use crate::run::{Background, arg, fixture, read_json, usot};

pub(crate) fn fixtures_decode_as_expected(folder: &Path) {
    let expected = read_json(folder.join("expected.json"));
    assert_eq!(expected.as_object().unwrap().len(), 9);
    for (name, expected) in expected.as_object().unwrap() {
        let run = usot(&["dump", arg(&folder.join(name)), "--json"], b"");
        assert_eq!(
            json!({ "damaged": run.status == 1, "packets": run.lines() }),
            *expected,
            "{name}"
        );
        assert_eq!(run.stderr.starts_with("usot: byte 0: "), expected["damaged"], "{name}");
    }
}

/// A packet in which each of `indices` is at x = `sequence`.
pub(crate) fn packet(revision: u64, sequence: u64, flags: Flags, indices: &[u16]) -> Vec<u8> {
    let epoch = Epoch { session: SessionId([7; 16]), revision: Revision(revision) };
    let pose = Pose { location: [sequence as f64, 0.0, 0.0], rotation: [0.0, 0.0, 0.5] };
    let records: Vec<_> =
        indices.iter().map(|&index| Record::new(ActorIndex(index), pose)).collect();
    let header = Header { epoch, sequence, flags, ..Header::default() };
    PacketBuf::new(&header, &records).unwrap().as_bytes().to_vec()
}

pub(crate) fn moves(sequence: u64, indices: &[u16]) -> Vec<u8> {
    packet(1, sequence, Flags(0), indices)
}

#[test]
fn our_fixtures_decode_as_their_generator_says() {
    fixtures_decode_as_expected(&fixture("stream"));
}

#[test]
fn the_demos_device_stops_while_its_radio_is_late_and_the_table_is_the_simulators() {
    let run = usot(&["demo", "--seconds", "10"], b"").exits(0, "");
    let (text, story) = (
        run.text(),
        [
            "a second behind",
            "come too late",
            "radio clears",
            "goes on",
            "Drone3   at",
            "none was wrong",
        ],
    );
    let rest = story.iter().try_fold(text, |rest, words| Some(rest.split_once(words)?.1));
    assert!(rest.is_some(), "{text}");
    assert!(run.text().ends_with("every pose equals the simulator's\n"), "{}", run.text());
}

#[test]
fn state_delivers_all_that_is_sound_and_names_the_rest() {
    let cut = &moves(2, &[0, 1])[..150];
    let input =
        [&moves(1, &[0, 5]), cut, &moves(3, &[5]), &moves(3, &[9]), &moves(2, &[9])].concat();
    let run = usot(&["state", "-", "--json"], &input).exits(1, "");
    assert_eq!(
        run.stderr,
        "usot: byte 192: the packet is cut short: another header begins 150 bytes into it\n\
         usot: byte 486: packet rejected: sequence 3 does not come after 3\n\
         usot: 150 bytes were discarded\n\
         usot: 2 packets were rejected\n"
    );
    let actor =
        |index, x| json!({ "index": index, "location": [x, 0, 0], "rotation": [0, 0, 0.5] });
    let mut doubted = actor(0, 1);
    doubted["inDoubt"] = true.into();
    let expected = json!({
        "status": "live", "sessionId": "07".repeat(16), "catalogRevision": 1, "packets": 2,
        "records": 3, "resets": 0, "rejected": 2, "sequenceGaps": 1, "missedPackets": 1,
        "discardedBytes": 150, "actors": [doubted, actor(5, 3)],
    });
    assert_eq!(run.json(), expected);
}

#[test]
fn state_is_waiting_then_live_then_stale_then_new() {
    let parts = [moves(1, &[0, 1]), packet(2, 2, Flags::RESET, &[]), packet(2, 3, Flags(0), &[4])];
    for (len, status, actors) in
        [(0, "waiting", 0), (1, "live", 2), (2, "stale", 2), (3, "live", 1)]
    {
        let state = usot(&["state", "-", "--json"], &parts[..len].concat()).exits(0, "").json();
        assert_eq!(
            (&state["status"], state["actors"].as_array().unwrap().len()),
            (&json!(status), actors)
        );
    }
}

#[test]
fn the_plain_forms_show_poses() {
    let row = "    5         1.00         0.00         0.00     0.00     0.00     0.50\n";
    for command in ["dump", "state"] {
        assert!(usot(&[command, "-"], &moves(1, &[5])).exits(0, "").text().contains(row));
    }
}

#[test]
fn encode_reads_lines_as_people_save_them() {
    let stream = [moves(1, &[0, 1]), packet(1, 2, Flags(0x8001), &[])].concat();
    let lines = usot(&["dump", "-", "--json"], &stream).text().to_owned();
    let windows = format!("\u{FEFF}\r\n{}  \r\n", lines.replace('\n', "\r\n\r\n"));
    for saved in [
        lines.trim_end().as_bytes().to_vec(),
        windows.clone().into_bytes(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ] {
        assert_eq!(usot(&["encode", "-", "-o", "-"], &saved).exits(0, "").stdout, stream);
    }
}

#[test]
fn encode_names_the_line_and_key_of_a_mistake_and_goes_on() {
    let line = usot(&["dump", "-", "--json"], &moves(1, &[3])).text().to_owned();
    let input = format!("{line}\n{}{{\n{line}", line.replace(":3,", ":-3,"));
    let run = usot(&["encode", "-", "-o", "-"], input.as_bytes())
        .exits(1, "line 3: $.records[0].index: expected an integer from 0 to 16383, found -3")
        .exits(
            1,
            "line 4: not JSON: EOF while parsing an object at line 1 column 1 (expected JSON Lines",
        );
    assert_eq!(run.stdout, moves(1, &[3]).repeat(2));
    usot(&["encode", "-", "-o", "-"], b"\r\n").exits(1, "is empty");
}

#[test]
fn no_file_is_lost_to_a_slip() {
    let folder = tempfile::tempdir().unwrap();
    let (lines, out) = (folder.path().join("lines"), folder.path().join("out"));
    usot(&["encode", arg(&lines), "-o", arg(&out)], b"").exits(2, "cannot open");
    assert!(!out.exists());

    let text = usot(&["dump", "-", "--json"], &moves(1, &[3])).stdout;
    fs::write(&lines, &text).unwrap();
    fs::write(&out, "old").unwrap();
    usot(&["encode", arg(&lines), "-o", arg(&out)], b"").exits(2, "use --force");
    usot(&["encode", arg(&lines), "-o", arg(&lines), "--force"], b"").exits(2, "is the input too");
    assert_eq!((fs::read(&out).unwrap(), fs::read(&lines).unwrap()), (b"old".to_vec(), text));

    usot(&["encode", arg(&lines), "-o", arg(&out), "--force"], b"").exits(0, "");
    assert_eq!(fs::read(&out).unwrap(), moves(1, &[3]));
    usot(&["dump", arg(folder.path())], b"").exits(2, "cannot open");
    usot(&["dump", "tcp://nowhere"], b"").exits(2, "expected tcp://HOST:PORT");
}

#[test]
fn a_closed_output_ends_quietly() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, moves(1, &[0, 1, 2]).repeat(5000)).unwrap();
    let mut dump = Background::start(&["dump", arg(file.path())]);
    drop(dump.child.stdout.take());
    assert_eq!(dump.wait().exits(0, "").stderr, "");
}

#[test]
fn encode_feeds_state_over_tcp() {
    let mut state = Background::start(&["state", "tcp-listen://:0", "--json"]);
    let address = state.says("listening on ");
    let lines = usot(&["dump", "-", "--json"], &[moves(1, &[0]), moves(2, &[1])].concat()).stdout;
    usot(&["encode", "-", "-o", &address], &lines).exits(0, "");
    assert_eq!(state.wait().exits(0, "").json()["records"], 2);
}

#[cfg(unix)]
#[test]
fn dump_prints_as_packets_come_and_ends_on_ctrl_c() {
    use std::io::{BufRead, BufReader, Write};

    let folder = tempfile::tempdir().unwrap();
    let socket = folder.path().join("socket");
    let mut dump = Background::start(&["dump", &format!("pipe:{}", socket.display())]);
    dump.says("listening on ");
    let mut peer = std::os::unix::net::UnixStream::connect(&socket).unwrap();
    peer.write_all(&moves(1, &[])).unwrap();
    let line = BufReader::new(dump.child.stdout.as_mut().unwrap()).lines().next().unwrap();
    assert!(line.unwrap().ends_with("heartbeat"));
    dump.interrupt();
    dump.wait().exits(0, "");
    assert!(!socket.exists());
}
