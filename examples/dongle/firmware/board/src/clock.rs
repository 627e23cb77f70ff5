//! The time, counted in the board's timer interrupts.

use core::cell::Cell;

use cortex_m::interrupt::{Mutex, free};
use usot_codec::time::Instant;

pub const TICK_MICROS: u32 = 10_000;

static MICROS: Mutex<Cell<u64>> = Mutex::new(Cell::new(0));

pub fn tick() {
    free(|cs| MICROS.borrow(cs).update(|micros| micros + u64::from(TICK_MICROS)));
}

pub fn now() -> Instant {
    Instant::from_micros(free(|cs| MICROS.borrow(cs).get()))
}
