//! The values in one row's cells.

use glam::{DMat3, DQuat, DVec3};
use usot_alloc::stream::Pose;

use super::column::{ANGLES, POSITION, QUATERNION, Role};
use super::error::quoted;
use super::layout::{Body, Layout};
use super::number::{number, time};
use super::options::TimeUnit;
use super::records::Record;

/// Far beyond any place or angle, and within what a packet always takes.
const LARGEST: f64 = 1e15;
const LARGEST_ANGLE: f64 = 1e6;
/// Nearer to zero than this, in centimetres or degrees, is zero.
const SMALLEST: f64 = 1e-30;
/// How far a rotation may be from a true one.
pub(super) const TOLERANCE: f64 = 0.05;

/// The rotation in a matrix of three rows of four, if it is one.
pub(super) fn rotation_of(rows: &[f64]) -> Option<DQuat> {
    let [x, y, z] = [0, 4, 8].map(|at| DVec3::from_slice(&rows[at..]));
    let matrix = DMat3::from_cols(x, y, z).transpose();
    let is_rigid = (matrix * matrix.transpose()).abs_diff_eq(DMat3::IDENTITY, TOLERANCE);
    (is_rigid && matrix.determinant() > 0.0).then(|| DQuat::from_mat3(&matrix).normalize())
}

/// One body's part of a row. A failure is the text of a bad row.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub(super) record: &'a Record,
    pub(super) layout: &'a Layout,
    pub(super) body: &'a Body,
}

impl<'a> Row<'a> {
    /// In nanoseconds. It also fails if it is not certain which cell is which, or whose the row is.
    pub(super) fn time(&self) -> Result<Option<i64>, String> {
        let Layout { cells, mark, time_unit, .. } = self.layout;
        if self.record.has_quotes && self.record.cells.as_slice().contains(&b'\n') {
            return Err("a quote is not closed before it, or a cell has a line break in it".into());
        } else if !cells.contains(&self.record.len()) {
            return Err(format!("it has {} cells, and not {}", self.record.len(), cells.end()));
        } else if self.key().is_empty() && (self.body.has(Role::Name) || self.body.has(Role::Id)) {
            return Err("it names no actor".into());
        }
        let Some(column) = self.body.column(Role::Time) else { return Ok(None) };
        let whole = time(self.record.get(column), *mark, *time_unit);
        let whole = whole.ok_or_else(|| {
            self.problem(column, "a time, or a date such as 2024-01-31T12:00:00.5Z")
        })?;
        let Some(column) = self.body.column(Role::Nanoseconds) else { return Ok(Some(whole)) };
        match time(self.record.get(column), *mark, TimeUnit::Nanoseconds) {
            Some(nanos @ 0..1_000_000_000) => Ok(Some(whole.saturating_add(nanos))),
            _ => Err(self.problem(column, "the nanoseconds within a second")),
        }
    }

    #[cold]
    fn problem(&self, column: usize, expected: &str) -> String {
        match self.record.get(column) {
            [] => format!("column {} is empty", column + 1),
            cell => format!("{} in column {} is not {expected}", quoted(cell), column + 1),
        }
    }

    fn number_at(&self, column: usize, limit: f64) -> Result<f64, String> {
        match number(self.record.get(column), self.layout.mark) {
            Some(number) if number.abs() <= limit => Ok(number),
            Some(large) if large.is_finite() => {
                Err(self.problem(column, &format!("within ±{limit:e}")))
            }
            _ => Err(self.problem(column, "a number")),
        }
    }

    pub(super) fn number(&self, role: Role) -> Result<Option<f64>, String> {
        let limit = if ANGLES.contains(&role) { LARGEST_ANGLE } else { LARGEST };
        self.body.column(role).map(|column| self.number_at(column, limit)).transpose()
    }

    /// Zero for a role that has no column.
    fn numbers<const N: usize>(&self, roles: [Role; N]) -> Result<[f64; N], String> {
        let mut numbers = [0.0; N];
        for (number, role) in numbers.iter_mut().zip(roles) {
            *number = self.number(role)?.unwrap_or(0.0);
        }
        Ok(numbers)
    }

    fn flag(&self, column: usize) -> Result<bool, String> {
        let cell = self.record.get(column);
        match (number(cell, self.layout.mark), &cell.to_ascii_lowercase()[..]) {
            (Some(1.0), _) | (_, b"true" | b"yes" | b"ok") => Ok(true),
            (Some(0.0), _) | (_, b"" | b"false" | b"no" | b"missing" | b"invalid") => Ok(false),
            _ => Err(self.problem(column, "1, 0, true or false")),
        }
    }

    /// `None` if the row says that the body is absent: it is marked so, blank, or zeroed.
    pub(super) fn pose(&self) -> Result<Option<Pose>, String> {
        let Layout { flags, axes, body_axes, length_unit, angle_unit, .. } = self.layout;
        for &(column, wanted) in flags {
            if self.flag(column)? != wanted {
                return Ok(None);
            }
        }
        let mut cells =
            POSITION.iter().filter_map(|&it| Some(self.record.get(self.body.column(it)?)));
        if cells.all(|cell| cell.is_empty() || cell.eq_ignore_ascii_case(b"nan")) {
            return Ok(None);
        }
        let position = DVec3::from(self.numbers(POSITION)?);
        let turn = if let Some(first) = self.body.column(Role::Matrix) {
            let rows = (first..first + 12).map(|column| self.number_at(column, LARGEST));
            let rows = rows.collect::<Result<Vec<_>, _>>()?;
            if rows == [0.0; 12] {
                return Ok(None);
            }
            Some(rotation_of(&rows).ok_or("the matrix is no rotation")?)
        } else if self.body.has(Role::Qw) {
            let turn = DQuat::from_array(self.numbers(QUATERNION)?);
            match turn.length() {
                0.0 if position == DVec3::ZERO => return Ok(None),
                length if (length - 1.0).abs() <= TOLERANCE => Some(turn / length),
                length => return Err(format!("the quaternion's length is {length:.3}, not 1")),
            }
        } else {
            None
        };
        let rotation = match turn {
            Some(turn) => axes.rotator(turn * axes.turn_of(*body_axes)),
            None => axes.rotator_of_angles(DVec3::from(self.numbers(ANGLES)?) * angle_unit.size()),
        };
        let location = axes.vector(position * length_unit.size()).to_array();
        Ok(Some(Pose {
            location: location.map(|cm| if cm.abs() < SMALLEST { 0.0 } else { cm }),
            rotation: rotation.map(|it| if it.abs() < SMALLEST as f32 { 0.0 } else { it }),
        }))
    }

    /// Spaces around a name are padding, unless the row has quotes. Our own CSV pads no name's end.
    pub(super) fn name(&self, role: Role) -> Option<&'a [u8]> {
        let cell = self.record.cells.get(self.body.column(role)?)?;
        let quoted = cell.strip_suffix(b"\r").unwrap_or(cell);
        let name = match self.record.has_quotes {
            true => quoted,
            false if self.layout.is_ours => quoted.trim_ascii_start(),
            false => cell.trim_ascii(),
        };
        (!name.trim_ascii().is_empty()).then_some(name)
    }

    /// What tells the row's actor from the others. It is empty in a file of one actor.
    pub(super) fn key(&self) -> &'a [u8] {
        let named =
            [Role::Id, Role::Name, Role::Index].into_iter().find_map(|role| self.name(role));
        named.unwrap_or(self.body.name.as_bytes())
    }
}
