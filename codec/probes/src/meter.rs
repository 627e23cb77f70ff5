//! Counting instructions and stack. Nothing here copies or divides, so the routines for that count
//! against the probe that needs them.

use core::hint::black_box;

use cortex_m::peripheral::{SYST, syst::SystClkSource};
use cortex_m_semihosting::{debug, hio};

const PAINT: u32 = 0xCCCC_CCCC;
const LONGEST: u32 = 0x00FF_FFFF;
const PIECE: usize = 64;

unsafe extern "C" {
    safe static INPUT_PLACE: [usize; 2];
    static mut _stack_end: u32;
}

/// The file that the probe's row in `codec/probes/budgets` names.
pub fn input() -> &'static [u8] {
    let [address, len] = INPUT_PLACE;
    // SAFETY: `.ci/measure` has loaded the file there, outside the image.
    unsafe { core::slice::from_raw_parts(address as *const u8, len) }
}

/// `input` as it arrives in an aligned buffer of 64 bytes. At an odd address, every record is
/// misaligned and most are split.
pub fn pieces(mut input: &[u8]) -> impl Iterator<Item = &[u8]> {
    core::iter::from_fn(move || {
        let len = input.len().min(PIECE - input.as_ptr().addr() % PIECE);
        input.split_off(..len).filter(|piece| !piece.is_empty())
    })
}

/// Runs `work`, which gives how many items it has handled, and reports what that took.
pub fn measure(mut work: impl FnMut() -> u64) -> ! {
    let mut nothing = || 0;
    let [_, idle, _] = run(&mut nothing);
    let [items, ticks, stack] = run(&mut work);
    if let Ok(mut out) = hio::hstdout() {
        for word in [items, ticks - idle, stack] {
            let _ = out.write_all(&word.to_le_bytes());
        }
    }
    exit()
}

#[inline(never)]
fn run(work: &mut dyn FnMut() -> u64) -> [u32; 3] {
    let work = black_box(work);
    // SAFETY: nothing else uses the timer.
    let mut timer = unsafe { cortex_m::Peripherals::steal() }.SYST;
    timer.set_clock_source(SystClkSource::Core);
    timer.set_reload(LONGEST);
    timer.clear_current();
    timer.enable_counter();

    let (bottom, top) = (&raw mut _stack_end, cortex_m::register::msp::read() as *mut u32);
    let mut word = top;
    while word > bottom {
        word = word.wrapping_sub(1);
        // SAFETY: the stack below its pointer is free, and no interrupt is enabled.
        unsafe { word.write_volatile(PAINT) };
    }
    let start = SYST::get_current();
    let items = work();
    let ticks = start - SYST::get_current();
    // SAFETY: as above.
    while word < top && unsafe { word.read_volatile() } == PAINT {
        word = word.wrapping_add(1);
    }
    // A count that has wrapped would pass for a low one.
    let items = if timer.has_wrapped() { 0 } else { items as u32 };
    [items, ticks, (top.addr() - word.addr()) as u32]
}

/// Ends QEMU.
pub fn exit() -> ! {
    loop {
        debug::exit(debug::EXIT_SUCCESS);
    }
}
