//! A file's lines as cells, read by the `csv` crate.

use std::io::{self, Read};

use csv::{ByteRecord, Reader, ReaderBuilder, Terminator};

/// Without a limit, a quote that is never closed would take the rest of the file into memory.
pub(super) const MAX_LINE_LEN: u64 = 1 << 20;
/// As a separator, it stands for any run of spaces and tabs.
pub(super) const SPACES: u8 = b' ';

/// One line's cells, without the empty ones at its end.
#[derive(Clone, Default)]
pub(super) struct Record {
    /// Counted from 1.
    pub(super) line: u64,
    pub(super) has_quotes: bool,
    pub(super) cells: ByteRecord,
}

impl Record {
    /// Trimmed, and empty beyond the last.
    pub(super) fn get(&self, column: usize) -> &[u8] {
        self.cells.get(column).unwrap_or_default().trim_ascii()
    }

    pub(super) fn len(&self) -> usize {
        self.cells.len()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.cells.iter().map(<[u8]>::trim_ascii)
    }

    pub(super) fn text(&self, column: usize) -> String {
        String::from_utf8_lossy(self.get(column)).into()
    }

    pub(super) fn is_comment(&self) -> bool {
        self.get(0).starts_with(b"#")
    }
}

pub(super) struct Records<'a> {
    reader: Reader<io::Take<Box<dyn Read + 'a>>>,
    fields: ByteRecord,
    separator: u8,
}

impl<'a> Records<'a> {
    /// Reads `head`, and then `rest`.
    pub(super) fn new(head: &[u8], rest: impl Read + 'a, separator: u8) -> Self {
        // `csv` counts lines exactly only if each ends in one byte, the last line too.
        let end: &[u8] = if head.contains(&b'\n') { b"\n" } else { b"\r" };
        let input: Box<dyn Read> = Box::new(io::Cursor::new(head.to_vec()).chain(rest).chain(end));
        let mut builder = ReaderBuilder::new();
        builder.delimiter(separator).terminator(Terminator::Any(end[0]));
        builder.quoting(separator != SPACES).has_headers(false).flexible(true);
        Self { reader: builder.from_reader(input.take(0)), fields: ByteRecord::new(), separator }
    }

    /// Reads the next line that is not blank, and says whether there was one.
    pub(super) fn read(&mut self, record: &mut Record) -> io::Result<bool> {
        record.cells.clear();
        // A spreadsheet saves an empty row as its separators, and DOS ends a file with 0x1A.
        while record.cells.as_slice().iter().all(|byte| b" \t\r,;\"\x1A".contains(byte)) {
            let start = self.reader.position().clone();
            self.reader.get_mut().set_limit(MAX_LINE_LEN);
            let is_read = self.reader.read_byte_record(&mut self.fields)?;
            if self.reader.get_ref().limit() == 0 {
                let text = format!("line {} is longer than the limit of 1 MiB", start.line());
                return Err(io::Error::other(text + ", or a quote in it is not closed"));
            } else if !is_read {
                return Ok(false);
            }
            let end = self.reader.position();
            record.line = end.record().max(end.line() - 1);
            // What was read, and is neither a cell, a separator nor the end of a line, was a quote.
            let line_ends = (end.line() - start.line()).max(1);
            let cells = (self.fields.as_slice().len() + self.fields.len() - 1) as u64;
            record.has_quotes = end.byte() - start.byte() > cells + line_ends;
            self.keep_cells(&mut record.cells);
        }
        Ok(true)
    }

    fn keep_cells(&mut self, cells: &mut ByteRecord) {
        let is_untidy = || {
            let has_odd_field = self.fields.iter().any(|field| matches!(field, [] | [b'#', ..]));
            has_odd_field || self.fields.as_slice().contains(&b'\t')
        };
        if self.separator == SPACES && is_untidy() {
            let words = self.fields.iter().flat_map(|field| field.split(|&byte| byte == b'\t'));
            let words = words.filter(|word| !word.is_empty()).enumerate();
            cells.clear();
            cells.extend(words.take_while(|(at, word)| *at == 0 || word[0] != b'#').map(|it| it.1));
        } else {
            std::mem::swap(cells, &mut self.fields);
        }
        let empty = cells.iter().rev().take_while(|cell| cell.trim_ascii().is_empty()).count();
        cells.truncate(cells.len() - empty);
    }
}
