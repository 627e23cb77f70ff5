//! Timing the command. It needs GNU `time`.

use std::process::{Command, Stdio};
use std::time::Instant;

pub(crate) const USOT: &str = env!("CARGO_BIN_EXE_usot");

/// One run, since a gigabyte takes too long for many: its seconds, and its peak memory in MB.
pub(crate) fn run(args: &[&str]) -> (f64, f64) {
    let start = Instant::now();
    let output = Command::new("time")
        .args(["-f", "%M", USOT])
        .args(args)
        .stdout(Stdio::null())
        .output()
        .unwrap();
    let (seconds, log) = (start.elapsed().as_secs_f64(), String::from_utf8(output.stderr).unwrap());
    assert!(output.status.success(), "{log}");
    (seconds, log.lines().last().unwrap().parse::<f64>().unwrap() * 1024e-6)
}
