//! An `Unpacker` for 32 actors that move in all six numbers, on the last third of its input. An item
//! is a record.

#![no_std]
#![no_main]

use core::hint::black_box;

use usot_codec::link::FixedUnpacker;
use usot_probes::{input, keep, measure, pieces};

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut UNPACKER: FixedUnpacker<32> = FixedUnpacker::new();

    let unpacker = black_box(UNPACKER);
    let mut unpack = |input| {
        let before = unpacker.stats().records;
        for mut piece in pieces(input) {
            while let Some(event) = unpacker.decode(&mut piece) {
                keep(event);
            }
        }
        unpacker.stats().records - before
    };
    let (first, last) = input().split_at_checked(input().len() / 3 * 2).unwrap_or_default();
    unpack(first);
    measure(|| unpack(last))
}
