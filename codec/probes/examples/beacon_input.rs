//! Writes the input of the beacon's probes.

#![no_std]
#![no_main]

use usot_codec::pose::{FixedSender, SenderOptions};
use usot_probes::write_input;

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut SENDER: FixedSender<32> = FixedSender::new(SenderOptions::new().with_run(1));

    write_input(SENDER)
}
