//! The first hour with an editor: the doctor, and the same advice from the other commands.

use std::io::Read;
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};
use usot_std::editor::*;
use usot_std::pose::{Beacon, FixedReceiver};
use usot_std::time::Clock;

use crate::editor::{simulator, status_line};
use crate::run::{Background, Run, eventually, usot};

fn at(url: &str, args: &[&str]) -> Run {
    usot(&[args, &["--editor", url]].concat(), b"")
}

fn steps(doctor: &Run) -> Vec<Value> {
    serde_json::from_value(doctor.json()["steps"].take()).unwrap()
}

/// Checks that the doctor fails at `step`, and gives its advice.
#[track_caller]
fn advice(url: &str, status: i32, step: &str) -> String {
    let doctor = at(url, &["editor", "doctor", "--json"]).exits(status, step);
    let steps = steps(&doctor);
    let (last, before) = steps.split_last().unwrap();
    assert_eq!(
        (&last["step"], &last["ok"], &doctor.json()["ok"]),
        (&json!(step), &json!(false), &json!(false))
    );
    assert!(before.iter().all(|step| step["ok"] == true));
    last["recovery"].as_str().unwrap().into()
}

#[test]
fn each_missing_step_gets_the_same_advice_from_the_doctor_and_from_watch() {
    let gone = simulator(&[]).url().to_owned();
    let advised = advice(&gone, 2, "server");
    for words in ["Remote Control API plugin", "WebControl.StartServer", "30010"] {
        assert!(advised.contains(words), "{advised}");
    }
    at(&gone, &["watch"]).exits(2, &advised).exits(2, "bAutoStartWebServer=True");

    for (quirks, step, words) in [
        (&[Quirk::RefusedCalls][..], "calls", "DefaultRemoteControl.ini, and restart"),
        (&[Quirk::RefusedCalls, Quirk::NoCore], "calls", "Unreal 5.8"),
        (&[Quirk::NoPlugin], "plugins", "Visual Studio 2022"),
        (&[Quirk::NoObservatory], "plugins", "Enable or update the UEShedObservatory plugin"),
        (&[Quirk::Game], "plugins", "not -game"),
    ] {
        let simulator = simulator(quirks);
        let advised = advice(simulator.url(), 1, step);
        assert!(advised.contains(words), "{advised}");
        for command in [&["watch"][..], &["editor", "actors"]] {
            at(simulator.url(), command).exits(1, &advised);
        }
    }
}

#[test]
fn the_lines_to_paste_stand_alone() {
    let simulator = simulator(&[Quirk::RefusedCalls]);
    let doctor = at(simulator.url(), &["editor", "doctor"]).exits(1, "calls");
    let pasted: Vec<_> = doctor.text().rsplit("\n\n").next().unwrap().lines().collect();
    assert_eq!(
        (pasted.len(), pasted[0]),
        (4, "[/Script/RemoteControlCommon.RemoteControlSettings]")
    );
    let guide = include_str!("../../../../docs/unreal.md");
    assert!(pasted.iter().all(|line| guide.lines().any(|told| told == *line)));
}

#[test]
fn with_no_map_or_no_actor_there_is_no_world() {
    let without_map = simulator(&[Quirk::NoMap]);
    assert_eq!(advice(without_map.url(), 1, "world"), "Open a map.");
    at(without_map.url(), &["editor", "play"]).exits(1, "a level viewport");
    let empty = Simulator::start(SimulatorOptions::default().with_actors(0)).unwrap();
    assert!(advice(empty.url(), 1, "world").contains("transient"));
}

#[test]
fn the_throttle_fails_the_rate_and_watch_warns_of_it_once() {
    let simulator = simulator(&[Quirk::Throttled]);
    let advised = advice(simulator.url(), 1, "rate");
    assert!(advised.contains("Use Less CPU when in Background"));
    let mut watch = Background::start(&["watch", "--editor", simulator.url(), "--json"]);
    assert!(watch.says(&advised).contains("bThrottleCPUWhenNotForeground=False"));
}

#[test]
fn the_doctor_passes_whatever_gives_poses_and_says_what_is_lacking() {
    for (quirks, step, words) in [
        (&[][..], 5, "the editor streams"),
        (&[Quirk::NoCore], 2, "Enable or update the UEShedCore plugin"),
        (&[Quirk::ForeignPipe], 5, "run a Windows build of usot"),
        (&[Quirk::ForeignPipe, Quirk::NotSupported], 5, "the editor cannot stream"),
    ] {
        let simulator = simulator(quirks);
        let steps = steps(&at(simulator.url(), &["editor", "doctor", "--json"]).exits(0, ""));
        let order = ["server", "calls", "plugins", "world", "observer", "pipe", "rate"];
        assert!(steps.iter().map(|step| &step["step"]).eq(order));
        assert!(steps[step]["message"].as_str().unwrap().contains(words), "{steps:?}");
        assert_eq!(simulator.status().epoch, None);
    }
}

#[test]
fn the_doctor_and_the_list_of_actors_leave_an_observer_be() {
    let simulator = simulator(&[]);
    let mut watch = Background::start(&["watch", "--editor", simulator.url(), "--json"]);
    status_line(&mut watch, |status| status["packets"].as_u64() > Some(0));
    let epoch = simulator.status().epoch;
    let advised = advice(simulator.url(), 1, "observer");
    assert!(advised.contains("Workbench"));
    at(simulator.url(), &["watch"]).exits(1, &advised);
    assert_eq!(at(simulator.url(), &["editor", "actors"]).exits(0, "").text().lines().count(), 24);
    assert_eq!(simulator.status().epoch, epoch);
}

#[test]
fn an_observer_that_was_killed_does_not_keep_out_the_next() {
    let simulator = simulator(&[]);
    for _ in 0..2 {
        let mut watch =
            Background::start(&["watch", "--editor", simulator.url(), "--hz", "1", "--json"]);
        watch.says("a catalog of 24 actors");
        status_line(&mut watch, |status| status["packets"].as_u64() > Some(0));
    }
    at(simulator.url(), &["editor", "doctor"]).exits(0, "");
}

#[test]
fn actors_are_listed_by_a_part_of_their_name_or_else_the_nearest_are() {
    let simulator = simulator(&[Quirk::NoCore, Quirk::NotANumber]);
    let actors = |args: &[&str]| at(simulator.url(), &[&["editor", "actors"], args].concat());
    assert_eq!(
        actors(&["WALKER2"]).exits(0, "").text(),
        "Walker21  Character  /Game/Maps/Town.Town:PersistentLevel.Character_21\n\
         Walker22  Character  /Game/Maps/Town.Town:PersistentLevel.Character_22\n"
    );
    let drones = actors(&["pawn", "--json"]).exits(0, "").json();
    assert_eq!(
        (drones["actors"].as_array().unwrap().len(), &drones["actors"][0]["displayName"]),
        (6, &json!("Drone11"))
    );
    for command in ["actors", "focus"] {
        let run = at(simulator.url(), &["editor", command, "Dorne3"]);
        run.exits(1, "the nearest: \"Drone3\"").exits(1, "a pawn that the game mode spawns");
    }
}

#[test]
fn churn_makes_one_line_however_many_catalogs_come() {
    let simulator = simulator(&[]);
    let mut watch = Background::start(&["watch", "--editor", simulator.url(), "--json"]);
    watch.says("a catalog of 24 actors");
    let session = || simulator.status().epoch.map(|epoch| epoch.session);
    for _ in 0..5 {
        eventually(|| simulator.status().counters.get("packets") > Some(&3.0));
        let before = session();
        simulator.rebuild();
        eventually(|| session() != before);
    }
    watch.child.kill().unwrap();
    let said = watch.rest_of_stderr();
    assert_eq!(said.matches("catalog").count(), 1, "{said}");
    assert!(said.contains("actors come and go"), "{said}");
}

#[test]
fn an_actor_that_comes_late_is_found_and_one_that_changes_its_scale_is_named() {
    let late = simulator(&[Quirk::LateActors]);
    let mut watch = Background::start(&[
        "watch",
        "--editor",
        late.url(),
        "--actor=Latecomer",
        "--json",
        "--rate=1",
    ]);
    crate::editor::status_line(&mut watch, |line| line["actors"][0]["location"].is_array());

    let rescaling = simulator(&[Quirk::Rescaling]);
    rescaling.set_moving(true);
    Background::start(&["watch", "--editor", rescaling.url()])
        .says("\"Statue0\" seems to change its scale");
}

#[test]
fn the_guides_servo_follows_a_yaw_into_play_and_lets_go_when_the_relay_ends() {
    let simulator = simulator(&[Quirk::WorldPartition]);
    let words = ["relay", "--actor", "Walker1", "--as=beacon", "-o", "tcp-listen://:0", "--editor"];
    let mut relay = Background::start(&[&words[..], &[simulator.url()]].concat());
    let mut uart = TcpStream::connect(relay.says("serving on tcp://")).unwrap();
    let (mut receiver, clock) = (FixedReceiver::<_, 1>::new(Beacon::new()), Clock::start());
    receiver.choose(["Walker1"], Duration::from_millis(250)).unwrap();
    let mut yaw = || {
        let mut bytes = [0; 4096];
        let len = uart.read(&mut bytes).unwrap_or(0);
        receiver.receive(&bytes[..len], clock.now());
        receiver.pose(0, clock.now()).ok().map(|walker| walker.rotator()[2])
    };
    let truth = || simulator.catalog().find("Walker1").unwrap().1.pose.rotation[2];
    let is_true = |yaw: f32| (yaw - truth()).abs() < 0.05;
    eventually(|| yaw().is_some_and(is_true));

    let before = truth();
    at(simulator.url(), &["editor", "play", "--wait"]).exits(0, "");
    simulator.set_moving(true);
    eventually(|| (truth() - before).abs() > 1.0);
    simulator.set_moving(false);
    eventually(|| yaw().is_some_and(is_true));
    drop(relay);
    eventually(|| yaw().is_none());
}
