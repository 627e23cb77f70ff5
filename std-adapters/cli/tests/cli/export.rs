//! What `usot export` does with its files. What a viewer finds in them is tested beside the exporter.

use std::fs;

use usot_std::io::Drain;
use usot_std::link::{Deframer, Framer, Kind};

use crate::import::{Folder, assert_near, import, samples};
use crate::run::usot;

fn recording() -> Vec<u8> {
    import("t,name,x,y\n0,Crane,1,2\n0,Cart,-3,-4\n1,Crane,2,2\n", &[]).exits(0, "").stdout
}

#[test]
fn a_mistyped_actor_gets_the_nearest_names_and_touches_no_file() {
    let folder = Folder::new();
    for ending in ["csv", "svg", "mcap"] {
        let old = folder.save(&format!("old.{ending}"), "good");
        let new = folder.path(&format!("new.{ending}"));
        for (flags, complaint) in [
            (&["--actor", "Crain"][..], "the nearest: \"Crane\""),
            (&["--actor", "Cart", "--actor", "Crain"], "was not written"),
            (&["--from", "9"], "nothing to export"),
        ] {
            for out in [&old, &new] {
                usot(&[&["export", "-", "-o", out, "--force"], flags].concat(), &recording())
                    .exits(1, complaint);
            }
            assert!(fs::read(&old).unwrap() == b"good" && !fs::exists(&new).unwrap());
        }
        usot(&["export", "-", "-o", &old], &recording()).exits(2, "exists; use --force");
        usot(&["export", "-", "-o", &new, "--actor", "Crane"], &recording()).exits(0, "");
        assert!(fs::read(&new).unwrap().windows(5).any(|bytes| bytes == b"Crane"));
    }
}

#[test]
fn an_export_is_named_as_one() {
    let export = usot(&["export", "-", "-o", "-", "--as", "mcap"], &recording()).stdout;
    let run = usot(&["state", "-"], &export).exits(1, "this is an export");
    assert!(!run.stderr.contains("discarded"), "{}", run.stderr);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_named_for_every_kind() {
    for kind in ["csv", "svg", "mcap"] {
        usot(&["export", "-", "-o", "/dev/full", "--as", kind], &recording())
            .exits(2, "No space left");
    }
    usot(&["import", "-", "-o", "/dev/full"], b"0 1 2 3 0 0 0 1").exits(2, "No space left");
}

#[test]
fn the_plot_has_its_origin_and_axes_or_says_where_it_is() {
    let plot = |recording: &[u8]| {
        usot(&["export", "-", "-o", "-", "--as", "svg"], recording).exits(0, "").text().to_owned()
    };
    // 6 m across are 800 pixels, from Y = -2 m at 40 and X = 2 m at 40.
    let near = plot(&recording());
    assert!(near.contains("translate(306.7 306.7)") && near.contains(">origin<"), "{near}");
    assert!(near.contains(">X<") && near.contains(">Y<") && near.matches("\"axis\"").count() == 2);
    let far = plot(&import("t,x,y\n0,500,-70\n1,502,-70\n", &[]).stdout);
    assert!(
        far.contains("the middle is at X 501.0 m, Y 70.0 m") && !far.contains("\"axis\""),
        "{far}"
    );
}

/// Four seconds at 10 Hz, as a receiver has them that hears no name in so many first samples.
fn beacon_with_late_names(mut nameless: usize) -> Vec<u8> {
    let rows = (0..40).map(|n| format!("{n}e-1,hand,0,{n}\n{n}e-1,head,{n},0\n"));
    let recording = import(format!("t,name,x,y\n{}", String::from_iter(rows)), &[]).stdout;
    let replay = ["replay", "-", "-o", "-", "--speed", "0", "--as", "beacon", "--refresh", "5"];
    let sent = usot(&replay, &recording);
    let (mut rest, mut frames, mut heard) = (&sent.stdout[..], Deframer::new(), Vec::new());
    while let Some(frame) = frames.decode(&mut rest).transpose().unwrap() {
        nameless = nameless.saturating_sub((frame.kind == Kind::POSES).into());
        if frame.kind == Kind::POSES || nameless == 0 {
            let mut framer = Framer::new();
            framer.push(frame.kind, frame.payload).unwrap();
            heard.extend(framer.pending());
        }
    }
    heard
}

#[test]
fn a_beacons_first_poses_wait_for_their_names() {
    let (late, prompt) = (beacon_with_late_names(4), beacon_with_late_names(0));
    assert_eq!(samples(&late, "ros"), samples(&prompt, "ros"));
    let export = |kind, beacon| {
        let run = usot(&["export", "-", "-o", "-", "--as", kind, "--actor", "head"], beacon);
        run.exits(0, "").stdout
    };
    for kind in ["csv", "svg", "mcap"] {
        let file = export(kind, &late);
        assert!(file == export(kind, &prompt), "{kind}");
        let has = |name: &[u8]| file.windows(4).any(|bytes| bytes == name);
        assert!(has(b"head") && !has(b"hand"), "{kind}");
    }
}

#[test]
fn an_actor_whose_name_comes_much_later_is_chosen_and_labelled_then() {
    let beacon = beacon_with_late_names(25);
    let export = |flags: &[&str]| {
        usot(&[&["export", "-", "-o", "-"], flags].concat(), &beacon).exits(0, "").text().to_owned()
    };
    let csv = export(&["--as", "csv", "--actor", "head"]);
    let rows: Vec<Vec<_>> = csv.lines().skip(1).map(|row| row.split(',').collect()).collect();
    assert!((8..18).contains(&rows.len()) && rows.iter().all(|row| row[4] == "head"), "{csv}");
    let last = [0, 5].map(|column| rows[rows.len() - 1][column].parse().unwrap());
    assert_near(&last, &[3.9, 3900.0], 0.011);
    let plot = export(&["--as", "svg"]);
    assert!(plot.contains(">head<") && !plot.contains("actor 1"), "{plot}");
}

#[test]
fn a_command_that_finds_nothing_sound_touches_no_file() {
    let folder = Folder::new();
    let (old, new) = (folder.save("old", "good"), folder.path("new"));
    for command in [&["encode"][..], &["import"], &["export", "--as", "csv"]] {
        for out in [&old, &new] {
            let run = usot(&[command, &["-", "-o", out, "--force"]].concat(), b"nonsense");
            assert_ne!(run.status, 0);
        }
        assert!(fs::read(&old).unwrap() == b"good" && !fs::exists(&new).unwrap(), "{command:?}");
    }
}
