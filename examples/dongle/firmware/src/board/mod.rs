//! All that differs between boards. A port is one file like these two, and its memory map.

use cortex_m::interrupt::InterruptNumber;

#[cfg_attr(feature = "microbit", path = "microbit.rs")]
#[cfg_attr(feature = "mps2-an386", path = "mps2_an386.rs")]
mod selected;

pub use selected::*;

#[derive(Clone, Copy)]
pub struct Irq(pub u16);

// SAFETY: each number is its own interrupt.
unsafe impl InterruptNumber for Irq {
    fn number(self) -> u16 {
        self.0
    }
}

/// The address of a register that takes no part in memory safety.
struct Register(usize);

impl Register {
    fn read(&self) -> u32 {
        // SAFETY: only the board's file makes these, from its data sheet.
        unsafe { (self.0 as *const u32).read_volatile() }
    }

    fn write(&self, value: u32) {
        // SAFETY: as above.
        unsafe { (self.0 as *mut u32).write_volatile(value) }
    }
}
