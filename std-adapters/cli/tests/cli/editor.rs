use std::io::{BufRead, BufReader};
use std::net::TcpListener;

use serde_json::{Value, json};
use usot_std::editor::*;
use usot_std::stream::{Clocks, Flags, Header, PacketBuf};

use crate::run::{Background, arg, command, parse, usot};
use crate::stream::{moves, packet};

pub(crate) fn simulator(quirks: &[Quirk]) -> Simulator {
    let options = SimulatorOptions::default().with_quirks(quirks);
    let simulator = Simulator::start(options).unwrap();
    simulator.set_moving(false);
    simulator
}

/// The first status line of `watch --json` of which `holds` is true.
pub(crate) fn status_line(watch: &mut Background, holds: impl Fn(&Value) -> bool) {
    let lines = BufReader::new(watch.child.stdout.as_mut().unwrap()).lines();
    assert!(lines.take(60).any(|line| holds(&parse(&line.unwrap()))));
}

#[test]
fn sim_prints_its_url_and_editor_runs_a_play_session() {
    let mut sim = Background::start(&["sim", "--listen", "0"]);
    let url =
        BufReader::new(sim.child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap() + "/";
    let editor = |args: &[&str]| usot(&[&["editor"], args, &["--editor", &url]].concat(), b"");

    assert_eq!(editor(&["state"]).exits(0, "").text(), "stopped\n");
    assert_eq!(
        editor(&["pause", "--json"]).exits(1, "Start play first.").json()["code"],
        "invalid_state"
    );
    let started = editor(&["simulate", "--wait", "--json"]).exits(0, "");
    assert_eq!(started.json()["state"]["status"], "running");
    usot(&["check", "command-response", "-"], &started.stdout).exits(0, "");
    editor(&["play"]).exits(1, "Stop it first.");
    assert!(editor(&["resume"]).exits(0, "").text().starts_with("already running (simulate"));
    assert_eq!(editor(&["focus", "Walker1"]).exits(0, "").text(), "focused\n");
    editor(&["focus", "Nobody"]).exits(1, "no actor is named \"Nobody\"");
    assert_eq!(editor(&["stop", "--wait"]).exits(0, "").text(), "stopped\n");
}

#[test]
fn the_url_comes_from_the_environment_and_loopback_takes_no_proxy() {
    let (simulator, proxy) = (simulator(&[]), TcpListener::bind("127.0.0.1:0").unwrap());
    let mut state = command(&["editor", "state"]);
    state.env(Editor::URL_VARIABLE, simulator.url()).env_remove("NO_PROXY").env_remove("no_proxy");
    let output =
        state.env("ALL_PROXY", format!("http://{}", proxy.local_addr().unwrap())).output().unwrap();
    assert_eq!(output.stdout, b"stopped\n");
}

#[test]
fn no_editor_and_no_plugin_each_get_one_line_of_advice() {
    let without_plugin = simulator(&[Quirk::NoPlugin]);
    let gone = simulator(&[]).url().to_owned();
    for (url, status, advice) in [
        (without_plugin.url(), 1, "with the UE Shed plugins enabled"),
        (&gone, 2, "Start Unreal with the UE Shed plugins"),
        ("https://127.0.0.1:1", 2, "TLS is not supported"),
    ] {
        for command in [&["watch"][..], &["editor", "play"]] {
            let run = usot(&[command, &["--editor", url]].concat(), b"").exits(status, advice);
            assert_eq!(run.stderr.lines().count(), 1);
        }
    }
}

#[test]
fn watch_ends_with_the_editors_table_by_stream_or_by_polling() {
    for (quirks, news) in [
        (&[][..], "catalog of 24 actors"),
        (&[Quirk::NotSupported], "polling: the editor cannot stream"),
    ] {
        let simulator = simulator(quirks);
        let state = usot(&["watch", "--editor", simulator.url(), "--seconds", "2", "--json"], b"")
            .exits(0, news)
            .json();
        assert_eq!((&state["status"], simulator.status().epoch), (&json!("live"), None));
        let actor = |(index, actor): (usize, &Actor)| {
            let (location, rotation) = (actor.pose.location, actor.pose.rotation.map(f64::from));
            json!({ "index": index, "id": actor.id, "displayName": actor.display_name, "location": location, "rotation": rotation })
        };
        let truth: Value = simulator.catalog().actors.iter().enumerate().map(actor).collect();
        assert_eq!(state["actors"], parse(&truth.to_string()));
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_the_observation() {
    let simulator = simulator(&[]);
    let mut watch = Background::start(&["watch", "--editor", simulator.url(), "--json"]);
    status_line(&mut watch, |status| status["status"] == "live");
    let pipe = std::path::PathBuf::from(simulator.status().pipe_name);
    assert!(pipe.exists());
    watch.interrupt();
    assert_eq!(watch.wait().exits(0, "").json()["status"], "live");
    assert_eq!((simulator.status().epoch, pipe.exists()), (None, false));
}

#[test]
fn watch_of_a_stream_ends_as_state_does() {
    let stream = [moves(1, &[0, 5]), b"noise".to_vec(), moves(3, &[5])].concat();
    let [watched, state] = ["watch", "state"]
        .map(|command| usot(&[command, "-", "--json"], &stream).exits(1, "byte 192").json());
    assert_eq!(watched, state);
}

#[test]
fn relay_gives_each_client_the_chosen_actors_and_reports_a_missing_one() {
    let simulator = simulator(&[]);
    let names = ["--actor", "Statue8", "--actor", "Nobody", "--actor", "Walker1"];
    let mut relay = Background::start(
        &[&["relay", "--editor", simulator.url(), "-o", "tcp-listen://:0?as=usot"][..], &names]
            .concat(),
    );
    let address = relay.says("serving on ");
    let missing = relay.says("no actor is named \"Nobody\"; the nearest: ");
    assert!(missing.ends_with(", so its index stays empty"), "{missing}");
    let truth = simulator.catalog();
    for _ in 0..2 {
        let state = usot(&["watch", &address, "--seconds", "2", "--json"], b"").exits(0, "").json();
        let seen = state["actors"]
            .as_array()
            .unwrap()
            .iter()
            .map(|actor| json!([actor["index"], actor["location"]]));
        let expected = [(0, 8), (2, 1)].map(|(index, actor)| {
            parse(&json!([index, truth.actors[actor].pose.location]).to_string())
        });
        assert_eq!(seen.collect::<Vec<_>>(), expected);
    }
}

#[test]
fn relay_of_a_file_keeps_every_packet_or_thins_them() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("in");
    let stream = [
        moves(1, &[3, 900]),
        moves(2, &[900]),
        packet(2, 3, Flags::RESET, &[]),
        packet(2, 4, Flags(0), &[3]),
    ];
    std::fs::write(&file, stream.concat()).unwrap();
    let relayed = |args: &[&str]| {
        let bytes =
            usot(&[&["relay", arg(&file), "-o", "-"], args].concat(), b"").exits(0, "").stdout;
        let brief = |packet: &Value| {
            packet["records"]
                .as_array()
                .unwrap()
                .iter()
                .map(|r| json!([r["index"], r["location"][0]]))
                .collect()
        };
        usot(&["dump", "-", "--json"], &bytes)
            .exits(0, "")
            .lines()
            .iter()
            .map(brief)
            .collect::<Vec<Value>>()
    };
    assert_eq!(json!(relayed(&[])), json!([[[3, 1], [900, 1]], [[900, 2]], [], [[3, 4]]]));
    assert_eq!(
        json!(relayed(&["--actor", "900", "--actor", "3"])),
        json!([[[0, 1], [1, 1]], [[0, 2]], [], [[1, 4]]])
    );

    let at_50_hz = |sequence: u64| {
        let clocks = Clocks { world_seconds: 0.0, monotonic_ms: 5000.0 + 20.0 * sequence as f64 };
        PacketBuf::new(&Header { sequence, clocks, ..Header::default() }, &[])
            .unwrap()
            .as_bytes()
            .to_vec()
    };
    std::fs::write(&file, (0..=100).flat_map(at_50_hz).collect::<Vec<_>>()).unwrap();
    assert_eq!(relayed(&["--hz", "10"]).len(), 21);
}

#[test]
fn check_reads_files_as_people_save_them_and_names_the_fault() {
    let catalog = simulator(&[]).catalog();
    let started =
        Reply::Started(Started::new(Default::default(), Cadence::MAX, "pipe".into(), catalog))
            .to_json();
    for (kind, text) in
        [("state-response", PlayState::Stopped.to_json()), ("observation", started.clone())]
    {
        let saved = format!("\u{FEFF}{}\r\n", text.replace(",\"", ",\r\n\t\""));
        for bytes in
            [saved.clone().into_bytes(), saved.encode_utf16().flat_map(u16::to_le_bytes).collect()]
        {
            assert_eq!(usot(&["check", kind, "-"], &bytes).exits(0, "").text(), "valid\n");
        }
    }
    let twice = started.replace("\"streamIndex\":3,", "\"streamIndex\":2,");
    usot(&["check", "observation", "-"], twice.as_bytes())
        .exits(1, "$.catalog.actors[3].streamIndex: expected an index that no other");
    usot(&["check", "state-response", "-"], &[b'['; 100])
        .exits(1, "nested deeper than the limit of 64");
}
