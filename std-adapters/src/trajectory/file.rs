use std::fmt;
use std::io::{self, Read};

use super::column::Role;
use super::error::{ImportError, Result, quoted, unusable};
use super::known::REFUSED;
use super::layout::Layout;
use super::number::{time, time_unit};
use super::options::{DecimalMark, ImportOptions, TimeUnit};
use super::records::{MAX_LINE_LEN, Record, Records, SPACES};
use super::shape::{Shape, sample};
use super::survey::layout_of;
use crate::text::as_utf8;

/// The beginning of a text, by which to recognise it, and the rest.
fn head_of(input: impl Read) -> io::Result<(Vec<u8>, impl Read)> {
    let mut rest = as_utf8(input);
    let mut head = Vec::new();
    rest.by_ref().take(2 * MAX_LINE_LEN).read_to_end(&mut head)?;
    Ok((head, rest))
}

/// A file of poses whose first lines have been recognised. It displays as what it is taken for.
pub struct Trajectory<'a> {
    records: Records<'a>,
    shape: Shape,
    /// A file of times, one on each line.
    times: Option<(Records<'a>, DecimalMark, TimeUnit)>,
    pub(super) layout: Layout,
    pub(super) options: ImportOptions,
}

impl<'a> Trajectory<'a> {
    /// Reads the first lines of `input`, which needs no buffer of its own.
    pub fn open(input: impl Read + 'a, options: &ImportOptions) -> Result<Self, ImportError> {
        let (head, rest) = head_of(input)?;
        let refusal = REFUSED.iter().find(|(start, _)| head.starts_with(start));
        if let Some((_, why)) = refusal.filter(|_| options.columns.is_empty()) {
            return unusable(*why);
        }
        let shape = Shape::of(&head, &options.columns)?;
        let layout = layout_of(&shape, options)?;
        let mut records = Records::new(&head, rest, shape.separator);
        for _ in 0..shape.preamble {
            records.read(&mut Record::default())?;
        }
        Ok(Self { records, shape, times: None, layout, options: options.clone() })
    }

    /// Whether the file names its actors. Otherwise it is one actor.
    pub fn has_names(&self) -> bool {
        let body = &self.layout.bodies[0];
        body.has(Role::Name) || body.has(Role::Id) || !body.name.is_empty()
    }

    /// Whether its rows have times. Otherwise it needs a [rate](ImportOptions::rate), or
    /// [`set_times`](Self::set_times).
    pub fn has_times(&self) -> bool {
        self.layout.bodies[0].has(Role::Time) || self.times.is_some()
    }

    /// Takes the time of each row from a line of `times`, as KITTI has them.
    pub fn set_times(&mut self, times: impl Read + 'a) -> Result<(), ImportError> {
        // A date may have a space in it, and a number a comma.
        const SEPARATOR: u8 = b';';
        let (head, rest) = head_of(times)?;
        let lines = sample(&head, SEPARATOR);
        let has_comma = lines.iter().any(|line| !line.is_comment() && line.get(0).contains(&b','));
        let mark = if has_comma { self.layout.mark } else { DecimalMark::Point };
        let found = time_unit(lines.iter().map(|line| line.get(0)), mark, None);
        let unit = self.options.time_unit.map_or(found, Ok)?;
        let mut records = Records::new(&head, rest, SEPARATOR);
        if head.first().is_some_and(u8::is_ascii_alphabetic) {
            records.read(&mut Record::default())?;
        }
        self.times = Some((records, mark, unit));
        Ok(())
    }

    /// The next line of the file of times.
    fn next_time(&mut self) -> Result<Option<i64>> {
        let Some((records, mark, unit)) = &mut self.times else { return Ok(None) };
        let mut record = Record::default();
        while records.read(&mut record)? {
            let (line, cell) = (record.line, record.get(0));
            match time(cell, *mark, *unit) {
                _ if record.is_comment() => {}
                Some(time) if record.len() == 1 => return Ok(Some(time)),
                _ => return unusable(format!("line {line} of its times is {}", quoted(cell))),
            }
        }
        Ok(None)
    }

    /// Reads the next row, and gives its time from the other file if there is one. `None` is the end.
    pub(super) fn read(&mut self, record: &mut Record) -> Result<Option<Option<i64>>> {
        while self.records.read(record)? {
            if self.is_row(record) {
                let listed = self.next_time()?;
                if listed.is_none() && self.times.is_some() {
                    return unusable(format!("its times end before line {}", record.line));
                }
                return Ok(Some(listed));
            }
        }
        self.next_time()?.map_or(Ok(None), |_| unusable("it has fewer rows than times"))
    }

    fn is_row(&self, record: &Record) -> bool {
        // Files that were joined have their header again.
        let is_header = self.shape.header.as_ref().is_some_and(|it| it.1.cells == record.cells);
        // A name can begin like a comment, and so does a spreadsheet's error, such as #N/A.
        let is_error = record.len() == self.shape.width
            && matches!(record.get(0), [_, b'A'..=b'Z' | b'#', ..]);
        let body = &self.layout.bodies[0];
        let is_name = [Role::Name, Role::Id].map(|role| body.column(role)).contains(&Some(0))
            && Some(record.len()) > body.column(Role::Y);
        !is_header
            && (!record.is_comment() || self.shape.separator != SPACES && (is_error || is_name))
    }
}

impl fmt::Display for Trajectory<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let times = match (&self.times, self.options.rate) {
            (Some((.., unit)), _) => format!("{} from another file", unit.word()),
            _ if self.has_times() => self.layout.time_unit.word().into(),
            (_, Some(rate)) => format!("{rate} rows a second"),
            _ => "no times".into(),
        };
        write!(f, "{}: {times}; {}", self.layout.name, self.layout)?;
        match self.shape.titles.iter().rfind(|line| !line.is_comment()) {
            Some(last) => write!(f, "; no row is read before line {}", last.line + 1),
            None => Ok(()),
        }
    }
}

impl fmt::Debug for Trajectory<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Trajectory").field(&format_args!("{self}")).finish()
    }
}
