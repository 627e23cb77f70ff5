//! Getting the table right again.

use super::*;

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
        assert_eq!(rig.take_log(), ["StartActorObservation"]);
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
    assert_eq!((rig.host.stats().catalogs, rig.level.get().stats().sequence_gaps), (1, 0));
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
fn another_hosts_observation_is_reported_and_left_alone() {
    for bind_error in [Some(BindError::Busy), None] {
        let mut rig = Rig::new(&[]);
        rig.editor().answer(&Request::Start(Cadence::MAX));
        (rig.editor().is_connected, rig.bind_error) = (true, bind_error);
        let theirs = rig.editor().session();
        rig.editor().quirks = [Quirk::NeverConnects].into();
        rig.run(4000);
        assert!(
            matches!(rig.host.state(), State::Failed(failure) if failure.message.contains("busy"))
        );
        assert_eq!((rig.editor().session(), &rig.bound), (theirs, &None));
    }
}

#[test]
fn the_session_of_a_host_that_has_died_is_taken_over() {
    for reconnects in [true, false] {
        let mut rig = Rig::new(&[Quirk::NeverConnects]);
        rig.editor().answer(&Request::Start(Cadence::new(1).unwrap()));
        let theirs = rig.editor().session();
        rig.editor().is_connected = true;
        rig.run(1000);
        assert_eq!(rig.editor().session(), theirs);
        // Its next write fails.
        rig.editor().is_connected = reconnects;
        rig.run(if reconnects { 0 } else { 2100 });
        rig.editor().quirks.clear();
        rig.assert_converges(1200);
        assert!(rig.editor().session() != theirs && *rig.host.state() == State::Streaming);
    }
}

#[test]
fn a_stall_right_after_the_first_start_does_not_end_streaming() {
    let mut rig = Rig::new(&[Quirk::Stall]);
    rig.assert_converges(3600);
    assert_eq!((rig.host.state(), rig.count("GetActorSnapshot")), (&State::Streaming, 0));
    assert!(matches!(
        rig.events[..],
        [Event::Catalog { .. }, Event::Stale(_), Event::Catalog { .. }]
    ));
}

#[test]
fn a_table_goes_stale_while_the_editor_hangs_in_a_call() {
    for quirks in [&[Quirk::NotSupported][..], &[]] {
        let mut rig = Rig::new(quirks);
        rig.run(500);
        let before = rig.host.state().clone();
        rig.editor().stall(Duration::from_secs(8));
        rig.host.set_cadence(Cadence::MAX);
        rig.run(2900);
        assert!(rig.call.is_some() && rig.level.get().status() == stream::Status::Live);
        rig.run(300);
        assert_eq!(rig.level.get().status(), stream::Status::Stale);
        rig.assert_converges(5200);
        assert_eq!(rig.host.state(), &before);
    }
}

#[test]
fn an_actor_that_is_nan_is_left_out_and_named_once() {
    for quirks in [&[Quirk::NotANumber][..], &[Quirk::NotANumber, Quirk::NotSupported]] {
        let mut rig = Rig::new(quirks);
        rig.run(500);
        rig.editor().rebuild();
        rig.run(500);
        rig.assert_converges(300);
        let named: Vec<_> =
            rig.events.iter().filter(|it| matches!(it, Event::LeftOut(_))).collect();
        assert_eq!(named, [&Event::LeftOut("Walker2".into())]);
        assert_eq!(rig.level.get().rows().count(), 5);

        rig.editor().quirks.remove(&Quirk::NotANumber);
        rig.assert_converges(300);
        assert_eq!(rig.level.get().rows().count(), 6);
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
        (rig.level.get().status(), rig.level.get().rows().count()),
        (stream::Status::Stale, 6)
    );
}

#[test]
fn a_new_cadence_keeps_the_session() {
    let mut rig = Rig::streaming();
    rig.host.set_cadence(Cadence::new(1).unwrap());
    rig.run(100);
    let before = rig.level.get().stats().packets;
    rig.run(10_000);
    assert_eq!(rig.level.get().stats().packets - before, 10);
    assert_eq!(rig.take_log(), ["SetActorObservationCadence"]);
}

#[test]
fn after_any_run_of_faults_the_tables_agree() {
    use Quirk::{Damage, LostResets, NeverConnects, NotSupported, ResetStorm, Throttled};
    for seed in 0..60 {
        println!("seed {seed}");
        let (mut rng, mut rig) = (fastrand::Rng::with_seed(seed), Rig::new(&[]));
        rig.host = Observation::new(ObservationOptions::default().with_retries(u32::MAX));
        rig.level = Journalled::of(&mut rig.host);
        for pid in 2..40 {
            match rng.u8(..10) {
                0 => rig.editor().rebuild(),
                1 => {
                    rig.editor().quirks =
                        [LostResets, Damage, ResetStorm, NeverConnects, NotSupported, Throttled]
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
        rig.assert_converges(18_000);
        assert_eq!(rig.host.state(), &State::Streaming);
    }
}

#[test]
fn a_reply_that_waits_with_the_packets_behind_it_gives_no_fresh_pose() {
    let mut rig = Rig::streaming();
    (rig.latency, rig.is_stalled) = (Duration::from_millis(800), true);
    rig.host.renew_catalog(rig.now);
    while rig.host.stats().catalogs < 2 {
        rig.run(10);
    }
    let level = rig.level.get();
    assert!(level.age(rig.now) >= rig.latency, "{:?}", level.age(rig.now));
    assert!(level.pose("Walker1", rig.now).is_err());
    rig.is_stalled = false;
    rig.run(100);
    assert!(rig.level.get().pose("Walker1", rig.now).is_ok());
}
