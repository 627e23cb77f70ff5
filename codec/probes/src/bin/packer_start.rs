//! A `Packer` on its first packet, in which all 32 actors are new and sent in full. An item is a
//! record.

#![no_std]
#![no_main]

use core::hint::black_box;

use usot_codec::io::Drain;
use usot_codec::link::{FixedPacker, PackerOptions};
use usot_codec::stream::Packet;
use usot_probes::{input, measure};

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut PACKER: FixedPacker<32> = FixedPacker::new(PackerOptions::new());

    let packer = black_box(PACKER);
    let packet = Packet::parse(input());
    measure(|| {
        if let Ok(packet) = &packet {
            let mut frames = packer.pack(packet);
            while let len @ 1.. = black_box(frames.pending()).len() {
                frames.drained(len);
            }
        }
        packer.stats().records
    })
}
