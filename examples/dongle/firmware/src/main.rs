//! Reads USOT from a UART, follows a few actors, and sends them on. Either side may be packed.
//! It has no allocator.

#![no_std]
#![no_main]

mod choice;
mod forward;
mod log;

use defmt_semihosting as _;
use usot_board::{self as board, clock, uart};
use usot_codec::pose::{FixedReceiver, Target};

use choice::{ACTORS, PATIENCE, Wire};
use forward::Forwarder;

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut RECEIVER: FixedReceiver<Wire, ACTORS> = FixedReceiver::new(Wire::new());
    static mut FORWARDER: Forwarder = Forwarder::new();

    let actors = (0..ACTORS).map(|n| Target::StableIndex(choice::index(n)));
    defmt::unwrap!(RECEIVER.choose(actors, PATIENCE));
    FORWARDER.start();
    board::start(defmt::unwrap!(cortex_m::Peripherals::take()).SYST);
    let (mut uart, mut log) = (uart::Uart::open(), log::Log::start());
    loop {
        let (byte, now) = (uart.receive(), clock::now());
        RECEIVER.receive(byte.as_slice(), now);
        FORWARDER.update(RECEIVER, now);
        let is_sending = uart.send(FORWARDER.output());
        log.count(byte.is_some(), RECEIVER.stats(), now);
        if !is_sending {
            uart.wait();
        }
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    defmt::error!("panicked");
    cortex_m::asm::udf()
}
