use std::io::Read;
use std::net::TcpStream;
use std::sync::Mutex;

use serde_json::{Value, json};
use usot_std::scene::{Limits, Replica, frame};
use usot_std::storage::Heap;
use usot_std::world::{Key, Kind};
use usot_testing::server::{Server, ignore};

use crate::run::{Background, arg, command, fixture, parse, read_json, usot};

fn harbour() -> Value {
    read_json(fixture("world/harbour.json"))
}

fn edited() -> Value {
    let mut body = harbour();
    body["world"]["entities"]["net"]["placement"]["offset"] = json!([5, 1, 0]);
    body
}

/// Answers as clawgo does. Its socket sends the harbour, a bad world, and then an edit.
fn clawgo() -> Server {
    Server::start(|peer| match (&*peer.request.target, &*peer.request.body) {
        _ if peer.request.header("authorization") != Some("Bearer sesame") => {
            peer.reply(401, "unauthorized\n")
        }
        ("/api/runtime", _) => {
            let mut socket = peer.upgrade();
            for body in [harbour(), json!({ "world": { "entities": 3 } }), edited(), edited()] {
                let snapshot = json!({ "config": "hidden", "world": body["world"] });
                let _ = socket.send(json!({ "ok": true, "snapshot": snapshot }).to_string().into());
            }
            ignore(socket.get_ref());
        }
        (_, "") => peer.reply(200, &harbour().to_string()),
        (_, body) if body.contains("player_action") => peer.reply(400, "action is required\n"),
        _ => peer.reply(200, r#"{"ok":true,"result":{"entity_id":"crane"}}"#),
    })
}

#[test]
fn a_file_shows_who_and_what_is_where() {
    let folder = tempfile::tempdir().unwrap();
    let [anchors, assets] = ["anchors", "assets"].map(|name| folder.path().join(name));
    std::fs::write(&anchors, r#"{"location:quay": [10, 0, 0], "commons": [0, 0, 0]}"#).unwrap();
    std::fs::write(&assets, r#"{"entity.crane": {"web": "/crane.glb"}}"#).unwrap();
    let file = fixture("world/harbour.json");
    let run =
        usot(&["world", arg(&file), "--anchors", arg(&anchors), "--assets", arg(&assets)], b"");
    let run = run.exits(0, "entity:oar refers to location:<nil>, which does not exist");
    for lines in [
        "location:<nil> (does not exist)\n  entity:oar at 0.00, 0.00, 0.00 m",
        "  room:room-tar \"Tar the hull\" (running) at 16.00, 0.00, 0.00 m, model:room.task\n    npc:wright (working)",
        "model:npc.base, Interact\n  player:player \"Skipper\"",
        "  entity:crane \"Crane\" at 11.50, 0.00, -2.00 m, model:entity.crane = /crane.glb\n",
        r"tick 6: npc_speak by pilot: Tide is \u{1b}[2Jturning",
    ] {
        assert!(run.text().contains(lines), "{}", run.text());
    }
}

#[test]
fn lines_of_snapshots_become_a_scene_stream_past_a_bad_one() {
    let lines = format!("{}\n\n{{\"world\":\n{}\n", harbour(), edited());
    let shown = usot(&["world", "-"], lines.as_bytes()).exits(1, "line 3: not JSON");
    assert!(shown.text().ends_with("tick 7: entity:net changed\n"), "{}", shown.text());
    let again = usot(&["world", "-", "--json"], lines.as_bytes()).stdout;
    let stream = usot(&["world", "-", "-o", "-"], &again).exits(0, "").stdout;
    let scene = usot(&["scene", "-"], &stream).exits(0, "");
    assert!(
        scene.text().contains("model:entity.landmark at 5.00, 1.00, 16.32 m"),
        "{}",
        scene.text()
    );
    let framed = usot(&["world", "-", "-o", "-", "--packed"], &again).exits(0, "").stdout;
    assert_eq!(
        usot(&["scene", "-", "--format", "link"], &framed).exits(0, "").text(),
        scene.text()
    );
    let headless = usot(&["world", "-", "--json"], &again[9..]).exits(1, "line 1: not JSON");
    assert_eq!(headless.lines(), [edited()["world"].take()]);
    usot(&["world", "-"], b"").exits(1, "not JSON: EOF while parsing a value");
    usot(&["world", "-"], b"{\"world_id\":1}\n{\"world_id\":}\n")
        .exits(1, "line 1: $.world_id: expected a string")
        .exits(1, "line 2: not JSON: expected value at line 1 column 13");
    usot(&["world", "-"], br#"{"found":false,"world":{}}"#).exits(1, "has no world");
}

#[test]
fn a_device_follows_a_live_world_and_gets_no_secret() {
    let url = clawgo().url("http");
    let mut world =
        Background::start(&["world", &url, "--token", "sesame", "-f", "-o", "tcp-listen://:0"]);
    let mut device = TcpStream::connect(world.says("serving on tcp://")).unwrap();
    world.says("$.snapshot.world.entities: expected an object");
    let (mut replica, mut all) =
        (Replica::new_in(Heap, Limits::MAX, frame::MAX_LEN).unwrap(), Vec::new());
    let net = Key::new(Kind::Entity, "net").record_id();
    while replica.scene().is_none_or(|scene| scene.position_of(net).unwrap()[0] != 5.0) {
        let mut buffer = [0; 4096];
        let len = device.read(&mut buffer).unwrap();
        assert!(len > 0);
        all.extend(&buffer[..len]);
        let mut bytes = &buffer[..len];
        while let Some(event) = replica.decode(&mut bytes) {
            event.unwrap();
        }
    }
    assert_eq!(replica.stats().commits, 2);
    let all = String::from_utf8_lossy(&all);
    assert!(all.contains("entity.crane") && !all.contains("hidden") && !all.contains("sesame"));
}

#[test]
fn the_token_comes_from_a_variable_or_a_file() {
    let (url, file) = (clawgo().url("http"), tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, "\u{FEFF}sesame\r\n").unwrap();
    let run = usot(&["world", &url, "--json", "--token-file", arg(file.path())], b"");
    assert_eq!(run.exits(0, "").json(), harbour()["world"]);
    for args in [&["world", &url][..], &["world", "--help"]] {
        let output = command(args).env("USOT_WORLD_TOKEN", "sesame").output().unwrap();
        assert!(
            output.status.success() && !String::from_utf8_lossy(&output.stdout).contains("sesame")
        );
    }
    for rest in ["--json", "--follow"] {
        let run =
            usot(&["world", &url, "--token", "barley", rest], b"").exits(1, "401: unauthorized");
        assert!(!run.stderr.contains("barley"));
    }
}

#[test]
fn each_action_sends_its_documented_form() {
    let server = clawgo();
    let url = server.url("http");
    let run = |words: &str| {
        let args: Vec<_> =
            ["world", &url, "--token", "sesame"].into_iter().chain(words.split(' ')).collect();
        usot(&args, b"")
    };
    let sent = || parse(&server.requests().iter().rfind(|it| it.method == "POST").unwrap().body);
    for (words, mut body) in [
        ("move quay", json!({ "location_id": "quay" })),
        ("speak ahoy --to pilot", json!({ "prompt": "ahoy", "target_npc_id": "pilot" })),
        ("interact crane lift", json!({ "target_entity_id": "crane", "prompt": "lift" })),
        ("quest-accept tar", json!({ "quest_id": "tar" })),
        ("quest-progress tar half", json!({ "quest_id": "tar", "prompt": "half" })),
        ("quest-complete tar", json!({ "quest_id": "tar" })),
    ] {
        run(words).exits(1, "refuses every player action");
        body["action"] = "world_player_action".into();
        body["player_action"] = words.split(' ').next().unwrap().replace('-', "_").into();
        assert_eq!(sent(), body);
    }
    run("entity-update crane --offset 1,2,3").exits(2, "--admin");
    run("entity-update Crane --offset 1,2,3 --admin").exits(1, "exact id");
    assert_eq!(server.requests().iter().filter(|request| request.method == "POST").count(), 6);
    for (words, body) in [
        (
            "entity-update crane --offset -1,0,2",
            json!({ "action": "world_entity_update", "entity_id": "crane",
            "model": "entity.crane", "scale": [2, 3, 2], "rotation": [0.1, 0.2, 0.3], "offset": [-1, 0, 2] }),
        ),
        (
            "entity-create buoy --location quay --state lit=true",
            json!({ "action": "world_entity_create",
            "entity_id": "buoy", "location_id": "quay", "state": { "lit": true } }),
        ),
        (
            "npc-create cook --persona Stern --home quay --goal stew",
            json!({ "action": "world_npc_create",
            "npc_id": "cook", "persona": "Stern", "home_location": "quay", "default_goals": ["stew"] }),
        ),
        (
            "quest-create mend --participant cook",
            json!({ "action": "world_quest_create",
            "id": "mend", "participants": ["cook"] }),
        ),
    ] {
        // This server accepts every edit, and makes none.
        assert_eq!(run(&format!("{words} --admin")).exits(1, "does not have it").text(), "");
        assert_eq!(sent(), body);
    }
}

/// Shows the harbour, as `edit` leaves it, at the n-th look at its world.
fn looked_at(edit: fn(usize, &mut Value)) -> Server {
    let looks = Mutex::new(0..);
    Server::start(move |peer| {
        if peer.request.method == "POST" {
            return peer.reply(200, r#"{"ok":true,"result":{"entity_id":"buoy"}}"#);
        }
        let mut body = harbour();
        body["world"]["entities"]["buoy"] = json!({
            "id": "buoy", "location_id": "quay", "state": { "lit": [1] },
            "placement": { "model": "m", "scale": [1, 1, 1], "rotation": [0, 0, 0], "offset": [0.1, 0, 2] },
        });
        edit(looks.lock().unwrap().next().unwrap(), &mut body["world"]);
        peer.reply(200, &body.to_string());
    })
}

#[test]
fn an_edit_is_accepted_only_once_it_has_outlasted_a_tick() {
    let create = |server: Server, seconds| {
        let words = "entity-create Buoy! --location Quay --model m --offset 0.1,0,2 --state lit=[1.0] --admin";
        let url = server.url("http");
        let args: Vec<_> =
            ["world", &url, "--confirm", seconds].into_iter().chain(words.split(' ')).collect();
        let run = usot(&args, b"");
        assert_eq!(server.requests().iter().filter(|it| it.method == "POST").count(), 1);
        run
    };
    let kept = create(looked_at(|look, world| world["tick"] = json!(look / 2)), "60");
    assert_eq!((kept.text(), &*kept.stderr, kept.status), ("accepted: buoy\n", "", 0));
    create(looked_at(|_, _| {}), "0.1").exits(0, "may yet undo the edit");

    let saved_over: [fn(usize, &mut Value); 2] = [
        |look, world| {
            world["entities"].as_object_mut().unwrap().retain(|id, _| look < 2 || id != "buoy")
        },
        |look, world| world["entities"]["buoy"]["placement"]["offset"][1] = json!(look / 2),
    ];
    for edit in saved_over {
        assert_eq!(create(looked_at(edit), "60").exits(1, "a tick saves over").text(), "");
    }
}

#[test]
fn a_thing_that_is_too_far_out_is_named_once_and_the_rest_is_shown() {
    let [first, second] = [harbour(), edited()].map(|mut body| {
        body["world"]["entities"]["crane"]["placement"]["offset"] = json!([5_000_000, 0, 0]);
        body
    });
    let lines = format!("{first}\n{second}\n");
    let run = |args: &[&str]| {
        usot(&[&["world", "-"], args].concat(), lines.as_bytes()).exits(1, "left out")
    };
    let as_json = run(&["--json"]);
    assert_eq!((as_json.lines().len(), as_json.stderr.matches("entity:crane").count()), (2, 1));
    assert!(run(&[]).text().contains("  entity:crane \"Crane\"\n"));
    let scene = usot(&["scene", "-"], &run(&["-o", "-"]).stdout).exits(0, "");
    assert!(scene.text().contains("at 5.00, 1.00, 16.32 m") && !scene.text().contains("crane"));
}

#[test]
fn check_is_stricter_than_showing() {
    let text = harbour().to_string();
    usot(&["check", "world", "-"], text.replace("\"tick\":7", "\"new\":7").as_bytes())
        .exits(0, "<nil>");
    for (old, new, path) in
        [(r#""scale":[0,0,0]"#, r#""x":0"#, "net.placement"), (r#""Crane""#, "null", "crane.name")]
    {
        let text = text.replace(old, new);
        usot(&["check", "world", "-"], text.as_bytes()).exits(1, path);
        usot(&["world", "-"], text.as_bytes()).exits(0, "");
    }
}

#[test]
fn a_server_that_is_not_there_cannot_be_opened() {
    // The near end of a connection has a port that is ours, and on which nothing listens.
    let held = TcpStream::connect(clawgo().url("tcp").trim_start_matches("tcp://")).unwrap();
    let url = format!("http://{}", held.local_addr().unwrap());
    for rest in [&[][..], &["--follow"], &["move", "quay"]] {
        usot(&[&["world", &url], rest].concat(), b"").exits(2, "cannot reach the server");
    }
}
