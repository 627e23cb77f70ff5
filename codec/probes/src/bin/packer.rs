//! A `Packer` for 32 actors that move in all six numbers, once it has seen eight packets. An item is
//! a record.

#![no_std]
#![no_main]

use core::hint::black_box;

use usot_codec::io::Drain;
use usot_codec::link::{FixedPacker, PackerOptions};
use usot_codec::stream::{Packet, Packets};
use usot_probes::{input, measure};

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut PACKER: FixedPacker<32> = FixedPacker::new(PackerOptions::new());

    let packer = black_box(PACKER);
    let mut packets = Packets::new(input());
    let packets: [_; 16] = core::array::from_fn(|_| packets.next().and_then(Result::ok));
    let mut pack = |packets: &[Option<Packet<'_>>]| {
        let before = packer.stats().records;
        for packet in packets.iter().flatten() {
            let mut frames = packer.pack(packet);
            while let len @ 1.. = black_box(frames.pending()).len() {
                frames.drained(len);
            }
        }
        packer.stats().records - before
    };
    pack(&packets[..8]);
    measure(|| pack(&packets[8..]))
}
