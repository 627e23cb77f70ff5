//! A time-out for inputs that have none, such as standard input.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};

use super::connection::{TICK, retry};
use super::machine::READ_LEN;

/// Reads on a thread of its own, which ends at its first read after the pump is dropped.
pub(super) struct Pump {
    chunks: Receiver<io::Result<Vec<u8>>>,
    unread: VecDeque<u8>,
}

impl Pump {
    pub(super) fn new(mut input: Box<dyn Read + Send>) -> Self {
        let (sender, chunks) = sync_channel(2);
        std::thread::spawn(move || {
            let mut buffer = vec![0; READ_LEN];
            loop {
                let chunk =
                    retry(None, || input.read(&mut buffer)).map(|len| buffer[..len].to_vec());
                let is_last = !chunk.as_ref().is_ok_and(|chunk| !chunk.is_empty());
                if sender.send(chunk).is_err() || is_last {
                    break;
                }
            }
        });
        Self { chunks, unread: VecDeque::new() }
    }
}

impl Read for Pump {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.is_empty() {
            match self.chunks.recv_timeout(TICK) {
                Ok(chunk) => self.unread = chunk?.into(),
                Err(RecvTimeoutError::Timeout) => return Err(ErrorKind::WouldBlock.into()),
                Err(RecvTimeoutError::Disconnected) => {}
            }
        }
        self.unread.read(buffer)
    }
}
