//! A `Receiver` of one actor out of 200 on the beacon, in float metres. An item is a sample.

#![no_std]
#![no_main]

use usot_codec::pose::{Axes, Beacon, FixedReceiver, Target};
use usot_probes::{follow, keep};

/// Where the fifth of the 12 samples begins.
const FIFTH: usize = 11_349;
/// A sample has 2,832 bytes, and comes 30 times a second.
const PACE: u32 = 753;

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut RECEIVER: FixedReceiver<Beacon, 1> = FixedReceiver::new(Beacon::new());

    let axes = Axes::ForwardRightDown;
    follow(
        RECEIVER,
        |_| Target::Name("Crane"),
        (PACE, FIFTH, 8),
        |reading| keep((reading.metres(axes), reading.quaternion_in(axes))),
    )
}
