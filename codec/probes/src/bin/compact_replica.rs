//! A `CompactReplica` of 64 records that commits a snapshot and a delta. An item is a record.

#![no_std]
#![no_main]

use core::hint::black_box;

use usot_codec::scene::{CompactReplica, RecordId, Tile};
use usot_probes::{input, keep, measure, pieces};

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut REPLICA: CompactReplica<64, 8, 8, 2, 512> = CompactReplica::new();

    let replica = black_box(REPLICA);
    measure(|| {
        for mut piece in pieces(input()) {
            while let Some(event) = replica.decode(&mut piece) {
                keep(event);
            }
        }
        let moved = replica
            .scene()
            .filter(|scene| scene.tile_of(RecordId::new(64)) == Some(Tile::default()));
        moved.map_or(0, |scene| scene.usage().records as u64)
    })
}
