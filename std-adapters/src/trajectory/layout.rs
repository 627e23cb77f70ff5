//! Which column holds what, and in which units.

use std::fmt;

use itertools::Itertools;

use super::axes::Axes;
use super::column::{ANGLES, Role};
use super::error::quoted;
use super::options::{AngleUnit, DecimalMark, LengthUnit, TimeUnit};

/// The columns of one pose in a row.
#[derive(Default)]
pub(super) struct Body {
    /// Empty unless the header names it.
    pub(super) name: String,
    /// By role. A matrix has the position too, and a quaternion its four parts.
    columns: [Option<usize>; Role::Matrix as usize + 1],
}

impl Body {
    pub(super) fn column(&self, role: Role) -> Option<usize> {
        self.columns[role as usize]
    }

    pub(super) fn columns(&self, roles: &[Role]) -> Vec<usize> {
        roles.iter().filter_map(|&role| self.column(role)).collect()
    }

    pub(super) fn set(&mut self, role: Role, column: Option<usize>) {
        self.columns[role as usize] = column;
    }

    pub(super) fn has(&self, role: Role) -> bool {
        self.column(role).is_some()
    }
}

pub(super) struct Layout {
    pub(super) name: &'static str,
    pub(super) is_ours: bool,
    /// At least one. They share the columns that are not of a pose.
    pub(super) bodies: Vec<Body>,
    /// The columns of validity, each with the value that lets a row count.
    pub(super) flags: Vec<(usize, bool)>,
    /// The headings that have no role.
    pub(super) unread: Vec<String>,
    /// How many cells a row may have.
    pub(super) cells: std::ops::RangeInclusive<usize>,
    pub(super) mark: DecimalMark,
    pub(super) time_unit: TimeUnit,
    pub(super) length_unit: LengthUnit,
    pub(super) angle_unit: AngleUnit,
    pub(super) axes: Axes,
    pub(super) body_axes: Axes,
}

/// All but the times.
impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const NAMED: usize = 6;
        let body = &self.bodies[0];
        let hand = if self.axes.is_right_handed() { "right" } else { "left" };
        write!(f, "{}, {hand}-handed, {}", self.length_unit.word(), self.axes)?;
        f.write_str(if body.has(Role::Z) { "; " } else { ", with z at 0; " })?;
        let angles = ANGLES.into_iter().filter(|&angle| body.has(angle)).join(", ");
        match body.column(Role::Qw) {
            _ if body.has(Role::Matrix) => f.write_str("a rotation matrix")?,
            Some(w) => write!(f, "a quaternion with w in column {}", w + 1)?,
            None if angles.is_empty() => f.write_str("no rotation")?,
            None => write!(f, "{angles} in {}", self.angle_unit.word())?,
        }
        for (column, _) in &self.flags {
            write!(f, "; validity in column {}", column + 1)?;
        }
        f.write_str(if self.mark == DecimalMark::Comma { "; decimal commas" } else { "" })?;
        if !self.unread.is_empty() {
            write!(f, "; not read: {}", self.unread.iter().take(NAMED).map(quoted).join(", "))?;
        }
        f.write_str(if self.unread.len() > NAMED { " and more" } else { "" })
    }
}
