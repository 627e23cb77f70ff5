//! The client and the observer against the simulator, over real sockets and pipes.

#![cfg(all(feature = "editor", feature = "sim"))]

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::{Duration, Instant};

use usot_std::editor::*;
use usot_std::io::Drain;
use usot_std::stream::{self, FixedTracker, Packet, ProducerOptions, Tolerance};

const LONG: Duration = Duration::from_secs(60);

fn simulator(actors: usize, quirks: &[Quirk]) -> Simulator {
    let options = SimulatorOptions::default().with_actors(actors).with_quirks(quirks);
    Simulator::start(options).unwrap()
}

fn observe(simulator: &Simulator) -> Observer {
    let options = ObservationOptions::default().with_cadence(Cadence::MAX).with_retries(100);
    Observer::start(Editor::connect(simulator.url()).unwrap(), options)
}

#[track_caller]
fn until(observer: &Observer, holds: impl Fn(&Level) -> bool) -> Level {
    let start = Instant::now();
    loop {
        let level = observer.wait(Duration::from_millis(20)).unwrap_or_else(|_| observer.level());
        if holds(&level) {
            return level;
        }
        assert!(
            start.elapsed() < LONG,
            "{:?} after {:?}",
            observer.state(),
            observer.drain_events(64)
        );
    }
}

/// Lets the level move for some packets, stops it, and waits for the two tables to be equal.
#[track_caller]
fn converges(observer: &Observer, simulator: &Simulator) -> Level {
    simulator.set_moving(true);
    let packets = observer.level().tracker().stats().packets;
    until(observer, |level| level.tracker().stats().packets > packets + 3);
    simulator.set_moving(false);
    let truth = simulator.catalog();
    until(observer, |level| {
        let is_right = |((record, actor), truth): ((stream::Record, Option<&Actor>), &Actor)| {
            actor.is_some_and(|actor| actor.path == truth.path)
                && Tolerance::EDITOR.covers(&record.pose(), &truth.pose)
        };
        level.status() == stream::Status::Live
            && level.actors().count() == truth.actors.len()
            && level.actors().zip(&truth.actors).all(is_right)
    })
}

fn play(editor: &Editor) {
    assert_eq!(editor.command(Command::StartPlay).unwrap().outcome, Outcome::Accepted);
    assert_eq!(editor.settle(LONG).unwrap().phase(), Some(Phase::Running));
}

#[test]
fn it_streams_through_each_quirk_and_the_start_of_play_and_stops_when_dropped() {
    for quirks in [&[][..], &[Quirk::LostResets], &[Quirk::EarlyPackets]] {
        let simulator = simulator(24, quirks);
        let observer = observe(&simulator);
        let before = converges(&observer, &simulator);
        play(observer.editor());
        let after = converges(&observer, &simulator);

        assert_eq!(
            (observer.state(), after.catalog().unwrap().world_kind),
            (State::Streaming, WorldKind::Play)
        );
        let [old, new] =
            [&before, &after].map(|level| level.catalog().unwrap().find("Statue0").unwrap());
        assert!(old.0 != new.0 && old.1.path != new.1.path && old.1.id == new.1.id);
        assert!(observer.drain_events(64).contains(&Event::Stale(Staleness::Reset)));
        assert!(quirks != [Quirk::EarlyPackets] || observer.stats().early_packets > 0);
        drop(observer);
        assert_eq!(simulator.status().epoch, None);
    }
}

#[test]
fn it_drains_the_pipe_during_calls_and_while_nobody_reads_the_table() {
    let simulator = simulator(6000, &[Quirk::BlockingWrites]);
    let observer = observe(&simulator);
    converges(&observer, &simulator);
    simulator.set_moving(true);
    simulator.rebuild();
    let start = Instant::now();
    while simulator.status().counters.get("packets") < Some(&20.0) || observer.stats().catalogs < 2
    {
        assert!(start.elapsed() < LONG);
        std::thread::sleep(Duration::from_millis(50));
    }
    converges(&observer, &simulator);
    drop(observer);
    assert_eq!(simulator.status().epoch, None);
}

#[test]
fn damage_brings_a_new_catalog() {
    let simulator = simulator(24, &[Quirk::Damage]);
    let observer = observe(&simulator);
    until(&observer, |_| observer.stats().faults > 0 && observer.stats().catalogs > 1);
    simulator.set_quirk(Quirk::Damage, false);
    converges(&observer, &simulator);
    assert!(observer.stats().discarded_bytes > 0);
}

#[test]
fn it_polls_where_it_cannot_stream() {
    type Expected = fn(&Fallback) -> bool;
    let cases: [(Quirk, Expected); 4] = [
        (Quirk::NotSupported, |fallback| matches!(fallback, Fallback::NotSupported(_))),
        (Quirk::ForeignPipe, |fallback| matches!(fallback, Fallback::CannotServe(_))),
        (Quirk::NeverConnects, |fallback| *fallback == Fallback::NeverConnected),
        (Quirk::ResetStorm, |fallback| *fallback == Fallback::Storm(Staleness::Reset)),
    ];
    for (quirk, is_expected) in cases {
        let simulator = simulator(24, &[quirk]);
        let observer = observe(&simulator);
        until(
            &observer,
            |_| matches!(observer.state(), State::Polling(fallback) if is_expected(&fallback)),
        );
        converges(&observer, &simulator);
        until(&observer, |_| simulator.status().epoch.is_none());
    }
}

#[test]
fn it_follows_an_editor_that_is_killed_and_restarted() {
    let first = simulator(24, &[]);
    let observer = observe(&first);
    converges(&observer, &first);
    let options =
        SimulatorOptions::default().with_listen(first.url().replace("http://", "")).with_actors(7);
    drop(first);
    let stale = until(&observer, |level| level.status() == stream::Status::Stale);
    assert_eq!(stale.actors().count(), 24);
    converges(&observer, &Simulator::start(options).unwrap());
}

#[test]
fn a_second_observer_is_told_that_the_pipe_is_busy_and_disturbs_nothing() {
    let simulator = simulator(24, &[]);
    let first = observe(&simulator);
    let epoch = converges(&first, &simulator).tracker().epoch();
    let second = observe(&simulator);
    until(
        &second,
        |_| matches!(second.state(), State::Failed(failure) if failure.message.contains("busy")),
    );
    assert!(second.wait(LONG).unwrap_err().message.contains("busy"));
    drop(second);
    assert_eq!(converges(&first, &simulator).tracker().epoch(), epoch);
}

#[test]
fn the_table_goes_stale_while_a_poll_hangs() {
    let simulator = simulator(4, &[Quirk::NotSupported]);
    let editor = Editor::connect_with_timeout(simulator.url(), 2 * LONG).unwrap();
    let options = ObservationOptions::default().with_patience(Duration::from_millis(500));
    let observer = Observer::start(editor, options);
    converges(&observer, &simulator);
    simulator.stall(Duration::from_secs(2));
    until(&observer, |_| observer.drain_events(64).contains(&Event::Stale(Staleness::NoAnswer)));
    assert_eq!(observer.stats().failed_calls, 0);
    converges(&observer, &simulator);
}

#[test]
fn of_several_urls_the_first_that_answers_is_taken() {
    let [first, second] = [&[Quirk::RefusedCalls][..], &[]].map(|quirks| simulator(1, quirks));
    // The near end of a connection has a port that is ours, and on which nothing listens.
    let held = TcpStream::connect(second.url().replace("http://", "")).unwrap();
    let silent = &format!("http://{}", held.local_addr().unwrap());
    assert_eq!(Editor::connect_to_any(&[silent, second.url()]).unwrap().url(), second.url());
    let refusal = Editor::connect_to_any(&[first.url(), second.url()]).unwrap_err().to_string();
    assert!(refusal.contains(first.url()) && refusal.contains("not allowed"), "{refusal}");
    let neither = Editor::connect_to_any(&[silent, silent]).unwrap_err().to_string();
    assert!(neither.starts_with(&format!("No editor answers at {silent} or {silent} (")));
}

#[test]
fn no_client_wedges_the_simulator() {
    let simulator = simulator(1, &[]);
    let client = |request: &str| {
        let mut stream = TcpStream::connect(simulator.url().trim_start_matches("http://")).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        stream
    };
    drop(client(""));
    let _silent = [client(""), client("PUT / HTTP/1.1\r\nContent-Length: 9\r\n\r\n{")];
    let mut answer = String::new();
    client("\0").read_to_string(&mut answer).unwrap();
    assert!(answer.starts_with("HTTP/1.1 400"), "{answer}");
    assert_eq!(Editor::connect(simulator.url()).unwrap().play_state(), Ok(PlayState::Stopped));
}

#[test]
fn the_cadence_and_the_focus_reach_the_editor() {
    let simulator = simulator(24, &[]);
    let observer = observe(&simulator);
    let epoch = converges(&observer, &simulator).tracker().epoch();
    observer.set_cadence(Cadence::new(20).unwrap());
    until(&observer, |_| simulator.status().cadence_hz == 20.0);
    assert_eq!(simulator.status().epoch, epoch);

    assert_eq!(observer.focus("Drone3", false), Ok(Focus::Selected));
    play(observer.editor());
    let durable = simulator.focused().unwrap();
    assert_eq!(observer.editor().focus(&durable, true), Ok(Focus::Selected));
    assert_eq!(simulator.focused(), Some(durable.replace("/Town.", "/UEDPIE_0_Town.")));
    assert_eq!(observer.focus("Nobody", false), Err(LookupError::NotFound("Nobody".into()).into()));
}

#[test]
fn a_relay_keeps_its_indices_across_the_start_of_play() {
    let simulator = simulator(24, &[]);
    let observer = observe(&simulator);
    let names = ["Walker5", "Nobody", "Statue4"];
    let (mut relay, mut device) = (
        Relay::new(names.map(String::from).into(), ProducerOptions::new()),
        FixedTracker::<3>::new(),
    );
    device.follow();
    for resets in 0..2 {
        let level = converges(&observer, &simulator);
        assert_eq!(relay.update(&level), [LookupError::NotFound("Nobody".into())]);
        while let Ok(packet) = Packet::parse(relay.pending()) {
            device.apply(&packet).unwrap();
            relay.drained(usize::MAX);
        }
        assert_eq!(
            [0, 1, 2].map(|index| device.pose(stream::ActorIndex(index))),
            names.map(|name| level.pose_of(name).ok())
        );
        assert_eq!(
            (relay.update(&level), relay.pending().len(), device.stats().resets),
            (vec![], 0, resets)
        );
        if resets == 0 {
            play(observer.editor());
        }
    }
}

#[test]
fn the_simulator_has_at_most_a_full_level() {
    assert_eq!(simulator(stream::MAX_ACTORS, &[]).catalog().actors.len(), stream::MAX_ACTORS);
    let error = Simulator::start(SimulatorOptions::default().with_actors(stream::MAX_ACTORS + 1));
    assert!(error.unwrap_err().to_string().contains("at most 16384 actors"));
}

fn status_of(mut client: &TcpStream, request: &str) -> String {
    let mut line = [0; "HTTP/1.1 200".len()];
    client.write_all(request.as_bytes()).unwrap();
    client.read_exact(&mut line).unwrap();
    String::from_utf8_lossy(&line["HTTP/1.1 ".len()..]).into()
}

#[test]
fn the_simulator_takes_64_clients_and_requests_of_64_kib() {
    let simulator = simulator(1, &[]);
    let connect = |_| TcpStream::connect(simulator.url().replace("http://", "")).unwrap();
    let clients = Vec::from_iter((0..65).map(connect));
    assert_eq!(status_of(&clients[64], ""), "503");

    let head = |len: usize| format!("PUT /elsewhere HTTP/1.1\r\nContent-Length: {len}\r\n\r\n");
    let fitting = (64 << 10) - head(10_000).len();
    assert_eq!(status_of(&clients[63], &(head(fitting) + &" ".repeat(fitting))), "404");
    assert_eq!(status_of(&clients[0], &head(fitting + 1)), "413");
}

/// What connecting gives when the server sends these bytes, and then holds the connection or not.
fn connect_to(answer: &'static str, holds: bool) -> CallError {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("{}/", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut stream, mut request) = (listener.accept().unwrap().0, Vec::new());
        while !request.ends_with(b"}}") {
            request.push(0);
            stream.read_exact(std::slice::from_mut(request.last_mut().unwrap())).unwrap();
        }
        stream.write_all(answer.as_bytes()).unwrap();
        if holds {
            let _ = stream.read(&mut [0]);
        }
    });
    let timeout = if answer.is_empty() && holds { Duration::from_millis(300) } else { LONG };
    let Err(EditorError::Call { error, .. }) = Editor::connect_with_timeout(&url, timeout) else {
        panic!("{answer}")
    };
    error
}

#[test]
fn each_failure_of_a_call_says_whether_to_retry() {
    for (answer, holds, text, is_retryable) in [
        ("", true, "it did not answer in time", true),
        ("", false, "", true),
        ("HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{", false, "", true),
        ("HTTP/1.1 503 No\r\nContent-Length: 4\r\n\r\nbusy", true, "answered 503: busy", true),
        (
            "HTTP/1.1 400 No\r\nContent-Length: 26\r\n\r\n{\"errorMessage\":\t\"No such\"}",
            true,
            "answered 400: {",
            false,
        ),
        (
            "HTTP/1.1 400 No\r\nContent-Length: 27\r\n\r\n{\"errorMessage\":\t\"No such\"}",
            true,
            "answered 400: No such",
            false,
        ),
        (
            "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}",
            true,
            "\"ResultJson\" is missing",
            false,
        ),
        (
            "HTTP/1.1 200 OK\r\nContent-Length: 67108865\r\n\r\n",
            true,
            "larger than the limit of 64 MiB",
            false,
        ),
    ] {
        let error = connect_to(answer, holds);
        assert!(error.to_string().contains(text), "{error}");
        assert_eq!(error.is_retryable(), is_retryable, "{error}");
    }
}
