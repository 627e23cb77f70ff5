//! A `Receiver` of 64 actors on raw USOT. An item is a record.

#![no_std]
#![no_main]

use usot_codec::pose::{FixedReceiver, Target, Usot};
use usot_probes::{USOT_PACE, follow, keep};

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut RECEIVER: FixedReceiver<Usot, 64> = FixedReceiver::new(Usot::new());

    follow(
        RECEIVER,
        |n| Target::Index(n as u16),
        (USOT_PACE, 0, 256),
        |reading| keep((reading.location(), reading.rotator())),
    )
}
