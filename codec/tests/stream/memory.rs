use std::sync::Mutex;

use usot_codec::io::{Drain, Fill};
use usot_codec::storage::{Borrowed, StorageError};
use usot_codec::stream::*;
use usot_testing::stream::build::*;

static DECODER: Mutex<FixedDecoder<MAX_ACTORS>> = Mutex::new(FixedDecoder::new());
static TRACKER: Mutex<FixedTracker<MAX_ACTORS>> = Mutex::new(FixedTracker::new());
static PRODUCER: Mutex<FixedProducer<MAX_ACTORS>> =
    Mutex::new(FixedProducer::new(ProducerOptions::new()));

#[test]
fn a_full_level_passes_through_statics_on_a_small_stack_with_no_allocation() {
    let work = || {
        let (mut producer, mut decoder) = (PRODUCER.lock().unwrap(), DECODER.lock().unwrap());
        let mut tracker = TRACKER.lock().unwrap();
        let allocations = allocation_counter::measure(|| {
            tracker.follow();
            producer.install(epoch(1, 1), (0..MAX_ACTORS).map(|n| at(n as f64))).unwrap();
            producer.sample(Clocks::default()).unwrap();
            assert!(decoder.decode(&mut &b"noise"[..]).unwrap().is_err());
            decoder.fill_from(&mut producer.pending()).unwrap();
            tracker.apply(&decoder.poll().unwrap().unwrap()).unwrap();
            assert_eq!(tracker.take_changes().last(), Some(record(16_383, 16_383.0)));
        });
        assert_eq!(allocations.count_total, 0);
        assert_eq!(allocation_counter::measure(|| drop(moving(1, 0))).count_total, 1);
    };
    std::thread::Builder::new().stack_size(64 << 10).spawn(work).unwrap().join().unwrap();
}

#[cfg(target_os = "linux")]
#[test]
fn statics_land_in_bss() {
    use usot_testing::is_in_bss;
    assert!(is_in_bss(&DECODER) && is_in_bss(&TRACKER) && is_in_bss(&PRODUCER));
}

#[test]
fn the_stated_sizes_are_enough_at_any_alignment() {
    let mut memory = [0xFF; 2000];
    for start in 0..8 {
        let memory = &mut memory[start..];
        let producer = Producer::new_in(
            Borrowed::new(&mut memory[..producer_bytes(9)]),
            9,
            ProducerOptions::new(),
        );
        assert_eq!(producer.unwrap().capacity(), 9);
        let tracker = Tracker::new_in(Borrowed::new(&mut memory[..tracker_bytes(9)]), 9);
        assert_eq!(tracker.unwrap().capacity(), 9);
        let short = Decoder::new_in(Borrowed::new(&mut memory[..decoder_bytes(9) - 1]), 9);
        assert_eq!(short.unwrap_err(), StorageError::TooSmall);
    }
    let too_many = Tracker::new_in(Borrowed::new(&mut memory), MAX_ACTORS + 1);
    assert_eq!(too_many.unwrap_err(), StorageError::AboveLimit { limit: MAX_ACTORS });
}
