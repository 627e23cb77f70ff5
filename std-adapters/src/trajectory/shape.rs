//! How a file's text is laid out, as its first lines show.

use std::cmp::Reverse;

use super::cells::{Cells, Separator};
use super::error::{ImportError, Setting, quoted};
use super::header::{Header, Role};
use super::lines::Line;
use super::number::{is_number, number};
use super::options::DecimalMark;

/// A line with fewer numbers is no row of poses.
const LEAST_NUMBERS: usize = 2;

pub(super) struct Shape {
    pub(super) separator: Separator,
    /// With its line.
    pub(super) header: Option<(Header, Line)>,
    /// How many lines come before the rows.
    pub(super) preamble: usize,
    /// How many cells most rows have.
    pub(super) width: usize,
    /// The cells of the first rows.
    pub(super) rows: Vec<Vec<Vec<u8>>>,
}

impl Shape {
    pub(super) fn of(lines: &[Line]) -> Result<Self, ImportError> {
        let unusable = |text: &str| Err(ImportError::Unusable(text.into()));
        if lines.is_empty() {
            return unusable("it is empty");
        }
        if lines.iter().take(2).any(|line| line.text.contains(&0)) {
            return unusable("it is not text, in UTF-8 or in UTF-16 with a byte-order mark");
        }
        let candidates = Separator::ALL.map(|separator| Self::with(separator, lines));
        let best = candidates.into_iter().min_by_key(|shape| Reverse(shape.fit()));
        match best.filter(|shape| !shape.rows.is_empty()) {
            Some(shape) => Ok(shape),
            None => unusable("it has no rows of numbers"),
        }
    }

    fn with(separator: Separator, lines: &[Line]) -> Self {
        let (mut cells, mut first, mut rows) = (Cells::new(separator), None, Vec::new());
        let (mut header, mut is_among_rows) = (None, false);
        for (at, line) in lines.iter().enumerate().filter(|(_, line)| !line.is_comment()) {
            let numbers = cells.split(&line.text).iter().filter(|cell| is_number(cell)).count();
            if numbers >= LEAST_NUMBERS {
                first.get_or_insert(at);
                rows.push(cells.iter().map(<[u8]>::to_vec).collect::<Vec<_>>());
                // A title can have numbers in it too.
                is_among_rows |= numbers == cells.len();
            } else if header.is_none() && !is_among_rows && cells.len() > 1 {
                header = Header::parse(&line.text, &mut cells).zip(Some(at));
                rows.retain(|_| header.is_none());
            }
        }
        let mut widths: Vec<_> = rows.iter().map(Vec::len).collect();
        widths.sort_unstable();
        let usual = widths.chunk_by(|a, b| a == b).max_by_key(|run| run.len());
        let width = usual.map_or(0, |run| run[0]);
        let mut header = header.or_else(|| {
            let comments = lines[..first?].iter().enumerate().filter(|(_, line)| line.is_comment());
            let mut ways = Separator::ALL.map(Cells::new);
            comments.rev().find_map(|(at, line)| Some((in_comment(line, width, &mut ways)?, at)))
        });
        let begins_like_a_row =
            |line: &Line| line.text.trim_ascii_start().first().is_some_and(u8::is_ascii_digit);
        let preamble = match &mut header {
            Some((header, at)) => {
                let below = lines.get(*at + 1).filter(|line| !line.is_comment());
                let has_units = below.is_some_and(|it| header.take_units(cells.split(&it.text)));
                *at + 1 + usize::from(has_units)
            }
            None => {
                lines.iter().position(begins_like_a_row).into_iter().chain(first).min().unwrap_or(0)
            }
        };
        let header = header.map(|(header, at)| (header, lines[at].clone()));
        Self { separator, header, preamble, width, rows }
    }

    /// A wrong separator finds no header, and leaves cells that are no numbers.
    fn fit(&self) -> i64 {
        let weight = |cell: &Vec<u8>| if is_number(cell) { 1 } else { -2 };
        match &self.header {
            _ if self.rows.is_empty() => i64::MIN,
            Some((_, line)) if !line.is_comment() => i64::MAX,
            _ => self.rows.iter().flatten().map(weight).sum(),
        }
    }

    pub(super) fn column(&self, column: usize) -> impl Iterator<Item = &[u8]> + Clone {
        self.rows.iter().filter_map(move |row| row.get(column).map(Vec::as_slice))
    }

    /// The mark of most numbers in these columns.
    pub(super) fn decimal_mark(&self, columns: &[usize]) -> Result<DecimalMark, ImportError> {
        let cells = columns.iter().flat_map(|&column| self.column(column));
        let with = |byte, mark| {
            cells.clone().filter(move |cell| cell.contains(&byte) && number(cell, mark).is_some())
        };
        let mut commas = with(b',', DecimalMark::Comma);
        if commas.clone().count() <= with(b'.', DecimalMark::Point).count() {
            return Ok(DecimalMark::Point);
        }
        if !commas.clone().all(could_be_thousands) {
            return Ok(DecimalMark::Comma);
        }
        let example = quoted(commas.next().unwrap_or_default());
        let text = format!("the comma in {example} may be a decimal mark, or group thousands");
        Err(ImportError::Ambiguous(Setting::DecimalMark, text))
    }
}

/// A comment may be prose that speaks of x and y, so it must fit the rows. It need not share their
/// separator.
fn in_comment(line: &Line, width: usize, ways: &mut [Cells]) -> Option<Header> {
    let fits = |header: &Header| {
        let x = header.column(Role::Position(0));
        let is_orderly = x.map(|x| x + 1) == header.column(Role::Position(1));
        let before_x = &header.0[..x.unwrap_or(0)];
        header.0.len() == width && is_orderly
            || is_orderly && header.0.len() > width && before_x.iter().all(|it| it.role.is_some())
    };
    ways.iter_mut().find_map(|cells| Header::parse(&line.text, cells).filter(fits))
}

fn could_be_thousands(cell: &[u8]) -> bool {
    let digits = cell.strip_prefix(b"-").unwrap_or(cell);
    matches!(digits, [b'1'..=b'9', .., b',', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] if digits.len() <= 7)
}
