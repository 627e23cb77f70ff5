//! What the editor does not tell of: actors that come without a rebuild, and scale.

use super::*;

const SNAPSHOT: &str = "GetActorSnapshot";

fn looking_for(names: &[&str], quirks: &[Quirk]) -> Rig {
    let mut rig = Rig::new(quirks);
    rig.host.look_for(&Vec::from_iter(names.iter().map(|&name| name.into())), rig.now);
    rig
}

fn knows(rig: &Rig, name: &str) -> bool {
    rig.level.get().pose(name, rig.now).is_ok()
}

#[test]
fn an_actor_that_comes_unannounced_gets_its_poses_for_one_new_catalog() {
    for (names, millis) in
        [(&["Latecomer"][..], 2200), (&["Walker2", "Relabelled"], 2200), (&[], 5200)]
    {
        let mut rig = looking_for(names, &[Quirk::LateActors]);
        rig.run(1900);
        assert!(knows(&rig, "Walker1") && !knows(&rig, "Latecomer") && !knows(&rig, "Relabelled"));
        rig.run(millis - 1900);
        assert!(!knows(&rig, "Walker1") && knows(&rig, "Latecomer") && knows(&rig, "Relabelled"));
        rig.assert_converges(18_000);
        assert_eq!(rig.host.stats().catalogs, 2, "{names:?}");
        assert_eq!(rig.count(SNAPSHOT), if names.is_empty() { 4 } else { 1 }, "{names:?}");
    }
}

#[test]
fn a_search_that_finds_nothing_costs_no_pose() {
    for (names, snapshots) in [(["Walker2"], 0), (["Nobody"], 29)] {
        let mut rig = looking_for(&names, &[Quirk::LateActors]);
        rig.run(100);
        for _ in 0..600 {
            rig.run(100);
            assert!(knows(&rig, "Walker2"));
        }
        assert_eq!((rig.count(SNAPSHOT), rig.host.stats().stale), (snapshots, 0));
    }
}

#[test]
fn a_costly_snapshot_is_taken_seldom_and_only_for_a_name() {
    for (names, snapshots) in [(&["Nobody"][..], 5), (&[], 0)] {
        let mut rig = looking_for(names, &[]);
        rig.latency = Duration::from_millis(500);
        rig.run(60_000);
        assert_eq!(rig.count(SNAPSHOT), snapshots);
    }
}

#[test]
fn a_search_that_fails_or_meets_a_reset_does_no_harm() {
    let mut rig = looking_for(&["Nobody"], &[]);
    rig.run(500);
    rig.editor().quirks.insert(Quirk::NoMap);
    rig.run(5000);
    assert_eq!((rig.count(SNAPSHOT), rig.events.len()), (2, 1), "{:?}", rig.events);

    rig.editor().quirks.clear();
    rig.latency = Duration::from_millis(200);
    while rig.count(SNAPSHOT) == 2 {
        rig.run(10);
    }
    rig.editor().rebuild();
    rig.assert_converges(1000);
    assert_eq!(rig.host.state(), &State::Streaming);
}

#[test]
fn an_actor_that_changes_its_scale_is_named_once_and_the_others_go_on() {
    let mut rig = Rig::new(&[Quirk::Rescaling]);
    rig.host = Observation::new(ObservationOptions::default().with_folded_churn(true));
    rig.level = Journalled::of(&mut rig.host);
    rig.run(30_000);
    assert_eq!(rig.events[1..], [Event::Rescaled("Statue0".into())]);
    assert!(rig.host.stats().polls > 250 && knows(&rig, "Walker1"));
    rig.assert_converges(11_000);
    assert_eq!(rig.host.state(), &State::Streaming);
}
