//! Faults on standard error, and the exit status that follows from them.

use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::process::ExitCode;

use usot_std::editor::{CallError, EditorError};
use usot_std::pose::Notice;

use crate::interrupt::{CUT_SHORT, is_cut_short};
use crate::text::escaped;
use crate::{progress, screen};

/// Prints one line of progress or advice.
pub(crate) fn note(message: impl Display) {
    let line = escaped(message);
    if !screen::keep_note(&line) {
        progress::suspend(|| screen::print_note(&line));
    }
}

#[derive(Default)]
pub(crate) struct Report {
    faults: u64,
}

impl Report {
    /// Names something wrong with the input or the peer. The command goes on.
    pub(crate) fn fault(&mut self, message: impl Display) {
        self.faults += 1;
        note(message);
    }

    /// For one that a note has named already.
    pub(crate) const fn count_fault(&mut self) {
        self.faults += 1;
    }

    pub(crate) fn notice(&mut self, notice: Notice) {
        self.faults += u64::from(notice.is_fault());
        note(notice);
    }

    pub(crate) const fn faults(&self) -> u64 {
        self.faults
    }

    pub(crate) fn finish(self, result: anyhow::Result<()>) -> ExitCode {
        match result {
            _ if is_cut_short() => {
                note("interrupted before the end of the input");
                ExitCode::from(CUT_SHORT)
            }
            Err(error) if !is_closed_output(&error) => {
                note(format_args!("{error:#}"));
                ExitCode::from(if is_refusal(&error) { 1 } else { 2 })
            }
            _ => ExitCode::from(u8::from(self.faults > 0)),
        }
    }
}

/// Whoever reads standard output has seen enough, as `head` does.
fn is_closed_output(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}

/// The editor was reached, and said no.
fn is_refusal(error: &anyhow::Error) -> bool {
    error.downcast_ref().is_some_and(|error| {
        !matches!(
            error,
            EditorError::Url { .. } | EditorError::Call { error: CallError::Unreachable(_), .. }
        )
    })
}
