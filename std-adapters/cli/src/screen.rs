//! Who has the terminal. While the live view does, notes are kept, and printed when it leaves.

use std::collections::VecDeque;
use std::io::{self, IsTerminal, Write};

use parking_lot::Mutex;

const KEPT_LINES: usize = 20;

static KEPT: Mutex<Option<VecDeque<String>>> = Mutex::new(None);

pub(crate) fn is_possible() -> bool {
    io::stdout().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

pub(crate) fn print_note(line: &str) {
    let _ = io::stderr().write_all(format!("usot: {line}\n").as_bytes());
}

/// Takes a note if the view has the screen, and says whether it did.
pub(crate) fn keep_note(line: &str) -> bool {
    let mut kept = KEPT.lock();
    let Some(kept) = kept.as_mut() else { return false };
    kept.drain(..kept.len().saturating_sub(KEPT_LINES - 1));
    kept.push_back(line.into());
    true
}

pub(crate) fn latest_note() -> String {
    KEPT.lock().as_ref().and_then(|kept| kept.back().cloned()).unwrap_or_default()
}

/// Gives the terminal back, if the view has it.
pub(crate) fn leave() {
    let Some(kept) = KEPT.lock().take() else { return };
    ratatui::restore();
    let _ = ratatui::crossterm::execute!(io::stdout(), ratatui::crossterm::cursor::Show);
    kept.iter().for_each(|line| print_note(line));
}

/// Has the terminal until it is dropped.
pub(crate) struct Screen;

impl Screen {
    pub(crate) fn take() -> Self {
        *KEPT.lock() = Some(VecDeque::new());
        Self
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        leave();
    }
}
