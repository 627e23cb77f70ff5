//! Arm's MPS2 with the AN386 image: a Cortex-M4F at 25 MHz.

use cortex_m::peripheral::{SYST, syst::SystClkSource};

use crate::{Irq, Register, clock, uart};

pub const RECEIVE_IRQ: Irq = Irq(0);
const MEGAHERTZ: u32 = 25;

const UART: usize = 0x4000_4000;
const DATA: Register = Register(UART);
const STATE: Register = Register(UART + 0x04);
const CTRL: Register = Register(UART + 0x08);
const INTCLEAR: Register = Register(UART + 0x0C);
const BAUDDIV: Register = Register(UART + 0x10);
const TX: u32 = 1;
const RX: u32 = 2;
const RX_INTERRUPT: u32 = 8;

pub fn start(mut timer: SYST) {
    BAUDDIV.write(MEGAHERTZ * 1_000_000 / 115_200);
    CTRL.write(TX | RX | RX_INTERRUPT);

    // After the UART: QEMU notices that it can receive only when a timer is set.
    timer.set_clock_source(SystClkSource::Core);
    timer.set_reload(MEGAHERTZ * clock::TICK_MICROS - 1);
    timer.clear_current();
    timer.enable_interrupt();
    timer.enable_counter();
}

pub fn receive() -> Option<u8> {
    INTCLEAR.write(RX);
    (STATE.read() & RX != 0).then(|| DATA.read() as u8)
}

pub fn can_send() -> bool {
    STATE.read() & TX == 0
}

pub fn send(byte: u8) {
    DATA.write(byte.into());
}

#[cortex_m_rt::exception]
fn SysTick() {
    clock::tick();
}

#[cortex_m_rt::exception]
unsafe fn DefaultHandler(_irq: i16) {
    uart::on_receive();
}
