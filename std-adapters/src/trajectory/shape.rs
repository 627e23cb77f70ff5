//! How a file's text is laid out, as its first lines show.

use std::cmp::Reverse;
use std::io;

use itertools::Itertools;

use super::column::{Column, Role};
use super::error::{Result, unusable};
use super::header::Header;
use super::number::is_number;
use super::records::{Record, Records, SPACES};

/// How many lines are looked at to recognise a file.
const SAMPLED_LINES: usize = 200;
/// A line with fewer numbers is no row of poses.
const LEAST_NUMBERS: usize = 2;
/// Where two fit a file alike, the first is taken.
const SEPARATORS: [u8; 5] = [b';', b'\t', b',', b'|', SPACES];

pub(super) struct Shape {
    pub(super) separator: u8,
    /// With its line.
    pub(super) header: Option<(Header, Record)>,
    /// The lines above the header, or above the rows if there is none.
    pub(super) titles: Vec<Record>,
    /// How many lines come before the rows, with the header and its units.
    pub(super) preamble: usize,
    /// How many cells most rows have.
    pub(super) width: usize,
    /// The first rows.
    pub(super) rows: Vec<Record>,
}

/// The first lines that are not blank. One that is too long ends them, and is reported later.
pub(super) fn sample(head: &[u8], separator: u8) -> Vec<Record> {
    let mut records = Records::new(head, io::empty(), separator);
    let mut record = Record::default();
    let next = || records.read(&mut record).ok()?.then(|| record.clone());
    std::iter::from_fn(next).take(SAMPLED_LINES).collect()
}

impl Shape {
    pub(super) fn of(head: &[u8], columns: &[Column]) -> Result<Self> {
        let candidates = SEPARATORS.map(|separator| Self::with(separator, head, columns));
        match candidates.into_iter().min_by_key(|shape| Reverse(shape.fit())) {
            Some(shape) if !shape.rows.is_empty() => Ok(shape),
            _ if head.trim_ascii().is_empty() => unusable("it is empty"),
            _ => unusable("it has no rows of numbers"),
        }
    }

    fn with(separator: u8, head: &[u8], columns: &[Column]) -> Self {
        let lines = sample(head, separator);
        let numbers = |line: &Record| line.iter().filter(|cell| is_number(cell)).count();
        let is_row = |line: &Record| !line.is_comment() && numbers(line) >= LEAST_NUMBERS;
        // A title can have numbers in it too, but not only numbers.
        let early = lines.iter().take_while(|line| !is_row(line) || numbers(line) < line.len());
        let mut texts = early.enumerate().filter(|(_, line)| !line.is_comment() && !is_row(line));
        let mut header = texts.find_map(|(at, line)| {
            let header =
                Header::parse((0..line.len()).map(|it| line.text(it)), separator == SPACES);
            header.is_of_poses(columns).then_some((header, at))
        });
        let below = lines.iter().skip(header.as_ref().map_or(0, |(_, at)| *at));
        let rows = below.filter(|line| is_row(line)).cloned().collect_vec();
        let widths = rows.iter().map(Record::len).counts().into_iter();
        let (_, width) = widths.map(|(width, count)| (count, width)).max().unwrap_or_default();
        let has_time = |line: &Record| line.get(0).first().is_some_and(u8::is_ascii_digit);
        let mut preamble = lines.iter().position(|it| is_row(it) || has_time(it)).unwrap_or(0);
        let mut comments = (0..preamble).rev().filter(|&at| lines[at].is_comment());
        let commented = |at| Some((in_comment(&lines[at], separator, width, columns)?, at));
        header = header.or_else(|| comments.find_map(commented));
        let titles = lines[..header.as_ref().map_or(preamble, |(_, at)| *at)].to_vec();
        if let Some((header, at)) = &mut header {
            let has_units = lines.get(*at + 1).is_some_and(|line| header.take_units(line));
            preamble = *at + 1 + usize::from(has_units);
        }
        let header = header.map(|(header, at)| (header, lines[at].clone()));
        Self { separator, header, titles, preamble, width, rows }
    }

    /// A wrong separator finds no header, and leaves cells that are no numbers.
    fn fit(&self) -> i64 {
        let weight = |cell| if is_number(cell) { 1 } else { -2 };
        match &self.header {
            _ if self.rows.is_empty() => i64::MIN,
            Some((_, line)) if !line.is_comment() => i64::MAX,
            _ => self.rows.iter().flat_map(Record::iter).map(weight).sum(),
        }
    }

    pub(super) fn column(&self, column: usize) -> impl Iterator<Item = &[u8]> + Clone {
        self.rows.iter().map(move |row| row.get(column))
    }
}

/// A comment may be prose that speaks of x and y, so it must fit the rows. It need not share their
/// separator.
fn in_comment(line: &Record, separator: u8, width: usize, columns: &[Column]) -> Option<Header> {
    let text = (0..line.len()).map(|at| line.text(at)).join(&char::from(separator).to_string());
    let header = if text.contains([',', ';', '|']) {
        Header::parse(text.split([',', ';', '|']).map(|cell| cell.trim().into()), false)
    } else {
        Header::parse(text.split_whitespace().map(String::from), true)
    };
    let fits = header.0.len() == width || header.begins_with(&[Role::Time, Role::X, Role::Y]);
    (fits && header.is_of_poses(columns)).then_some(header)
}
