//! A `Sender` of 32 named trackers that all move, once it has sent four samples. An item is a pose.

#![no_std]
#![no_main]

use core::hint::black_box;

use usot_codec::io::Drain;
use usot_codec::pose::{Axes, FixedSender, SenderOptions};
use usot_codec::stream::ActorIndex;
use usot_codec::time::Instant;
use usot_probes::{keep, measure, name, tracked};

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut SENDER: FixedSender<32> = FixedSender::new(SenderOptions::new());
    static mut POSES: [([f32; 3], [f32; 4]); 36] = [([0.0; 3], [0.0; 4]); 36];

    let (sender, mut seed, mut micros) = (black_box(SENDER), 1, 0);
    (0..32).for_each(|actor| keep(sender.add(name(actor))));
    POSES.fill_with(|| tracked(&mut seed));
    let mut send = || {
        let mut sent = 0;
        for tick in 0..4 {
            for (&(metres, turn), index) in POSES.iter().skip(tick).zip(0..32) {
                let axes = black_box(Axes::RightHandedZUp);
                sent +=
                    u64::from(sender.set_tracked(ActorIndex(index), axes, metres, turn).is_ok());
            }
            micros += 33_333;
            sender.sample(Instant::from_micros(micros));
            while let len @ 1.. = black_box(sender.pending()).len() {
                sender.drained(len);
            }
        }
        sent
    };
    black_box(&mut send as &mut dyn FnMut() -> u64)();
    measure(black_box(&mut send as &mut dyn FnMut() -> u64))
}
