//! What `beacon` in `codec/c/tests/twins.c` does, in Rust.

#![no_std]
#![no_main]

use core::hint::black_box;
use core::time::Duration;

use usot_codec::pose::{Beacon, FixedReceiver};
use usot_codec::time::Instant;
use usot_probes::{input, keep};

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut RECEIVER: FixedReceiver<Beacon, 2> = FixedReceiver::new(Beacon::new());

    keep(RECEIVER.choose(["Crane", "Dolly"], Duration::from_millis(250)));
    loop {
        let (place, now) = black_box((0, Instant::ZERO));
        RECEIVER.receive(input(), now);
        let reading = RECEIVER.pose(place, now);
        keep(reading.map(|it| (it.micrometres(), it.quaternion(), it.age_micros(), it.jumps())));
    }
}
