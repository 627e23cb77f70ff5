//! What `smooth` in `codec/c/tests/twins.c` does, in Rust.

#![no_std]
#![no_main]

use core::hint::black_box;
use core::time::Duration;

use usot_codec::pose::{Beacon, SmoothReceiver, Smoothing};
use usot_codec::time::Instant;
use usot_probes::{input, keep};

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut RECEIVER: SmoothReceiver<Beacon, 2> = SmoothReceiver::new(Beacon::new());

    keep(RECEIVER.choose(["Crane", "Dolly"], Duration::from_millis(250)));
    let smoothing = Smoothing::new().with_delay(Duration::from_millis(70)).with_top_speed(1000);
    RECEIVER.set_smoothing(smoothing.with_prediction(Duration::from_millis(20)));
    loop {
        let (place, now) = black_box((0, Instant::ZERO));
        RECEIVER.receive(input(), now);
        let reading = RECEIVER.smooth_pose(place, now);
        keep(reading.map(|it| (it.micrometres(), it.quaternion(), it.age_micros(), it.jumps())));
        keep(RECEIVER.velocity(place, now));
    }
}
