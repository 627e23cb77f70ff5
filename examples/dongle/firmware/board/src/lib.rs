//! A clock and a UART, and all that differs between boards. A port is one file like `microbit.rs`,
//! and its memory map.

#![no_std]

pub mod clock;
#[cfg(feature = "microbit")]
mod microbit;
#[cfg(feature = "mps2-an386")]
mod mps2_an386;
pub mod uart;

use cortex_m::interrupt::InterruptNumber;

#[cfg(feature = "microbit")]
pub use microbit::*;
#[cfg(feature = "mps2-an386")]
pub use mps2_an386::*;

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
