//! A line's cells.

use std::ops::Range;

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Separator {
    Spaces,
    Byte(u8),
}

impl Separator {
    /// Where two fit a file alike, the first is taken.
    pub(super) const ALL: [Self; 5] =
        [Self::Byte(b';'), Self::Byte(b'\t'), Self::Byte(b','), Self::Byte(b'|'), Self::Spaces];

    pub(super) fn is_white(self) -> bool {
        matches!(self, Self::Spaces | Self::Byte(b'\t'))
    }
}

/// The cells of the latest line, trimmed, without the empty ones at its end.
pub(super) struct Cells {
    csv: Option<Box<Reader>>,
    bytes: Vec<u8>,
    cells: Vec<Range<usize>>,
    /// A quoted cell goes on in the next line.
    pub(super) has_open_quote: bool,
}

impl Cells {
    pub(super) fn new(separator: Separator) -> Self {
        let csv = match separator {
            Separator::Spaces => None,
            Separator::Byte(byte) => Some(ReaderBuilder::new().delimiter(byte).build().into()),
        };
        Self { csv, bytes: Vec::new(), cells: Vec::new(), has_open_quote: false }
    }

    pub(super) fn split(&mut self, line: &[u8]) -> &Self {
        self.cells.clear();
        self.bytes.clear();
        self.bytes.extend_from_slice(line);
        match &mut self.csv {
            None => split_at_spaces(line, &mut self.cells),
            Some(csv) => {
                self.has_open_quote = !split_csv(csv, line, &mut self.bytes, &mut self.cells)
            }
        }
        while !self.cells.is_empty() && self.get(self.len() - 1).is_empty() {
            self.cells.pop();
        }
        self
    }

    pub(super) fn is_by_spaces(&self) -> bool {
        self.csv.is_none()
    }

    pub(super) fn len(&self) -> usize {
        self.cells.len()
    }

    /// Empty beyond the last.
    #[inline]
    pub(super) fn get(&self, column: usize) -> &[u8] {
        self.cells.get(column).map_or(&[], |cell| self.bytes[cell.clone()].trim_ascii())
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.len()).map(|column| self.get(column))
    }
}

fn split_at_spaces(line: &[u8], cells: &mut Vec<Range<usize>>) {
    let mut start = 0;
    for end in memchr::memchr2_iter(b' ', b'\t', line).chain([line.len()]) {
        match line[start..end] {
            [] => {}
            [b'#', ..] if !cells.is_empty() => return,
            _ => cells.push(start..end),
        }
        start = end + 1;
    }
}

/// Says whether the record is whole. `unquoted` is as long as the line.
fn split_csv(
    csv: &mut Reader,
    line: &[u8],
    unquoted: &mut Vec<u8>,
    cells: &mut Vec<Range<usize>>,
) -> bool {
    unquoted.push(0);
    let (mut ends, mut start, mut len) = ([0; 16], 0, 0);
    for mut rest in [line, b"\n"] {
        while !rest.is_empty() {
            let (result, read, written, ended) =
                csv.read_record(rest, &mut unquoted[len..], &mut ends);
            (rest, len) = (&rest[read..], len + written);
            cells.extend(ends[..ended].iter().map(|&end| std::mem::replace(&mut start, end)..end));
            if result == ReadRecordResult::Record {
                return true;
            }
        }
    }
    csv.reset();
    false
}
