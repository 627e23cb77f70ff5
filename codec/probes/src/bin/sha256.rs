//! The share of a scene's flash that is its digest. It is linked and never run.

#![no_std]
#![no_main]

use sha2::{Digest, Sha256};
use usot_probes::{any, exit, keep};

#[cortex_m_rt::entry]
fn main() -> ! {
    keep(Sha256::new().chain_update(any::<&[u8]>()).chain_update(any::<&[u8]>()).finalize());
    exit()
}
