//! `beacon_input` with a key.

#![no_std]
#![no_main]

use usot_codec::pose::{FixedSender, Keyed, SenderOptions};
use usot_probes::{KEY, write_input};

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut SENDER: FixedSender<32, Keyed> =
        FixedSender::keyed(SenderOptions::new().with_run(1));

    SENDER.set_key(&KEY);
    write_input(SENDER)
}
