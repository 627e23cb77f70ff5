//! Between `std::io` and a state machine.

use std::io::{self, Read, Write};

use super::connection::is_idle;
use crate::io::{Drain, Fill, Input};

/// Few enough bytes that they are still in the processor's cache when they are checked.
pub(crate) const READ_LEN: usize = 128 << 10;

/// Reads once from `reader` into a state machine. A time-out is no error, and nor is a
/// non-blocking socket that has nothing.
pub fn fill(machine: &mut impl Fill, reader: &mut impl Read) -> io::Result<Input> {
    match machine.fill_from(&mut Std(reader)) {
        Err(error) if is_idle(&error) => Ok(Input::Open),
        result => result,
    }
}

/// Writes what a state machine has pending, until it is all taken, or `writer` times out or would
/// block. It does not flush.
pub fn drain(machine: &mut impl Drain, writer: &mut impl Write) -> io::Result<()> {
    match machine.drain_to(&mut Std(writer)) {
        Err(error) if is_idle(&error) => Ok(()),
        result => result,
    }
}

struct Std<T>(T);

impl<T> embedded_io::ErrorType for Std<T> {
    type Error = io::Error;
}

impl<T: Read> embedded_io::Read for Std<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = buffer.len().min(READ_LEN);
        self.0.read(&mut buffer[..len])
    }
}

impl<T: Write> embedded_io::Write for Std<T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.0.write(bytes)? {
            0 if !bytes.is_empty() => Err(io::ErrorKind::WriteZero.into()),
            len => Ok(len),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
