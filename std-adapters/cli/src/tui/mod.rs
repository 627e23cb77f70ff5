//! The live view on a terminal. This file owns the terminal and the keys; `view.rs` draws.

mod view;

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use ratatui::crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use view::{Link, View};

use crate::interrupt::Stop;
use crate::live::Live;
use crate::report::{Report, note};

const FRAME: Duration = Duration::from_millis(50);
const KEPT_NOTES: usize = 20;

/// While the view has the screen, the latest notes. They are printed when it leaves.
static NOTES: Mutex<Option<VecDeque<String>>> = Mutex::new(None);

fn notes() -> MutexGuard<'static, Option<VecDeque<String>>> {
    NOTES.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn is_possible() -> bool {
    io::stdout().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// Takes a note if the view has the screen, and says whether it did.
pub(crate) fn keep_note(line: &str) -> bool {
    let mut notes = notes();
    let Some(notes) = notes.as_mut() else { return false };
    notes.drain(..notes.len().saturating_sub(KEPT_NOTES - 1));
    notes.push_back(line.into());
    true
}

/// Gives the terminal back, if the view has it.
pub(crate) fn leave() {
    let Some(kept) = notes().take() else { return };
    ratatui::restore();
    let _ = ratatui::crossterm::execute!(io::stdout(), ratatui::crossterm::cursor::Show);
    kept.into_iter().for_each(note);
}

struct Screen;

impl Drop for Screen {
    fn drop(&mut self) {
        leave();
    }
}

pub(crate) fn run(live: &mut Live, stop: Stop, report: &mut Report) -> anyhow::Result<()> {
    *notes() = Some(VecDeque::new());
    let (_screen, mut terminal) = (Screen, ratatui::try_init()?);
    let (mut view, mut is_open) = (View::default(), true);
    let mut counted = VecDeque::from([(Instant::now(), 0)]);
    while !stop.is_due() {
        let start = Instant::now();
        while is_open && start.elapsed() < FRAME {
            is_open = live.advance(report, &mut |_| Ok(()))?;
        }
        while event::poll(FRAME.saturating_sub(start.elapsed()))? {
            match event::read()? {
                Event::Key(key) if key.kind != KeyEventKind::Release && !press(&mut view, key) => {
                    return Ok(());
                }
                _ => {}
            }
        }
        let packets = live.level().tracker().stats().packets;
        counted.push_back((Instant::now(), packets));
        counted.drain(..counted.len().saturating_sub(30));
        let link = Link {
            rate: (packets - counted[0].1) as f64 / counted[0].0.elapsed().as_secs_f64(),
            discarded_bytes: live.discarded_bytes(),
            mode: if !is_open {
                "ended"
            } else if live.is_polling() {
                "polling"
            } else {
                "streaming"
            },
            news: notes().as_ref().and_then(|notes| notes.back().cloned()).unwrap_or_default(),
        };
        terminal.draw(|frame| view.draw(frame, live.level(), &link))?;
    }
    Ok(())
}

/// Says whether to go on.
fn press(view: &mut View, key: KeyEvent) -> bool {
    match (key.code, view.is_searching) {
        (KeyCode::Char('c'), _) if key.modifiers.contains(KeyModifiers::CONTROL) => return false,
        (KeyCode::Char('q'), false) => return false,
        (KeyCode::Char('/'), false) => view.is_searching = true,
        (KeyCode::Char(c), true) => view.search.push(c),
        (KeyCode::Backspace, true) => drop(view.search.pop()),
        (KeyCode::Enter, _) => view.is_searching = false,
        (KeyCode::Esc, _) => (view.is_searching, view.search) = (false, String::new()),
        (KeyCode::Up, _) => view.selected = view.selected.saturating_sub(1),
        (KeyCode::Down, _) => view.selected += 1,
        (KeyCode::PageUp, _) => view.selected = view.selected.saturating_sub(20),
        (KeyCode::PageDown, _) => view.selected += 20,
        _ => {}
    }
    true
}
