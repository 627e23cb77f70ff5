//! Levels that never stop spawning, and editors whose calls are slow.

use std::sync::{Arc, Mutex};

use usot_std::pose::Step;

use super::*;

fn spawning(spawns_a_second: f64, call_ms: u64) -> Rig {
    let options = SimulatorOptions::default()
        .with_actors(6)
        .with_spawn_period(Duration::from_secs_f64(spawns_a_second.recip()))
        .with_call_time(Duration::from_millis(call_ms));
    Rig {
        step: Duration::from_millis(2),
        latency: Duration::ZERO,
        uses_json: false,
        ..Rig::of(&options)
    }
}

#[test]
fn catalogs_that_last_a_few_samples_are_no_storm_however_many() {
    let mut rig = Rig::streaming();
    for _ in 0..50 {
        rig.editor().rebuild();
        rig.run(120);
        assert_eq!(rig.host.state(), &State::Streaming);
    }
}

#[test]
fn in_a_storm_it_polls_says_why_and_streams_again_later() {
    let mut rig = Rig::streaming();
    rig.editor().quirks.insert(Quirk::ResetStorm);
    rig.run(1500);
    assert_eq!(rig.host.state(), &State::Polling(Fallback::Storm(Staleness::Reset)));
    assert_eq!((rig.count("StartActorObservation"), rig.editor().session()), (3, None));
    rig.run(5000);
    assert_eq!(rig.count("StartActorObservation"), 5);
    rig.editor().quirks.clear();
    rig.assert_converges(9000);
    assert_eq!(rig.host.state(), &State::Streaming);
}

#[test]
fn catalogs_and_snapshots_take_a_third_of_the_editors_time_at_the_most() {
    for (spawns, call_ms) in [(2.0, 200), (8.0, 34), (20.0, 34), (20.0, 120), (100.0, 1500)] {
        let mut rig = spawning(spawns, call_ms);
        rig.run(120_000);
        let calls = rig.count("StartActorObservation") + rig.count("GetActorSnapshot");
        let share = calls as f64 * call_ms as f64 / 120_000.0;
        assert!((0.1..0.35).contains(&share), "{share} at {spawns} and {call_ms} ms");
    }
}

#[test]
fn spawns_leave_most_of_the_rate_and_no_gap_that_a_device_would_doubt() {
    for (spawns, least_hz) in [(0.5, 28), (2.0, 22), (20.0, 9)] {
        let (mut rig, times) = (spawning(spawns, 33), Arc::new(Mutex::new(Vec::new())));
        rig.step = Duration::from_micros(500);
        let written = Arc::clone(&times);
        rig.host.set_journal(move |timed| match timed.step {
            Step::Packet(packet, _) if packet.as_packet().header().flags.is_reset() => {}
            Step::Packet(..) | Step::Catalog(..) => written.lock().unwrap().push(timed.time),
            _ => {}
        });
        rig.run(60_000);
        let mut times = times.lock().unwrap();
        times.dedup();
        let gap = times.windows(2).map(|pair| pair[1].duration_since(pair[0])).max().unwrap();
        println!("{spawns} spawns: {:.1} Hz, and up to {gap:?} apart", times.len() as f64 / 60.0);
        assert!(times.len() >= 60 * least_hz && gap < Duration::from_millis(200));
    }
}

#[test]
fn folded_churn_is_one_event_and_a_new_world_is_still_announced() {
    for (spawns, quirk) in [(0.5, None), (20.0, None), (2.0, Some(Quirk::NotSupported))] {
        let mut rig = spawning(spawns, 34);
        rig.editor().quirks.extend(quirk);
        rig.host = Observation::new(ObservationOptions::default().with_folded_churn(true));
        rig.run(30_000);
        rig.editor().answer(&Request::Command(Command::StartPlay));
        rig.run(30_000);
        let news = &rig.events[usize::from(quirk.is_some())..];
        assert!(
            matches!(news, [Event::Catalog { .. }, Event::Churn, Event::Catalog { .. }]),
            "{news:?}"
        );
        assert!(rig.host.stats().catalogs > 20);
    }
}

#[test]
fn the_clock_goes_on_evenly_between_streaming_and_polling() {
    let mut rig = spawning(20.0, 34);
    let (leads, uptime) = (Arc::new(Mutex::new(Vec::new())), Duration::from_secs(5000));
    let written = Arc::clone(&leads);
    rig.host.set_journal(move |timed| {
        if let Step::Packet(packet, _) = timed.step {
            let lead = packet.as_packet().header().clocks.monotonic_ms
                - timed.time.as_micros() as f64 / 1e3;
            written.lock().unwrap().push(lead);
        }
    });
    rig.editor().clock_lead = uptime;
    rig.run(30_000);
    assert!(rig.host.stats().polls > 100 && rig.count("StartActorObservation") > 5);
    let leads = leads.lock().unwrap();
    // A snapshot is dated when it was asked for, which is one call earlier.
    let is_off = |lead: &&f64| !(-68.0..34.0).contains(&(*lead - uptime.as_millis() as f64));
    assert_eq!(leads.iter().find(is_off), None);
}
