//! A `RecordDecoder` and a table of 64 chosen actors. An item is a record.

#![no_std]
#![no_main]

use core::hint::black_box;
use core::time::Duration;

use usot_codec::stream::{ActorIndex, FixedChosen, RecordDecoder};
use usot_codec::time::Instant;
use usot_probes::{input, keep, measure, pieces};

static INDICES: [ActorIndex; 64] = {
    let (mut indices, mut n) = ([ActorIndex(0); 64], 0);
    while n < indices.len() {
        indices[n] = ActorIndex(n as u16);
        n += 1;
    }
    indices
};

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut DECODER: RecordDecoder = RecordDecoder::new();
    static mut TABLE: FixedChosen<64> = FixedChosen::new();

    let (decoder, table, now) = black_box((DECODER, TABLE, Instant::ZERO));
    keep(table.choose(black_box(&INDICES), Duration::from_secs(1)));
    table.follow();
    measure(|| {
        for mut piece in pieces(input()) {
            while let Some(part) = decoder.decode(&mut piece) {
                table.apply(&part, now);
            }
        }
        black_box(table.pose(63, now)).map_or(0, |_| table.stats().records)
    })
}
