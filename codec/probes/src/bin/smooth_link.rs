//! A `Receiver` that interpolates 4 actors on the link. An item is one answer.

#![no_std]
#![no_main]

use usot_codec::pose::{FixedLink, SmoothReceiver, Target};
use usot_probes::{LINK_PACE, smooth};

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut RECEIVER: SmoothReceiver<FixedLink<32>, 4> = SmoothReceiver::new(FixedLink::new());

    smooth(RECEIVER, |n| Target::Index(5 * n as u16), LINK_PACE)
}
