//! The values in one row's cells.

use usot_alloc::stream::Pose;

use super::axes::quaternion_of;
use super::cells::Cells;
use super::error::quoted;
use super::layout::{Layout, Rotation};
use super::number::{number, time};
use super::options::AngleUnit;
use super::shape::Shape;

/// Far beyond any place or angle, and within what a packet always takes.
const LARGEST: f64 = 1e15;
const LARGEST_ANGLE: f64 = 1e6;
/// Nearer to zero than this, in centimetres or degrees, is zero.
const SMALLEST: f64 = 1e-30;
const LENGTH_TOLERANCE: f64 = 0.05;

pub(super) struct Values {
    /// In nanoseconds.
    pub(super) time: Option<i64>,
    /// In a file with no times.
    pub(super) frame: Option<f64>,
    pub(super) world_seconds: Option<f64>,
    pub(super) pose: Pose,
}

/// A failure is the text of a bad row.
pub(super) struct Row<'a> {
    cells: &'a Cells,
    layout: &'a Layout,
}

impl<'a> Row<'a> {
    /// Fails if it is not certain which cell is which.
    pub(super) fn new(cells: &'a Cells, shape: &Shape, layout: &'a Layout) -> Result<Self, String> {
        let (found, usual) = (cells.len(), shape.width);
        let named = shape.header.as_ref().map_or(0, |(header, _)| header.0.len());
        if cells.has_open_quote {
            return Err("a quote is not closed, or a cell has a line break in it".into());
        }
        if found > usual.max(named) || found != usual && cells.is_by_spaces() {
            return Err(format!("it has {found} cells, where the other rows have {usual}"));
        }
        Ok(Self { cells, layout })
    }

    pub(super) fn values(&self) -> Result<Values, String> {
        let number =
            |column: Option<usize>| column.map(|at| self.number_up_to(at, LARGEST)).transpose();
        let time = self.time()?;
        Ok(Values {
            time,
            frame: number(self.layout.frame.filter(|_| time.is_none()))?,
            world_seconds: number(self.layout.world_time)?,
            pose: self.pose()?,
        })
    }

    #[cold]
    fn problem(&self, column: usize, expected: &str) -> String {
        match self.cells.get(column) {
            [] => format!("column {} is empty", column + 1),
            cell => format!("{} in column {} is not {expected}", quoted(cell), column + 1),
        }
    }

    #[inline]
    fn number_up_to(&self, column: usize, limit: f64) -> Result<f64, String> {
        let number = number(self.cells.get(column), self.layout.mark);
        number
            .filter(|number| number.abs() <= limit)
            .ok_or_else(|| self.no_number(column, number, limit))
    }

    #[cold]
    fn no_number(&self, column: usize, found: Option<f64>, limit: f64) -> String {
        if found.is_some_and(f64::is_finite) {
            self.problem(column, &format!("within ±{limit:e}"))
        } else {
            self.problem(column, "a number")
        }
    }

    fn numbers<const N: usize>(
        &self,
        columns: [Option<usize>; N],
        limit: f64,
    ) -> Result<[f64; N], String> {
        let mut numbers = [0.0; N];
        for (number, column) in numbers.iter_mut().zip(columns) {
            *number = column.map_or(Ok(0.0), |column| self.number_up_to(column, limit))?;
        }
        Ok(numbers)
    }

    fn time(&self) -> Result<Option<i64>, String> {
        let Some((column, unit)) = self.layout.time else { return Ok(None) };
        let nanos = time(self.cells.get(column), self.layout.mark, unit);
        let expected =
            || format!("a time in {}, or a date such as 2024-01-31T12:00:00.5Z", unit.word());
        nanos.map(Some).ok_or_else(|| self.problem(column, &expected()))
    }

    /// Angles of no stated unit are taken for degrees.
    fn pose(&self) -> Result<Pose, String> {
        let Layout { axes, position, length_unit, rotation, .. } = self.layout;
        let location =
            axes.vector(self.numbers(*position, LARGEST)?.map(|part| part * length_unit.size()));
        let rotation = match *rotation {
            Rotation::None => [0.0; 3],
            Rotation::Quaternion(columns) => {
                let parts = self.numbers(columns.map(Some), LARGEST)?;
                let length = parts.iter().map(|part| part * part).sum::<f64>().sqrt();
                if (length - 1.0).abs() > LENGTH_TOLERANCE {
                    return Err(format!("the quaternion's length is {length:.3}, not 1"));
                }
                axes.rotator(parts.map(|part| part / length))
            }
            Rotation::Angles(columns, unit) => {
                let degrees = unit.unwrap_or(AngleUnit::Degrees).size();
                axes.rotator_of_angles(
                    self.numbers(columns, LARGEST_ANGLE)?.map(|angle| angle * degrees),
                )
            }
            Rotation::Matrix => {
                let [x, y, z] =
                    [0, 4, 8].map(|at| self.numbers([at, at + 1, at + 2].map(Some), LARGEST));
                axes.rotator(quaternion_of([x?, y?, z?]).ok_or("the matrix is no rotation")?)
            }
        };
        Ok(Pose {
            location: location.map(|cm| if cm.abs() < SMALLEST { 0.0 } else { cm }),
            rotation: rotation
                .map(|degrees| if degrees.abs() < SMALLEST as f32 { 0.0 } else { degrees }),
        })
    }

    pub(super) fn key(&self) -> Result<&'a [u8], String> {
        let mut keys = self.layout.keys.iter().map(|&column| self.cells.get(column));
        let key = keys.find(|key| !key.is_empty());
        key.or(self.layout.keys.is_empty().then_some(&[])).ok_or_else(|| "it names no actor".into())
    }

    pub(super) fn label(&self) -> Option<&'a [u8]> {
        self.layout.label.map(|column| self.cells.get(column)).filter(|label| !label.is_empty())
    }
}
