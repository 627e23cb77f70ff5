//! A `Receiver` that interpolates 4 actors on the beacon. An item is one answer.

#![no_std]
#![no_main]

use usot_codec::pose::{Beacon, SmoothReceiver, Target};
use usot_probes::{BEACON_PACE, name, smooth};

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut RECEIVER: SmoothReceiver<Beacon, 4> = SmoothReceiver::new(Beacon::new());

    smooth(RECEIVER, |n| Target::Name(name(n)), BEACON_PACE)
}
