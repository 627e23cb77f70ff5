//! `receiver_two_way` with a key. Its input cannot answer, so it is declared one-way. An item is a pose.

#![no_std]
#![no_main]

use core::hint::black_box;

use usot_codec::pose::{Beacon, FixedReceiver, Keyed, Target, Timing};
use usot_probes::{BEACON_PACE, KEY, SECOND_SAMPLE, drain, follow, keep, name};

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut RECEIVER: FixedReceiver<Beacon<Keyed>, 32> = FixedReceiver::new(Beacon::keyed());

    RECEIVER.set_key(black_box(&KEY), black_box(1));
    RECEIVER.set_timing(Timing::new().one_way());
    drain(black_box(&mut *RECEIVER));
    follow(
        RECEIVER,
        |n| Target::Name(name(n)),
        (BEACON_PACE, SECOND_SAMPLE, 8 * 32),
        |reading| keep((reading.location(), reading.quaternion())),
    )
}
