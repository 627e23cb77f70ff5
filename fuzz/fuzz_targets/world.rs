//! The input as each document of the clawgo world, and what a follower and a stage make of it.

#![no_main]

use std::collections::BTreeMap;
use std::sync::LazyLock;

use usot_alloc::io::Drain;
use usot_alloc::scene::{
    Limits, Publisher, PublisherOptions, Replica, Scene, SeesAll, Session, frame,
};
use usot_alloc::storage::Heap;
use usot_alloc::time::Instant;
use usot_alloc::world::*;
use usot_fuzz::json::{both_ways, by_meaning};

static HARBOUR: LazyLock<World> = LazyLock::new(|| {
    World::from_json(include_bytes!("../../fixtures/world/harbour.json")).unwrap().unwrap()
});

/// Enough for any world in 4 KiB of text.
const LIMITS: Limits = Limits::new(1024, 1024, 0, 512);

/// Every record, apart from its order in its tile and the number of its resource.
fn contents(scene: &Scene<Heap>) -> BTreeMap<u64, String> {
    let records = scene.iter();
    let described = records.map(|(tile, it)| {
        let resource = scene.resource(it.resource).unwrap();
        (it.id.value, format!("{tile:?} {resource} {:?} {:?}", it.role, it.transform))
    });
    described.collect()
}

/// A stage shows the last world that it took, whatever it showed before, and so does its replica.
fn stage_holds(layout: &Layout, before: &World, after: &World) {
    let [mut stage, mut fresh] = [(); 2].map(|()| Stage::new(layout.clone()).unwrap());
    let mut publisher = Publisher::new_in(Heap, LIMITS, PublisherOptions::new()).unwrap();
    let mut replica = Replica::new_in(Heap, LIMITS, frame::MAX_LEN).unwrap();
    publisher.connect(Session(1)).unwrap();
    let mut show = |world, now| {
        let old = contents(stage.scene());
        let result = stage.update(world, now);
        assert!(result.is_ok() || contents(stage.scene()) == old);
        publisher.tick(stage.scene(), &SeesAll, now).unwrap();
        let mut bytes = publisher.pending();
        let len = bytes.len();
        while let Some(event) = replica.decode(&mut bytes) {
            event.unwrap();
        }
        publisher.drained(len);
        assert!(replica.scene().unwrap() == stage.scene());
        result.map(|()| contents(stage.scene()))
    };
    let _ = show(before, Instant::ZERO);
    let shown = show(after, Instant::from_millis(1000));
    assert_eq!(shown, fresh.update(after, Instant::ZERO).map(|()| contents(fresh.scene())));
    for id in after.entities.keys().filter(|_| shown.is_ok()) {
        let id = Key::new(Kind::Entity, id).record_id();
        let [halfway, settled] = [2000, 3000].map(|ms| stage.pose(id, Instant::from_millis(ms)));
        assert!(halfway.is_some_and(|pose| pose.translation.is_finite() && pose.scale.is_finite()));
        assert_eq!(settled, fresh.pose(id, Instant::ZERO));
    }
}

/// The way back undoes the way there, and standing still changes nothing.
fn follower_holds(before: &World, after: &World) {
    let mut follower = Follower::new();
    follower.update(before.clone());
    let undo = |change| match change {
        Change::Added(key) => Change::Removed(key),
        Change::Removed(key) => Change::Added(key),
        Change::Moved { key, from, to } => Change::Moved { key, from: to, to: from },
        other => other,
    };
    let sorted = |changes: Vec<Change<'_>>| {
        let mut lines: Vec<_> = changes.iter().map(Change::to_string).collect();
        lines.sort();
        lines
    };
    let undone = sorted(follower.update(after.clone()).changes.into_iter().map(undo).collect());
    let again = follower.update(after.clone());
    assert!(again.changes.is_empty() && again.events.is_empty());
    assert_eq!(sorted(follower.update(before.clone()).changes), undone);
}

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let write = |world: &Option<World>| {
        world.as_ref().map_or_else(|| r#"{"found":false}"#.into(), World::to_json)
    };
    let lenient = both_ways(text, |text| World::from_json(text), write);
    let strict = by_meaning(text, |text| World::from_json_strict(text));
    assert!(strict.is_none() || strict == lenient);
    if let Some(Some(world)) = lenient {
        follower_holds(&HARBOUR, &world);
        stage_holds(&Layout::new(), &HARBOUR, &world);
    }
    if let Some(layout) = by_meaning(text, |text| Layout::from_json(text)) {
        stage_holds(&layout, &World::default(), &HARBOUR);
    }
    by_meaning(text, |text| Assets::from_json(text));
    by_meaning(text, |text| Receipt::from_json(text));
});
