//! `sender_two_way` with a key. An item is a pose.

#![no_std]
#![no_main]

use core::hint::black_box;

use usot_codec::pose::{FixedSender, Keyed, SenderOptions};
use usot_probes::{KEY, input, send};

const PING_LEN: usize = 28;

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut SENDER: FixedSender<32, Keyed> = FixedSender::keyed(SenderOptions::new());
    static mut POSES: [([f32; 3], [f32; 4]); 36] = [([0.0; 3], [0.0; 4]); 36];

    SENDER.set_key(black_box(&KEY));
    send(SENDER, POSES, |sender, now| {
        sender.receive(input().get(..PING_LEN).unwrap_or_default(), now)
    })
}
