//! Which column holds what, and in which units.

use super::axes::{Axes, quaternion_of};
use super::error::{ImportError, Setting, quoted};
use super::header::{Header, Role};
use super::number::{date, number};
use super::options::{
    AngleUnit, DecimalMark, ImportOptions, LengthUnit, QuaternionOrder, TimeUnit,
};
use super::shape::Shape;

const KITTI_WIDTH: usize = 12;
const TUM_WIDTH: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Tum,
    Euroc,
    Kitti,
    /// What `export` writes. It has no rows for an actor at rest.
    Ours,
    Table,
}

#[derive(Clone, Copy)]
pub(super) enum Rotation {
    None,
    /// The columns of x, y, z and w.
    Quaternion([usize; 4]),
    /// Those of roll, pitch and yaw, and their unit if anything says it.
    Angles([Option<usize>; 3], Option<AngleUnit>),
    /// KITTI's, around the position.
    Matrix,
}

pub(super) struct Layout {
    pub(super) format: Format,
    pub(super) mark: DecimalMark,
    pub(super) time: Option<(usize, TimeUnit)>,
    pub(super) frame: Option<usize>,
    pub(super) world_time: Option<usize>,
    /// The columns that tell actors apart, of which the first that is not empty counts.
    pub(super) keys: Vec<usize>,
    pub(super) label: Option<usize>,
    pub(super) position: [Option<usize>; 3],
    pub(super) length_unit: LengthUnit,
    pub(super) rotation: Rotation,
    pub(super) axes: Axes,
}

fn ambiguous<T>(setting: Setting, text: impl Into<String>) -> Result<T, ImportError> {
    Err(ImportError::Ambiguous(setting, text.into()))
}

impl Layout {
    pub(super) fn of(shape: &Shape, options: &ImportOptions) -> Result<Self, ImportError> {
        let mut layout = match &shape.header {
            Some((header, _)) => Self::named(header, shape, options)?,
            None => Self::bare(shape, options)?,
        };
        layout.axes = options.axes.unwrap_or(layout.axes);
        Ok(layout)
    }

    fn plain(format: Format, mark: DecimalMark, options: &ImportOptions) -> Self {
        Self {
            format,
            mark,
            time: None,
            frame: None,
            world_time: None,
            keys: Vec::new(),
            label: None,
            position: [1, 2, 3].map(Some),
            length_unit: options.length_unit.unwrap_or(LengthUnit::Metres),
            rotation: Rotation::None,
            axes: Axes::ROS,
        }
    }

    fn bare(shape: &Shape, options: &ImportOptions) -> Result<Self, ImportError> {
        let all = Vec::from_iter(0..shape.width.min(KITTI_WIDTH));
        let mark = options.decimal_mark.map_or_else(|| shape.decimal_mark(&all), Ok)?;
        let numbers = |row: &[Vec<u8>]| -> Option<Vec<f64>> {
            row.iter().take(KITTI_WIDTH).map(|cell| number(cell, mark)).collect()
        };
        let rows = shape.rows.iter().filter(|row| row.len() == shape.width);
        let rows: Vec<_> = rows.filter_map(|row| numbers(row)).collect();
        let is_matrix = |row: &&Vec<f64>| {
            quaternion_of([0, 4, 8].map(|at| [row[at], row[at + 1], row[at + 2]])).is_some()
        };
        if shape.width == KITTI_WIDTH && 2 * rows.iter().filter(is_matrix).count() > rows.len() {
            let (position, rotation) = ([3, 7, 11].map(Some), Rotation::Matrix);
            let plain = Self::plain(Format::Kitti, mark, options);
            return Ok(Self { position, rotation, axes: Axes::KITTI, ..plain });
        }
        if shape.width < TUM_WIDTH || rows.is_empty() {
            return Err(ImportError::Unusable(format!(
                "its rows of {} cells are not TUM, EuRoC or KITTI, and no header names an x and a y; \
                 begin it with a line such as time,name,x,y,z,qx,qy,qz,qw",
                shape.width
            )));
        }
        let unit = options.time_unit.map_or_else(|| time_unit(shape.column(0), mark), Ok)?;
        let is_at_rest_if_w_is_first = rows[0][1..TUM_WIDTH] == [0., 0., 0., 1., 0., 0., 0.];
        let (format, order) = match (options.quaternion_order, unit, shape.separator.is_white()) {
            (Some(order), ..) => (Format::Table, order),
            (None, TimeUnit::Seconds, true) if is_at_rest_if_w_is_first => {
                let text =
                    "it looks like TUM, but begins with the quaternion 1 0 0 0 as if w came first";
                return ambiguous(Setting::QuaternionOrder, text);
            }
            (None, TimeUnit::Seconds, true) => (Format::Tum, QuaternionOrder::Xyzw),
            (None, TimeUnit::Nanoseconds, false) => (Format::Euroc, QuaternionOrder::Wxyz),
            _ => {
                let text = "it is neither TUM (seconds, spaces, w last) nor EuRoC (nanoseconds, \
                            commas, w first), and no header says where the quaternion's w is";
                return ambiguous(Setting::QuaternionOrder, text);
            }
        };
        let (time, rotation) = (Some((0, unit)), in_order([4, 5, 6, 7], order));
        Ok(Self { time, rotation, ..Self::plain(format, mark, options) })
    }

    fn named(header: &Header, shape: &Shape, options: &ImportOptions) -> Result<Self, ImportError> {
        let is_numeric = |column: &usize| {
            !matches!(header.0[*column].role, None | Some(Role::Name | Role::Id | Role::FrameId))
        };
        let numeric: Vec<_> = (0..header.0.len()).filter(is_numeric).collect();
        let mark = options.decimal_mark.map_or_else(|| shape.decimal_mark(&numeric), Ok)?;
        let [x, y, z] = [0, 1, 2].map(|axis| only(header, Role::Position(axis)));
        let mut layout = Self {
            position: [x?, y?, z?],
            frame: header.column(Role::Frame),
            rotation: rotation(header, options)?,
            ..Self::plain(Format::Table, mark, options)
        };
        let stated_length = match options.length_unit {
            None => unit(header, &layout.position, LengthUnit::from_word, Setting::LengthUnit)?,
            given => given,
        };
        layout.length_unit = stated_length.unwrap_or(LengthUnit::Metres);
        if let Some(column) = header.column(Role::Time) {
            let is_dated = shape.column(column).any(|cell| date(cell).is_some());
            let stated = match options.time_unit {
                None if is_dated => Some(TimeUnit::Seconds),
                None => unit(header, &[Some(column)], TimeUnit::from_word, Setting::TimeUnit)?,
                given => given,
            };
            let unit = stated.map_or_else(|| time_unit(shape.column(column), mark), Ok)?;
            layout.time = Some((column, unit));
        }
        layout.find_actors(header, shape);
        let has = |text| header.0.iter().any(|heading| heading.text == text);
        let is_unreal = ["x_cm", "y_cm", "z_cm", "roll_deg", "pitch_deg", "yaw_deg"].map(has);
        layout.axes = match (layout.format, layout.rotation) {
            _ if is_unreal == [true; 6] => Axes::UNREAL,
            (Format::Ours, Rotation::Angles(..)) => Axes::UNREAL,
            (Format::Ours, _) if header.column(Role::FrameId).is_none() => Axes::NEUTRAL,
            _ => Axes::ROS,
        };
        Ok(layout)
    }

    fn find_actors(&mut self, header: &Header, shape: &Shape) {
        let id = header.column(Role::FrameId).or(header.column(Role::Id));
        let (name, index) = (header.column(Role::Name), header.column(Role::Index));
        self.world_time = header.column(Role::WorldTime);
        if self.world_time.and(self.time).and(id).and(name).is_some() {
            self.format = Format::Ours;
            (self.keys, self.label) = ([id, name, index].into_iter().flatten().collect(), name);
            return;
        }
        let is_all_distinct = |column: usize| {
            let cells: std::collections::HashSet<_> = shape.column(column).collect();
            cells.len() == shape.rows.len()
        };
        let time = self.time.map(|(column, _)| column).or(self.frame);
        let counts_rows = |id: &usize| {
            shape.rows.len() > 1 && is_all_distinct(*id) && time.is_none_or(is_all_distinct)
        };
        let id = id.filter(|id| !counts_rows(id));
        (self.keys, self.label) = ([id, name].into_iter().flatten().collect(), name);
    }
}

fn in_order([a, b, c, d]: [usize; 4], order: QuaternionOrder) -> Rotation {
    Rotation::Quaternion(match order {
        QuaternionOrder::Xyzw => [a, b, c, d],
        QuaternionOrder::Wxyz => [b, c, d, a],
    })
}

fn only(header: &Header, role: Role) -> Result<Option<usize>, ImportError> {
    match header.columns(role).collect::<Vec<_>>()[..] {
        [first, second, ..] => {
            let [first, second] = [first, second].map(|at| quoted(header.0[at].text.as_bytes()));
            let text = format!("the columns {first} and {second} mean the same; rename one");
            Err(ImportError::Unusable(text))
        }
        ref found => Ok(found.first().copied()),
    }
}

fn rotation(header: &Header, options: &ImportOptions) -> Result<Rotation, ImportError> {
    let [x, y, z, w] = [0, 1, 2, 3].map(|part| only(header, Role::Quaternion(part)));
    let named: Vec<_> = [x?, y?, z?, w?].into_iter().flatten().collect();
    let numbered: Vec<_> = header.columns(Role::Numbered).collect();
    let [roll, pitch, yaw] = [0, 1, 2].map(|angle| only(header, Role::Angle(angle)));
    let angles = [roll?, pitch?, yaw?];
    match (&named[..], &numbered[..], options.quaternion_order) {
        (&[x, y, z, w], _, None) => Ok(Rotation::Quaternion([x, y, z, w])),
        (&[a, b, c, d], _, Some(order)) | (_, &[a, b, c, d], Some(order)) => {
            let mut columns = [a, b, c, d];
            columns.sort_unstable();
            Ok(in_order(columns, order))
        }
        _ if angles != [None; 3] => Ok(Rotation::Angles(
            angles,
            match options.angle_unit {
                None => unit(header, &angles, AngleUnit::from_word, Setting::AngleUnit)?,
                given => given,
            },
        )),
        (_, [_, _, _, _], None) => {
            ambiguous(Setting::QuaternionOrder, "the header does not say which part of the quaternion is w")
        }
        ([], [], _) => Ok(Rotation::None),
        _ => Err(ImportError::Unusable(
            "the header names only a part of a rotation; call its columns qx, qy, qz and qw, or roll, pitch and yaw"
                .into(),
        )),
    }
}

/// The one unit that these headings state, if any does.
fn unit<U: PartialEq>(
    header: &Header,
    columns: &[Option<usize>],
    from_word: fn(&str) -> Option<U>,
    setting: Setting,
) -> Result<Option<U>, ImportError> {
    let mut found = None;
    for heading in columns.iter().flatten().map(|&column| &header.0[column]) {
        let Some(unit) = heading.unit.as_deref().map(from_word) else { continue };
        let name = quoted(heading.text.as_bytes());
        if unit.is_none() {
            return ambiguous(setting, format!("the unit of {name} is not known"));
        }
        if found.is_some() && found != unit {
            let text = format!("{name} has another unit than the column before; convert one");
            return Err(ImportError::Unusable(text));
        }
        found = unit;
    }
    Ok(found)
}

/// The unit of times that have none stated: seconds, or that in which they are dates of our day.
pub(super) fn time_unit<'a>(
    cells: impl Iterator<Item = &'a [u8]>,
    mark: DecimalMark,
) -> Result<TimeUnit, ImportError> {
    const OUR_DAY: std::ops::Range<f64> = 1e9..4e9;
    const LONGEST_STEP_SECONDS: f64 = 60.0;
    /// Whole numbers this far apart are more likely to count something shorter than seconds.
    const SUSPECT_STEP: f64 = 10.0;

    let mut times: Vec<_> = cells.filter_map(|cell| number(cell, mark)).collect();
    times.retain(|time| time.is_finite());
    let steps = times.windows(2).map(|pair| pair[1] - pair[0]).filter(|step| *step > 0.0);
    let (step, time) = (median(steps.collect()), median(times.clone()));
    let is_whole = times.iter().all(|time| time.fract() == 0.0);
    if time.abs() < OUR_DAY.end && !(is_whole && step >= SUSPECT_STEP) {
        return Ok(TimeUnit::Seconds);
    }
    let is_date = |unit: &TimeUnit| {
        let seconds = 10f64.powi(unit.size() as i32 - 9);
        OUR_DAY.contains(&(time * seconds)) && step * seconds <= LONGEST_STEP_SECONDS
    };
    let units = [TimeUnit::Seconds, TimeUnit::Milliseconds, TimeUnit::Microseconds];
    match units.into_iter().find(is_date) {
        Some(unit) => Ok(unit),
        None if time >= OUR_DAY.start * 1e8 => Ok(TimeUnit::Nanoseconds),
        None => {
            ambiguous(Setting::TimeUnit, format!("nothing says the unit of times such as {time}"))
        }
    }
}

/// The lower one, or zero.
pub(super) fn median(mut numbers: Vec<f64>) -> f64 {
    numbers.sort_by(f64::total_cmp);
    numbers.get(numbers.len().saturating_sub(1) / 2).copied().unwrap_or(0.0)
}
