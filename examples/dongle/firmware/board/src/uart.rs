//! The board's UART, with a queue that an interrupt fills.

use core::cell::RefCell;

use cortex_m::interrupt::{Mutex, free};
use cortex_m::peripheral::NVIC;
use heapless::Deque;
use usot_codec::io::Drain;

use crate::{RECEIVE_IRQ, can_send, receive, send};

/// 44 ms at 115,200 baud.
const QUEUE_LEN: usize = 512;

static RECEIVED: Mutex<RefCell<Deque<u8, QUEUE_LEN>>> = Mutex::new(RefCell::new(Deque::new()));

fn received<T>(act: impl FnOnce(&mut Deque<u8, QUEUE_LEN>) -> T) -> T {
    free(|cs| act(&mut RECEIVED.borrow(cs).borrow_mut()))
}

/// While the queue is full, bytes stay in the UART. What that then loses, the receiver sees as damage.
pub fn on_receive() {
    received(|queue| {
        while !queue.is_full() {
            let Some(byte) = receive() else { return };
            let _ = queue.push_back(byte);
        }
        NVIC::mask(RECEIVE_IRQ);
        NVIC::pend(RECEIVE_IRQ);
    });
}

pub struct Uart(());

impl Uart {
    pub fn open() -> Self {
        listen();
        Self(())
    }

    pub fn receive(&mut self) -> Option<u8> {
        let byte = received(Deque::pop_front);
        listen();
        byte
    }

    /// Sends what it can without waiting, and says whether that may have left some. An output that
    /// is slower than the input so gets fewer packets, with the latest poses.
    pub fn send(&mut self, mut output: impl Drain) -> bool {
        while can_send() {
            let Some(&byte) = output.pending().first() else { return false };
            send(byte);
            output.drained(1);
        }
        true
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
    unsafe { NVIC::unmask(RECEIVE_IRQ) };
}
