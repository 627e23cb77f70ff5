//! The live view on a terminal. This file reads the keys; `view.rs` and `panel.rs` draw.

mod health;
mod map;
mod panel;
mod view;

use std::time::{Duration, Instant};

use ratatui::crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use usot_std::pose::Running;

pub(crate) use self::panel::Panel;
use self::view::View;
use crate::interrupt::Stop;
use crate::report::Report;
use crate::screen::{self, Screen};

const FRAME: Duration = Duration::from_millis(50);

pub(crate) fn run(
    hub: &Running,
    stop: Stop,
    panel: Option<&dyn Fn() -> Panel>,
    report: &mut Report,
) -> anyhow::Result<()> {
    let mut terminal = Screen::take()?;
    let mut view = View::default();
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
        let (shown, news) = (hub.view(), screen::latest_note());
        terminal.draw(|frame| match panel {
            Some(panel) => panel().draw(frame, &mut view.map, &shown),
            None => view.draw(frame, &shown, hub.has_ended(), &news),
        })?;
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
