//! A FreeD message of any pose. It is linked and never run.

#![no_std]
#![no_main]

use usot_codec::freed;
use usot_probes::{any, exit, keep};

#[cortex_m_rt::entry]
fn main() -> ! {
    keep(freed::encode(any(), any()));
    exit()
}
