use std::sync::Mutex;

use usot_codec::io::Drain;
use usot_codec::link::*;
use usot_codec::storage::{Borrowed, StorageError};
use usot_codec::stream::{MAX_ACTORS, Packet};
use usot_testing::link::level::Level;

static PACKER: Mutex<FixedPacker<MAX_ACTORS>> = Mutex::new(FixedPacker::new(PackerOptions::new()));
static UNPACKER: Mutex<FixedUnpacker<MAX_ACTORS>> = Mutex::new(FixedUnpacker::new());

#[test]
fn a_full_level_passes_through_statics_on_a_small_stack_with_no_allocation() {
    let raw = Level::new(1, MAX_ACTORS).next_packet();
    let work = move || {
        let (mut packer, mut unpacker) = (PACKER.lock().unwrap(), UNPACKER.lock().unwrap());
        let allocations = allocation_counter::measure(|| {
            let mut frames = packer.pack(&Packet::parse(&raw).unwrap());
            while let mut frame @ [_, ..] = frames.pending() {
                let len = frame.len();
                assert!(unpacker.decode(&mut frame).is_none_or(|event| event.is_ok()));
                frames.drained(len);
            }
        });
        assert_eq!((allocations.count_total, unpacker.stats().records), (0, MAX_ACTORS as u64));
    };
    std::thread::Builder::new().stack_size(64 << 10).spawn(work).unwrap().join().unwrap();
}

#[cfg(target_os = "linux")]
#[test]
fn statics_land_in_bss() {
    use usot_testing::is_in_bss;
    static FRAMES: Mutex<(Framer, Deframer)> = Mutex::new((Framer::new(), Deframer::new()));
    assert!(is_in_bss(&PACKER) && is_in_bss(&UNPACKER) && is_in_bss(&FRAMES));
}

#[test]
fn an_actor_takes_64_bytes_and_the_stated_sizes_are_enough_at_any_alignment() {
    assert_eq!(size_of::<FixedPacker<101>>() - size_of::<FixedPacker<100>>(), 64);
    let (mut memory, options) = ([0xFF; 2000], PackerOptions::new());
    for start in 0..8 {
        let memory = &mut memory[start..];
        let packer = Packer::new_in(Borrowed::new(&mut memory[..packer_bytes(9)]), 9, options);
        assert_eq!(packer.unwrap().capacity(), 9);
        let unpacker = Unpacker::new_in(Borrowed::new(&mut memory[..unpacker_bytes(9)]), 9);
        assert_eq!(unpacker.unwrap().capacity(), 9);
        let short = Unpacker::new_in(Borrowed::new(&mut memory[..unpacker_bytes(8)]), 9);
        assert_eq!(short.unwrap_err(), StorageError::TooSmall);
    }
}
