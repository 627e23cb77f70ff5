//! The map, the list of actors and the link's health.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::canvas::{Canvas, Points};
use ratatui::widgets::{Block, Row, Table};
use usot_std::editor::{Actor, Level};
use usot_std::stream::{Epoch, Record, Status};

use crate::text::escaped;

/// Up to this many actors are drawn as arrows, and more as dots.
const ARROWS: usize = 200;
const LIST_WIDTH: u16 = 50;

pub(super) struct Link {
    pub(super) rate: f64,
    pub(super) discarded_bytes: u64,
    pub(super) mode: &'static str,
    pub(super) news: String,
}

#[derive(Default)]
pub(super) struct View {
    pub(super) search: String,
    pub(super) is_searching: bool,
    pub(super) selected: usize,
    /// The least and the most of Y and of X in this table. It only grows, so the map holds still.
    extent: Option<(Option<Epoch>, [[f64; 2]; 2])>,
}

type Listed<'a> = (Record, Option<&'a Actor>);

fn name((record, actor): &Listed<'_>) -> String {
    actor.map_or_else(|| format!("actor {}", record.index()), |actor| escaped(&actor.display_name))
}

/// Y to the right and X up, in metres.
fn point(record: &Record) -> (f64, f64) {
    let [x, y, _] = record.pose().location.map(|cm| cm.clamp(-1e15, 1e15) / 100.0);
    (y, x)
}

fn arrow(record: &Record) -> &'static str {
    let eighths = (record.pose().rotation[2].rem_euclid(360.0) / 45.0).round() as usize;
    ["↑", "↗", "→", "↘", "↓", "↙", "←", "↖"][eighths % 8]
}

impl View {
    pub(super) fn draw(&mut self, frame: &mut Frame<'_>, level: &Level, link: &Link) {
        let [top, middle, bottom] =
            Layout::vertical([Constraint::Length(1), Constraint::Fill(1), Constraint::Length(1)])
                .areas(frame.area());
        let [map, list] = Layout::horizontal([
            Constraint::Fill(1),
            Constraint::Length(LIST_WIDTH.min(middle.width * 3 / 5)),
        ])
        .areas(middle);
        let found: Vec<_> = level.actors().filter(|listed| self.matches(listed)).collect();
        self.selected = self.selected.min(found.len().saturating_sub(1));

        frame.render_widget(health(level, link), top);
        self.draw_map(frame, map, level, &found);
        self.draw_list(frame, list, &found);
        frame.render_widget(
            Line::from(vec![" q quit  / search  ↑↓ select   ".dim(), Span::raw(&link.news)]),
            bottom,
        );
    }

    fn matches(&self, listed: &Listed<'_>) -> bool {
        self.search.is_empty() || name(listed).to_lowercase().contains(&self.search.to_lowercase())
    }

    fn draw_map(&mut self, frame: &mut Frame<'_>, area: Rect, level: &Level, found: &[Listed<'_>]) {
        let all: Vec<_> = level.tracker().actors().map(|record| point(&record)).collect();
        let epoch = level.tracker().epoch();
        let before = self.extent.filter(|(of, _)| *of == epoch).map(|(_, extent)| extent);
        let extent = all.iter().fold(before, |extent, &(x, y)| {
            let [[left, right], [bottom, top]] = extent.unwrap_or([[x, x], [y, y]]);
            Some([[left.min(x), right.max(x)], [bottom.min(y), top.max(y)]])
        });
        self.extent = extent.map(|extent| (epoch, extent));
        let [[left, right], [bottom, top]] = extent.unwrap_or_default();

        // A cell is about twice as tall as it is wide.
        let (columns, rows) =
            (f64::from(area.width.max(3) - 2), 2.0 * f64::from(area.height.max(3) - 2));
        let metres_a_column =
            1.1 * ((right - left).max(1.0) / columns).max((top - bottom).max(1.0) / rows);
        let around = |middle: f64, cells: f64| {
            [-0.5, 0.5].map(|half| middle + half * cells * metres_a_column)
        };
        let colour = if level.status() == Status::Live { Color::Cyan } else { Color::DarkGray };
        let title = format!(" X up, Y right, {:.0} m across ", columns * metres_a_column);
        let canvas = Canvas::default().block(Block::bordered().title(title));
        let canvas = canvas
            .x_bounds(around(left.midpoint(right), columns))
            .y_bounds(around(bottom.midpoint(top), rows));
        let canvas = canvas.paint(|map| {
            let shown: Vec<_> = found.iter().map(|(record, _)| point(record)).collect();
            if found.len() < all.len() {
                let others = level.actors().filter(|listed| !self.matches(listed));
                let others: Vec<_> = others.map(|(record, _)| point(&record)).collect();
                map.draw(&Points { coords: &others, color: Color::DarkGray });
            }
            if found.len() > ARROWS {
                map.draw(&Points { coords: &shown, color: colour });
            } else {
                found
                    .iter()
                    .zip(&shown)
                    .for_each(|((record, _), &(x, y))| map.print(x, y, arrow(record).fg(colour)));
            }
            if let Some((listed, &(x, y))) = found.get(self.selected).zip(shown.get(self.selected))
            {
                map.print(x, y, format!("{} {}", arrow(&listed.0), name(listed)).yellow().bold());
            }
        });
        frame.render_widget(canvas, area);
    }

    fn draw_list(&self, frame: &mut Frame<'_>, area: Rect, found: &[Listed<'_>]) {
        let height = usize::from(area.height.saturating_sub(3));
        let right = |text: String| Line::from(text).right_aligned();
        let visible =
            found.iter().enumerate().skip((self.selected + 1).saturating_sub(height)).take(height);
        let rows = visible.map(|(place, listed)| {
            let pose = listed.0.pose();
            let number = |n: f64, digits: usize| {
                right(if n.abs() < 1e4 { format!("{n:.digits$}") } else { format!("{n:.0e}") })
            };
            let [x, y, z] = pose.location.map(|cm| number(cm / 100.0, 2));
            let style =
                if place == self.selected { Style::new().yellow().bold() } else { Style::new() };
            Row::new([name(listed).into(), x, y, z, number(pose.rotation[2].into(), 0)])
                .style(style)
        });
        let title = match (self.is_searching, self.search.as_str()) {
            (false, "") => format!(" {} actors ", found.len()),
            (is_searching, search) => format!(
                " {} match /{}{} ",
                found.len(),
                escaped(search),
                if is_searching { "▏" } else { "" }
            ),
        };
        let headings = std::iter::once("name".into())
            .chain(["x m", "y m", "z m", "yaw°"].map(|heading| right(heading.into())));
        let widths = [
            Constraint::Fill(1),
            Constraint::Length(8),
            Constraint::Length(8),
            Constraint::Length(6),
            Constraint::Length(4),
        ];
        frame.render_widget(
            Table::new(rows, widths)
                .header(Row::new(headings).dim())
                .block(Block::bordered().title(title)),
            area,
        );
    }
}

fn health<'a>(level: &Level, link: &Link) -> Line<'a> {
    let (status, stats) = (level.status(), level.tracker().stats());
    let colour = if status == Status::Live { Color::Green } else { Color::Yellow };
    let counters = format!(
        " {}  {:.0} packets/s  {} gaps  {} rejected  {} bytes discarded",
        link.mode,
        link.rate,
        stats.sequence_gaps,
        stats.rejected(),
        link.discarded_bytes
    );
    Line::from(vec![format!(" {status} ").black().bg(colour).bold(), counters.into()])
}

#[cfg(test)]
mod tests {
    use ratatui::{Terminal, backend::TestBackend};
    use usot_std::editor::{Catalog, WorldKind};
    use usot_std::stream::Pose;

    use super::*;

    fn screen(view: &mut View, width: u16, height: u16) -> String {
        let actor = |name: &str, y: f64| {
            Actor::new(
                name.into(),
                name.into(),
                "C".into(),
                Pose { location: [0.0, y, 0.0], rotation: [0.0, 0.0, 90.0] },
            )
        };
        let (mut level, actors) =
            (Level::new(), vec![actor("Cart", 250.0), actor("Evil\x1b[2J", f64::MAX)]);
        level
            .install(Epoch::default(), Catalog::new("/M".into(), WorldKind::Editor, actors))
            .unwrap();
        let link = Link { rate: 59.9, discarded_bytes: 7, mode: "streaming", news: String::new() };
        let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        let drawn = terminal.draw(|frame| view.draw(frame, &level, &link)).unwrap();
        drawn.buffer.content.iter().map(|cell| cell.symbol()).collect()
    }

    #[test]
    fn it_shows_health_and_the_actors_that_match_with_names_as_text() {
        let all = screen(&mut View::default(), 100, 12);
        for text in
            [" live ", "60 packets/s", "7 bytes discarded", "→ Cart", "2.50", r"Evil\u{1b}[2J"]
        {
            assert!(all.contains(text), "{text} in {all}");
        }
        let found =
            screen(&mut View { search: "EVIL".into(), selected: 9, ..View::default() }, 100, 12);
        assert!(found.contains("1 match /EVIL") && !found.contains("Cart"));
    }

    #[test]
    fn it_fits_any_size() {
        for (width, height) in [(0, 0), (1, 1), (3, 9), (40, 3)] {
            assert_eq!(
                screen(&mut View::default(), width, height).chars().count(),
                usize::from(width * height)
            );
        }
    }
}
