//! The board's UART as `embedded-io`, with a queue that an interrupt fills.

use core::cell::RefCell;
use core::convert::Infallible;

use cortex_m::interrupt::{Mutex, free};
use cortex_m::peripheral::NVIC;
use embedded_io::{ErrorType, Read, ReadReady, Write, WriteReady};
use heapless::Deque;

use crate::board;

/// 44 ms at 115,200 baud.
const QUEUE_LEN: usize = 512;

static RECEIVED: Mutex<RefCell<Deque<u8, QUEUE_LEN>>> = Mutex::new(RefCell::new(Deque::new()));

fn received<T>(act: impl FnOnce(&mut Deque<u8, QUEUE_LEN>) -> T) -> T {
    free(|cs| act(&mut RECEIVED.borrow(cs).borrow_mut()))
}

/// While the queue is full, bytes stay in the UART. What that then loses, the decoder sees as damage.
pub fn on_receive() {
    received(|queue| {
        while !queue.is_full() {
            let Some(byte) = board::receive() else { return };
            let _ = queue.push_back(byte);
        }
        NVIC::mask(board::RECEIVE_IRQ);
        NVIC::pend(board::RECEIVE_IRQ);
    });
}

pub struct Uart(());

impl Uart {
    pub fn new() -> Self {
        listen();
        Self(())
    }

    /// Sleeps until the next interrupt, unless a byte is waiting.
    pub fn wait(&self) {
        received(|queue| {
            if queue.is_empty() {
                cortex_m::asm::wfi();
            }
        });
    }
}

fn listen() {
    // SAFETY: no critical section relies on the mask.
    unsafe { NVIC::unmask(board::RECEIVE_IRQ) };
}

impl ErrorType for Uart {
    type Error = Infallible;
}

impl ReadReady for Uart {
    fn read_ready(&mut self) -> Result<bool, Infallible> {
        Ok(received(|queue| !queue.is_empty()))
    }
}

impl Read for Uart {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Infallible> {
        while !buffer.is_empty() && !self.read_ready()? {
            self.wait();
        }
        let bytes = core::iter::from_fn(|| received(Deque::pop_front));
        let len = buffer.iter_mut().zip(bytes).map(|(slot, byte)| *slot = byte).count();
        listen();
        Ok(len)
    }
}

impl WriteReady for Uart {
    fn write_ready(&mut self) -> Result<bool, Infallible> {
        Ok(board::can_send())
    }
}

impl Write for Uart {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, Infallible> {
        let Some(&byte) = bytes.first() else { return Ok(0) };
        self.flush()?;
        board::send(byte);
        Ok(1)
    }

    fn flush(&mut self) -> Result<(), Infallible> {
        while !board::can_send() {}
        Ok(())
    }
}
