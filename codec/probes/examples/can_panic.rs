//! Must not link: it shows that the proof notices a single bounds check.

#![no_std]
#![no_main]

use usot_codec::stream::Packet;
use usot_probes::{any, exit, keep};

#[cortex_m_rt::entry]
fn main() -> ! {
    keep(any::<Packet<'_>>().records()[0]);
    exit()
}
