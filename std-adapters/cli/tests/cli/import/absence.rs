//! A row that gives no pose is an absence of its actor, whatever the others do.

use serde_json::json;

use super::{Folder, csv, import, samples, unaided};
use crate::run::usot;

/// The actors that have a pose at the time of a packet, in seconds.
fn present(recording: &[u8], at: &str) -> String {
    let flags = ["export", "-", "-o", "-", "--as", "csv", "--from", at, "--to", at];
    let run = usot(&flags, recording);
    let poses = run.text().lines().skip(1).filter(|row| !row.ends_with(','));
    let names = poses.map(|row| row.split(',').nth(4).unwrap());
    Vec::from_iter(names).join(" ")
}

/// Two actors at 10 Hz for 0.8 s. From 0.3 to 0.5 s, the drone's rows are `odd`.
fn with_odd_rows(odd: &str) -> String {
    let rows = (0..=8).map(|tenth| {
        let drone = if (3..=5).contains(&tenth) { odd } else { "T,drone,1,2,3,0,0,0,1,1" };
        format!("T,cart,{tenth},0,0,0,0,0,1,1\n{drone}\n").replace('T', &format!("0.{tenth}"))
    });
    format!("t,name,x,y,z,qx,qy,qz,qw,tracking_valid\n{}", String::from_iter(rows))
}

#[test]
fn a_blank_zeroed_invalid_or_bad_row_is_an_absence() {
    for (odd, status) in [
        ("T,drone,,,,,,,,1", 0),
        ("T,drone,nan,NaN,nan,nan,nan,nan,nan,1", 0),
        ("T,drone,0,0,0,0,0,0,0,1", 0),
        ("T,drone,1,2,3,0,0,0,1,0", 0),
        ("T,drone,1,2,3,0,0,0,1,False", 0),
        ("T,drone,1,2,3,0,0,0,1,maybe", 1),
        ("T,drone,1,?,3,0,0,0,1,1", 1),
        ("T,drone,1,2,3,0,0,0,0,1", 1),
        ("?,drone,1,2,3,0,0,0,1,1", 1),
        ("-9,drone,1,2,3,0,0,0,1,1", 1),
        ("T,drone,1,000.5,2,3,0,0,0,1,1", 1),
    ] {
        let recording = import(with_odd_rows(odd), &[]).exits(status, "").stdout;
        let cast = ["0.2", "0.3", "0.5", "0.6"].map(|at| present(&recording, at));
        assert_eq!(cast, ["cart drone", "cart", "cart", "cart drone"], "{odd}");
        let of_the_cart = samples(&recording, "ros").into_iter().filter(|(name, _)| name == "cart");
        assert_eq!(of_the_cart.count(), 9, "{odd}");
    }
}

#[test]
fn a_bad_row_that_names_nobody_may_be_anyones() {
    let recording =
        import(with_odd_rows("T,,1,2,3,0,0,0,1,1"), &[]).exits(1, "names no actor").stdout;
    let info = usot(&["info", "-", "--json"], &recording).json();
    assert_eq!([0, 1].map(|actor| &info["actors"][actor]["absences"]), [3, 1]);
}

#[test]
fn a_recording_lasts_through_an_absence_at_either_end() {
    let table = "t,x,y,occluded\n0,9,9,1\n1,1,0,0\n1.1,2,0,0\n1.2,2,0,1\n3,2,0,1\n";
    let recording = import(table, &[]).exits(0, "3 rows with no pose").stdout;
    let times = Vec::from_iter(samples(&recording, "ros").iter().map(|(_, numbers)| numbers[0]));
    assert_eq!(times, [1.0, 1.1]);
    let info = usot(&["info", "-", "--json"], &recording).json();
    assert_eq!(info["stalePeriods"], json!([{"from": 0, "to": 1}, {"from": 1.2, "to": 3}]));
    import(table, &["--column", "lost=none"]).exits(0, "5 rows of 1 actor");
}

#[test]
fn a_blank_pose_ends_a_rest_in_our_own_csv() {
    let own = "time_s,world_time_s,index,id,name,x_cm,y_cm,z_cm,roll_deg,pitch_deg,yaw_deg\n\
               0,0,0,A,A,1,0,0,0,0,0\n0,0,1,B,B,2,0,0,0,0,0\n\
               5,5,0,A,A,,,,,,\n9,9,1,B,B,3,0,0,0,0,0\n";
    let recording = unaided(own, &[]).exits(0, "").stdout;
    assert_eq!(present(&recording, "9"), "B");
}

#[test]
fn a_longer_file_does_not_vouch_for_our_own_csv() {
    let folder = Folder::new();
    let short = csv(&import("t,name,x,y\n0,A,1,2\n0.1,A,2,2\n", &[]).stdout, "ros");
    let long = "0 1 2 3 0 0 0 1\n0.1 1 2 3 0 0 0 1\n0.2 1 2 3 0 0 0 1\n";
    let recording = unaided(short, &[&folder.save("B.txt", long)]).exits(0, "").stdout;
    assert_eq!(["0.1", "0.2"].map(|at| present(&recording, at)), ["A B", "B"]);
}

#[test]
fn an_absent_actor_is_lost_and_not_misspelt() {
    let folder = Folder::new();
    let cart = String::from_iter((0..=6).map(|tenth| format!("0.{tenth},cart,{tenth},0\n")));
    for others in [&cart[..], "0.6,drone,,\n"] {
        let table = format!("t,name,x,y\n0,drone,1,2\n0.01,drone,,\n{others}");
        let file = folder.save("in", import(table, &[]).exits(0, "").stdout);
        let watch = usot(&["watch", &file, "--actor", "drone", "--json"], b"");
        assert!(watch.lines().iter().all(|line| line["actors"][0]["doubt"] == "withdrawn"));
        assert!(!watch.lines().is_empty() && watch.stderr.contains("has lost \"drone\""));
        for wire in ["beacon", "link"] {
            let replay = ["replay", &file, "-o", "-", "--speed=0", "--actor=drone", "--as", wire];
            let sent = usot(&replay, b"").exits(0, "the source has lost \"drone\"").stdout;
            assert_eq!(
                usot(&["state", "-", "--json"], &sent).json()["actors"],
                json!([]),
                "{wire}"
            );
        }
    }
}

#[test]
fn an_actor_that_has_yet_to_come_is_not_misspelt_either() {
    let folder = Folder::new();
    let cart = String::from_iter((0..=6).map(|tenth| format!("0.{tenth},cart,{tenth},0\n")));
    let whole = import(format!("t,name,x,y\n{cart}9,drone,1,2\n"), &[]).exits(0, "").stdout;
    let file = folder.save("in", usot(&["record", "-", "-o", "-", "--to=0.6"], &whole).stdout);
    let watch = usot(&["watch", &file, "--actor", "drone", "--actor", "drown", "--json"], b"");
    assert_eq!(watch.lines()[0]["actors"][0]["doubt"], "withdrawn");
    assert_ne!(watch.lines()[0]["actors"][1]["doubt"], "withdrawn");
    watch.exits(1, "has lost \"drone\"").exits(1, "no actor is named \"drown\"");
    usot(&["replay", "-", "-o", "-", "--speed=0", "--actor=drone"], &whole).exits(0, "has lost");
}

#[test]
fn in_a_crowd_no_packet_vouches_for_an_absent_actor() {
    let crowd = (0..400).map(|actor| format!("0,a{actor},0,0\n"));
    let later = "0.001,a0,,\n0.002,a1,1,0\n0.003,a1,2,0\n0.1,a1,3,0\n";
    let table = format!("t,name,x,y\n{}{later}", String::from_iter(crowd));
    let recording = import(table, &[]).exits(0, "").stdout;
    let packets = usot(&["dump", "-", "--json"], &recording).lines();
    let sampled = Vec::from_iter(packets.iter().map(|packet| &packet["actorsSampled"]));
    assert_eq!(sampled, [400, 399, 399, 399]);
}

#[test]
fn a_crowd_that_comes_and_goes_at_separate_times_keeps_every_pose_in_few_catalogs() {
    let (actors, steps) = (1000, 4);
    let row = |actor: u32, step: u32| {
        let seconds = f64::from(actor) / 1e4 + f64::from(step) / 5.0;
        format!("{seconds:.4},a{actor},{},0\n", actor * steps + step)
    };
    let rows = (0..actors).flat_map(|actor| (0..steps).map(move |step| row(actor, step)));
    let table = format!("t,name,x,y\n{}3,last,-1,0\n", String::from_iter(rows));
    let recording = import(table, &[]).exits(0, "").stdout;
    let csv = usot(&["export", "-", "--as=csv", "--frame=ros", "-o", "-"], &recording).exits(0, "");
    let xs = csv.text().lines().filter_map(|line| line.split(',').nth(5)?.parse::<f64>().ok());
    let xs = std::collections::BTreeSet::from_iter(xs.map(|x| x.round() as i64));
    assert!(xs.into_iter().eq(-1..i64::from(actors * steps)));
    let info = usot(&["info", "-", "--json"], &recording).json();
    assert!(info["catalogs"].as_u64().unwrap() < 600, "{}", info["catalogs"]);
}

#[test]
fn a_row_with_more_cells_than_its_header_is_bad() {
    for table in [
        "time,x,y,z\n0,1,5,2,25,3,75\n",
        "time,x,y,z\n1,1,000.5,2,3\n",
        "time name x y z\n0 Drone 1 11 22 33\n",
    ] {
        import(table, &[]).exits(2, "line 2: it has").exits(2, "none of its rows");
    }
}
