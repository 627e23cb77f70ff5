use usot_codec::io::Drain;
use usot_codec::link::{Cause, Event, FixedPacker, FixedUnpacker, PackerOptions};
use usot_codec::stream::*;
use usot_testing::fuzz_briefly;
use usot_testing::link::build::{is_within, packet, pieces};
use usot_testing::link::level::Level;
use usot_testing::link::model::{Link, never_wrong, survives, unstuffed};

fn numbered(sequence: u64, records: &[(u16, Pose)]) -> Vec<u8> {
    let records: Vec<_> =
        records.iter().map(|&(n, pose)| Record::new(ActorIndex(n), pose)).collect();
    packet(Header { sequence, ..Header::default() }, &records)
}

fn at(length: f64, angle: f32) -> Pose {
    Pose { location: [length, -length, 0.0], rotation: [angle, 0.0, -angle] }
}

fn within(size: f64) -> PackerOptions {
    PackerOptions::new().with_tolerance(Tolerance { centimetres: size, degrees: size })
}

#[test]
fn a_clean_link_gives_the_same_packets_in_a_tenth_of_the_bytes() {
    let (mut level, mut link) = (Level::new(1, 200), Link::<200>::new(PackerOptions::new()));
    let raw: Vec<_> = (0..100).map(|_| level.next_packet()).collect();
    raw.iter().for_each(|packet| link.pass(packet));
    assert!(link.is_right() && link.faults.is_empty() && link.times_whole == 0);
    assert_eq!(link.delivered.len(), 100);
    assert_eq!(link.unpacker.stats().records, link.packer.stats().records);
    assert!(link.unpacker.frame_stats().frames > 200);
    assert!(link.packer.stats().bytes * 10 < raw.concat().len() as u64);
}

#[test]
fn values_between_two_steps_stay_within_every_tolerance() {
    let mut rng = fastrand::Rng::with_seed(2);
    for size in [1e-12, 1e-9, 6.2e-5, 1e-4, 0.01, 0.1, 0.125, 1.0, 45.0, 1e12, f64::INFINITY] {
        let mut link = Link::<8>::new(within(size));
        for sequence in 0..300 {
            let mut record = |index| {
                let reach = 2f64.powi(rng.i32(0..36));
                let halves = (rng.f64() - 0.5) * reach;
                let value = size.min(1e15) * if index < 4 { halves.round() } else { halves };
                (index, at(value, if index % 2 == 0 { value % 400.0 } else { value } as f32))
            };
            link.pass(&numbered(sequence, &[0, 1, 2, 3, 4, 5, 6, 7].map(&mut record)));
        }
        assert!(link.is_right() && link.delivered.len() == 300, "{size}");
    }
}

#[test]
fn any_finite_value_survives_and_is_refreshed() {
    let lengths =
        [f64::MAX, 1.0, f64::MIN_POSITIVE, 5e-324, -0.0, 4.2e7, -4.2e7, 4.4e7, 1e300, 3.0];
    let angles = [f32::MAX, 180.0, -180.0, 359.995, 1e-45, 1e7, 720.0, 1e30, -179.999, 179.999];
    let mut link = Link::<2>::new(PackerOptions::new().with_refresh_packets(1));
    let poses = lengths.into_iter().flat_map(|length| angles.map(|angle| at(length, angle)));
    for (pose, sequence) in poses.zip((0..).step_by(2)) {
        link.send(&numbered(sequence, &[(9, pose)]));
        link.pass(&numbered(sequence + 1, &[]));
        assert!(link.is_right());
    }
}

#[test]
fn an_exact_tolerance_keeps_every_bit_and_right_angles_always_do() {
    let through = |options, pose| {
        let raw = numbered(1, &[(0, pose)]);
        let wire =
            pieces(FixedPacker::<1>::new(options).pack(&Packet::parse(&raw).unwrap())).concat();
        let mut unpacker = FixedUnpacker::<1>::new();
        let Some(Ok(Event::Packet(packet))) = unpacker.decode(&mut &wire[..]) else { panic!() };
        packet.as_bytes() == raw
    };
    for size in [0.0, -1.0, f64::NAN] {
        assert!(through(within(size), at(0.1, 400.1)));
    }
    assert!(!through(PackerOptions::new(), at(0.1, 400.1)));
    assert!(through(
        PackerOptions::new(),
        Pose { rotation: [45.0, -90.0, 180.0], ..Pose::default() }
    ));
}

#[test]
fn a_slow_creep_and_a_long_spin_do_not_drift() {
    let mut link = Link::<1>::new(PackerOptions::new());
    for n in 0..5000u32 {
        link.pass(&numbered(n.into(), &[(0, at(f64::from(n) * 0.003, n as f32 * 173.3))]));
    }
    assert!(link.is_right());
}

#[test]
fn records_keep_any_order_and_repeats() {
    let mut link = Link::<4>::new(PackerOptions::new());
    let orders = [&[5, 16_383, 0][..], &[0, 0, 5, 0], &[0, 0, 5, 0], &[], &[16_383, 5], &[5]];
    for (order, sequence) in orders.into_iter().zip(0..) {
        let record = |(n, &index)| (index, at((n as u64 + sequence) as f64, 0.0));
        link.pass(&numbered(sequence, &order.iter().enumerate().map(record).collect::<Vec<_>>()));
    }
    assert_eq!((link.unpacker.stats().records, &link.faults[..]), (14, &[][..]));

    link.pass(&numbered(9, &[(0, Pose::default()); 5]));
    assert_eq!(link.faults[0].cause, Cause::TooManyRecords { capacity: 4 });
}

#[test]
fn one_actor_too_many_is_named_and_counted_and_the_rest_go_on() {
    let three = |n| numbered(n, &[16_000, 7, 9000].map(|index| (index, at(n as f64, 0.0))));
    let too_many = Cause::TooManyActors { index: ActorIndex(9000), capacity: 2 };
    let mut link = Link::<2>::new(PackerOptions::new());
    (0..3).for_each(|n| link.pass(&three(n)));
    assert_eq!(link.packer.poll().unwrap().cause, too_many);
    assert_eq!((link.packer.poll(), link.packer.stats().left_out), (None, 3));
    assert!(link.is_right() && link.unpacker.stats().records == 6);

    let wire = Link::<3>::new(PackerOptions::new()).send(&three(0)).concat();
    let mut small = FixedUnpacker::<2>::new();
    assert_eq!(small.decode(&mut &wire[..]).unwrap().unwrap_err().cause, too_many);
    assert!(small.poll().is_none() && !small.is_whole() && small.stats().overflows == 1);
}

#[test]
fn a_producer_folds_to_a_slow_wire_and_starts_over_on_a_new_one() {
    let mut producer = FixedProducer::<100>::new(ProducerOptions::new());
    let mut packer = FixedPacker::<100>::new(PackerOptions::new());
    let (mut unpacker, mut tracker) = (FixedUnpacker::<100>::new(), FixedTracker::<100>::new());
    let pose = |n: u16, tick: u16| at(f64::from(n * tick.min(300)).sqrt(), f32::from(n));
    producer.install(Epoch::default(), (0..100).map(|n| pose(n, 0))).unwrap();
    tracker.follow();
    for tick in 0..400 {
        (0..100).for_each(|n| producer.set(ActorIndex(n), pose(n, tick)).unwrap());
        producer.sample(Clocks::default()).unwrap();
        if tick == 2 || tick == 100 {
            producer.reconnect();
        }
        if tick == 20 || tick == 100 {
            packer.reconnect();
        }
        let mut frames = packer.carry(&mut producer);
        let wire: Vec<_> = frames.pending().iter().take(37).copied().collect();
        frames.drained(wire.len());
        let mut wire = &wire[..];
        while let Some(event) = unpacker.decode(&mut wire) {
            if let Ok(Event::Packet(packet)) = event {
                tracker.apply(&packet).unwrap();
                let tick = packet.header().sequence as u16 - 1;
                let is_right = |it: Record| {
                    is_within(Tolerance::EDITOR, &it.pose(), &pose(it.index().0, tick))
                };
                assert_eq!(tracker.actors().filter(|&it| is_right(it)).count(), 100);
            }
        }
    }
    assert!(producer.stats().replacements > 200 && tracker.stats().packets > 50);
    assert!(unpacker.is_whole() && unpacker.stats().losses == 3);
}

#[test]
fn any_packets_over_any_wire_are_never_wrong() {
    fuzz_briefly(100, 4000, never_wrong);
}

#[test]
fn sound_frames_with_broken_contents_give_only_valid_packets() {
    let (mut level, mut link) =
        (Level::new(3, 10), Link::<10>::new(within(0.1).with_refresh_packets(3)));
    let mut recipe = Vec::new();
    for frame in (0..8).flat_map(|_| link.send(&level.next_packet())) {
        let body = unstuffed(&frame);
        let packed = &body[5..body.len() - 4];
        recipe.extend([body[2], packed.len() as u8].iter().chain(packed));
    }
    for bit in (0..recipe.len() * 8).step_by(3) {
        let mut recipe = recipe.clone();
        recipe[bit / 8] ^= 1 << (bit % 8);
        survives(&recipe);
    }
}
