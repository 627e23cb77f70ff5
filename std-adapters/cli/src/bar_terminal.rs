//! Standard error as a progress bar's terminal. Indicatif's own would block for ever on one that is stuck.

use std::io::{self, BufWriter, Write};

use indicatif::TermLike;
use parking_lot::Mutex;
use ratatui::crossterm::cursor::{MoveDown, MoveLeft, MoveRight, MoveUp};
use ratatui::crossterm::terminal::{Clear, ClearType};
use ratatui::crossterm::{Command, queue};

use crate::streams::Stderr;

#[derive(Debug)]
pub(crate) struct BarTerminal(Mutex<BufWriter<Stderr>>);

impl BarTerminal {
    pub(crate) fn new() -> Self {
        Self(Mutex::new(BufWriter::new(Stderr)))
    }

    /// A terminal takes a move by 0 for one by 1.
    fn step<C: Command>(&self, way: fn(u16) -> C, cells: usize) -> io::Result<()> {
        if cells == 0 { Ok(()) } else { queue!(self.0.lock(), way(cells as u16)) }
    }
}

impl TermLike for BarTerminal {
    fn width(&self) -> u16 {
        console::Term::stderr().size().1
    }

    fn move_cursor_up(&self, cells: usize) -> io::Result<()> {
        self.step(MoveUp, cells)
    }

    fn move_cursor_down(&self, cells: usize) -> io::Result<()> {
        self.step(MoveDown, cells)
    }

    fn move_cursor_right(&self, cells: usize) -> io::Result<()> {
        self.step(MoveRight, cells)
    }

    fn move_cursor_left(&self, cells: usize) -> io::Result<()> {
        self.step(MoveLeft, cells)
    }

    fn write_line(&self, line: &str) -> io::Result<()> {
        writeln!(self.0.lock(), "{line}")
    }

    fn write_str(&self, text: &str) -> io::Result<()> {
        self.0.lock().write_all(text.as_bytes())
    }

    fn clear_line(&self) -> io::Result<()> {
        self.write_str("\r")?;
        queue!(self.0.lock(), Clear(ClearType::CurrentLine))
    }

    fn flush(&self) -> io::Result<()> {
        self.0.lock().flush()
    }
}
