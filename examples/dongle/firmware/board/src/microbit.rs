//! The BBC micro:bit, version 1: an nRF51822, which is a Cortex-M0 with 16 KiB of RAM.

use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use cortex_m::peripheral::{NVIC, SYST};

use crate::{Irq, Register, clock, uart};

pub const RECEIVE_IRQ: Irq = Irq(2);
const TIMER_IRQ: Irq = Irq(8);

const START_CRYSTAL: Register = Register(0x4000_0000);

const UART: usize = 0x4000_2000;
const STARTRX: Register = Register(UART);
const STARTTX: Register = Register(UART + 0x008);
const RXDRDY: Register = Register(UART + 0x108);
const TXDRDY: Register = Register(UART + 0x11C);
const UART_INTENSET: Register = Register(UART + 0x304);
const ENABLE: Register = Register(UART + 0x500);
const PSELTXD: Register = Register(UART + 0x50C);
const PSELRXD: Register = Register(UART + 0x514);
const RXD: Register = Register(UART + 0x518);
const TXD: Register = Register(UART + 0x51C);
const BAUDRATE: Register = Register(UART + 0x524);
const BAUD_115200: u32 = 0x01D7_E000;

const TIMER: usize = 0x4000_8000;
const START: Register = Register(TIMER);
const COMPARE: Register = Register(TIMER + 0x140);
const SHORTS: Register = Register(TIMER + 0x200);
const TIMER_INTENSET: Register = Register(TIMER + 0x304);
const PRESCALER: Register = Register(TIMER + 0x510);
const CC: Register = Register(TIMER + 0x540);

/// The UART says that it is ready only after a first byte.
static HAS_SENT: AtomicBool = AtomicBool::new(false);

/// The real chip has no SysTick, so the clock is its first timer.
pub fn start(_: SYST) {
    START_CRYSTAL.write(1);
    PSELTXD.write(24);
    PSELRXD.write(25);
    BAUDRATE.write(BAUD_115200);
    ENABLE.write(4);
    UART_INTENSET.write(1 << 2);
    STARTRX.write(1);
    STARTTX.write(1);

    // After the UART: QEMU notices that it can receive only when a timer is set.
    PRESCALER.write(4);
    CC.write(clock::TICK_MICROS);
    SHORTS.write(1);
    TIMER_INTENSET.write(1 << 16);
    START.write(1);
    // SAFETY: no critical section relies on the mask.
    unsafe { NVIC::unmask(TIMER_IRQ) };
}

pub fn receive() -> Option<u8> {
    (RXDRDY.read() != 0).then(|| {
        RXDRDY.write(0);
        RXD.read() as u8
    })
}

pub fn can_send() -> bool {
    !HAS_SENT.load(Relaxed) || TXDRDY.read() != 0
}

pub fn send(byte: u8) {
    HAS_SENT.store(true, Relaxed);
    TXDRDY.write(0);
    TXD.write(byte.into());
}

#[cortex_m_rt::exception]
unsafe fn DefaultHandler(irq: i16) {
    if irq == TIMER_IRQ.0 as i16 {
        COMPARE.write(0);
        clock::tick();
    } else {
        uart::on_receive();
    }
}
