//! Reads USOT from a UART, follows a few actors, and sends them on. Either side may be packed.
//! It has no allocator.

#![no_std]
#![no_main]

mod board;
mod choice;
mod clock;
mod dongle;
mod forward;
mod input;
mod uart;

use core::time::Duration;

use defmt_semihosting as _;

use dongle::Dongle;
use forward::Forwarder;
use input::Input;

const LOG_PERIOD: Duration = Duration::from_secs(1);

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut INPUT: Input = Input::new();
    static mut FORWARDER: Forwarder = Forwarder::new();

    let indices: [_; board::ACTORS] = core::array::from_fn(choice::index);
    defmt::unwrap!(FORWARDER.follow(&indices));
    let mut dongle = Dongle::new(INPUT, FORWARDER);
    board::start(defmt::unwrap!(cortex_m::Peripherals::take()).SYST);
    let mut uart = uart::Uart::new();
    defmt::info!(
        "packed_input={} packed_output={} refresh={}",
        u8::from(cfg!(feature = "packed-input")),
        u8::from(cfg!(feature = "packed-output")),
        choice::REFRESH_PACKETS,
    );
    defmt::info!("following {}", indices.map(|index| index.0));

    let (mut logged_bytes, mut next_log) = (0, clock::now());
    loop {
        let now = clock::now();
        let Ok(()) = dongle.poll(&mut uart, now);
        if now >= next_log && dongle.bytes_read() != logged_bytes {
            dongle.log_counters(unused_ram());
            (logged_bytes, next_log) = (dongle.bytes_read(), now + LOG_PERIOD);
        }
        if !dongle.has_output() {
            uart.wait();
        }
    }
}

/// The bytes between the statics and the deepest that the stack has been.
fn unused_ram() -> usize {
    unsafe extern "C" {
        static _stack_end: u32;
    }
    let bottom = &raw const _stack_end;
    // SAFETY: the words are RAM, and the search ends at this function's own frame at the latest.
    let is_painted = |&n: &usize| unsafe { bottom.wrapping_add(n).read_volatile() } == cortex_m_rt::STACK_PAINT_VALUE;
    (0..).take_while(is_painted).count() * size_of::<u32>()
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    defmt::error!("panicked");
    cortex_m::asm::udf()
}
