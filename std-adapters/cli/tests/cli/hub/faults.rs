//! Sources that lose packets, stand still, fall silent and die, and outputs that are misnamed.

use std::io::Write;
use std::net::TcpListener;

use super::ends::*;
use crate::run::{Background, arg, usot};

/// Actor 1 moves once, in the packet that is given apart, and actor 0 moves in all.
fn with_one_move() -> [Vec<u8>; 3] {
    let step = |n: u64| sample(n, 20.0 * n as f64, &[(0, n as f64)]);
    let first = sample(0, 0.0, &[(0, 0.0), (1, 9.0)]);
    [first, sample(1, 20.0, &[(0, 1.0), (1, 500.0)]), (2..200).flat_map(step).collect()]
}

#[test]
fn no_refresh_repeats_a_pose_whose_move_was_lost() {
    let [first, lost, rest] = with_one_move();
    let raw = [&first[..], &lost[..lost.len() - 10], &rest].concat();
    let packed = |parts: &[&[u8]]| usot(&["pack", "-", "-o", "-"], &parts.concat()).stdout;
    let whole = packed(&[&first, &lost, &rest]);
    let link = [packed(&[&first]), whole[packed(&[&first, &lost]).len()..].to_vec()].concat();

    let unpacked = usot(&["unpack", "-", "-o", "-"], &raw).stdout;
    for (input, command, wire) in [
        (&raw, "relay", "usot"),
        (&raw, "relay", "link"),
        (&raw, "relay", "beacon"),
        (&link, "relay", "usot"),
        (&unpacked, "pack", "link"),
    ] {
        let output = usot(&[command, "-", "--as", wire, "--refresh=10", "-o", "-"], input).stdout;
        let packets = usot(&["dump", "-", "--json"], &output).lines();
        let records = packets.iter().flat_map(|it| it["records"].as_array().unwrap());
        assert_eq!(records.filter(|it| it["index"] == 1).count(), 1, "{command} as {wire}");
    }
}

#[test]
fn a_source_whose_clock_stands_still_gives_no_pose() {
    let mut watch = Background::start(&["watch", "tcp-listen://:0", "--actor=0", "--seconds=2"]);
    let _mover = Mover::start(&watch.says("listening on tcp://"), 1, 0.0);
    let run = watch.wait();
    assert!(
        run.text().contains("its clock is stuck") && !run.text().contains("ms old"),
        "{}",
        run.text()
    );
}

#[test]
fn a_source_that_falls_silent_is_named_and_one_that_dies_is_a_fault() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let source = format!("tcp://{}", server.local_addr().unwrap());
    for (args, status) in [(&["watch"][..], 0), (&["relay", "-o", "tcp-listen://:0"], 1)] {
        let mut command = Background::start(&[args, &[&source]].concat());
        let mut connection = server.accept().unwrap().0;
        connection.write_all(&walk(2)).unwrap();
        command.says("is silent now");
        drop(connection);
        command.wait().exits(status, ["", "closed the connection"][status as usize]);
    }
}

#[test]
fn a_command_or_a_name_that_does_not_fit_gets_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("walk.usot");
    std::fs::write(&file, walk(2)).unwrap();
    for (args, advice) in [
        (["relay", arg(&file), "-o", "tcp-listen://:0"], "use `usot replay`"),
        (["pack", "tcp-listen://:0", "-o", "tcp-listen://:0"], "`usot relay` keeps it fresh"),
        (["replay", arg(&file), "-o", "x.mcap"], "use `usot record`"),
        (["record", arg(&file), "-o", "x.csv"], "use `usot export`"),
        #[cfg(unix)]
        (["relay", arg(&file), "-o", "COM3"], "write serial:COM3"),
    ] {
        let mut command = Background::of(crate::run::command(&args).current_dir(&folder));
        assert!(command.says("warning: ").contains(advice), "{args:?}");
    }
}

#[test]
fn a_mistyped_actor_harms_no_file_and_makes_none() {
    let folder = tempfile::tempdir().unwrap();
    let (old, new) = (folder.path().join("old"), folder.path().join("new"));
    std::fs::write(&old, b"a good run").unwrap();
    for (command, out) in [("relay", &old), ("replay", &old), ("relay", &new)] {
        usot(&[command, "-", "--actor=Crain", "--force", "-o", arg(out)], &walk(3))
            .exits(1, "Crain");
    }
    assert_eq!((std::fs::read(old).unwrap(), new.exists()), (b"a good run".into(), false));
}
