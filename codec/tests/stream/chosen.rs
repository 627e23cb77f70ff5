use std::time::Duration;

use arbitrary::Unstructured;
use usot_codec::stream::*;
use usot_codec::time::Instant;
use usot_testing::fuzz_briefly;
use usot_testing::stream::build::*;
use usot_testing::stream::model::{PlainTracker, some_records};

const PATIENCE: Duration = Duration::from_millis(100);

struct Device {
    decoder: RecordDecoder,
    table: FixedChosen<3>,
    now: Instant,
}

impl Device {
    fn following(indices: [u16; 3]) -> Self {
        let mut table = FixedChosen::new();
        table.choose(&indices.map(ActorIndex), PATIENCE).unwrap();
        table.follow();
        Self { decoder: RecordDecoder::new(), table, now: Instant::ZERO }
    }

    /// Actors 7, 2 and 5, with the first two at 1.0 after the packet with sequence 1.
    fn live() -> Self {
        let mut device = Self::following([7, 2, 5]);
        device.receive(&update(1, 0, &[record(2, 1.0), record(3, 1.0), record(7, 1.0)]));
        assert!(device.table.take_changes().eq([0, 1]));
        device
    }

    fn receive(&mut self, mut bytes: &[u8]) -> Option<Result<Applied, Refusal>> {
        let mut result = None;
        while let Some(part) = self.decoder.decode(&mut bytes) {
            result = self.table.apply(&part, self.now);
        }
        result
    }

    fn poses(&self) -> [Result<f64, Doubt>; 2] {
        [0, 1].map(|place| self.table.pose(place, self.now).map(|pose| pose.location[0]))
    }
}

fn update(sequence: u64, replacements: u32, records: &[Record]) -> Vec<u8> {
    packet(Header { replacements, ..header(epoch(1, 1), sequence) }, records)
}

#[test]
fn nothing_of_a_cut_packet_is_committed() {
    let cut = update(2, 0, &[record(2, 9.0), record(5, 9.0), record(7, 9.0)]);
    for kept in 1..cut.len() {
        let mut device = Device::live();
        device.receive(&cut[..kept]);
        assert_eq!(device.poses(), [Ok(1.0); 2]);
        device.receive(&update(3, 0, &[record(7, 3.0)]));
        assert_eq!(device.poses(), [Ok(3.0), Err(Doubt::Loss)]);
        assert_eq!([1, 2].map(|place| device.table.last_pose(place)), [Some(at(1.0)), None]);
        device.receive(&update(4, 0, &[record(2, 4.0)]));
        assert_eq!(device.poses(), [Ok(3.0), Ok(4.0)]);
    }
}

#[test]
fn noise_is_doubted_until_the_sequence_shows_that_it_cost_nothing() {
    let mut device = Device::live();
    device.receive(b"noise");
    assert_eq!(device.poses(), [Err(Doubt::Loss); 2]);
    device.receive(&update(2, 0, &[]));
    assert_eq!(device.poses(), [Ok(1.0); 2]);
}

#[test]
fn a_gap_is_a_loss_unless_the_producer_replaced_those_packets() {
    let mut device = Device::live();
    device.receive(&update(4, 2, &[]));
    assert_eq!(device.poses(), [Ok(1.0); 2]);
    device.receive(&update(7, 3, &[]));
    assert_eq!(device.poses(), [Err(Doubt::Loss); 2]);
}

#[test]
fn damage_before_the_first_packet_of_a_catalog_is_a_loss() {
    let mut device = Device::following([1, 0, 9]);
    device.table.install(epoch(1, 1), [at(5.0), at(6.0)], device.now).unwrap();
    assert_eq!(device.poses(), [Ok(6.0), Ok(5.0)]);
    device.receive(&[b"noise".to_vec(), update(2, 0, &[record(1, 7.0)])].concat());
    assert_eq!(device.poses(), [Ok(7.0), Err(Doubt::Loss)]);
    let beyond = device.receive(&update(3, 0, &[record(0, 8.0), record(2, 8.0)]));
    assert_eq!(beyond, Some(Err(Refusal::IndexOutOfRange(ActorIndex(2)))));
    assert_eq!(device.table.last_pose(1), Some(at(5.0)));
}

#[test]
fn silence_and_a_reset_are_doubted() {
    let mut device = Device::live();
    device.now = Instant::from_millis(100);
    assert_eq!(device.poses(), [Ok(1.0); 2]);
    device.now = Instant::from_millis(101);
    assert_eq!(device.poses(), [Err(Doubt::Silent); 2]);
    device.receive(&update(2, 0, &[]));
    assert_eq!(device.poses(), [Ok(1.0); 2]);

    device.receive(&reset(epoch(1, 2), 3));
    assert_eq!(device.poses(), [Err(Doubt::Stale); 2]);
    device.receive(&packet(header(epoch(1, 2), 4), &[record(2, 4.0)]));
    assert_eq!(device.poses(), [Err(Doubt::Unknown), Ok(4.0)]);
}

#[test]
fn a_choice_holds_for_one_catalog_unless_it_follows() {
    let (choice, both) = ([7, 2].map(ActorIndex), |x| [record(2, x), record(7, x)]);
    let restarts = [
        (vec![reset(epoch(1, 2), 2)], epoch(1, 2), Doubt::Stale),
        (vec![], epoch(1, 2), Doubt::Stale),
        (vec![], epoch(2, 1), Doubt::Loss),
    ];
    for (notice, next, doubt) in restarts {
        let mut device =
            Device { decoder: RecordDecoder::new(), table: FixedChosen::new(), now: Instant::ZERO };
        device.table.choose(&choice, PATIENCE).unwrap();
        device.receive(&update(1, 0, &both(1.0)));
        assert_eq!(device.poses(), [Ok(1.0); 2]);

        device.receive(&[notice.concat(), packet(header(next, 3), &both(3.0))].concat());
        assert_eq!(device.poses(), [Err(doubt); 2]);
        assert_eq!(device.table.last_pose(0), Some(at(1.0)));

        device.now = Instant::from_millis(101);
        device.receive(&packet(header(next, 4), &both(4.0)));
        assert!(device.poses().iter().all(Result::is_err));

        device.table.invalidate();
        device.table.choose(&choice, PATIENCE).unwrap();
        device.receive(&packet(header(next, 5), &both(5.0)));
        assert_eq!(device.poses(), [Ok(5.0); 2]);
    }
}

#[test]
fn a_bad_choice_leaves_the_old_one() {
    let mut device = Device::live();
    for (indices, error) in [
        (&[1, 2, 3, 4][..], ChooseError::TooMany { capacity: 3 }),
        (&[1, 16_384], ChooseError::IndexOutOfRange(ActorIndex(16_384))),
        (&[1, 2, 1], ChooseError::IndexTwice(ActorIndex(1))),
    ] {
        let indices: Vec<_> = indices.iter().copied().map(ActorIndex).collect();
        assert_eq!(device.table.choose(&indices, PATIENCE), Err(error));
        assert_eq!(device.poses(), [Ok(1.0); 2]);
    }
}

#[test]
fn the_table_agrees_with_a_plain_tracker() {
    fn agrees(mut u: Unstructured<'_>) -> arbitrary::Result<()> {
        let indices = [u.int_in_range(10..=20)?, u.int_in_range(0..=9)?, u.int_in_range(21..=90)?];
        let (mut device, mut plain) = (Device::following(indices), PlainTracker::default());
        plain.passive = true;
        while !u.is_empty() {
            let (header, mut records) = (plain.likely_header(&mut u)?, some_records(&mut u)?);
            let mut seen = std::collections::BTreeSet::new();
            let is_noticed = |r: &Record| seen.insert(r.index()) || indices.contains(&r.index().0);
            records.retain(is_noticed);
            records.retain(|record| record.index().0 < 100);
            assert_eq!(
                device.receive(&packet(header, &records)),
                Some(plain.apply(&header, &records))
            );
            assert_eq!(device.table.status(), plain.status);
            for (place, index) in indices.into_iter().enumerate() {
                assert_eq!(
                    device.table.last_pose(place),
                    plain.poses.get(&ActorIndex(index)).copied()
                );
            }
        }
        Ok(())
    }
    fuzz_briefly(100, 400, agrees);
}
