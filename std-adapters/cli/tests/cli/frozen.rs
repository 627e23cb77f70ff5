//! The files that a release wrote open whole, with the same content. They are never written again.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};
use usot_std::feed;

use crate::run::{Run, arg, fixture, parse, read_json, usot};

#[track_caller]
fn open(command: &str, file: &str, flags: &[&str]) -> Run {
    usot(&[&[command, arg(&fixture(file))], flags].concat(), b"").exits(0, "")
}

fn bytes(file: &str) -> Vec<u8> {
    fs::read(fixture(file)).unwrap()
}

fn lines(file: &str) -> Value {
    fs::read_to_string(fixture(file)).unwrap().lines().map(parse).collect()
}

/// Equality, except that a later release may add keys.
#[track_caller]
fn assert_holds(found: &Value, frozen: &Value) {
    match (found, frozen) {
        (Value::Object(_), Value::Object(entries)) => {
            entries.iter().for_each(|(key, value)| assert_holds(&found[key], value));
        }
        (Value::Array(found), Value::Array(frozen)) if found.len() == frozen.len() => {
            found.iter().zip(frozen).for_each(|(found, frozen)| assert_holds(found, frozen));
        }
        _ => assert_eq!(found, frozen),
    }
}

#[test]
fn a_stream_and_its_json_lines_give_each_other() {
    let (stream, text) = ("stream/version-1.usot", "stream/version-1.ndjson");
    let packets = open("dump", stream, &["--json"]).lines();
    assert_eq!(packets.len(), 40);
    assert_holds(&packets.into(), &lines(text));
    assert_eq!(open("encode", text, &["-o", "-"]).stdout, bytes(stream));
}

#[test]
fn an_exact_link_capture_gives_every_bit() {
    let unpacked = open("unpack", "link/version-1-exact.link", &["-o", "-"]);
    assert_eq!(unpacked.stdout, bytes("stream/version-1.usot"));
}

#[test]
fn a_link_capture_gives_every_pose_within_its_tolerance() {
    fn poses(packet: &Value) -> impl Iterator<Item = (u64, [[f64; 3]; 2])> {
        packet["records"].as_array().unwrap().iter().map(|record| {
            let pose = json!([record["location"], record["rotation"]]);
            (record["index"].as_u64().unwrap(), serde_json::from_value(pose).unwrap())
        })
    }
    let received = open("dump", "link/version-1.link", &["--json"]).lines();
    let sent = open("dump", "stream/version-1.usot", &["--json"]).lines();
    assert_eq!(received.len(), sent.len());

    // Whole tables, because the capture also repeats actors that stand still.
    let (mut near, mut exact) = (BTreeMap::new(), BTreeMap::new());
    for (received, sent) in received.iter().zip(&sent) {
        for key in ["sequence", "sessionId", "catalogRevision", "reset"] {
            assert_eq!(received[key], sent[key]);
        }
        near.extend(poses(received));
        exact.extend(poses(sent));
        assert!(near.keys().eq(exact.keys()));
        for ([place, angles], [exact_place, exact_angles]) in near.values().zip(exact.values()) {
            for axis in 0..3 {
                let turn = (angles[axis] - exact_angles[axis]).rem_euclid(360.0);
                assert!(turn.min(360.0 - turn) <= 0.01, "{received}");
                assert!((place[axis] - exact_place[axis]).abs() <= 0.01, "{received}");
            }
        }
    }
}

#[test]
fn a_link_capture_gives_the_scene_after_its_delta() {
    let scene = open("scene", "link/version-1-scene.link", &["--json"]).json();
    assert_holds(&scene, &read_json(fixture("link/version-1-scene.json")));
}

#[test]
fn scene_streams_and_a_bundle_give_their_scene() {
    for name in ["version-1", "version-1-split", "version-1-bundle"] {
        let scene = open("scene", &format!("scene/{name}.bin"), &["--json"]).json();
        assert_holds(&scene, &read_json(fixture(&format!("scene/{name}.json")))["scene"]);
    }
}

#[test]
fn a_recording_gives_every_sample_with_its_actor_and_time() {
    let table = open("export", "recording/version-1.mcap", &["--as", "csv", "-o", "-"]);
    let samples = csv::Reader::from_reader(&table.stdout[..]).into_deserialize().map(|row| {
        let row: BTreeMap<String, String> = row.unwrap();
        ["time_s", "id", "x_cm", "y_cm", "z_cm", "yaw_deg"].map(|key| &*row[key]).join(" ")
    });
    let expected = [
        "0.0 /M.M:L.Cart 0.0 200.0 300.0 90.0",
        "0.0 /M.M:L.Post -50.0 200.0 300.0 90.0",
        "1.0 /M.M:L.Cart 100.0 200.0 300.0 90.0",
        "2.0 /M.M:L.Cart 200.0 200.0 300.0 90.0",
        "3.0 /M.M:L.Post -50.0 200.0 300.0 90.0",
        "3.0 /M.M:L.Cart 300.0 200.0 300.0 90.0",
        "4.0 /M.M:L.Cart 400.0 200.0 300.0 90.0",
        "5.0 /M.M:L.Cart 500.0 200.0 300.0 90.0",
    ];
    assert_eq!(samples.collect::<Vec<_>>(), expected);
}

#[test]
fn feed_recordings_give_every_header_and_payload() {
    let sound = [0.5_f32, -0.5].map(f32::to_le_bytes).concat();
    for file in ["feed/version-1.flyfeed", "feed/version-1.flyfeed.gz"] {
        let reader = feed::Reader::new(fs::File::open(fixture(file)).unwrap()).unwrap();
        let manifest = reader.manifest();
        assert_eq!(manifest.name.as_deref(), Some("three snapshots"));
        assert_eq!((manifest.snapshot_count, manifest.duration_ms), (3, Some(80)));

        let snapshots: Vec<_> = reader.map(Result::unwrap).collect();
        let payloads: Vec<Vec<_>> =
            snapshots.iter().map(|snapshot| snapshot.message().payloads().collect()).collect();
        assert_eq!(payloads, [vec![&[7][..]], vec![&sound, &[11]], vec![]]);
        for (header, seq) in snapshots.iter().map(feed::Snapshot::header).zip(70..) {
            assert_eq!((header.seq, header.frame), (seq, 48_506));
            assert_eq!(header.chat.as_ref().unwrap()[1].text, "schön gemacht");
        }
    }
}

#[test]
fn world_lines_give_every_snapshot() {
    let worlds = open("world", "world/version-1.ndjson", &["--json"]).lines();
    assert_eq!(worlds.iter().map(|world| &world["tick"]).collect::<Vec<_>>(), [7, 8]);
    assert_holds(&worlds.into(), &lines("world/version-1.ndjson"));
}
