use std::io;

use itertools::Itertools;

pub(super) type Result<T, E = ImportError> = std::result::Result<T, E>;

/// Something that a file does not say about itself.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Question {
    /// The option that would settle it, as `usot import` calls it, such as `units` or `column`.
    pub setting: &'static str,
    /// What is not known.
    pub doubt: String,
    /// The likeliest answer, such as `mm` or `x=2`. With none, a word in capitals stands for it.
    pub guess: String,
}

impl Question {
    pub(super) fn new(setting: &'static str, doubt: &str, guess: &str) -> Self {
        Self { setting, doubt: doubt.into(), guess: guess.into() }
    }

    pub(super) fn of_times() -> Self {
        Self::new("rate", "it has no times", "HZ")
    }
}

/// Why a file cannot be imported. The texts quote the file, so escape them for display.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ImportError {
    /// It can be read in more ways than one. This is all that its first lines leave open.
    #[error("{}", .0.iter().map(|question| &question.doubt).dedup().join("; "))]
    Ambiguous(Vec<Question>),
    /// It is no trajectory, or must be mended first.
    #[error("{0}")]
    Unusable(String),
    /// Reading it failed, or the temporary file did.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl From<Question> for ImportError {
    fn from(question: Question) -> Self {
        Self::Ambiguous(vec![question])
    }
}

pub(super) fn unusable<T>(text: impl Into<String>) -> Result<T> {
    Err(ImportError::Unusable(text.into()))
}

/// A row that could not be read. Its actor is absent until its next row.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {problem}")]
#[non_exhaustive]
pub struct BadRow {
    /// Its line, counted from 1.
    pub line: u64,
    /// What is wrong with it. This quotes the file, so escape it for display.
    pub problem: String,
}

/// The beginning of a cell, for a message.
pub(super) fn quoted(cell: impl AsRef<[u8]>) -> String {
    const SHOWN: usize = 40;
    let cell = cell.as_ref();
    let more = if cell.len() > SHOWN { "…" } else { "" };
    format!("\"{}{more}\"", String::from_utf8_lossy(&cell[..cell.len().min(SHOWN)]))
}
