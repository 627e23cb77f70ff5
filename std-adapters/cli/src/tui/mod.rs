//! The live view on a terminal. This file reads the keys; `view.rs` draws.

mod view;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use ratatui::crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use usot_std::pose::Running;
use view::{Link, View};

use crate::interrupt::Stop;
use crate::report::Report;
use crate::screen::{self, Screen};

const FRAME: Duration = Duration::from_millis(50);

pub(crate) fn run(hub: &Running, stop: Stop, report: &mut Report) -> anyhow::Result<()> {
    let (_screen, mut terminal) = (Screen::take(), ratatui::try_init()?);
    let mut view = View::default();
    let mut counted = VecDeque::from([(Instant::now(), 0)]);
    while !stop.is_due() {
        let start = Instant::now();
        std::iter::from_fn(|| hub.notice(Duration::ZERO))
            .take(1024)
            .for_each(|it| report.notice(it));
        while event::poll(FRAME.saturating_sub(start.elapsed()))? {
            match event::read()? {
                Event::Key(key) if key.kind != KeyEventKind::Release && !press(&mut view, key) => {
                    return Ok(());
                }
                _ => {}
            }
        }
        let shown = hub.view();
        let packets = shown.level.tracker().stats().packets;
        counted.push_back((Instant::now(), packets));
        counted.drain(..counted.len().saturating_sub(30));
        let link = Link {
            rate: (packets - counted[0].1) as f64 / counted[0].0.elapsed().as_secs_f64(),
            discarded_bytes: shown.discarded_bytes,
            mode: if hub.has_ended() {
                "ended"
            } else if shown.is_polling {
                "polling"
            } else {
                "streaming"
            },
            news: screen::latest_note(),
        };
        terminal.draw(|frame| view.draw(frame, &shown.level, &link))?;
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
