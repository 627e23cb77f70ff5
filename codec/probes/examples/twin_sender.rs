//! What `sender` in `codec/c/tests/twins.c` does, in Rust.

#![no_std]
#![no_main]

use core::hint::black_box;

use usot_codec::io::Drain;
use usot_codec::pose::{Axes, FixedSender, SenderOptions};
use usot_codec::stream::ActorIndex;
use usot_codec::time::Instant;
use usot_probes::keep;

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut SENDER: FixedSender<2> = FixedSender::new(SenderOptions::new());

    *SENDER = FixedSender::new(SenderOptions::new().with_run(black_box(1)));
    ["Crane", "Dolly"].into_iter().for_each(|name| keep(SENDER.add(name)));
    loop {
        let (index, metres, quaternion) = black_box((ActorIndex(0), [0.0; 3], [0.0; 4]));
        keep(SENDER.set_tracked(index, Axes::Unreal, metres, quaternion));
        SENDER.sample(black_box(Instant::ZERO));
        let len = black_box(SENDER.pending()).len();
        SENDER.drained(len);
    }
}
