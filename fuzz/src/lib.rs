//! What several fuzz targets share. The plain models that they drive are in `usot-testing`.

use std::io::{self, Read};

pub mod json;

/// Bytes that come at most so many at a time.
pub struct Pieces<'a>(pub &'a [u8], pub usize);

impl Read for Pieces<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = buffer.len().min(self.1);
        self.0.read(&mut buffer[..len])
    }
}
