//! `sender` with a way back, which brings a ping before each sample. An item is a pose.

#![no_std]
#![no_main]

use usot_codec::pose::{FixedSender, SenderOptions};
use usot_probes::{input, send};

const PING_LEN: usize = 24;

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut SENDER: FixedSender<32> = FixedSender::new(SenderOptions::new());
    static mut POSES: [([f32; 3], [f32; 4]); 36] = [([0.0; 3], [0.0; 4]); 36];

    send(SENDER, POSES, |sender, now| {
        sender.receive(input().get(..PING_LEN).unwrap_or_default(), now)
    })
}
