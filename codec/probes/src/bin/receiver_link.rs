//! A `Receiver` of 32 actors on the link. An item is a record.

#![no_std]
#![no_main]

use usot_codec::pose::{FixedLink, FixedReceiver, Target};
use usot_probes::{LINK_PACE, follow, keep};

/// Where the ninth of the 16 packets begins.
const HALF: usize = 2464;

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut RECEIVER: FixedReceiver<FixedLink<32>, 32> = FixedReceiver::new(FixedLink::new());

    follow(
        RECEIVER,
        |n| Target::Index(5 * n as u16),
        (LINK_PACE, HALF, 8 * 32),
        |reading| keep((reading.location(), reading.rotator())),
    )
}
