//! The client and the observer against the simulator, over real sockets and pipes.

#![cfg(all(feature = "editor", feature = "hub", feature = "sim"))]

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::{Duration, Instant};

use usot_std::editor::*;
use usot_std::pose::{self, Follower, Level, Notice};
use usot_std::stream::{self, Tolerance};

const LONG: Duration = Duration::from_secs(60);

fn simulator(actors: usize, quirks: &[Quirk]) -> Simulator {
    let options = SimulatorOptions::default().with_actors(actors).with_quirks(quirks);
    Simulator::start(options).unwrap()
}

/// A follower, and the events that it has told of.
struct Watcher {
    follower: Follower,
    events: Vec<Event>,
}

fn observe(simulator: &Simulator) -> Watcher {
    let options = ObservationOptions::default().with_cadence(Cadence::MAX).with_retries(100);
    Watcher::of(Editor::connect(simulator.url()).unwrap(), options)
}

impl Watcher {
    fn of(editor: Editor, options: ObservationOptions) -> Self {
        Self { follower: Follower::of_editor(editor, options), events: Vec::new() }
    }

    fn observer(&self) -> &Observer {
        self.follower.observer().unwrap()
    }

    #[track_caller]
    fn until(&mut self, holds: impl Fn(&Self, &Level) -> bool) -> Level {
        let start = Instant::now();
        loop {
            match self.follower.advance().unwrap() {
                Some(pose::Event::Notice(Notice::Editor(event))) => self.events.push(event),
                Some(pose::Event::Idle) | None if holds(self, self.follower.level()) => {
                    return self.follower.level().clone();
                }
                _ => {}
            }
            assert!(
                start.elapsed() < LONG,
                "{:?} after {:?}",
                self.observer().state(),
                self.events
            );
        }
    }

    /// Lets the level move for some packets, stops it, and waits for the two tables to be equal.
    #[track_caller]
    fn converges(&mut self, simulator: &Simulator) -> Level {
        simulator.set_moving(true);
        let packets = self.follower.level().stats().packets;
        self.until(|_, level| level.stats().packets > packets + 3);
        simulator.set_moving(false);
        let truth = simulator.catalog();
        self.until(|_, level| {
            level.rows().count() == truth.actors.len()
                && level.rows().zip(&truth.actors).all(|((_, pose, row), truth)| {
                    row.is_current()
                        && row.actor().is_some_and(|actor| actor.path == truth.path)
                        && Tolerance::EDITOR.covers(&pose, &truth.pose)
                })
        })
    }
}

fn play(editor: &Editor) {
    assert_eq!(editor.command(Command::StartPlay).unwrap().outcome, Outcome::Accepted);
    assert_eq!(editor.settle(LONG).unwrap().phase(), Some(Phase::Running));
}

#[test]
fn it_streams_through_each_quirk_and_the_start_of_play_and_stops_when_dropped() {
    for quirks in [&[][..], &[Quirk::LostResets], &[Quirk::EarlyPackets]] {
        let simulator = simulator(24, quirks);
        let mut watcher = observe(&simulator);
        let before = watcher.converges(&simulator);
        play(watcher.observer().editor());
        let after = watcher.converges(&simulator);

        assert_eq!(
            (watcher.observer().state(), after.catalog().unwrap().world_kind),
            (State::Streaming, WorldKind::Play)
        );
        let [old, new] =
            [&before, &after].map(|level| level.catalog().unwrap().find("Statue0").unwrap());
        assert!(old.0 != new.0 && old.1.path != new.1.path && old.1.id == new.1.id);
        assert!(watcher.events.contains(&Event::Stale(Staleness::Reset)));
        assert!(quirks != [Quirk::EarlyPackets] || watcher.observer().stats().early_packets > 0);
        drop(watcher);
        assert_eq!(simulator.status().epoch, None);
    }
}

#[test]
fn it_drains_the_pipe_during_calls_and_while_nobody_reads_the_table() {
    let simulator = simulator(6000, &[Quirk::BlockingWrites]);
    let mut watcher = observe(&simulator);
    watcher.converges(&simulator);
    simulator.set_moving(true);
    simulator.rebuild();
    let start = Instant::now();
    while simulator.status().counters.get("packets") < Some(&20.0)
        || watcher.observer().stats().catalogs < 2
    {
        assert!(start.elapsed() < LONG);
        std::thread::sleep(Duration::from_millis(50));
    }
    watcher.converges(&simulator);
    drop(watcher);
    assert_eq!(simulator.status().epoch, None);
}

#[test]
fn damage_brings_a_new_catalog() {
    let simulator = simulator(24, &[Quirk::Damage]);
    let mut watcher = observe(&simulator);
    watcher.until(|watcher, _| {
        watcher.observer().stats().faults > 0 && watcher.observer().stats().catalogs > 1
    });
    simulator.set_quirk(Quirk::Damage, false);
    watcher.converges(&simulator);
    assert!(watcher.observer().stats().discarded_bytes > 0);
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
        let mut watcher = observe(&simulator);
        watcher.until(|watcher, _| matches!(watcher.observer().state(), State::Polling(fallback) if is_expected(&fallback)),
        );
        watcher.converges(&simulator);
        watcher.until(|_, _| simulator.status().epoch.is_none());
    }
}

#[test]
fn it_follows_an_editor_that_is_killed_and_restarted() {
    let first = simulator(24, &[]);
    let mut watcher = observe(&first);
    watcher.converges(&first);
    let options =
        SimulatorOptions::default().with_listen(first.url().replace("http://", "")).with_actors(7);
    drop(first);
    let stale = watcher.until(|_, level| level.status() == stream::Status::Stale);
    assert_eq!(stale.rows().count(), 24);
    watcher.converges(&Simulator::start(options).unwrap());
}

#[test]
fn a_second_observer_is_told_that_the_pipe_is_busy_and_disturbs_nothing() {
    let simulator = simulator(24, &[]);
    let mut first = observe(&simulator);
    let epoch = first.converges(&simulator).epoch();
    let mut second = observe(&simulator);
    second.until(|second, _| matches!(second.observer().state(), State::Failed(failure) if failure.message.contains("busy")),
    );
    while second.follower.advance().unwrap().is_some() {}
    drop(second);
    assert_eq!(first.converges(&simulator).epoch(), epoch);
}

#[test]
fn the_table_goes_stale_while_a_poll_hangs() {
    let simulator = simulator(4, &[Quirk::NotSupported]);
    let editor = Editor::connect_with_timeout(simulator.url(), 2 * LONG).unwrap();
    let options = ObservationOptions::default().with_patience(Duration::from_millis(500));
    let mut watcher = Watcher::of(editor, options);
    watcher.converges(&simulator);
    simulator.stall(Duration::from_secs(2));
    watcher.until(|watcher, _| watcher.events.contains(&Event::Stale(Staleness::NoAnswer)));
    assert_eq!(watcher.observer().stats().failed_calls, 0);
    watcher.converges(&simulator);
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
    let mut watcher = observe(&simulator);
    let epoch = watcher.converges(&simulator).epoch();
    watcher.observer().set_cadence(Cadence::new(20).unwrap());
    watcher.until(|_, _| simulator.status().cadence_hz == 20.0);
    assert_eq!(simulator.status().epoch, epoch);

    assert_eq!(watcher.observer().editor().focus("Drone3", false), Ok(Focus::Selected));
    play(watcher.observer().editor());
    let durable = simulator.focused().unwrap();
    assert_eq!(watcher.observer().editor().focus(&durable, true), Ok(Focus::Selected));
    assert_eq!(simulator.focused(), Some(durable.replace("/Town.", "/UEDPIE_0_Town.")));
    assert_eq!(
        watcher.observer().editor().focus("Nobody", false),
        Err(LookupError::NotFound("Nobody".into()).into())
    );
}

#[test]
fn a_reader_that_misses_a_catalog_by_falling_behind_gets_another() {
    let simulator = simulator(24, &[]);
    let mut watcher = observe(&simulator);
    watcher.converges(&simulator);
    simulator.set_moving(true);
    let start = Instant::now();
    while simulator.status().counters.get("packets") < Some(&300.0) {
        assert!(start.elapsed() < LONG);
        std::thread::sleep(Duration::from_millis(50));
    }
    play(watcher.observer().editor());
    while watcher.observer().stats().catalogs < 2 {
        assert!(start.elapsed() < LONG);
        std::thread::sleep(Duration::from_millis(50));
    }
    assert_eq!(watcher.converges(&simulator).catalog().unwrap().world_kind, WorldKind::Play);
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
