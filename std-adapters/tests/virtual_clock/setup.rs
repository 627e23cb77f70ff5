//! Editors that cannot stream, or are not set up.

use super::*;

fn polling_events(rig: &Rig) -> Vec<&Event> {
    rig.events.iter().filter(|event| matches!(event, Event::Polling(_))).collect()
}

#[test]
fn every_fallback_says_why_once_polls_at_ten_hertz_and_streams_when_it_can() {
    let cannot_serve = Some(BindError::Impossible("no".into()));
    let not_windows = Fallback::NotSupported("Streaming needs Windows.".into());
    for (quirks, bind_error, fallback) in [
        (&[Quirk::NotSupported][..], None, not_windows.clone()),
        (&[Quirk::NotSupported], cannot_serve.clone(), not_windows),
        (&[], cannot_serve, Fallback::CannotServe("no".into())),
        (&[Quirk::NeverConnects], None, Fallback::NeverConnected),
    ] {
        let mut rig = Rig::new(quirks);
        rig.bind_error = bind_error;
        rig.run(if fallback == Fallback::NeverConnected { 4000 } else { 1000 });
        assert_eq!(rig.host.state(), &State::Polling(fallback.clone()));
        assert_eq!((rig.editor().session(), &rig.bound), (None, &None));

        rig.editor().rebuild();
        let before = rig.host.stats();
        rig.assert_converges(40_000);
        assert!((395..=405).contains(&(rig.host.stats().polls - before.polls)), "{fallback}");
        assert_eq!(rig.host.stats().stale, before.stale, "{fallback}");
        assert_eq!(polling_events(&rig), [&Event::Polling(fallback)]);

        rig.editor().quirks.clear();
        rig.bind_error = None;
        rig.assert_converges(11_000);
        assert_eq!(rig.host.state(), &State::Streaming);
    }
}

#[test]
fn a_host_that_polls_never_ends_the_session_of_another() {
    for (is_first, bind_error) in [(true, None), (false, Some(BindError::Impossible("no".into())))]
    {
        let mut rig = Rig::new(&[Quirk::NeverConnects]);
        rig.bind_error = bind_error;
        rig.run(if is_first { 4000 } else { 0 });
        rig.editor().answer(&Request::Start(Cadence::MAX));
        rig.editor().is_connected = true;
        let theirs = rig.editor().session();
        rig.assert_converges(30_000);
        assert_eq!(rig.editor().session(), theirs);
    }
}

#[test]
fn it_streams_without_the_core_plugin() {
    let mut rig = Rig::new(&[Quirk::NoCore]);
    rig.assert_converges(500);
    assert_eq!(rig.host.state(), &State::Streaming);
}

#[test]
fn an_id_holds_into_play_under_world_partition_and_past_a_transient_pawn() {
    let mut rig = Rig::new(&[Quirk::WorldPartition, Quirk::TransientPawn]);
    rig.run(500);
    let id = rig.level.get().catalog().unwrap().find("Walker1").unwrap().1.id.clone();
    rig.editor().answer(&Request::Command(Command::StartPlay));
    rig.assert_converges(1000);
    let catalog = rig.level.get().catalog().unwrap().clone();
    let (_, actor) = catalog.find(id.as_str()).unwrap();
    assert!(actor.path.starts_with("/Memory/UEDPIE_0_") && actor.display_name == "Walker1");
    assert!(catalog.find("Player_0").is_err() && rig.host.stats().catalogs == 3);
    let pawn = Request::Focus { path: PAWN.into(), bring_to_front: false };
    assert!(matches!(rig.editor().answer(&pawn), Reply::Focus(_, Focus::RuntimeOnly)));
}

#[test]
fn a_throttled_editor_gets_one_warning_and_a_stalled_or_slowly_sampled_one_none() {
    let warnings = |quirks: &[Quirk], hz| {
        let mut rig = Rig::new(quirks);
        rig.host.set_cadence(Cadence::new(hz).unwrap());
        rig.run(20_000);
        rig.editor().stall(Duration::from_secs(5));
        rig.run(20_000);
        let slow = rig.events.iter().filter(|event| matches!(event, Event::Slow(_)));
        slow.map(Event::to_string).collect::<Vec<_>>()
    };
    let [warning] = &warnings(&[Quirk::Throttled], 30)[..] else { panic!() };
    assert!(warning.starts_with("Only 3.0 samples come in a second, of 30"), "{warning}");
    assert!(warning.contains("Use Less CPU when in Background"));
    assert_eq!(warnings(&[Quirk::Throttled, Quirk::NotSupported], 30).len(), 1);
    for (quirks, hz) in [(&[][..], 60), (&[Quirk::Throttled], 2), (&[Quirk::NotSupported], 60)] {
        assert_eq!(warnings(quirks, hz), [""; 0]);
    }
}
