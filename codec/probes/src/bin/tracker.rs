//! A `Decoder` and a `Tracker`, for 64 actors. An item is a record.

#![no_std]
#![no_main]

use core::hint::black_box;

use usot_codec::stream::{ActorIndex, FixedDecoder, FixedTracker};
use usot_probes::{input, measure, pieces};

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut DECODER: FixedDecoder<64> = FixedDecoder::new();
    static mut TABLE: FixedTracker<64> = FixedTracker::new();

    let (decoder, table) = black_box((DECODER, TABLE));
    table.follow();
    measure(|| {
        for mut piece in pieces(input()) {
            while let Some(found) = decoder.decode(&mut piece) {
                if let Ok(packet) = found {
                    let _ = table.apply(&packet);
                }
            }
        }
        black_box(table.pose(ActorIndex(63))).map_or(0, |_| table.stats().records)
    })
}
