use std::collections::VecDeque;
use std::fmt;
use std::io::{self, Read};

use super::batch::{Batch, Parsed};
use super::error::{ImportError, quoted};
use super::layout::{Format, Layout, Rotation, time_unit};
use super::lines::{Line, Lines};
use super::number::{is_number, time};
use super::options::{DecimalMark, ImportOptions, TimeUnit};
use super::shape::Shape;

/// How many lines are looked at to recognise a file.
const SAMPLED_LINES: usize = 200;

/// Lines whose first ones have been read ahead.
struct Sampled<'a> {
    ahead: VecDeque<Line>,
    rest: Lines<'a>,
}

impl<'a> Sampled<'a> {
    fn new(input: impl Read + 'a) -> io::Result<Self> {
        let (mut rest, mut ahead, mut line) = (Lines::new(input), VecDeque::new(), Line::default());
        while ahead.len() < SAMPLED_LINES && rest.read(&mut line)? {
            ahead.push_back(line.clone());
        }
        Ok(Self { ahead, rest })
    }

    fn read(&mut self, line: &mut Line) -> io::Result<bool> {
        match self.ahead.pop_front() {
            Some(ahead) => *line = ahead,
            None => return self.rest.read(line),
        }
        Ok(true)
    }
}

/// A file of times, one on each line.
pub(super) struct Times<'a> {
    lines: Sampled<'a>,
    mark: DecimalMark,
    unit: TimeUnit,
}

impl Times<'_> {
    fn next(&mut self) -> Result<Option<i64>, ImportError> {
        let mut line = Line::default();
        while self.lines.read(&mut line)? {
            if !line.is_comment() {
                let problem = || {
                    let (number, text) = (line.number, quoted(&line.text));
                    ImportError::Unusable(format!(
                        "line {number} of its times, {text}, is not a time"
                    ))
                };
                return time(line.text.trim_ascii(), self.mark, self.unit)
                    .map(Some)
                    .ok_or_else(problem);
            }
        }
        Ok(None)
    }
}

/// A file of poses whose first lines have been recognised. It displays as what it is taken for.
///
/// ```
/// use usot_std::trajectory::{ImportOptions, Trajectory};
///
/// let csv = "Time (ms);Name;X;Y\n0;Cart;1,5;2\n";
/// let trajectory = Trajectory::open(csv.as_bytes(), &ImportOptions::default())?;
/// assert!(trajectory.has_names() && trajectory.has_times());
/// assert!(trajectory.to_string().contains("milliseconds; metres, right-handed"));
/// # Ok::<(), usot_std::trajectory::ImportError>(())
/// ```
pub struct Trajectory<'a> {
    lines: Sampled<'a>,
    shape: Shape,
    /// Those of the file's lines before its rows that are neither comments nor its header.
    titles: usize,
    pub(super) layout: Layout,
    pub(super) options: ImportOptions,
    pub(super) times: Option<Times<'a>>,
}

impl<'a> Trajectory<'a> {
    /// Reads the first lines of `input`, which needs no buffer of its own.
    pub fn open(input: impl Read + 'a, options: &ImportOptions) -> Result<Self, ImportError> {
        let mut lines = Sampled::new(input)?;
        let shape = Shape::of(lines.ahead.make_contiguous())?;
        let layout = Layout::of(&shape, options)?;
        let header = shape.header.as_ref().map(|(_, line)| line.number);
        let is_title = |line: &Line| !line.is_comment() && header.is_none_or(|it| line.number < it);
        let titles = lines.ahead.drain(..shape.preamble).filter(is_title).count();
        Ok(Self { lines, shape, titles, layout, options: *options, times: None })
    }

    /// Whether a column names the actors. Otherwise the file is one actor.
    pub fn has_names(&self) -> bool {
        !self.layout.keys.is_empty()
    }

    /// Whether a column has the times. Otherwise it needs a [rate](ImportOptions::rate), or
    /// [`set_times`](Self::set_times).
    pub fn has_times(&self) -> bool {
        self.layout.time.is_some()
    }

    /// Takes the time of each row from a line of `times`, as KITTI has them.
    pub fn set_times(&mut self, times: impl Read + 'a) -> Result<(), ImportError> {
        let mut lines = Sampled::new(times)?;
        let has_header = lines.ahead.front().is_some_and(|line| line.text[0].is_ascii_alphabetic());
        lines.ahead.drain(..usize::from(has_header));
        let cells =
            lines.ahead.iter().map(|line| line.text.trim_ascii()).filter(|cell| is_number(cell));
        let has_comma = cells.clone().any(|cell| cell.contains(&b','));
        let found = if has_comma { self.layout.mark } else { DecimalMark::Point };
        let unit = self.options.time_unit.map_or_else(|| time_unit(cells, found), Ok)?;
        self.times = Some(Times { lines, mark: found, unit });
        Ok(())
    }

    /// Gives `take` each row, and its time from the other file if there is one.
    pub(super) fn read(
        &mut self,
        mut take: impl FnMut(&Parsed, Option<i64>) -> Result<(), ImportError>,
    ) -> Result<(), ImportError> {
        let (mut batch, times) = (Batch::default(), &mut self.times);
        let mut next_time = || times.as_mut().map(Times::next).transpose();
        while batch.fill(|line| self.lines.read(line))? {
            for row in
                batch.parse(&self.shape, &self.layout).iter().filter(|it| it.values.is_some())
            {
                let too_few = || {
                    ImportError::Unusable(format!("its times end before line {}", row.line.number))
                };
                take(row, next_time()?.map(|time| time.ok_or_else(too_few)).transpose()?)?;
            }
        }
        match next_time()?.flatten() {
            Some(_) => Err(ImportError::Unusable("it has fewer rows than times".into())),
            None => Ok(()),
        }
    }

    fn fmt_times(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.times, self.layout.time, self.options.rate) {
            (Some(Times { unit, .. }), ..) => write!(f, "{} from another file", unit.word()),
            (_, Some((_, unit)), _) => f.write_str(unit.word()),
            (_, _, Some(rate)) => write!(f, "{rate} rows a second"),
            _ => f.write_str("no times"),
        }
    }

    fn fmt_unread(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const NAMED: usize = 6;
        let headings = self.shape.header.iter().flat_map(|(header, _)| &header.0);
        let unread =
            headings.take(self.shape.width).filter(|it| it.role.is_none() && !it.text.is_empty());
        for (count, heading) in unread.take(NAMED + 1).enumerate() {
            match count {
                0 => write!(f, "; not read: {}", quoted(heading.text.as_bytes()))?,
                NAMED => f.write_str(" and more")?,
                _ => write!(f, ", {}", quoted(heading.text.as_bytes()))?,
            }
        }
        match self.titles {
            0 => Ok(()),
            1 => f.write_str("; a line of text above the rows is passed over"),
            lines => write!(f, "; {lines} lines of text above the rows are passed over"),
        }
    }
}

impl fmt::Display for Trajectory<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Layout { format, length_unit, axes, rotation, position, mark, .. } = &self.layout;
        f.write_str(match format {
            Format::Tum => "TUM: ",
            Format::Euroc => "EuRoC: ",
            Format::Kitti => "KITTI: ",
            Format::Ours => "usot's CSV, in which an actor rests until its next row: ",
            Format::Table => "a table: ",
        })?;
        self.fmt_times(f)?;
        let hand = if axes.is_right_handed() { "right" } else { "left" };
        write!(f, "; {}, {hand}-handed, {axes}", length_unit.word())?;
        f.write_str(if position[2].is_none() { ", with z at 0; " } else { "; " })?;
        match rotation {
            Rotation::None => f.write_str("no rotation"),
            Rotation::Matrix => f.write_str("a rotation matrix"),
            Rotation::Quaternion([x, .., w]) if w < x => f.write_str("a quaternion with w first"),
            Rotation::Quaternion(_) => f.write_str("a quaternion with w last"),
            Rotation::Angles(columns, unit) => {
                write!(f, "roll, pitch and yaw in {}", unit.map_or("degrees", |unit| unit.word()))?;
                let angles = ["roll", "pitch", "yaw"].into_iter().zip(columns);
                let missing = Vec::from_iter(angles.filter(|it| it.1.is_none()).map(|it| it.0));
                if missing.is_empty() {
                    Ok(())
                } else {
                    write!(f, ", with {} at 0", missing.join(" and "))
                }
            }
        }?;
        f.write_str(if *mark == DecimalMark::Comma { "; decimal commas" } else { "" })?;
        self.fmt_unread(f)
    }
}

impl fmt::Debug for Trajectory<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Trajectory").field(&format_args!("{self}")).finish()
    }
}
