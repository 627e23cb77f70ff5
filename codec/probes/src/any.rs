//! Values about which the optimiser can assume nothing, for probes that are linked and never run.

use core::hint::black_box;

use embedded_io::{ErrorKind, ErrorType};

/// Any value of its type.
pub fn any<T>() -> T {
    black_box(None).unwrap_or_else(|| crate::exit())
}

/// Keeps the code that computes `value`.
pub fn keep<T>(value: T) {
    black_box(value);
}

/// A transport that may give any answer, a length beyond the buffer included.
pub struct AnyPort;

impl ErrorType for AnyPort {
    type Error = ErrorKind;
}

impl embedded_io::Read for AnyPort {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        keep(buffer);
        any()
    }
}

impl embedded_io::Write for AnyPort {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        keep(bytes);
        any()
    }

    fn flush(&mut self) -> Result<(), ErrorKind> {
        any()
    }
}

impl embedded_io_async::Read for AnyPort {
    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        embedded_io::Read::read(self, buffer)
    }
}

impl embedded_io_async::Write for AnyPort {
    async fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        embedded_io::Write::write(self, bytes)
    }

    async fn flush(&mut self) -> Result<(), ErrorKind> {
        any()
    }
}
