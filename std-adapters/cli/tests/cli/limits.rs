//! Both sides of the limits in `docs/limits.md`, as the command meets them.

use usot_std::json::MAX_LEN;

use crate::run::{fixture, usot};
use crate::stream::moves;

#[test]
fn each_flag_takes_its_last_value_and_refuses_the_next() {
    for (command, last, next, complaint) in [
        ("watch - --hz", "1", "0", "from 1 to 60"),
        ("watch - --hz", "60", "61", "from 1 to 60"),
        ("sim --listen 0 --seconds 0 --actors", "16384", "16385", "0..=16384"),
        ("pack - -o - --refresh", "65535", "65536", "0..=65535"),
        ("replay - -o - --drop", "1", "1.001", "from 0 to 1"),
    ] {
        let run = |value| usot(&Vec::from_iter(command.split(' ').chain([value])), &moves(1, &[0]));
        run(last).exits(0, "");
        run(next).exits(2, complaint);
    }
}

#[test]
fn a_line_that_is_too_long_is_named_and_the_next_is_read() {
    let packet = usot(&["dump", "-", "--json"], &moves(1, &[0])).stdout;
    for (args, line) in
        [(&["encode", "-", "-o", "-"][..], &packet[..]), (&["world", "-"], br#"{"world_id":"w"}"#)]
    {
        let run = usot(args, &[&vec![b'x'; MAX_LEN + 1][..], b"\n", line].concat())
            .exits(1, "line 1: the JSON is longer than the limit of 64 MiB");
        assert_eq!(run.stdout, usot(args, line).exits(0, "").stdout);
    }
}

#[test]
fn encode_names_only_so_many_bad_lines_before_the_first_good_one() {
    let good = usot(&["dump", "-", "--json"], &moves(1, &[0])).stdout;
    for (bad, is_hushed) in [(19, false), (20, true)] {
        let run = usot(&["encode", "-", "-o", "-"], &[b"x\n".repeat(bad), good.clone()].concat());
        assert_eq!(
            (run.stderr.matches("not JSON").count(), run.stderr.contains("in silence")),
            (19, is_hushed)
        );
        assert_eq!(run.stdout, moves(1, &[0]));
    }
}

#[test]
fn a_plot_says_when_it_leaves_trails_out() {
    for actors in [1000, 1001] {
        let plot =
            usot(&["export", "-", "-o", "-", "--as", "svg"], &moves(1, &Vec::from_iter(0..actors)));
        assert_eq!(plot.exits(0, "").text().contains("only the first 1000"), actors > 1000);
    }
}

#[test]
fn a_transaction_may_declare_64_mib() {
    let mut stream = std::fs::read(fixture("scene/invalid/transaction-too-large.bin")).unwrap();
    let is_refused = |stream: &[u8]| usot(&["scene", "-"], stream).stderr.contains("64 MiB");
    assert!(is_refused(&stream));
    let one_more_than_64_mib = [0x81, 0x80, 0x80, 0x20];
    let at = stream.windows(4).position(|bytes| bytes == one_more_than_64_mib).unwrap();
    stream[at] -= 1;
    assert!(!is_refused(&stream));
}

#[test]
fn a_file_keeps_more_names_than_a_stranger_would_have_kept() {
    let rows =
        (0..2).flat_map(|time| (0..1000).map(move |it| format!("{time},a{it},{it},{time}\n")));
    let table = format!("t,name,x,y\n{}", String::from_iter(rows));
    let import = ["import", "-", "--units=m", "--axes=ros", "-o", "-"];
    let recording = usot(&import, table.as_bytes()).exits(0, "").stdout;
    for wire in ["beacon", "link"] {
        let file = usot(&["relay", "-", "--as", wire, "-o", "-"], &recording).exits(0, "").stdout;
        let info = usot(&["info", "-", "--json"], &file).exits(0, "").json();
        let names =
            info["actors"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap());
        assert!(names.eq((0..1000).map(|it| format!("a{it}"))), "{wire}");
    }
}
