//! The program `follow`, against a simulated editor.

#![cfg(unix)]

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use usot_std::editor::{Simulator, SimulatorOptions};

#[test]
fn ctrl_c_stops_a_library_users_observation() {
    let simulator = Simulator::start(SimulatorOptions::default()).unwrap();
    let as_a_background_job = r#"trap "" INT HUP; exec "$0" "$1" Walker1"#;
    let mut follow = Command::new("sh")
        .args(["-c", as_a_background_job, env!("CARGO_BIN_EXE_follow"), simulator.url()])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(follow.stdout.take().unwrap()).lines().map(Result::unwrap);
    let has_printed_a_pose = lines.any(|line| line.contains("yaw"));
    let was_observing = simulator.status().epoch.is_some();

    Command::new("sh").args(["-c", &format!("kill -INT {}", follow.id())]).status().unwrap();
    lines.for_each(drop);
    assert_eq!(follow.wait().unwrap().code(), Some(130));
    assert!(has_printed_a_pose && was_observing);
    assert_eq!(simulator.status().epoch, None);
}
