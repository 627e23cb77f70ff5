//! A `Producer` for 64 actors, all of which move. An item is a record.

#![no_std]
#![no_main]

use core::hint::black_box;

use usot_codec::io::Drain;
use usot_codec::stream::{ActorIndex, Clocks, Epoch, FixedProducer, Pose, ProducerOptions};
use usot_probes::{keep, measure};

const POSES: [Pose; 2] = [
    Pose { location: [1.5, -2.0, 3.0], rotation: [0.0, 5.0, 90.0] },
    Pose { location: [2.5, -2.0, 3.0], rotation: [0.0, 5.0, 91.0] },
];

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut PRODUCER: FixedProducer<64> = FixedProducer::new(ProducerOptions::new());

    let producer = black_box(PRODUCER);
    keep(producer.install(Epoch::default(), (0..64).map(|_| None)));
    measure(|| {
        for pose in POSES.iter().cycle().take(4) {
            for index in 0..64 {
                keep(producer.set(ActorIndex(index), *black_box(pose)));
            }
            keep(producer.sample(black_box(Clocks::default())));
            let len = black_box(producer.pending()).len();
            producer.drained(len);
        }
        producer.stats().records
    })
}
