//! A few actors followed record by record, against the whole table followed packet by packet.

use std::time::Duration;

use usot_std::io::Fill;
use usot_std::stream::*;
use usot_std::time::Instant;

const INDICES: [ActorIndex; 3] = [ActorIndex(2), ActorIndex(0), ActorIndex(7)];

pub(crate) fn holds(input: &[u8]) {
    let mut packets = Packets::new(input).flatten().peekable();
    if packets.peek().is_none() {
        return;
    }
    let (mut decoder, mut chosen) = (RecordDecoder::new(), FixedChosen::<3>::new());
    let mut tracker = Tracker::new_in(usot_std::storage::Heap, MAX_ACTORS).unwrap();
    chosen.choose(&INDICES, Duration::ZERO).unwrap();
    chosen.follow();
    tracker.follow();
    let mut rest = input;
    for _ in 0..2 {
        while let Some(part) = decoder.decode(&mut rest) {
            if let Some(result) = chosen.apply(&part, Instant::ZERO) {
                match (result, tracker.apply(&packets.next().unwrap())) {
                    // It has no memory of the others, so it may miss the first or all of those.
                    (_, Err(Refusal::IndexTwice(index))) if !INDICES.contains(&index) => return,
                    (Err(Refusal::IndexTwice(_)), Err(Refusal::IndexTwice(_))) => {}
                    (result, expected) => assert_eq!(result, expected),
                }
            }
            for (place, index) in INDICES.into_iter().enumerate() {
                assert_eq!(chosen.last_pose(place), tracker.pose(index));
                let may_be_trusted =
                    tracker.status() == Status::Live && !matches!(part, Part::Fault(_));
                assert!(may_be_trusted || chosen.pose(place, Instant::ZERO).is_err());
            }
        }
        decoder.finish();
    }
    assert!(packets.next().is_none());
}
