//! `receiver_beacon` with a way back, for pings and requests. It is linked and never run.

#![no_std]
#![no_main]

use usot_codec::pose::{Beacon, FixedReceiver, Target};
use usot_probes::{BEACON_PACE, SECOND_SAMPLE, drain, follow, keep, name};

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut RECEIVER: FixedReceiver<Beacon, 32> = FixedReceiver::new(Beacon::new());

    drain(core::hint::black_box(&mut *RECEIVER));
    follow(
        RECEIVER,
        |n| Target::Name(name(n)),
        (BEACON_PACE, SECOND_SAMPLE, 8 * 32),
        |reading| keep((reading.location(), reading.quaternion())),
    )
}
