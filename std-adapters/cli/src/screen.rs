//! Who has the terminal. While the live view does, notes are kept, and printed when it leaves.

use std::collections::VecDeque;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::mem::ManuallyDrop;

use parking_lot::Mutex;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::{cursor, execute, terminal};
use ratatui::{Frame, Terminal};

use crate::streams::{Stderr, Stdout};

const KEPT_LINES: usize = 20;

static KEPT: Mutex<Option<VecDeque<String>>> = Mutex::new(None);

pub(crate) fn is_possible() -> bool {
    io::stdout().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

pub(crate) fn print_note(line: &str) {
    let _ = Stderr.write_all(format!("usot: {line}\n").as_bytes());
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
    let _ = terminal::disable_raw_mode();
    let _ = execute!(Stdout, terminal::LeaveAlternateScreen, cursor::Show);
    kept.iter().for_each(|line| print_note(line));
}

/// Has the terminal until it is dropped.
///
/// Ratatui's own part is never dropped: that would write to a terminal which may be stuck.
pub(crate) struct Screen(ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Stdout>>>>);

impl Screen {
    pub(crate) fn take() -> io::Result<Self> {
        let backend = CrosstermBackend::new(BufWriter::new(Stdout));
        let screen = Self(ManuallyDrop::new(Terminal::new(backend)?));
        *KEPT.lock() = Some(VecDeque::new());
        let report_panic = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            leave();
            report_panic(panic);
        }));
        terminal::enable_raw_mode()?;
        execute!(Stdout, terminal::EnterAlternateScreen)?;
        Ok(screen)
    }

    pub(crate) fn draw(&mut self, render: impl FnOnce(&mut Frame<'_>)) -> io::Result<()> {
        self.0.draw(render).map(drop)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        leave();
    }
}
