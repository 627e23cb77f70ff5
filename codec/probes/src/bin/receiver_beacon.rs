//! A `Receiver` of 32 names on the beacon, once it has heard them. An item is a pose.

#![no_std]
#![no_main]

use usot_codec::pose::{Beacon, FixedReceiver, Target};
use usot_probes::{BEACON_PACE, SECOND_SAMPLE, follow, keep, name};

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut RECEIVER: FixedReceiver<Beacon, 32> = FixedReceiver::new(Beacon::new());

    follow(
        RECEIVER,
        |n| Target::Name(name(n)),
        (BEACON_PACE, SECOND_SAMPLE, 8 * 32),
        |reading| keep((reading.location(), reading.quaternion())),
    )
}
