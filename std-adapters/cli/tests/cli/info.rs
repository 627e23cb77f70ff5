//! `usot info`, and cuts as it sees them.

use std::fs;

use serde_json::{Value, json};
use usot_std::io::Drain;
use usot_std::pose::{Axes, FixedSender, SenderOptions};
use usot_std::time::Instant;

use crate::import::{Folder, import, samples};
use crate::run::{arg, fixture, usot};

/// At 10 Hz for 6 s: a cart at 2 m/s, a post, and a drone at 5 m/s that is gone from 1 s to 4 s.
fn flight() -> Vec<u8> {
    let rows = (0..=60).map(|tenth| {
        let time = f64::from(tenth) / 10.0;
        let drone = format!("{time},Drone,0,{},1\n", 5.0 * time);
        let drone = if (11..40).contains(&tenth) { "" } else { &drone };
        format!("{time},Cart,{},0,0\n{time},Post,-1,-2,0\n{drone}", 2.0 * time)
    });
    import(format!("t,name,x,y,z\n{}", String::from_iter(rows)), &[]).exits(0, "").stdout
}

fn info(source: &[u8]) -> Value {
    usot(&["info", "-", "--json"], source).exits(0, "").json()
}

fn column(info: &Value, key: &str) -> Value {
    info["actors"].as_array().unwrap().iter().map(|actor| actor[key].clone()).collect()
}

fn replayed(folder: &Folder, wire: &str) -> Vec<u8> {
    let path = folder.save("flight.mcap", flight());
    usot(&["replay", &path, "-o", "-", "--speed", "0", "--as", wire], b"").exits(0, "").stdout
}

#[test]
fn it_gives_the_length_rate_and_size_and_each_actors_samples_range_and_speed() {
    let found = info(&flight());
    let keys =
        ["format", "seconds", "packets", "packetsPerSecond", "bytes", "catalogs", "gaps", "faults"];
    assert_eq!(
        json!(keys.map(|key| &found[key])),
        json!(["mcap", 6, 61, 10, flight().len(), 3, [], 0])
    );
    assert_eq!(column(&found, "name"), json!(["Cart", "Post", "Drone"]));
    assert_eq!(column(&found, "samples"), json!([61, 61, 32]));
    assert_eq!(column(&found, "absences"), json!([0, 0, 1]));
    assert_eq!(column(&found, "minCm"), json!([[0, 0, 0], [-100, 200, 0], [0, -3000, 100]]));
    let text = usot(&["info", "-"], &flight());
    let cart = "      61     0.00     6.00        0      0.00 to 12.00       0.00 to 0.00       0.00 to 0.00     2.00  Cart\n";
    assert!(
        text.text().contains(cart) && text.text().ends_with(" 5.00  Drone\n"),
        "{}",
        text.text()
    );
}

#[test]
fn it_lists_stale_periods_gaps_and_faults() {
    let gappy = import("t,x,y\n0,0,0\n0.5,0,0\n1,0,0\n13,90,0\n13.5,90,0\n", &[]).stdout;
    let found = info(&gappy);
    assert_eq!(found["stalePeriods"], json!([{"from": 1.5, "to": 13}]));
    assert_eq!(
        (&found["gaps"], &found["packetsPerSecond"]),
        (&json!([{"from": 1, "to": 13}]), &json!(2))
    );
    assert_eq!(column(&found, "topSpeedCmPerSecond"), json!([0]));
    let cut_short =
        usot(&["info", "-", "--json"], &gappy[..gappy.len() - 3]).exits(1, "cut short").json();
    assert_eq!((&cut_short["faults"], &cut_short["packets"]), (&json!(1), &json!(5)));
}

/// A beacon of a head that goes at 1 m/s, and is put 50 m further on the way.
fn recalibrated(tells_of_it: bool) -> Vec<u8> {
    let mut sender = FixedSender::<1>::new(SenderOptions::new().with_run(1));
    let (head, mut beacon) = (sender.add("head").unwrap(), Vec::new());
    for tenth in 0..10_u8 {
        if tenth == 5 && tells_of_it {
            sender.jump();
        }
        let x = f32::from(tenth) / 10.0 + if tenth < 5 { 0.0 } else { 50.0 };
        sender
            .set_tracked(head, Axes::RightHandedZUp, [x, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0])
            .unwrap();
        sender.sample(Instant::from_millis(100 * u64::from(tenth)));
        while let frame @ [_, ..] = sender.pending() {
            let len = frame.len();
            beacon.extend_from_slice(frame);
            sender.drained(len);
        }
    }
    beacon
}

#[test]
fn a_jump_is_no_speed_and_no_absence_and_is_not_drawn() {
    for (tells_of_it, metres_a_second, strokes) in [(true, 1.0, 2), (false, 501.0, 1)] {
        let beacon = recalibrated(tells_of_it);
        let head = &info(&beacon)["actors"][0];
        let speed = head["topSpeedCmPerSecond"].as_f64().unwrap() / 100.0;
        assert!((speed / metres_a_second - 1.0).abs() < 0.01 && head["absences"] == 0, "{head}");
        let picture = usot(&["export", "-", "-o", "-", "--as", "svg"], &beacon).exits(0, "");
        let trail = picture.text().lines().find(|line| line.contains(r##"none" stroke="#"##));
        assert_eq!(trail.unwrap().matches('M').count(), strokes, "{trail:?}");
    }
}

#[test]
fn it_reads_every_format() {
    let folder = Folder::new();
    for wire in ["usot", "link", "beacon"] {
        let found = info(&replayed(&folder, wire));
        assert!(
            found["format"] == wire && (found["seconds"].as_f64().unwrap() - 6.0).abs() < 0.001,
            "{found}"
        );
        assert!(
            wire != "beacon" || column(&found, "name") == json!(["Cart", "Post", "Drone"]),
            "{found}"
        );
    }
    let scene = fixture("scene/version-1.bin");
    assert_eq!(
        usot(&["info", arg(&scene), "--json"], b"").exits(0, "usot scene").json()["format"],
        "scene"
    );
    assert_eq!(info(b"")["format"], "unknown");
    usot(&["info", "-"], b"0 1 2 3 0 0 0 1\n").exits(1, "`usot import`");
}

#[test]
fn a_cut_is_a_recording_with_its_names_and_the_same_poses() {
    let flags = ["--from", "0.5", "--to", "4.5", "--actor", "Drone", "--actor", "Post"];
    let cut = usot(&[&["record", "-", "-o", "-"], &flags[..]].concat(), &flight())
        .exits(0, "recorded 41");
    let found = info(&cut.stdout);
    assert_eq!((&found["format"], &found["seconds"]), (&json!("mcap"), &json!(4)));
    let mut expected = samples(&flight(), "unreal");
    expected.retain(|(name, numbers)| name != "Cart" && (0.5..=4.5).contains(&numbers[0]));
    let untimed = |(name, numbers): (String, Vec<f64>)| (name, numbers[1..].to_vec());
    assert!(
        samples(&cut.stdout, "unreal")
            .into_iter()
            .map(untimed)
            .eq(expected.into_iter().map(untimed))
    );
}

#[test]
fn a_cut_of_a_stream_begins_with_the_actors_at_rest_and_keeps_a_beacons_names() {
    let folder = Folder::new();
    let cut = |wire, actor| {
        let flags = ["record", "-", "-o", "-", "--from", "2", "--to", "3", "--actor", actor];
        info(&usot(&flags, &replayed(&folder, wire)).exits(0, "").stdout)
    };
    for (wire, post) in [("usot", "1"), ("link", "Post"), ("beacon", "Post")] {
        let found = cut(wire, post);
        assert_eq!(
            (column(&found, "name"), &found["format"]),
            (json!([post]), &json!("mcap")),
            "{wire}"
        );
        assert!((found["actors"][0]["minCm"][1].as_f64().unwrap() - 200.0).abs() < 0.02, "{found}");
        assert!((found["seconds"].as_f64().unwrap() - 1.0).abs() < 0.11, "{found}");
    }
}

#[test]
fn a_cut_that_has_no_result_touches_no_file() {
    let folder = Folder::new();
    let (old, new) = (folder.save("old.mcap", "good"), folder.path("new.mcap"));
    for (flags, complaint) in [
        (&["--actor", "Cart", "--actor", "Dorne"][..], "the nearest: \"Drone\""),
        (&["--from", "50"], "before the range begins"),
    ] {
        for out in [&old, &new] {
            usot(&[&["record", "-", "-o", out, "--force"], flags].concat(), &flight())
                .exits(1, complaint);
        }
        assert!(fs::read(&old).unwrap() == b"good" && !fs::exists(&new).unwrap());
    }
}
