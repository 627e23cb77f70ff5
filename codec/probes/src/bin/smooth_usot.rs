//! A `Receiver` that interpolates 4 actors on raw USOT. An item is one answer.

#![no_std]
#![no_main]

use usot_codec::pose::{SmoothReceiver, Target, Usot};
use usot_probes::{USOT_PACE, smooth};

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut RECEIVER: SmoothReceiver<Usot, 4> = SmoothReceiver::new(Usot::new());

    smooth(RECEIVER, |n| Target::Index(n as u16), USOT_PACE)
}
