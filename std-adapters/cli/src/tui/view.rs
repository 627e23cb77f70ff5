//! The screen's parts, the list of actors and the peers.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Paragraph, Row, Table};
use usot_std::pose;

use super::health::{Health, peer_line};
use super::map::{Listed, Map, age, name};
use crate::peers::doubt_word;
use crate::text::escaped;

const LIST_WIDTH: u16 = 76;
/// On a narrower screen the list goes below the map.
const WIDE: u16 = LIST_WIDTH + 44;

#[derive(Default)]
pub(super) struct View {
    pub(super) search: String,
    pub(super) is_searching: bool,
    pub(super) selected: usize,
    health: Health,
    pub(super) map: Map,
}

impl View {
    pub(super) fn draw(
        &mut self,
        frame: &mut Frame<'_>,
        hub: &pose::View,
        has_ended: bool,
        news: &str,
    ) {
        let peer_rows = if hub.peers.is_empty() { 0 } else { hub.peers.len() + 2 };
        let peer_rows = peer_rows.min(usize::from(frame.area().height / 2));
        let [top, middle, peers, bottom] = Layout::vertical([
            Constraint::Length(2),
            Constraint::Fill(1),
            Constraint::Length(peer_rows as u16),
            Constraint::Length(1),
        ])
        .areas(frame.area());
        let found: Vec<_> = hub.level.rows().filter(|listed| self.matches(listed)).collect();
        self.selected = self.selected.min(found.len().saturating_sub(1));
        let [map, list] = if middle.width >= WIDE {
            Layout::horizontal([Constraint::Fill(1), Constraint::Length(LIST_WIDTH)]).areas(middle)
        } else {
            let rows = (found.len() as u16 + 3).min((middle.height / 2).max(5));
            Layout::vertical([Constraint::Fill(1), Constraint::Length(rows)]).areas(middle)
        };

        frame.render_widget(Paragraph::new(Vec::from(self.health.lines(hub, has_ended))), top);
        let selected = found.get(self.selected..=self.selected).unwrap_or_default();
        self.map.draw(frame, map, hub, [&found, selected]);
        self.draw_list(frame, list, hub, &found);
        let mut worst_first: Vec<_> = hub.peers.iter().collect();
        worst_first.sort_by_key(|peer| peer.health.state);
        let lines = Paragraph::new(Vec::from_iter(worst_first.into_iter().map(peer_line)));
        let title = format!(" peers: {} ", hub.peers.len());
        frame.render_widget(lines.block(Block::bordered().title(title)), peers);
        frame.render_widget(
            Line::from(vec![" q quit  / search  ↑↓ select   ".dim(), Span::raw(news)]),
            bottom,
        );
    }

    fn matches(&self, listed: &Listed<'_>) -> bool {
        self.search.is_empty() || name(listed).to_lowercase().contains(&self.search.to_lowercase())
    }

    fn draw_list(&self, frame: &mut Frame<'_>, area: Rect, hub: &pose::View, found: &[Listed<'_>]) {
        let height = usize::from(area.height.saturating_sub(3));
        let right = |text: String| Line::from(text).right_aligned();
        let visible =
            found.iter().enumerate().skip((self.selected + 1).saturating_sub(height)).take(height);
        let rows = visible.map(|(place, listed)| {
            let pose = listed.1;
            let number = |n: f64, digits: usize| {
                right(if n.abs() < 1e4 { format!("{n:.digits$}") } else { format!("{n:.0e}") })
            };
            let [x, y, z] = pose.location.map(|cm| number(cm / 100.0, 2));
            let [roll, pitch, yaw] = pose.rotation.map(|degrees| number(degrees.into(), 0));
            let (trust, style) = match age(hub, listed) {
                Ok(age) => (format!("{} ms", age.as_millis()), Style::new()),
                Err(doubt) => (doubt_word(doubt), Style::new().dark_gray()),
            };
            let style = if place == self.selected { style.yellow().bold() } else { style };
            Row::new([name(listed).into(), x, y, z, roll, pitch, yaw, right(trust)]).style(style)
        });
        let doubt = found.get(self.selected).and_then(|listed| age(hub, listed).err());
        let advice = doubt.map(|doubt| format!(" {doubt} ")).unwrap_or_default();
        let title = match (self.is_searching, self.search.as_str()) {
            (false, "") => format!(" {} actors ", found.len()),
            (is_searching, search) => format!(
                " {} match /{}{} ",
                found.len(),
                escaped(search),
                if is_searching { "▏" } else { "" }
            ),
        };
        let columns = [
            ("x m", 8),
            ("y m", 8),
            ("z m", 7),
            ("roll°", 5),
            ("pitch°", 6),
            ("yaw°", 4),
            ("age", 9),
        ];
        let headings =
            std::iter::once("name".into()).chain(columns.map(|(heading, _)| right(heading.into())));
        let widths = std::iter::once(Constraint::Fill(1))
            .chain(columns.map(|(_, width)| Constraint::Length(width)));
        frame.render_widget(
            Table::new(rows, widths)
                .header(Row::new(headings).dim())
                .block(Block::bordered().title(title).title_bottom(advice)),
            area,
        );
    }
}

#[cfg(test)]
mod tests {
    use ratatui::{Terminal, backend::TestBackend};
    use usot_std::editor::{Catalog, WorldKind};
    use usot_std::pose::{Actor, Step, Timed};
    use usot_std::stream::{Clocks, Epoch, Header, PacketBuf, Pose};
    use usot_std::time::Instant;

    use super::*;

    fn hub(kind: WorldKind) -> pose::View {
        let actor = |name: &str, y: f64| {
            let pose = Pose { location: [0.0, y, 0.0], rotation: [-12.0, 34.0, 90.0] };
            Actor::new(name.into(), name.into(), "C".into(), pose)
        };
        let (mut hub, actors) =
            (pose::View::default(), vec![actor("Cart", 250.0), actor("Evil\x1b[2J", f64::MAX)]);
        hub.level
            .take(&Timed::new(
                Step::Catalog(Epoch::default(), Catalog::new("/M".into(), kind, actors).into()),
                Instant::ZERO,
            ))
            .unwrap();
        (hub.now, hub.discarded_bytes) = (Instant::from_millis(40), 7);
        hub
    }

    fn screen(view: &mut View, hub: &pose::View, width: u16, height: u16) -> String {
        let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        let drawn = terminal.draw(|frame| view.draw(frame, hub, false, "")).unwrap();
        drawn.buffer.content.iter().map(|cell| cell.symbol()).collect()
    }

    #[track_caller]
    fn assert_shows(screen: &str, texts: &[&str]) {
        texts.iter().for_each(|text| assert!(screen.contains(text), "{text} in {screen}"));
    }

    #[test]
    fn it_shows_health_and_the_actors_that_match_with_names_as_text() {
        let hub = hub(WorldKind::Editor);
        for (width, height) in [(80, 24), (140, 12)] {
            let all = screen(&mut View::default(), &hub, width, height);
            assert_shows(
                &all,
                &[" live ", "editing", "7 bytes discarded", "→ Cart", r"Evil\u{1b}[2J"],
            );
            assert_shows(
                &all,
                &["z m roll° pitch° yaw°", "2.50    0.00   -12     34   90     40 ms"],
            );
        }
        let mut view = View { search: "EVIL".into(), selected: 9, ..View::default() };
        let found = screen(&mut view, &hub, 100, 12);
        assert!(found.contains("1 match /EVIL") && !found.contains("Cart"));
    }

    #[test]
    fn it_shows_the_clock_a_pause_and_then_doubt() {
        let (mut view, mut hub) = (View::default(), hub(WorldKind::Play));
        let mut shown = Vec::new();
        for tenths in 1..=40u32 {
            let world_seconds = f64::from(tenths.min(20)) / 10.0 + 5.0;
            let clocks = Clocks { world_seconds, monotonic_ms: f64::from(tenths) * 100.0 };
            let header = Header { sequence: tenths.into(), clocks, ..Header::default() };
            hub.level
                .take(&Timed::new(PacketBuf::new(&header, &[]).unwrap().into(), hub.now))
                .unwrap();
            hub.now = Instant::from_millis(100 * u64::from(tenths));
            shown.push(screen(&mut view, &hub, 80, 24));
        }
        assert_shows(&shown[19], &["playing  at 2.0 s  world time 7.0 s", " 10 packets/s"]);
        assert_shows(&shown[39], &["paused  at 4.0 s  world time 7.0 s"]);
        hub.now = Instant::from_millis(9000);
        assert_shows(
            &screen(&mut view, &hub, 80, 24),
            &[" silent ", "? Cart", "90    silent", "nothing is coming"],
        );
    }

    #[test]
    fn a_name_at_the_edge_of_the_map_is_whole() {
        let mut view = View { selected: 1, ..View::default() };
        let drawn = screen(&mut view, &hub(WorldKind::Editor), 80, 24);
        assert_eq!(drawn.matches(r"Evil\u{1b}[2J").count(), 2, "{drawn}");
    }

    #[test]
    fn the_level_fills_the_map() {
        let at = |name: &str, x, y| {
            let pose = Pose { location: [x, y, 0.0], ..Pose::default() };
            Actor::new(name.into(), name.into(), "C".into(), pose)
        };
        let actors = vec![at("A", 0.0, 0.0), at("B", 4000.0, 1000.0)];
        let catalog = Catalog::new("/M".into(), WorldKind::Editor, actors);
        let mut hub = pose::View::default();
        let step = Timed::new(Step::Catalog(Epoch::default(), catalog.into()), Instant::ZERO);
        hub.level.take(&step).unwrap();
        let drawn = screen(&mut View::default(), &hub, 80, 24);
        assert_shows(&drawn, &["44 m of X up, 11 m of Y right"]);
        let arrows = drawn.chars().enumerate().filter(|(_, it)| *it == '↑');
        assert_eq!(Vec::from_iter(arrows.map(|(at, _)| at % 80).take(2)), [74, 4]);
    }

    #[test]
    fn it_fits_any_size() {
        for (width, height) in [(0, 0), (1, 1), (3, 9), (40, 3), (200, 2)] {
            let drawn = screen(&mut View::default(), &hub(WorldKind::Play), width, height);
            assert_eq!(drawn.chars().count(), usize::from(width * height));
        }
    }
}
