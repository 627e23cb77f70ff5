use proptest::prelude::*;
use usot_codec::io::Fill;
use usot_codec::stream::*;
use usot_testing::stream::build::*;
use usot_testing::stream::model::{self, Outcome, decode};
use usot_testing::{fuzz_briefly, seeded};

fn packets(outcomes: Vec<Outcome>) -> Vec<Vec<u8>> {
    outcomes.into_iter().flatten().map(|(_, bytes)| bytes).collect()
}

fn faults(outcomes: &[Outcome]) -> Vec<(u64, Cause)> {
    let faults = outcomes.iter().filter_map(|outcome| outcome.as_ref().err());
    faults.map(|fault| (fault.offset, fault.cause)).collect()
}

/// A heartbeat, a reset, ordinary packets, and one that is zero wherever it can be.
pub(crate) fn shapes() -> [Vec<u8>; 6] {
    let zero = Record::new(ActorIndex(0), Pose::default());
    let zeros = |count| packet(Header::default(), &vec![zero; count]);
    [moving(1, 0), reset(epoch(1, 2), 2), moving(3, 1), moving(4, 8), zeros(0), zeros(5)]
}

#[test]
fn every_rule_has_its_own_cause_and_costs_one_packet() {
    let record = |error| Cause::Record { position: 1, error };
    let (nan, infinite) = (f64::NAN.to_le_bytes(), f32::NEG_INFINITY.to_le_bytes());
    let cases: [(usize, &[u8], Cause); 15] = [
        (3, b"X", Cause::Magic),
        (4, &[2], Cause::Version(2)),
        (6, &[64], Cause::HeaderLength(64)),
        (8, &[40], Cause::RecordLength(40)),
        (12, &[1, 0x40], Cause::RecordCount(16_385)),
        (16, &[48], Cause::PayloadLength(48)),
        (23, &[1], Cause::Reserved),
        (95, &[1], Cause::Reserved),
        (32, &nan, Cause::Clock),
        (40, &nan, Cause::Clock),
        (144, &[0, 0x40], record(RecordError::Index)),
        (151, &[0x80], record(RecordError::Flags)),
        (168, &nan, record(RecordError::Location)),
        (184, &infinite, record(RecordError::Rotation)),
        (191, &[1], record(RecordError::Reserved)),
    ];
    for (at, patch, cause) in cases {
        let input = [moving(1, 0), patched(moving(2, 2), at, patch), moving(3, 2)].concat();
        let outcomes = decode(&input, 8, &[7]);
        assert_eq!(faults(&outcomes), [(96, cause)]);
        assert_eq!(packets(outcomes), [moving(1, 0), moving(3, 2)]);
    }
}

#[test]
fn a_cut_at_any_byte_costs_only_the_cut_packet() {
    for cut in shapes() {
        for kept in 1..cut.len() {
            for next in shapes() {
                for behind in [vec![next.clone()], vec![next; 4]] {
                    let outcomes = decode(&[&cut[..kept], &behind.concat()].concat(), 8, &[61]);
                    let cause =
                        if kept < 4 { Cause::Magic } else { Cause::Cut { after: kept as u32 } };
                    assert_eq!(faults(&outcomes), [(0, cause)]);
                    assert_eq!(packets(outcomes), behind);
                }
            }
        }
    }
}

#[test]
fn bytes_lost_from_within_a_packet_cost_only_that_packet() {
    let (before, whole, after) = (moving(1, 1), moving(2, 3), moving(3, 2));
    for len in [1, 2, 8, 47, 48, 49, 96] {
        for at in 0..=whole.len() - len {
            let input = [&before, &whole[..at], &whole[at + len..], &after].concat();
            let outcomes = decode(&input, 8, &[29]);
            assert_eq!(faults(&outcomes).len(), 1, "{len} at {at}");
            assert_eq!(packets(outcomes), [&before[..], &after], "{len} at {at}");
        }
    }
}

#[test]
fn a_cut_header_does_not_complete_a_cut_packet() {
    let (first, second, intact) = (moving(1, 2), moving(2, 0), moving(3, 1));
    for missing in 1..96 {
        // A stump that fits exactly gives the very bytes of a legal packet.
        for stump in (10..96).filter(|&stump| stump != missing) {
            let input = [&first[..first.len() - missing], &second[..stump], &intact].concat();
            assert_eq!(packets(decode(&input, 8, &[50])), [&intact[..]], "{missing}, {stump}");
        }
    }
}

#[test]
fn input_that_ends_inside_a_packet_says_where() {
    let input = [moving(1, 1), moving(2, 2)].concat();
    for after in 1..192 {
        let outcomes = decode(&input[..144 + after], 8, &[40]);
        assert_eq!(faults(&outcomes), [(144, Cause::Truncated { after: after as u32 })]);
        assert_eq!(packets(outcomes), [moving(1, 1)]);
    }
}

#[test]
fn a_packet_is_delivered_on_its_last_byte_even_behind_a_cut_giant() {
    let giant = moving(1, 300);
    for before in [&[][..], &giant[..50], &giant[..1001]] {
        for next in shapes() {
            let mut decoder = FixedDecoder::<300>::new();
            let input = [before, &next].concat();
            let mut delivered_at = Vec::new();
            for (at, mut byte) in input.chunks(1).enumerate() {
                while let Some(item) = decoder.decode(&mut byte) {
                    delivered_at.extend(item.ok().map(|_| at));
                }
            }
            assert_eq!(delivered_at, [input.len() - 1]);
        }
    }
}

#[test]
fn a_packet_that_ends_in_the_beginning_of_a_header_waits_for_more() {
    let odd = patched(moving(1, 1), 128, &moving(9, 0)[..16]);
    let mut decoder = FixedDecoder::<1>::new();
    assert!(decoder.decode(&mut &odd[..]).is_none());
    assert_eq!(decoder.held(), odd.len());

    assert_eq!(packets(decode(&odd, 1, &[1])), [&odd[..]]);
    let followed = [odd, moving(2, 1)];
    assert_eq!(packets(decode(&followed.concat(), 1, &[1])), followed);
}

#[test]
fn the_magic_in_a_coordinate_or_a_session_id_is_data() {
    for at in (48..=60).chain(104..=136) {
        let bytes = patched(moving(1, 2), at, b"USOT");
        let mut decoder = FixedDecoder::<2>::new();
        assert_eq!(decoder.decode(&mut &bytes[..]).unwrap().unwrap().as_bytes(), bytes);
    }
}

#[test]
fn a_packet_above_the_capacity_is_its_own_fault() {
    let too_large = Cause::TooLarge { records: 5, capacity: 4 };
    let input =
        [moving(1, 5), moving(2, 5), b"noise".to_vec(), moving(3, 5), moving(4, 4)].concat();
    let outcomes = decode(&input, 4, &[33]);
    assert_eq!(
        faults(&outcomes),
        [(0, too_large), (336, too_large), (672, Cause::Magic), (677, too_large)]
    );
    assert_eq!(packets(outcomes), [moving(4, 4)]);

    let cut = [&moving(1, 100)[..200], &moving(2, 1)].concat();
    assert_eq!(packets(decode(&cut, 4, &[33])), [moving(2, 1)]);
}

#[test]
fn a_flood_of_nearly_valid_headers_is_one_fault() {
    let flood = patched(moving(1, 0), 95, &[1]).repeat(500);
    let outcomes = decode(&[flood, moving(2, 1), vec![0]].concat(), 1, &[1000]);
    assert_eq!(faults(&outcomes), [(0, Cause::Reserved), (48_144, Cause::Magic)]);
}

#[test]
fn whole_packets_are_decoded_in_place_at_any_alignment() {
    for shift in 0..8 {
        let input = [vec![0; shift], moving(1, 3), moving(2, 3)].concat();
        let mut decoder = FixedDecoder::<3>::new();
        assert!(decoder.decode(&mut &input[shift..100]).is_none());
        let mut rest = &input[100..];
        assert_eq!(decoder.decode(&mut rest).unwrap().unwrap().records()[2], record(2, 3.0));
        let second = decoder.decode(&mut rest).unwrap().unwrap();
        assert_eq!(second.as_bytes().as_ptr(), input[shift + 240..].as_ptr());
        assert_eq!(second.records()[2], record(2, 4.0));
    }
}

#[test]
fn nothing_of_one_input_joins_the_next() {
    let bytes = moving(1, 2);
    let mut decoder = FixedDecoder::<2>::new();
    assert!(decoder.decode(&mut &bytes[..150]).is_none());
    decoder.finish();
    let mut rest = &bytes[150..];
    let mut next_cause = || decoder.decode(&mut rest).map(|item| item.unwrap_err().cause);
    assert_eq!(next_cause(), Some(Cause::Truncated { after: 150 }));
    assert_eq!(next_cause(), Some(Cause::Magic));
    assert_eq!(next_cause(), None);
}

#[test]
fn every_split_gives_the_same_result() {
    let [a, b, c, d, ..] = shapes();
    let input = [&a[..], b"USO", &d[..300], &c, &b[..40], &d, &c[..143]].concat();
    let whole = decode(&input, 8, &[usize::MAX]);
    assert_eq!(whole.len(), 6);
    for at in 1..input.len() {
        assert_eq!(decode(&input, 8, &[at, usize::MAX]), whole);
        assert_eq!(decode(&input, 8, &[at]), whole);
    }
}

#[test]
fn the_decoder_agrees_with_a_plain_model() {
    fuzz_briefly(400, 300, model::decoder_agrees);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn noise_between_packets_costs_none_of_them(
        parts in prop::collection::vec((prop::collection::vec(any::<u8>(), 1..200), 0..6usize), 1..8),
        size in 1..400usize,
    ) {
        let sent: Vec<_> = parts.iter().map(|(_, shape)| shapes()[*shape].clone()).collect();
        let input: Vec<u8> = parts.iter().zip(&sent).flat_map(|((noise, _), packet)| [&noise[..], packet].concat()).collect();
        let outcomes = decode(&input, 8, &[size]);
        prop_assert_eq!(faults(&outcomes).len(), parts.len());
        prop_assert_eq!(packets(outcomes), sent);
    }
}
