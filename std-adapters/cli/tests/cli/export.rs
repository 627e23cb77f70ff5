//! What `usot export` does with its files. What a viewer finds in them is tested beside the exporter.

use std::fs;
use std::time::{Duration, SystemTime};

use usot_std::io::Drain;
use usot_std::link::{Deframer, Framer, Kind};
use usot_std::pose::{Event, FixedSender, Follower, SenderOptions, Step, Timed};
use usot_std::recording::Recorder;
use usot_std::stream::Pose;
use usot_std::time::Instant;
use usot_std::transport::Source;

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

/// A second of a 60 Hz tracker whose frames arrive every 100 ms. Its head is at `x` of each sample.
fn in_bursts(x: impl Fn(u32) -> Option<f64>) -> Vec<u8> {
    let mut sender = FixedSender::<1>::new(SenderOptions::new().with_run(1));
    let (head, mut recorder) = (sender.add("head").unwrap(), Recorder::new(Vec::new()).unwrap());
    for n in 0..60 {
        match x(n) {
            Some(x) => sender.set(head, &Pose { location: [x, 0.0, 0.0], ..Pose::default() }),
            None => sender.withdraw(head),
        }
        .unwrap();
        sender.sample(Instant::ZERO + Duration::from_secs(n.into()) / 60);
        let arrival = Duration::from_micros((n / 6 * 100_000 + n % 6 * 11).into());
        while let frame @ [_, ..] = sender.pending() {
            recorder.write_frame(frame, SystemTime::UNIX_EPOCH + arrival).unwrap();
            sender.drained(usize::MAX);
        }
    }
    recorder.finish().unwrap()
}

#[test]
fn times_are_those_of_sampling_however_the_samples_arrived() {
    let recording = in_bursts(|n| Some(n.into()));
    let expected = Vec::from_iter((0..60).map(|n| f64::from(n) / 60.0));
    let times = Vec::from_iter(samples(&recording, "unreal").iter().map(|(_, row)| row[0]));
    assert_near(&times, &expected, 1e-4);

    // The steps of a follower are what a replay waits for.
    let file = Folder::new();
    let source = Source::open(&file.save("in", &recording).parse().unwrap()).unwrap();
    let (mut follower, mut times) = (Follower::of_source(source, Default::default()), Vec::new());
    while let Some(event) = follower.advance().unwrap() {
        if let Event::Step(Timed { step: Step::Poses(_), time, .. }) = event {
            times.push(time.as_micros() as f64 / 1e6);
        }
    }
    assert_near(&times, &expected, 1e-4);
}

#[test]
fn a_csv_tells_a_loss_from_a_rest() {
    let recording = in_bursts(|n| if n < 30 { Some(1.0) } else { (n >= 57).then_some(200.0) });
    let table = usot(&["export", "-", "-o", "-", "--as", "csv"], &recording).exits(0, "");
    let brief = |row: &str| {
        let cells = Vec::from_iter(row.split(','));
        let x = cells[5].parse().map_or("lost".into(), |x: f64| format!("{x:.0}"));
        (cells[0].parse::<f64>().unwrap(), x)
    };
    let (times, xs): (Vec<_>, Vec<_>) = table.text().lines().skip(1).map(brief).unzip();
    let lost = xs.iter().position(|x| x == "lost").unwrap();
    assert!(xs[..lost].iter().all(|x| x == "1") && xs[lost + 1..].iter().all(|x| x == "200"));
    assert!(times[..=lost].windows(2).all(|pair| pair[1] - pair[0] < 0.12), "{times:?}");
    assert_near(&times[lost..lost + 2], &[0.5, 0.95], 1e-4);

    let imported = usot(&["import", "-", "-o", "-"], &table.stdout).exits(0, "").stdout;
    let head = &usot(&["info", "-", "--json"], &imported).json()["actors"][0];
    assert!(head["absences"] == 1 && head["topSpeedCmPerSecond"] == 0, "{head}");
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
