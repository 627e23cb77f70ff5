//! A file's lines, however they end.

use std::io::{self, BufRead, Read};

use crate::text::as_utf8;

pub(super) const MAX_LINE_LEN: usize = 64 << 10;

#[derive(Clone, Default)]
pub(super) struct Line {
    pub(super) number: u64,
    pub(super) text: Vec<u8>,
}

impl Line {
    pub(super) fn is_comment(&self) -> bool {
        self.text.trim_ascii_start().starts_with(b"#")
    }

    /// A spreadsheet saves an empty row as its separators.
    fn is_blank(&self) -> bool {
        self.text.iter().all(|byte| b" \t,;\"\x1A".contains(byte))
    }
}

pub(super) struct Lines<'a> {
    input: Box<dyn BufRead + 'a>,
    count: u64,
    follows_return: bool,
}

impl<'a> Lines<'a> {
    pub(super) fn new(input: impl Read + 'a) -> Self {
        Self { input: Box::new(as_utf8(input)), count: 0, follows_return: false }
    }

    /// Reads the next line that is not blank, and says whether there was one.
    pub(super) fn read(&mut self, line: &mut Line) -> io::Result<bool> {
        while self.read_any(&mut line.text)? {
            line.number = self.count;
            if !line.is_blank() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn read_any(&mut self, text: &mut Vec<u8>) -> io::Result<bool> {
        text.clear();
        self.count += 1;
        loop {
            let bytes = self.input.fill_buf()?;
            if std::mem::take(&mut self.follows_return) && bytes.starts_with(b"\n") {
                self.input.consume(1);
                continue;
            }
            let (len, end) = (bytes.len(), memchr::memchr2(b'\n', b'\r', bytes));
            text.extend_from_slice(&bytes[..end.unwrap_or(len)]);
            if text.len() > MAX_LINE_LEN {
                let (line, limit) = (self.count, MAX_LINE_LEN >> 10);
                let message = format!("line {line} is longer than the limit of {limit} KiB");
                return Err(io::Error::new(io::ErrorKind::InvalidData, message));
            }
            self.follows_return = end.is_some_and(|end| bytes[end] == b'\r');
            self.input.consume(end.map_or(len, |end| end + 1));
            if end.is_some() || len == 0 {
                return Ok(end.is_some() || !text.is_empty());
            }
        }
    }
}
