//! An [`Observation`] against the simulated editor, on a virtual clock, with seeded faults.

use std::collections::VecDeque;
use std::time::Duration;

use super::model::Model;
use super::{Quirk, SimulatorOptions};
use crate::editor::*;

use crate::stream::{self, SessionId, Tolerance};
use crate::time::Instant;

const STEP: Duration = Duration::from_millis(10);

struct Rig {
    now: Instant,
    editor: Option<Model>,
    host: Observation,

    bound: Option<String>,
    bind_error: Option<BindError>,
    connection: Option<SessionId>,
    /// What the editor has written and the host has not read.
    wire: VecDeque<u8>,
    is_stalled: bool,
    latency: Duration,
    reply: Option<(Instant, Result<Reply, CallError>)>,
    log: Vec<&'static str>,
    events: Vec<Event>,
}

fn editor(pid: u64) -> Model {
    Model::new(
        &SimulatorOptions { actors: 6, ..SimulatorOptions::default() },
        format!("pipe-{pid}"),
        pid,
    )
}

impl Rig {
    fn new(quirks: &[Quirk]) -> Self {
        let mut editor = editor(1);
        editor.quirks.extend(quirks);
        Self {
            now: Instant::ZERO,
            editor: Some(editor),
            host: Observation::new(ObservationOptions::default()),

            bound: None,
            bind_error: None,
            connection: None,
            wire: VecDeque::new(),
            is_stalled: false,
            latency: STEP,
            reply: None,
            log: Vec::new(),
            events: Vec::new(),
        }
    }

    fn streaming() -> Self {
        let mut rig = Self::new(&[]);
        rig.run(500);
        assert_eq!(
            rig.take_log(),
            ["GetCapabilityManifest", "GetActorObservationStatus", "bind", "StartActorObservation"]
        );
        rig.events.clear();
        rig
    }

    fn editor(&mut self) -> &mut Model {
        self.editor.as_mut().unwrap()
    }

    fn take_log(&mut self) -> Vec<&'static str> {
        std::mem::take(&mut self.log)
    }

    fn read(&mut self) {
        self.host.handle_bytes(self.wire.make_contiguous(), self.now);
        self.wire.clear();
    }

    fn close(&mut self) {
        if self.connection.take().is_some() {
            self.read();

            self.host.handle_closed(self.now);
        }
    }

    fn pipe(&mut self) {
        let reachable = self
            .editor
            .as_ref()
            .filter(|editor| editor.can_connect() && self.bound == Some(editor.pipe_name()));
        let wanted = reachable.and_then(Model::session);
        if wanted != self.connection {
            self.close();
            self.connection = wanted;
        }
        let mut packet = Vec::new();
        while self.connection.is_some() && self.editor().take_packet(&mut packet) {
            self.wire.extend(&packet);
        }
        if !self.is_stalled {
            self.read();
        }
    }

    fn control(&mut self) {
        if let Some((_, result)) = self.reply.take_if(|(due, _)| *due <= self.now) {
            self.host.handle_reply(result, self.now);
        }
        while let Some(action) = self.host.poll_action(self.now) {
            match action {
                Action::Call(request) => {
                    self.log.push(request.function());
                    let body = self.editor.as_mut().map(|editor| editor.answer(&request).to_http());
                    let body = body.ok_or(CallError::Unreachable("refused".into()));
                    self.reply = Some((
                        self.now + self.latency,
                        body.and_then(|body| Reply::from_http(&request, 200, body.as_bytes())),
                    ));
                }
                Action::Bind(name) => {
                    self.log.push("bind");
                    self.bound = self.bind_error.is_none().then_some(name);
                    self.host.handle_bound(self.bind_error.clone().map_or(Ok(()), Err), self.now);
                }
                Action::Unbind => self.bound = None,
            }
        }
        assert!(self.host.deadline().is_none_or(|deadline| deadline > self.now));
        self.events.extend(self.host.drain_events(64));
    }

    fn run(&mut self, millis: u64) {
        for _ in 0..millis / 10 {
            self.now = self.now + STEP;
            self.editor.as_mut().and_then(|editor| editor.advance(self.now));
            self.pipe();
            self.control();
        }
    }

    /// Stops all motion, and checks after `millis` that the host has every actor right.
    #[track_caller]
    fn assert_converges(&mut self, millis: u64) {
        self.editor().is_moving = false;
        self.run(millis);
        let (truth, level) = (self.editor().catalog(), self.host.level());
        assert_eq!(level.status(), stream::Status::Live, "{:?}", self.events);
        assert_eq!(level.actors().count(), truth.actors.len());
        for ((record, actor), truth) in level.actors().zip(&truth.actors) {
            assert_eq!(actor.unwrap().path, truth.path);
            assert!(
                Tolerance::EDITOR.covers(&record.pose(), &truth.pose),
                "{}: {:?}",
                truth.path,
                self.events
            );
        }
    }

    fn count(&self, function: &str) -> usize {
        self.log.iter().filter(|&&called| called == function).count()
    }
}

#[test]
fn a_reset_brings_a_new_catalog_whether_or_not_it_arrives() {
    for is_lost in [false, true] {
        let mut rig = Rig::streaming();
        rig.editor().quirks.extend(is_lost.then_some(Quirk::LostResets));
        rig.editor().rebuild();
        rig.assert_converges(200);
        assert!(matches!(
            rig.events[..],
            [Event::Stale(Staleness::Reset), Event::Catalog { actors: 6, .. }]
        ));
        assert_eq!(rig.take_log(), ["GetActorObservationStatus", "StartActorObservation"]);
    }
}

/// The start reply is half a second late, and the level comes to rest in that time.
fn with_a_late_catalog(meanwhile: fn(&mut Rig)) -> Rig {
    let mut rig = Rig::new(&[]);
    rig.latency = Duration::from_millis(500);
    rig.run(1200);
    assert_eq!(rig.log.last(), Some(&"StartActorObservation"));
    meanwhile(&mut rig);
    rig.assert_converges(2000);
    rig
}

#[test]
fn packets_that_beat_their_catalog_are_applied_after_it() {
    let rig = with_a_late_catalog(|_| {});
    assert!(rig.host.stats().early_packets > 10);
    assert_eq!(
        (rig.host.stats().catalogs, rig.host.level().tracker().stats().sequence_gaps),
        (1, 0)
    );
}

#[test]
fn a_catalog_that_is_outdated_on_arrival_is_asked_for_again() {
    let spoilers: [fn(&mut Rig); 3] = [
        |rig| rig.editor().rebuild(),
        |rig| {
            rig.editor().quirks.insert(Quirk::LostResets);
            rig.editor().rebuild();
        },
        |rig| rig.wire.extend(b"noise"),
    ];
    for spoiler in spoilers {
        assert_eq!(with_a_late_catalog(spoiler).host.stats().catalogs, 2);
    }
}

#[test]
fn damage_silence_and_a_lossy_reconnect_each_bring_a_new_catalog() {
    type Mishap = fn(&mut Rig);
    let mishaps: [(Mishap, Staleness); 4] = [
        (|rig| rig.wire.extend(b"noise"), Staleness::Damage),
        (|rig| rig.run(2900), Staleness::Silence),
        (|rig| _ = rig.editor().answer(&Request::Stop), Staleness::Silence),
        (
            |rig| {
                rig.wire.clear();
                rig.close();
            },
            Staleness::Damage,
        ),
    ];
    for (mishap, staleness) in mishaps {
        let mut rig = Rig::streaming();
        rig.is_stalled = true;
        rig.run(100);
        mishap(&mut rig);
        rig.is_stalled = false;
        rig.assert_converges(1200);
        assert!(rig.events.contains(&Event::Stale(staleness)), "{:?}", rig.events);
        assert_eq!(rig.host.stats().catalogs, 2);
    }
}

#[test]
fn a_reconnect_that_lost_nothing_keeps_the_catalog() {
    let mut rig = Rig::streaming();
    rig.close();
    rig.assert_converges(5000);
    assert_eq!((rig.host.stats().disconnects, rig.take_log()), (1, vec![]));
}

#[test]
fn five_new_catalogs_in_a_row_are_no_storm_and_six_are() {
    let mut rig = Rig::streaming();
    for rebuilds in 1..=6 {
        rig.editor().rebuild();
        rig.run(200);
        assert_eq!(*rig.host.state() == State::Streaming, rebuilds <= 5, "{rebuilds}");
    }
}

#[test]
fn in_a_storm_it_polls_says_why_and_streams_again_later() {
    let mut rig = Rig::streaming();
    rig.editor().quirks.insert(Quirk::ResetStorm);
    rig.run(5000);
    assert_eq!(rig.host.state(), &State::Polling(Fallback::Storm(Staleness::Reset)));
    assert_eq!((rig.count("StartActorObservation"), rig.editor().session()), (5, None));
    assert!((40..=50).contains(&rig.count("GetActorSnapshot")));
    rig.editor().quirks.clear();
    rig.assert_converges(6000);
    assert_eq!(rig.host.state(), &State::Streaming);
}

#[test]
fn where_it_cannot_stream_it_leaves_no_observation_and_polls_at_ten_hertz() {
    let cannot_serve = Some(BindError::Impossible("no".into()));
    for (quirks, bind_error, starts, fallback) in [
        (
            &[Quirk::NotSupported][..],
            None,
            1,
            Fallback::NotSupported("Streaming needs Windows.".into()),
        ),
        (&[Quirk::NeverConnects], None, 1, Fallback::NeverConnected),
        (&[], cannot_serve, 0, Fallback::CannotServe("no".into())),
    ] {
        let mut rig = Rig::new(quirks);
        rig.bind_error = bind_error;
        rig.run(4000);
        assert_eq!(
            (rig.host.state(), rig.count("StartActorObservation")),
            (&State::Polling(fallback), starts)
        );
        assert_eq!((rig.editor().session(), rig.bound.take()), (None, None));
        rig.editor().rebuild();
        rig.take_log();
        rig.run(1000);
        rig.assert_converges(1000);
        assert_eq!(rig.take_log(), ["GetActorSnapshot"; 20]);
    }
}

#[test]
fn another_hosts_observation_is_reported_and_left_alone() {
    for bind_error in [Some(BindError::Busy), None] {
        let mut rig = Rig::new(&[]);
        rig.editor().answer(&Request::Start(Cadence::MAX));
        (rig.editor().is_connected, rig.bind_error) = (true, bind_error);
        let theirs = rig.editor().session();
        rig.run(1000);
        assert!(
            matches!(rig.host.state(), State::Failed(failure) if failure.message.contains("busy"))
        );
        assert_eq!((rig.editor().session(), &rig.bound), (theirs, &None));
    }
}

#[test]
fn it_stops_its_own_session_at_any_moment_and_no_other() {
    for millis in (0..100).step_by(10) {
        let mut rig = Rig::new(&[]);
        rig.run(millis);
        rig.host.stop();
        rig.run(100);
        assert_eq!(
            (rig.host.state().clone(), rig.editor().session(), rig.bound),
            (State::Stopped, None, None)
        );
    }
    let mut rig = Rig::streaming();
    rig.editor().answer(&Request::Start(Cadence::MAX));
    rig.host.stop();
    rig.run(100);
    assert!(rig.host.has_ended() && rig.editor().session().is_some());
}

#[test]
fn it_backs_off_and_then_gives_up_with_a_hint() {
    let mut rig = Rig::streaming();
    rig.editor = None;
    rig.run(20_000);
    let waits = rig.events.iter().filter_map(|event| {
        if let Event::Retry { after, .. } = event { Some(after.as_millis()) } else { None }
    });
    assert!(waits.eq([200, 400, 800, 1600, 3200]));
    assert!(
        matches!(rig.events.last(), Some(Event::GaveUp(failure)) if failure.recovery.contains("still running"))
    );
    assert_eq!(
        (rig.host.level().status(), rig.host.level().actors().count()),
        (stream::Status::Stale, 6)
    );
}

#[test]
fn a_new_cadence_keeps_the_session() {
    let mut rig = Rig::streaming();
    rig.host.set_cadence(Cadence::new(1).unwrap());
    rig.run(100);
    let before = rig.host.level().tracker().stats().packets;
    rig.run(10_000);
    assert_eq!(rig.host.level().tracker().stats().packets - before, 10);
    assert_eq!(rig.take_log(), ["SetActorObservationCadence"]);
}

#[test]
fn after_any_run_of_faults_the_tables_agree() {
    use Quirk::{Damage, LostResets, ResetStorm};
    for seed in 0..60 {
        println!("seed {seed}");
        let (mut rng, mut rig) = (fastrand::Rng::with_seed(seed), Rig::new(&[]));
        rig.host = Observation::new(ObservationOptions::default().with_retries(u32::MAX));
        for pid in 2..40 {
            match rng.u8(..10) {
                0 => rig.editor().rebuild(),
                1 => {
                    rig.editor().quirks = [LostResets, Damage, ResetStorm]
                        .into_iter()
                        .filter(|_| rng.u8(..3) == 0)
                        .collect()
                }
                2 => {
                    _ = rig.editor().answer(&Request::Command(
                        *rng.choice(&[Command::StartPlay, Command::Stop]).unwrap(),
                    ))
                }
                3 => rig.latency = Duration::from_millis(rng.u64(10..400)),
                4 => rig.is_stalled ^= true,
                5 => rig.editor().is_moving ^= true,
                6 => {
                    rig.wire.truncate(rng.usize(..=rig.wire.len()));
                    rig.close();
                }
                7 => rig.reply.iter_mut().for_each(|(_, result)| {
                    *result = Err(CallError::Unreachable("dropped".into()))
                }),
                8 => {
                    rig.editor = None;
                    rig.run(rng.u64(..1000));
                    rig.editor = Some(editor(pid));
                }
                _ => rig.host.set_cadence(Cadence::new(rng.u8(1..=60)).unwrap()),
            }
            rig.run(rng.u64(..400));
        }
        rig.editor().quirks.clear();
        rig.is_stalled = false;
        rig.assert_converges(12_000);
    }
}
