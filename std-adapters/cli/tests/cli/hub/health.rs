//! What a relay shows and records of its devices.

use std::io::{BufRead, BufReader};
use std::net::UdpSocket;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use serde_json::{Value, json};
use usot_std::io::Drain;
use usot_std::pose::{Beacon, FixedReceiver};
use usot_std::time::Clock;

use crate::editor::simulator;
use crate::run::{Background, arg, parse, usot};

/// Seven devices share a port, as behind a radio. The last asks for an actor that is not there, and
/// only the first so many are alive.
fn devices(port: &UdpSocket, alive: &AtomicUsize) {
    let device = |seed| {
        let mut device = FixedReceiver::<_, 1>::new(Beacon::new());
        device.set_seed(seed);
        device
            .choose([if seed == 7 { "Nobody" } else { "Drone3" }], Duration::from_secs(5))
            .unwrap();
        device
    };
    let (mut devices, clock, mut bytes) =
        (Vec::from_iter((1..=7).map(device)), Clock::start(), [0; 2048]);
    port.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
    while let (1.., Ok((len, relay))) = (alive.load(Relaxed), port.recv_from(&mut bytes)) {
        for device in &mut devices[..alive.load(Relaxed)] {
            device.receive(&bytes[..len], clock.now());
            if let ping @ [_, ..] = device.pending() {
                port.send_to(ping, relay).unwrap();
                device.drained(usize::MAX);
            }
        }
    }
}

fn count(peers: &Value, state: &str) -> usize {
    peers.as_array().unwrap().iter().filter(|peer| peer["state"] == state).count()
}

#[test]
fn each_device_has_a_row_and_a_port_with_nothing_behind_it_has_no_word() {
    let (editor, folder, alive) =
        (simulator(&[]), tempfile::tempdir().unwrap(), AtomicUsize::new(7));
    let [port, mute] = [(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
    let [radio, nothing] = [&port, &mute].map(|it| format!("udp://{}", it.local_addr().unwrap()));
    let file = folder.path().join("run.mcap");
    let outputs = ["-o", &radio, "-o", &nothing, "--record", arg(&file)];
    let watch = ["relay", editor.url(), "--watch", "--json", "--seconds=60"];
    let mut relay = Background::start(&[&watch[..], &outputs].concat());
    let lines = BufReader::new(relay.child.stdout.as_mut().unwrap()).lines();
    let mut looks = lines.map(|line| parse(&line.unwrap())["peers"].take());
    let (working, later) = std::thread::scope(|scope| {
        scope.spawn(|| devices(&port, &alive));
        let has_settled =
            |peers: &Value| peers.as_array().unwrap().iter().any(|it| it["doubt"] == "unnamed");
        // The recording is the seventh that is in step.
        let working = looks.by_ref().skip(3).find(|it| count(it, "inStep") == 7 && has_settled(it));
        alive.store(6, Relaxed);
        let later = looks.by_ref().filter(|peers| count(peers, "silent") == 1).nth(2);
        alive.store(0, Relaxed);
        (working.expect("six devices in step"), later.expect("a silent device"))
    });
    let with = |peers: &Value, state| {
        peers.as_array().unwrap().iter().find(|it| it["state"] == state).cloned()
    };
    assert_eq!(with(&working, "noWord"), Some(json!({ "name": nothing, "state": "noWord" })));
    let (well, silent) = (with(&working, "inStep").unwrap(), with(&later, "silent").unwrap());
    assert!(
        well["name"] == radio && well["roundTripMs"].is_u64() && well["ageMs"].is_u64(),
        "{well}"
    );
    assert!(silent["lastHeardMs"].as_u64() > Some(3000) && silent["ageMs"].is_null(), "{silent}");

    relay.interrupt();
    let (said, device) =
        (relay.rest_of_stderr(), format!("device {} on {radio}", silent["device"]));
    let told = ["is in doubt", "has fallen silent"]
        .map(|it| said.matches(&format!("{device} {it}")).count());
    assert_eq!(told, [1, 1], "{said}");
    relay.wait();

    let info = usot(&["info", arg(&file), "--json"], b"").exits(0, "").json();
    let peers = info["peers"].as_array().unwrap();
    assert_eq!(peers.iter().filter(|peer| peer["device"].is_u64()).count(), 7, "{info}");
    let troubled = peers.iter().find(|peer| peer["device"] == silent["device"]).unwrap();
    assert!(troubled["doubts"].as_array().unwrap().contains(&json!("unnamed")), "{troubled}");
    assert!(["inDoubt", "silent"].iter().all(|it| troubled["seconds"][it].is_u64()), "{troubled}");
    assert!(usot(&["info", arg(&file)], b"").text().contains(&format!("{nothing}: no word")));
}
