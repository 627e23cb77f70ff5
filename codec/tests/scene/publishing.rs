use std::time::Duration;

use usot_codec::io::Drain;
use usot_codec::scene::*;
use usot_codec::space::{Transform, Vec3};
use usot_codec::time::Instant;
use usot_testing::fuzz_briefly;
use usot_testing::scene::session::*;

const NOW: Instant = Instant::ZERO;

pub(crate) fn lift(scene: &mut SmallScene, value: u64, height: f32) {
    let id = RecordId::new(value);
    scene
        .put(
            scene.tile_of(id).unwrap(),
            scene.record(id).unwrap().with_support(Support::Free(height)),
        )
        .unwrap();
}

fn changes(publisher: &mut SmallPublisher, replica: &mut SmallReplica) -> Vec<Change> {
    match replica.decode(&mut &take(publisher)[..]) {
        Some(Ok(Event::Commit(changes))) => changes.iter().collect(),
        None => Vec::new(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_replica_follows_random_edits_through_a_bad_queue_and_sees_no_secret() {
    fuzz_briefly(150, 1500, replica_follows);
}

#[test]
fn the_longest_move_takes_at_most_144_bytes() {
    let (mut scene, mut publisher, mut replica) = connected();
    scene.restart(Instance { generation: u32::MAX, ..Instance::FIRST }).unwrap();
    let mut record = prop(&mut scene, u64::MAX);
    record.id.generation = u32::MAX;
    scene.put(Tile::default(), record).unwrap();
    publisher.tick(&scene, &SeesAll, NOW).unwrap();
    assert_eq!(changes(&mut publisher, &mut replica), [Change::Everything]);

    let transform = Transform {
        rotation: [0.6, 0.0, 0.0, 0.8].try_into().unwrap(),
        ..Transform::from_translation(Vec3::ONE)
    };
    scene.put(Tile::new(-1 << 20, -1 << 20, -32), record.with_transform(transform)).unwrap();
    publisher.tick(&scene, &SeesAll, NOW).unwrap();
    let growth_of_the_base_revision = 9;
    assert!(publisher.pending().len() + growth_of_the_base_revision <= 144);
    assert!(changes(&mut publisher, &mut replica).contains(&Change::Updated(record.id)));
    assert_eq!((publisher.stats().snapshots, replica.scene()), (1, Some(&scene)));
}

#[test]
fn a_revision_is_sent_only_with_its_last_byte_and_edits_fold_meanwhile() {
    let (mut scene, mut publisher, mut replica) = connected();
    lift(&mut scene, 1, 1.0);
    publisher.tick(&scene, &SeesAll, NOW).unwrap();
    let delta = publisher.pending().to_vec();
    publisher.drained(delta.len() - 1);
    for height in 2..20 {
        lift(&mut scene, 1, height as f32);
        publisher.tick(&scene, &SeesAll, NOW).unwrap();
        assert_eq!(publisher.sent_revision(), Some(Revision(1)));
    }
    publisher.drained(1);
    assert_eq!(
        (feed(&mut replica, &delta), publisher.sent_revision()),
        (vec![], Some(Revision(2)))
    );
    publisher.tick(&scene, &SeesAll, NOW).unwrap();
    assert_eq!(changes(&mut publisher, &mut replica), [Change::Updated(RecordId::new(1))]);
    assert_eq!((replica.revision(), replica.scene()), (Some(Revision(3)), Some(&scene)));
}

#[test]
fn an_urgent_tile_goes_first_and_starves_no_other() {
    struct Near;
    impl Viewer for Near {
        fn sees(&self, _: Tile, _: &Record) -> bool {
            true
        }

        fn priority(&self, tile: Tile) -> Priority {
            if tile.x == 0 { Priority::High } else { Priority::Low }
        }
    }
    let (mut scene, mut publisher, mut replica) = connected();
    publisher.set_options(PublisherOptions::new().with_tick_budget(120));
    lift(&mut scene, 3, 1.0);
    let far_tile_came = (1..100).position(|tick| {
        lift(&mut scene, 1, tick as f32);
        publisher.tick(&scene, &Near, NOW).unwrap();
        let changes = changes(&mut publisher, &mut replica);
        assert_eq!(changes.len(), 1);
        changes == [Change::Updated(RecordId::new(3))]
    });
    assert_eq!(far_tile_came, Some(33));
}

#[test]
fn editing_what_is_hidden_sends_nothing() {
    let (mut scene, mut publisher, mut replica) = connected();
    let viewer = |_: Tile, record: &Record| record.id.value != 3;
    publisher.refilter();
    publisher.tick(&scene, &viewer, NOW).unwrap();
    assert_eq!(
        changes(&mut publisher, &mut replica),
        [Change::Removed(RecordId::new(3)), Change::Tile(Tile::new(1, 0, 0))]
    );
    lift(&mut scene, 3, 1.0);
    publisher.tick(&scene, &viewer, NOW).unwrap();
    assert_eq!(publisher.pending(), [0u8; 0]);
}

#[test]
fn requests_beyond_the_rate_are_refused_once_and_served_later() {
    let (scene, mut publisher, mut replica) = connected();
    let mut answers = Vec::new();
    for millis in [0, 1, 250, 500, 1000] {
        if millis < 1000 {
            replica.request_snapshot();
            give(&mut publisher, &[b"\xFF\0".to_vec(), take(&mut replica)].concat());
        }
        publisher.tick(&scene, &SeesAll, Instant::from_millis(millis)).unwrap();
        answers.push(
            replica
                .decode(&mut &take(&mut publisher)[..])
                .map(|event| format!("{:?}", event.unwrap())),
        );
    }
    let (snapshot, refusal) = (Some("Commit([Everything])"), Some("Refusal(750ms)"));
    assert!(
        answers.iter().map(Option::as_deref).eq([snapshot, snapshot, refusal, None, snapshot]),
        "{answers:?}"
    );
    assert_eq!((publisher.stats().requests, publisher.stats().discarded_bytes), (4, 8));
}

#[test]
fn a_late_joiner_on_a_one_way_link_gets_the_next_repeat() {
    let (mut scene, mut publisher, _) = connected();
    publisher.set_options(PublisherOptions::new().with_repeat(Duration::from_secs(1)));
    let mut late = SmallReplica::new();
    for (millis, faults) in [(400, &[Cause::NotAScene][..]), (800, &[]), (1200, &[]), (1600, &[])] {
        lift(&mut scene, 1, millis as f32);
        publisher.tick(&scene, &SeesAll, Instant::from_millis(millis)).unwrap();
        assert_eq!(deliver(&mut publisher, &mut late), faults);
        assert_eq!(late.scene(), (millis > 1000).then_some(&scene));
    }
}

#[test]
fn a_view_beyond_the_limits_is_an_error_until_it_fits() {
    let (scene, ..) = connected();
    let (mut publisher, mut replica) =
        (FixedPublisher::<2, 2, 0, 1, 1000>::new(PublisherOptions::new()), SmallReplica::new());
    publisher.connect(Session(1)).unwrap();
    assert_eq!(publisher.tick(&scene, &SeesAll, NOW), Err(Cause::TooManyRecords));
    assert_eq!(publisher.pending(), [0u8; 0]);
    publisher.tick(&scene, &|tile: Tile, _: &Record| tile.x == 0, NOW).unwrap();
    deliver(&mut publisher, &mut replica);
    assert_eq!(replica.scene().unwrap().usage().records, 2);
}
