use std::{fmt, io};

/// What would settle an [ambiguous](ImportError::Ambiguous) file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Setting {
    /// [`ImportOptions::length_unit`](super::ImportOptions::length_unit).
    LengthUnit,
    /// [`ImportOptions::angle_unit`](super::ImportOptions::angle_unit).
    AngleUnit,
    /// [`ImportOptions::time_unit`](super::ImportOptions::time_unit).
    TimeUnit,
    /// [`ImportOptions::quaternion_order`](super::ImportOptions::quaternion_order).
    QuaternionOrder,
    /// [`ImportOptions::decimal_mark`](super::ImportOptions::decimal_mark).
    DecimalMark,
    /// [`ImportOptions::rate`](super::ImportOptions::rate), or
    /// [`Trajectory::set_times`](super::Trajectory::set_times).
    Times,
    /// The name given to [`Importer::add`](super::Importer::add).
    Name,
}

/// Why a file cannot be imported. The texts quote the file, so escape them for display.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ImportError {
    /// It can be read in more ways than one.
    #[error("{1}")]
    Ambiguous(Setting, String),
    /// It is no trajectory, or must be mended first.
    #[error("{0}")]
    Unusable(String),
    /// Reading it failed, or the temporary file did.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// A row that was skipped.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BadRow {
    /// Its line, counted from 1.
    pub line: u64,
    /// What is wrong with it. This quotes the file, so escape it for display.
    pub problem: String,
}

impl fmt::Display for BadRow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.problem)
    }
}

/// The beginning of a cell, for a message.
pub(super) fn quoted(cell: &[u8]) -> String {
    const SHOWN: usize = 40;
    let more = if cell.len() > SHOWN { "…" } else { "" };
    format!("\"{}{more}\"", String::from_utf8_lossy(&cell[..cell.len().min(SHOWN)]))
}
