use std::fs;
use std::io::Read;
use std::process::Child;
use std::time::Duration;

use crate::run::{arg, command, usot};
use crate::serial::{device, read_until};
use crate::stream::moves;

const CLEAR_LINE: &str = "\r\x1b[2K";

/// Makes the jobs long ones, by leaving their output unread for longer than the bar's delay.
fn stall(jobs: [&mut Child; 2]) {
    for job in jobs {
        job.stdout.as_mut().unwrap().read_exact(&mut [0; 1000]).unwrap();
    }
    std::thread::sleep(Duration::from_millis(400));
}

#[test]
fn a_long_job_shows_a_bar_on_a_terminal_only_and_clears_it() {
    let folder = tempfile::tempdir().unwrap();
    let [stream, lines] = ["stream", "lines"].map(|name| folder.path().join(name));
    let indices = Vec::from_iter(0..100);
    fs::write(&stream, Vec::from_iter((1..=100).flat_map(|n| moves(n, &indices)))).unwrap();
    fs::write(&lines, usot(&["dump", arg(&stream), "--json"], b"").stdout).unwrap();

    for args in [["record", arg(&stream), "-o", "-"], ["encode", arg(&lines), "-o", "-"]] {
        let (mut screen, _port, name) = device();
        let terminal = fs::File::options().write(true).open(name.trim_start_matches("serial:"));
        let mut shown =
            command(&args).env("TERM", "xterm").stderr(terminal.unwrap()).spawn().unwrap();
        let mut plain = command(&args).env("TERM", "xterm").spawn().unwrap();
        stall([&mut shown, &mut plain]);
        let [shown, plain] = [shown, plain].map(|job| job.wait_with_output().unwrap());
        assert!(shown.status.success() && shown.stdout.len() == plain.stdout.len());
        assert!(!String::from_utf8(plain.stderr).unwrap().contains(" left"));
        for text in [" KiB of ", " left", CLEAR_LINE] {
            read_until(&mut screen, &mut Vec::new(), text);
        }
    }
}
