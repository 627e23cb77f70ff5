//! A `Sender` of one tracker, once it has sent four samples. An item is a pose.

#![no_std]
#![no_main]

use usot_codec::pose::{FixedSender, SenderOptions};
use usot_probes::send;

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut SENDER: FixedSender<1> = FixedSender::new(SenderOptions::new());
    static mut POSES: [([f32; 3], [f32; 4]); 5] = [([0.0; 3], [0.0; 4]); 5];

    send(SENDER, POSES, |_, _| {})
}
