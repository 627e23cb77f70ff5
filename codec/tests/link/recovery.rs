use usot_codec::frame;
use usot_codec::io::{Drain, Fill};
use usot_codec::link::{Cause, Deframer, Event, Kind, PackerOptions};
use usot_codec::stream::*;
use usot_testing::link::build::{packet, pieces};
use usot_testing::link::level::{Level, damaged};
use usot_testing::link::model::Link;

fn refreshing<const N: usize>(period: u16) -> Link<N> {
    Link::new(PackerOptions::new().with_refresh_packets(period))
}

fn causes<const N: usize>(link: &Link<N>) -> Vec<Cause> {
    link.faults.iter().map(|fault| fault.cause).collect()
}

#[test]
fn a_bad_link_never_gives_a_wrong_pose_and_heals_within_two_periods() {
    const PERIOD: u16 = 20;
    for (one_in, packets) in [(100_000, 2500), (10_000, 600), (1000, 400), (100, 400)] {
        let (mut level, mut link) = (Level::new(4, 40), refreshing::<40>(PERIOD));
        let (mut rng, mut clean_run, mut hits) = (fastrand::Rng::with_seed(one_in.into()), 0, 0);
        for n in 0..packets + 2 * PERIOD {
            let sent = link.send(&level.next_packet()).concat();
            let wire = if n < packets { damaged(&sent, one_in, &mut rng) } else { sent.clone() };
            link.receive(&wire);
            (clean_run, hits) = if wire == sent { (clean_run + 1, hits) } else { (0, hits + 1) };
            assert!(link.is_right() || clean_run < 2 * PERIOD, "1 in {one_in}, packet {n}");
        }
        assert!(hits >= 3 && link.unpacker.stats().losses > 0 && link.times_whole > 0, "{one_in}");
    }
}

#[test]
fn a_loss_or_a_late_start_at_any_point_heals_within_two_periods() {
    for (period, is_late) in [1, 2, 7, 16, 17, 33].into_iter().flat_map(|n| [(n, false), (n, true)])
    {
        for lost in 0..=period {
            let (mut level, mut link) = (Level::new(5, 9), refreshing::<9>(period));
            for n in 0..=lost {
                let wire = link.send(&level.next_packet()).concat();
                link.receive(if is_late || n == lost { &[] } else { &wire });
            }
            let healed = (0..2 * period).position(|_| {
                link.pass(&level.next_packet());
                link.is_right()
            });
            assert!(healed.is_some(), "period {period}, packet {lost}");
            assert_eq!(link.unpacker.doubted().count(), 0);
            assert!(link.faults.len() <= 1 && link.times_whole <= 1);
        }
    }
}

#[test]
fn a_loss_is_one_fault_a_gap_and_a_shrinking_list_of_doubts() {
    let (mut level, mut link) = (Level::new(6, 64), refreshing::<64>(32));
    let mut doubts = Vec::new();
    for n in 0..48 {
        let refreshed = link.packer.stats().refreshed;
        let mut wire = link.send(&level.next_packet()).concat();
        assert_eq!(link.packer.stats().refreshed - refreshed, 2);
        wire[9] ^= u8::from(n == 10);
        link.receive(&wire);
        doubts.push(link.unpacker.doubted().count());
    }
    assert_eq!((causes(&link), link.times_whole), (vec![Cause::Frame(frame::Cause::Checksum)], 1));
    assert!(link.delivered.iter().copied().eq((1..=10).chain(17..=48)));
    assert!(doubts[..10] == [0; 10] && doubts[10..16] == [64; 6]);
    assert!(doubts[16..].iter().copied().eq((0..32).rev().map(|n| 2 * n)));
    assert!(link.unpacker.stats().withheld > 0 && link.unpacker.stats().unused_bytes > 0);
}

#[test]
fn a_hole_of_256_frames_and_a_splice_are_noticed() {
    let frames = |seed| {
        let (mut level, mut link) = (Level::new(seed, 4), refreshing::<4>(0));
        ((0..300).flat_map(|_| link.send(&level.next_packet())).collect::<Vec<_>>(), link)
    };
    let (other, _) = frames(8);
    for is_splice in [false, true] {
        let (own, mut link) = frames(7);
        assert_eq!(own.len(), 300);
        link.receive(&own[..5].concat());
        link.receive(&if is_splice { &other[5..] } else { &own[261..] }.concat());
        assert_eq!((causes(&link), link.delivered.len()), (vec![Cause::Lost], 5));
    }
}

#[test]
fn noise_between_frames_costs_nothing() {
    let (mut level, mut link) = (Level::new(9, 4), refreshing::<4>(0));
    link.pass(&level.next_packet());
    link.receive(b"noise\0");
    assert!(!link.unpacker.is_whole() && !link.unpacker.vouches_for(ActorIndex(0)));
    link.pass(&level.next_packet());
    assert!(link.is_right() && link.times_whole == 1 && link.unpacker.stats().losses == 0);
}

#[test]
fn a_back_channel_heals_with_the_next_packet_and_asks_again_if_it_must() {
    let (mut level, mut link) = (Level::new(10, 100), refreshing::<100>(0));
    let (mut back, mut requests) = (Deframer::new(), Vec::new());
    for n in 0..25 {
        let frames = link.send(&level.next_packet());
        link.receive(&frames[usize::from(n == 3)..].concat());
        assert_eq!(link.is_right(), !(3..=20).contains(&n), "{n}");
        let request = link.unpacker.pending().to_vec();
        link.unpacker.drained(request.len());
        if let Some(frame) = back.decode(&mut &request[..]) {
            assert_eq!(frame.unwrap().kind, Kind::REFRESH);
            requests.push(n);
            if requests.len() > 1 {
                link.packer.refresh();
            }
        }
    }
    assert_eq!(requests, [3, 20]);
}

#[test]
fn frames_dropped_undrained_count_as_lost() {
    let (mut level, mut link) = (Level::new(11, 100), refreshing::<100>(0));
    link.pass(&level.next_packet());
    let far = Pose { location: [1e6; 3], ..Pose::default() };
    let records: Vec<_> = (0..100).map(|n| Record::new(ActorIndex(7 * n), far)).collect();
    drop(link.packer.pack(&Packet::parse(&packet(Header::default(), &records)).unwrap()));
    link.packer.refresh();
    let heartbeat = packet(Header::default(), &[]);
    let wire = pieces(link.packer.pack(&Packet::parse(&heartbeat).unwrap())).concat();
    let (unpacker, mut wire) = (&mut link.unpacker, &wire[..]);
    assert_eq!(unpacker.decode(&mut wire).unwrap().unwrap_err().cause, Cause::Lost);
    let Some(Ok(Event::Packet(packet))) = unpacker.decode(&mut wire) else { panic!() };
    let is_far = |record: &&Record| Tolerance::EDITOR.covers(&record.pose(), &far);
    assert_eq!(packet.records().iter().filter(is_far).count(), 100);
}

#[test]
fn a_forgotten_pose_is_not_refreshed() {
    let mut link = refreshing::<2>(1);
    let both = [0, 1].map(|n| Record::new(ActorIndex(n), Pose::default()));
    let numbered = |sequence, records| packet(Header { sequence, ..Header::default() }, records);
    link.send(&numbered(1, &both));
    link.packer.forget(ActorIndex(1));
    link.pass(&numbered(2, &[]));
    assert!(link.unpacker.is_whole() && link.unpacker.doubted().eq([ActorIndex(1)]));
    assert_eq!(link.unpacker.stats().records, 1);
    link.pass(&numbered(3, &both[1..]));
    assert!(link.is_right());
}

#[test]
fn an_input_that_ends_inside_a_packet_or_begins_inside_a_stream_says_so() {
    let (mut level, mut link) = (Level::new(12, 100), refreshing::<100>(0));
    let frames = link.send(&level.next_packet());
    link.receive(&frames[0]);
    assert!(!link.unpacker.vouches_for(ActorIndex(0)));
    link.unpacker.finish();
    link.receive(&frames[2]);
    assert_eq!(causes(&link), [Cause::Frame(frame::Cause::Truncated), Cause::Joined]);
    assert!(link.delivered.is_empty());
}
