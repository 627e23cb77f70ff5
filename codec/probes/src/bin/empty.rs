//! The start-up code and the meter alone, whose size is taken off every other probe's.

#![no_std]
#![no_main]

#[cortex_m_rt::entry]
fn main() -> ! {
    usot_probes::measure(|| 1)
}
