//! The files that a release wrote open whole, with the same content. They are never written again.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};
use usot_std::beacon::Names;
use usot_std::feed;
use usot_std::link::{Deframer, Kind};
use usot_std::pose::Ping;

use crate::import::{assert_near, samples};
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
fn a_link_capture_gives_its_names() {
    let state = open("state", "link/version-1-named.link", &["--json"]).json();
    let actors = json!([{ "displayName": "Cart" }, { "displayName": "=1+1;@x <b>&\u{1b}" }]);
    assert_holds(&state, &json!({ "status": "live", "packets": 6, "actors": actors }));
    for (index, x) in [500.0, -50.0].into_iter().enumerate() {
        assert!((state["actors"][index]["location"][0].as_f64().unwrap() - x).abs() <= 0.01);
    }
}

/// Whether a record has a script's pose: metres, and a quaternion of any length.
fn has_pose(record: &Value, [x, y, z, turn @ ..]: [f64; 7]) -> bool {
    let part = |key| serde_json::from_value::<[f64; 3]>(record[key].clone()).unwrap();
    let [(sr, cr), (sp, cp), (sy, cy)] =
        part("rotation").map(|it| (it / 2.0).to_radians().sin_cos());
    let ours = [
        cr * sp * sy - sr * cp * cy,
        -cr * sp * cy - sr * cp * sy,
        cr * cp * sy - sr * sp * cy,
        cr * cp * cy + sr * sp * sy,
    ];
    let dot = |other: [f64; 4]| turn.iter().zip(other).map(|(a, b)| a * b).sum::<f64>();
    dot(ours).abs() / dot(turn).sqrt() >= (0.011_f64 / 2.0).to_radians().cos()
        && part("location").iter().zip([x, y, z]).all(|(cm, m)| (cm - m * 100.0).abs() <= 0.01)
}

#[test]
fn a_beacon_and_its_recording_give_the_poses_times_and_names_of_its_script() {
    let script = lines("beacon/version-1.ndjson");
    let (options, samples) = script.as_array().unwrap().split_first().unwrap();
    for file in ["beacon/version-1.beacon", "recording/version-1-frames.mcap"] {
        let frames = open("dump", file, &["--json"]).lines();
        let millis = |frame: &Value| frame["producerMonotonicMs"].as_f64().unwrap();
        let by_sample: Vec<_> = frames.chunk_by(|a, b| millis(a) == millis(b)).collect();
        assert_eq!(by_sample.len(), samples.len());
        let unpacked = open("unpack", file, &["-o", "-"]).stdout;
        let first = &usot(&["dump", "-", "--json"], &unpacked).lines()[0];
        assert_eq!(first["records"][0]["location"], frames[0]["records"][0]["location"]);

        let mut truth = BTreeMap::<u64, Option<[f64; 7]>>::new();
        let is_true = |truth: &BTreeMap<_, Option<_>>, record: &Value| {
            has_pose(record, truth[&record["index"].as_u64().unwrap()].unwrap())
        };
        for (frames_of_sample, sample) in by_sample.into_iter().zip(samples) {
            let set: Vec<(u64, _)> = serde_json::from_value(sample["poses"].clone()).unwrap();
            truth.extend(set);
            let passed = millis(&frames_of_sample[0]) - millis(&frames[0]);
            assert!((passed - sample["micros"].as_f64().unwrap() / 1e3).abs() < 0.13);
            for record in frames_of_sample.iter().flat_map(|it| it["records"].as_array().unwrap()) {
                assert!(is_true(&truth, record), "{record} in {file}");
            }
        }

        let state = open("state", file, &["--json"]).json();
        let actors = state["actors"].as_array().unwrap();
        assert_eq!((&state["records"], actors.len()), (&json!(569), truth.len()));
        for actor in actors {
            let name = &options["names"][actor["index"].as_u64().unwrap() as usize];
            assert!(is_true(&truth, actor) && actor["displayName"] == *name, "{actor} in {file}");
        }
    }
}

#[test]
fn a_keyed_capture_opens_with_its_key_as_one_run_and_with_no_other() {
    let key = fixture("beacon/version-1.key");
    let flags = ["--json", "--key", arg(&key)];
    let keyed = open("state", "beacon/version-1-keyed.beacon", &flags).json();
    let plain = open("state", "beacon/version-1-answers.beacon", &flags[..1]).json();
    assert_eq!(keyed["actors"], plain["actors"]);
    let info = open("dump", "beacon/version-1-keyed.beacon", &flags).lines();
    assert!(info.len() > 26 && info.iter().all(|frame| frame["sessionId"] == info[0]["sessionId"]));
    usot(&["state", arg(&fixture("beacon/version-1-keyed.beacon"))], b"").exits(1, "--key");

    let link = open("dump", "link/version-1-keyed.link", &flags).lines();
    let state = open("state", "link/version-1-keyed.link", &flags).json();
    assert_eq!((link.len(), &state["actors"][0]["displayName"]), (6, &json!("Cart")));
    assert!((state["actors"][0]["location"][0].as_f64().unwrap() - 500.0).abs() <= 0.02);
}

/// Of the frames of one kind. All frames must be sound.
fn payloads(file: &str, kind: Kind) -> Vec<Vec<u8>> {
    let (capture, mut deframer, mut found) = (bytes(file), Deframer::new(), Vec::new());
    let mut rest = &capture[..];
    while let Some(frame) = deframer.decode(&mut rest).map(Result::unwrap) {
        found.extend((frame.kind == kind).then(|| frame.payload.to_vec()));
    }
    found
}

#[test]
fn a_beacon_with_answers_gives_the_poses_names_and_clock_of_its_script() {
    let (file, script) =
        ("beacon/version-1-answers.beacon", lines("beacon/version-1-answers.ndjson"));
    let (options, samples) = script.as_array().unwrap().split_first().unwrap();
    let mut truth = BTreeMap::<u64, [f64; 7]>::new();
    for sample in samples {
        truth.extend(serde_json::from_value::<Vec<(u64, _)>>(sample["poses"].clone()).unwrap());
    }
    let state = open("state", file, &["--json"]).json();
    let actors = state["actors"].as_array().unwrap();
    assert_eq!((&state["packets"], actors.len()), (&json!(samples.len()), truth.len()));
    for (actor, (index, pose)) in actors.iter().zip(truth) {
        assert!(has_pose(actor, pose), "{actor}");
        assert_eq!(actor["displayName"], options["names"][index as usize]);
    }

    let clock = |payload: &Vec<u8>| Names::parse(payload).unwrap().clock().unwrap();
    let clocks: Vec<_> = payloads(file, Kind::NAMES).iter().map(clock).collect();
    assert!(clocks.iter().all(|clock| clock.answers));
    assert_eq!(u64::from(clocks[0].ticks), samples[0]["micros"].as_u64().unwrap() / 64);
    assert_eq!(payloads(file, Kind::ANSWER).len(), 4);
}

#[test]
fn a_capture_of_pings_gives_how_each_device_was_doing() {
    let script = lines("beacon/version-1-answers.ndjson");
    let samples = &script.as_array().unwrap()[1..];
    let said: Vec<_> = samples.iter().flat_map(|it| it["pings"].as_array().unwrap()).collect();
    let found = payloads("beacon/version-1-pings.beacon", Kind::PING);
    assert_eq!((found.len(), said.len()), (15, 15));
    let millis = |time: Option<std::time::Duration>| time.map_or(65_535, |it| it.as_millis());
    for (payload, said) in found.iter().zip(said) {
        let ping = Ping::parse(payload).unwrap();
        let read = json!({
            "device": ping.device(), "age": millis(ping.age()), "roundTrip": millis(ping.round_trip()),
            "losses": ping.losses(), "doubt": ping.doubt().map_or(0, |doubt| doubt as u8 + 1),
        });
        assert_holds(said, &read);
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
        "2.000001 /M.M:L.Cart    ",
        "2.000001 /M.M:L.Post    ",
        "3.0 /M.M:L.Post -50.0 200.0 300.0 90.0",
        "3.0 /M.M:L.Cart 300.0 200.0 300.0 90.0",
        "4.0 /M.M:L.Cart 400.0 200.0 300.0 90.0",
        "5.0 /M.M:L.Cart 500.0 200.0 300.0 90.0",
    ];
    assert_eq!(samples.collect::<Vec<_>>(), expected);
}

#[test]
fn an_import_and_the_csv_of_both_releases_give_every_sample() {
    let imported = |file| open("import", file, &["-o", "-"]).stdout;
    for recording in [
        bytes("recording/version-1-walk.mcap"),
        imported("recording/version-1-walk.csv"),
        imported("recording/version-1-walk-neutral.csv"),
    ] {
        let mut rows = samples(&recording, "ros");
        // The first release wrote a catalog's poses twice.
        rows.sort_by(|a, b| a.0.cmp(&b.0));
        rows.dedup();
        let (post, cart) = rows.split_last().unwrap();
        assert_eq!((&*post.0, &post.1[..4], cart.len()), ("Post", &[0., -1., 4., 5.][..], 20));
        for (tenths, (name, numbers)) in (0..).map(f64::from).zip(cart) {
            assert_eq!(name, "Cart");
            assert_near(numbers, &[tenths / 10., 1. + tenths / 10., 2., 3., 0., 0., 0., 1.], 1e-9);
        }
    }
}

#[test]
fn a_recording_with_checksums_and_a_csv_with_a_loss_give_the_absence() {
    let imported = open("import", "recording/version-1-lost.csv", &["-o", "-"]).stdout;
    for recording in [bytes("recording/version-1-checked.mcap"), imported] {
        let info = usot(&["info", "-", "--json"], &recording).exits(0, "").json();
        let cart = json!({ "name": "Cart", "samples": 4, "absences": 0, "maxCm": [4, 2, 0] });
        let drone = json!({ "name": "Drone", "samples": 2, "absences": 1, "maxCm": [5, 4, 0] });
        assert_holds(&info, &json!({ "seconds": 0.3, "actors": [cart, drone] }));
    }
    let mut flipped = bytes("recording/version-1-checked.mcap");
    let last_packet = flipped.windows(4).rposition(|bytes| bytes == b"USOT").unwrap();
    flipped[last_packet + 105] ^= 1;
    usot(&["state", "-"], &flipped).exits(1, "is left out");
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
