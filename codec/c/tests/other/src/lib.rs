//! It needs the compiler's routines for doubles and for division, and a panic handler.

#![no_std]

#[unsafe(no_mangle)]
extern "C" fn other_share(whole: f64, total: u64, parts: u64) -> f64 {
    whole * (total / parts) as f64
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
