use proptest::prelude::*;
use usot_codec::io::{Drain, Fill};
use usot_codec::stream::*;
use usot_testing::seeded;
use usot_testing::stream::build::*;

const ACTORS: usize = 6;
type Source = FixedProducer<ACTORS>;

fn take(producer: &mut Source) -> Option<(Header, Vec<Record>)> {
    let bytes = producer.pending().to_vec();
    producer.drained(bytes.len());
    Packet::parse(&bytes).ok().map(|packet| (packet.header(), packet.records().to_vec()))
}

fn sample(producer: &mut Source) -> Vec<u16> {
    producer.sample(Clocks::default()).unwrap();
    take(producer).unwrap().1.iter().map(|record| record.index().0).collect()
}

/// Five actors, whose poses have all been sent.
fn started(options: ProducerOptions) -> Source {
    let mut producer = Source::new(options);
    producer.install(epoch(1, 1), [at(0.0); 5]).unwrap();
    assert_eq!(sample(&mut producer), [0, 1, 2, 3, 4]);
    producer
}

#[test]
fn small_moves_add_up_until_they_pass_the_tolerance() {
    let tolerance = Tolerance { centimetres: 1.0, degrees: 1.0 };
    let mut producer = started(ProducerOptions::new().with_tolerance(tolerance));
    for (x, sent) in [(0.6, &[][..]), (1.0, &[]), (1.2, &[2]), (1.8, &[])] {
        producer.set(ActorIndex(2), at(x)).unwrap();
        assert_eq!(sample(&mut producer), sent);
    }
}

#[test]
fn a_replaced_sample_is_carried_forward_and_counted() {
    let mut producer = started(ProducerOptions::new());
    producer.set(ActorIndex(3), at(1.0)).unwrap();
    producer.sample(Clocks::default()).unwrap();
    assert_eq!(producer.pending().len(), packet_len(1));
    producer.set(ActorIndex(1), at(2.0)).unwrap();
    producer.sample(Clocks::default()).unwrap();

    let (header, records) = take(&mut producer).unwrap();
    assert_eq!((header.sequence, header.replacements, header.actors_changed), (3, 1, 2));
    assert_eq!(records, [record(1, 2.0), record(3, 1.0)]);
    assert_eq!((producer.stats().packets, producer.stats().records), (2, 7));
    assert_eq!(take(&mut producer), None);
}

#[test]
fn a_reset_outlasts_samples_catalogs_and_connections() {
    let mut producer = started(ProducerOptions::new());
    producer.install(epoch(1, 2), [at(1.0); 2]).unwrap();
    producer.pending();
    producer.sample(Clocks::default()).unwrap();
    producer.drained(40);
    producer.reconnect();
    producer.install(epoch(1, 3), [at(2.0); 2]).unwrap();
    producer.sample(Clocks::default()).unwrap();

    let (reset, _) = take(&mut producer).unwrap();
    assert_eq!((reset.flags, reset.epoch), (Flags::RESET, epoch(1, 2)));
    let (header, records) = take(&mut producer).unwrap();
    assert_eq!((header.epoch, records), (epoch(1, 3), vec![record(0, 2.0), record(1, 2.0)]));
}

#[test]
fn a_new_connection_hears_that_there_is_no_catalog() {
    let mut producer = started(ProducerOptions::new());
    producer.invalidate();
    for _ in 0..2 {
        assert!(take(&mut producer).unwrap().0.flags.is_reset());
        assert_eq!(producer.sample(Clocks::default()), Err(ProducerError::NoCatalog));
        producer.reconnect();
    }
}

#[test]
fn still_actors_are_refreshed_in_rotation_unless_forgotten() {
    let mut producer = started(ProducerOptions::new().with_refresh_packets(3));
    producer.forget(ActorIndex(2)).unwrap();
    let sent = [(); 4].map(|()| sample(&mut producer));
    assert_eq!(sent, [vec![1, 4], vec![], vec![0, 3], vec![1, 4]]);
}

#[test]
fn a_new_connection_gets_an_actor_that_rests_at_zero() {
    let mut producer = Source::new(ProducerOptions::new());
    producer.install(epoch(1, 1), [None; 2]).unwrap();
    producer.set(ActorIndex(1), Pose::default()).unwrap();
    assert_eq!([(); 2].map(|()| sample(&mut producer)), [vec![1], vec![]]);
    producer.reconnect();
    assert_eq!(sample(&mut producer), [1]);
}

#[test]
fn what_cannot_be_sent_is_refused_at_once() {
    let mut producer = started(ProducerOptions::new());
    let (inside, outside) = (ActorIndex(4), ActorIndex(5));
    assert_eq!(producer.set(outside, at(1.0)), Err(ProducerError::IndexOutOfRange(outside)));
    assert_eq!(producer.set(inside, at(f64::NAN)), Err(ProducerError::Pose(RecordError::Location)));
    let timeless = Clocks { world_seconds: f64::NAN, monotonic_ms: 0.0 };
    assert_eq!(producer.sample(timeless), Err(ProducerError::Header(Cause::Clock)));
    let again = producer.install(epoch(1, 1), [at(1.0)]);
    assert_eq!(again, Err(CatalogError::OldRevision { last: Revision(1) }));
    assert!(sample(&mut producer).is_empty());
}

#[derive(Clone, Debug)]
enum Step {
    Move(u16, f64),
    Sample,
    /// The transport takes up to this many bytes. With 0 it only looks.
    Send(usize),
    /// The connection drops, and this many bytes that it had taken never arrive.
    Reconnect(usize),
    Catalog {
        new_session: bool,
        actors: usize,
    },
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        8 => (0..ACTORS as u16, -1.0..1.0).prop_map(|(index, by)| Step::Move(index, by)),
        6 => Just(Step::Sample),
        6 => (0..300usize).prop_map(|len| Step::Send(len.saturating_sub(50))),
        1 => (0..400usize).prop_map(Step::Reconnect),
        1 => (any::<bool>(), 0..=ACTORS).prop_map(|(new_session, actors)| Step::Catalog { new_session, actors }),
    ]
}

struct Peer {
    decoder: FixedDecoder<ACTORS>,
    tracker: FixedTracker<ACTORS>,
}

impl Peer {
    fn receive(&mut self, mut bytes: &[u8]) {
        while let Some(item) = self.decoder.decode(&mut bytes) {
            match item {
                Ok(packet) => drop(self.tracker.apply(&packet).unwrap()),
                Err(fault) => assert!(matches!(fault.cause, Cause::Truncated { .. }), "{fault}"),
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_two_tables_converge(steps in prop::collection::vec(step(), 0..120), slack in 0..2u8, refresh in 0..4u16) {
        let tolerance = Tolerance { centimetres: f64::from(slack), degrees: f64::from(slack) };
        let mut producer = Source::new(ProducerOptions::new().with_tolerance(tolerance).with_refresh_packets(refresh));
        let mut peer = Peer { decoder: FixedDecoder::new(), tracker: FixedTracker::new() };
        peer.tracker.follow();
        let (mut session, mut revision, mut truth, mut wire) = (1, 1, vec![0.0; ACTORS], Vec::new());
        producer.install(epoch(session, revision), truth.iter().map(|&x| at(x))).unwrap();

        let settle = [Step::Sample, Step::Send(999), Step::Send(999), Step::Send(999)];
        for step in steps.into_iter().chain(settle) {
            match step {
                Step::Move(index, by) => if let Some(x) = truth.get_mut(usize::from(index)) {
                    *x += by;
                    producer.set(ActorIndex(index), at(*x)).unwrap();
                },
                Step::Sample => producer.sample(Clocks::default()).unwrap(),
                Step::Send(most) => {
                    let pending = producer.pending();
                    let len = most.min(pending.len());
                    wire.extend(&pending[..len]);
                    producer.drained(len);
                }
                Step::Reconnect(lost) => {
                    peer.receive(&wire[..wire.len().saturating_sub(lost)]);
                    peer.decoder.finish();
                    wire.clear();
                    producer.reconnect();
                }
                Step::Catalog { new_session, actors } => {
                    (session, revision) = if new_session { (session + 1, 1) } else { (session, revision + 1) };
                    truth = vec![revision as f64 * 10.0; actors];
                    producer.install(epoch(session, revision), truth.iter().map(|&x| at(x))).unwrap();
                }
            }
        }
        peer.receive(&wire);

        prop_assert_eq!((peer.tracker.status(), peer.tracker.epoch()), (Status::Live, producer.epoch()));
        prop_assert_eq!(peer.tracker.actors().count(), truth.len());
        for (record, &x) in peer.tracker.actors().zip(&truth) {
            prop_assert!(tolerance.covers(&record.pose(), &at(x)), "{record:?} is not at {x}");
        }
    }
}
