use usot_codec::stream::*;
use usot_testing::fuzz_briefly;
use usot_testing::stream::build::*;
use usot_testing::stream::model;

type Table = FixedTracker<8>;

fn apply(tracker: &mut Table, bytes: &[u8]) -> Result<Applied, Refusal> {
    tracker.apply(&Packet::parse(bytes).unwrap())
}

/// Three actors at revision 2, after the packet with sequence 5.
fn live() -> Table {
    let mut tracker = Table::new();
    tracker.install(epoch(1, 2), [at(0.0), at(1.0), at(2.0)]).unwrap();
    apply(&mut tracker, &packet(header(epoch(1, 2), 5), &[])).unwrap();
    assert_eq!(tracker.take_changes().count(), 3);
    tracker
}

#[test]
fn each_refusal_is_named_and_counted_and_changes_no_pose() {
    type Counter = fn(&TrackerStats) -> u64;
    let (expected, found) = (Revision(2), Revision(1));
    let cases: [(Header, u16, Refusal, Counter); 6] = [
        (header(epoch(2, 2), 6), 2, Refusal::WrongSession, |s| s.wrong_session),
        (header(epoch(1, 1), 6), 2, Refusal::WrongRevision { expected, found }, |s| {
            s.wrong_revision
        }),
        (header(epoch(1, 2), 5), 2, Refusal::OldSequence { last: 5, found: 5 }, |s| s.old_sequence),
        (header(epoch(1, 2), 4), 2, Refusal::OldSequence { last: 5, found: 4 }, |s| s.old_sequence),
        (header(epoch(1, 2), 6), 3, Refusal::IndexOutOfRange(ActorIndex(3)), |s| {
            s.index_out_of_range
        }),
        (header(epoch(1, 2), 6), 1, Refusal::IndexTwice(ActorIndex(1)), |s| s.index_twice),
    ];
    for (header, last_index, refusal, counter) in cases {
        let mut tracker = live();
        let bytes = packet(header, &[record(1, 50.0), record(last_index, 60.0)]);
        assert_eq!(apply(&mut tracker, &bytes), Err(refusal));
        assert_eq!((counter(tracker.stats()), tracker.stats().rejected()), (1, 1));
        assert!(tracker.actors().eq(live().actors()));
        assert_eq!((tracker.take_changes().count(), tracker.status()), (0, Status::Live));
    }
    assert_eq!(apply(&mut Table::new(), &moving(1, 1)), Err(Refusal::NoCatalog));
}

#[test]
fn a_gap_is_counted_and_applied() {
    let mut tracker = live();
    let bytes = packet(header(epoch(1, 2), 9), &[record(2, 7.0), record(0, 8.0)]);
    assert_eq!(apply(&mut tracker, &bytes), Ok(Applied::Update { missed: 3 }));
    assert_eq!((tracker.stats().sequence_gaps, tracker.stats().missed_packets), (1, 3));
    assert!(tracker.take_changes().eq([record(0, 8.0), record(2, 7.0)]));
}

#[test]
fn a_refused_packet_counts_as_missed() {
    let mut tracker = live();
    apply(&mut tracker, &packet(header(epoch(1, 2), 6), &[record(3, 1.0)])).unwrap_err();
    let next = packet(header(epoch(1, 2), 7), &[]);
    assert_eq!(apply(&mut tracker, &next), Ok(Applied::Update { missed: 1 }));
}

#[test]
fn after_a_reset_or_a_lost_one_only_a_catalog_makes_it_live() {
    let lost_reset = packet(header(epoch(1, 3), 7), &[record(0, 9.0)]);
    for news in [reset(epoch(1, 2), 6), reset(epoch(1, 4), 6), lost_reset] {
        let mut tracker = live();
        let _ = apply(&mut tracker, &news);
        let old = packet(header(epoch(1, 2), 8), &[record(0, 9.0)]);
        assert_eq!(apply(&mut tracker, &old), Err(Refusal::NoCatalog));
        assert_eq!((tracker.status(), tracker.pose(ActorIndex(0))), (Status::Stale, Some(at(0.0))));

        tracker.install(epoch(2, 1), [None, Some(at(4.0))]).unwrap();
        assert_eq!(tracker.status(), Status::Live);
        assert!(tracker.actors().eq([record(1, 4.0)]));
    }
}

#[test]
fn a_reset_of_another_session_is_not_obeyed() {
    let mut tracker = live();
    assert_eq!(apply(&mut tracker, &reset(epoch(2, 9), 6)), Err(Refusal::WrongSession));
    assert_eq!(tracker.status(), Status::Live);
}

#[test]
fn with_no_catalog_a_new_epoch_starts_an_empty_table() {
    let mut tracker = Table::new();
    tracker.follow();
    assert_eq!(apply(&mut tracker, &reset(epoch(1, 1), 0)), Ok(Applied::Reset));
    assert_eq!(tracker.status(), Status::Waiting);
    assert_eq!(apply(&mut tracker, &moving(1, 3)), Ok(Applied::NewTable));
    assert_eq!(apply(&mut tracker, &reset(epoch(1, 2), 2)), Ok(Applied::Reset));
    assert_eq!((tracker.status(), tracker.actors().count()), (Status::Stale, 3));

    let at_zero = Record::new(ActorIndex(2), Pose::default());
    assert_eq!(
        apply(&mut tracker, &packet(header(epoch(1, 2), 3), &[at_zero])),
        Ok(Applied::NewTable)
    );
    assert_eq!([1, 2].map(|n| tracker.pose(ActorIndex(n))), [None, Some(Pose::default())]);
}

#[test]
fn a_bad_catalog_leaves_the_old_one() {
    let mut tracker = live();
    assert_eq!(
        tracker.install(epoch(2, 1), [at(9.0); 9]),
        Err(CatalogError::TooManyActors { capacity: 8 })
    );
    let not_finite = CatalogError::Pose { index: ActorIndex(1), error: RecordError::Location };
    assert_eq!(tracker.install(epoch(2, 1), [at(9.0), at(f64::NAN)]), Err(not_finite));
    assert!(tracker.actors().eq(live().actors()));
    assert_eq!(tracker.epoch(), Some(epoch(1, 2)));
}

#[test]
fn the_tracker_agrees_with_a_plain_model() {
    fuzz_briefly(150, 600, model::tracker_agrees);
}
