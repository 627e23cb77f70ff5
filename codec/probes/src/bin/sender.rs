//! A `Sender` of 32 named trackers that all move, once it has sent four samples. An item is a pose.

#![no_std]
#![no_main]

use usot_codec::pose::{FixedSender, SenderOptions};
use usot_probes::send;

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut SENDER: FixedSender<32> = FixedSender::new(SenderOptions::new());
    static mut POSES: [([f32; 3], [f32; 4]); 36] = [([0.0; 3], [0.0; 4]); 36];

    send(SENDER, POSES, |_, _| {})
}
