//! What every probe in `src/bin` shares. `.ci/measure` links each, and runs it under QEMU.
//!
//! A probe links only if no panic is reachable from it.

#![no_std]

mod any;
mod follow;
mod meter;

pub use any::{AnyPort, any, keep};
pub use follow::{
    BEACON_PACE, KEY, LINK_PACE, SECOND_SAMPLE, USOT_PACE, drain, follow, name, send, smooth,
    write_input,
};
pub use meter::{exit, input, measure, pieces};

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        /// Defined nowhere.
        safe fn a_panic_is_reachable() -> !;
    }
    a_panic_is_reachable()
}
