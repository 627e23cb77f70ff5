use usot_codec::io::{Drain, Fill};
use usot_codec::scene::*;
use usot_codec::time::Instant;
use usot_testing::scene::plain::Plain;
use usot_testing::scene::session::*;

use crate::publishing::lift;

/// A split snapshot, deltas of both forms, a visibility reset and a second snapshot, each with the
/// scene that it leaves.
fn history() -> Vec<(Vec<u8>, Plain)> {
    let (mut scene, mut publisher, _) = connected();
    publisher.set_options(PublisherOptions::new().with_message_len(110));
    publisher.connect(Session(2)).unwrap();
    let steps: [fn(&mut SmallScene, &mut SmallPublisher); 5] = [
        |_, _| {},
        |scene, _| lift(scene, 1, 5.0),
        |scene, _| (1..=3).for_each(|value| lift(scene, value, 6.0)),
        |scene, publisher| {
            scene.remove(RecordId::new(2)).unwrap();
            publisher.reset_visibility();
        },
        |scene, publisher| {
            lift(scene, 3, 7.0);
            publisher.connect(Session(2)).unwrap();
        },
    ];
    let transaction = |step: fn(&mut SmallScene, &mut SmallPublisher)| {
        step(&mut scene, &mut publisher);
        publisher.tick(&scene, &SeesAll, Instant::ZERO).unwrap();
        (take(&mut publisher), Plain::of(&scene))
    };
    steps.map(transaction).into()
}

#[test]
fn cutting_or_flipping_any_byte_yields_only_scenes_that_were_committed() {
    let (transactions, scenes): (Vec<_>, Vec<_>) = history().into_iter().unzip();
    let stream = transactions.concat();
    let commits = |mut bytes: &[u8]| {
        let (mut replica, mut commits, len) = (SmallReplica::new(), 0, bytes.len());
        for _ in 0..2 {
            while let Some(event) = replica.decode(&mut bytes) {
                let is_fault = event.is_err();
                commits += usize::from(!is_fault);
                assert!(
                    replica.last_committed().is_none_or(|scene| scenes.contains(&Plain::of(scene)))
                );
                assert_eq!(replica.scene().is_none(), is_fault);
            }
            replica.finish();
        }
        assert_eq!(replica.stats().delivered_bytes + replica.stats().discarded_bytes, len as u64);
        commits
    };
    assert_eq!(commits(&stream), 5);
    for at in 0..stream.len() {
        assert!(commits(&stream[..at]) < 5);
        for flip in [0x01, 0x11, 0x80, 0xFF] {
            let mut damaged = stream.clone();
            damaged[at] ^= flip;
            assert!(commits(&damaged) < 5, "{flip:#x} at {at}");
        }
    }
}

#[test]
fn a_compact_replica_shows_the_same_scenes_and_never_a_part_of_one() {
    let stream = history().into_iter().flat_map(|(bytes, _)| bytes).collect::<Vec<_>>().repeat(2);
    for at in (0..stream.len() / 2).step_by(3) {
        let (mut full, mut compact) =
            (SmallReplica::new(), CompactReplica::<14, 6, 8, 3, 2000>::new());
        let (mut damaged, mut hidden) = (stream.clone(), 0);
        damaged[at] ^= 0x11;
        for byte in damaged.chunks(1) {
            let (mut a, mut b) = (byte, byte);
            while let Some(event) = full.decode(&mut a) {
                let is_commit = matches!(event, Ok(Event::Commit(_)));
                let theirs = compact.decode(&mut b).unwrap();
                if let Ok(Event::Commit(changes)) = &theirs {
                    assert!(changes.iter().eq([Change::Everything]));
                }
                assert_eq!(theirs.err(), event.err());
                assert!(compact.scene().is_some() || !is_commit);
            }
            assert!(compact.decode(&mut b).is_none());
            assert!(compact.scene().is_none_or(|scene| Some(scene) == full.scene()));
            hidden += usize::from(compact.scene() != full.scene());
        }
        assert_eq!((compact.stats(), compact.revision()), (full.stats(), full.revision()));
        assert!(hidden > 0 || full.stats().commits < 5, "a split transaction hides the scene");
    }
}

#[test]
fn a_cut_frame_does_not_swallow_the_snapshot_behind_it() {
    let history = history();
    let (delta, (snapshot, scene)) = (&history[1].0, &history[4]);
    for (kept, size) in (1..delta.len()).flat_map(|kept| [(kept, 1), (kept, usize::MAX)]) {
        let mut replica = SmallReplica::new();
        feed(&mut replica, &history[0].0);
        let input = [&delta[..kept], snapshot].concat();
        let faults = input.chunks(size).flat_map(|piece| feed(&mut replica, piece)).count();
        assert_eq!((faults, replica.scene().map(Plain::of).as_ref()), (1, Some(scene)), "{kept}");
    }
}

#[test]
fn a_run_of_noise_is_one_fault_and_one_request() {
    let (history, mut replica) = (history(), SmallReplica::new());
    let mut rng = fastrand::Rng::with_seed(2);
    let noise: Vec<_> = (0..20_000).map(|_| rng.choice(*b"\x05USC\0\xFF").unwrap()).collect();
    let faults = feed(&mut replica, &[&history[0].0[..], &noise, &history[4].0].concat());
    assert_eq!((faults.len(), replica.stats().requests), (1, 1));
    assert_eq!(Plain::of(replica.scene().unwrap()), history[4].1);
}

#[test]
fn any_chunking_gives_the_same_scene() {
    let (transactions, scenes): (Vec<_>, Vec<_>) = history().into_iter().unzip();
    for size in 1..60 {
        let mut replica = SmallReplica::new();
        assert!(
            transactions.concat().chunks(size).all(|chunk| feed(&mut replica, chunk).is_empty())
        );
        assert_eq!(
            (replica.stats().commits, &Plain::of(replica.scene().unwrap())),
            (5, &scenes[4])
        );
    }
}

#[test]
fn after_a_missed_transaction_the_scene_is_withheld_until_a_snapshot() {
    let (history, mut replica) = (history(), SmallReplica::new());
    feed(&mut replica, &history[0].0);
    assert_eq!(feed(&mut replica, &history[2].0), [Cause::FutureRevision]);
    assert_eq!(take(&mut replica).len(), 18);
    for (late, _) in [&history[1], &history[0], &history[3]] {
        feed(&mut replica, late);
        assert_eq!(replica.scene(), None);
        assert_eq!(Plain::of(replica.last_committed().unwrap()), history[0].1);
    }
    assert_eq!(feed(&mut replica, &history[4].0), []);
    assert_eq!(Plain::of(replica.scene().unwrap()), history[4].1);
}

#[test]
fn an_intact_duplicate_changes_nothing() {
    let (history, mut replica) = (history(), SmallReplica::new());
    for at in [0, 0, 1, 2, 2, 1, 0, 3] {
        assert_eq!(feed(&mut replica, &history[at].0), []);
    }
    assert_eq!(
        (replica.stats().duplicates, &Plain::of(replica.scene().unwrap())),
        (4, &history[3].1)
    );
    assert_eq!(replica.pending(), [0u8; 0]);
}

#[test]
fn a_replica_names_the_limit_that_it_lacks() {
    let snapshot = &history()[0].0;
    assert_eq!(feed(&mut FixedReplica::<3, 2, 0, 1, 110>::new(), snapshot), []);
    assert_eq!(
        feed(&mut FixedReplica::<2, 2, 0, 1, 110>::new(), snapshot),
        [Cause::TooManyRecords]
    );
    assert_eq!(feed(&mut FixedReplica::<3, 1, 0, 1, 110>::new(), snapshot), [Cause::TooManyTiles]);
    assert_eq!(
        feed(&mut FixedReplica::<3, 2, 0, 0, 110>::new(), snapshot),
        [Cause::TooManyResources]
    );
    assert_eq!(feed(&mut FixedReplica::<3, 2, 0, 1, 0>::new(), snapshot), [Cause::FrameTooLarge]);
}

#[test]
fn random_entries_with_a_right_digest_commit_or_change_nothing() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let byte = |rng: &mut fastrand::Rng| if rng.bool() { 0 } else { rng.u8(..15) };
        let input: Vec<u8> =
            [1, 0].into_iter().chain((0..rng.usize(1..30)).map(|_| byte(&mut rng))).collect();
        any_entries_commit_or_change_nothing(&input);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn statics_land_in_bss() {
    static PUBLISHER: std::sync::Mutex<SmallPublisher> =
        std::sync::Mutex::new(SmallPublisher::new(PublisherOptions::new()));
    static REPLICA: std::sync::Mutex<SmallReplica> = std::sync::Mutex::new(SmallReplica::new());
    assert!(usot_testing::is_in_bss(&REPLICA) && usot_testing::is_in_bss(&PUBLISHER));
}
