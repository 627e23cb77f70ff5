//! A screen with some lines of text under the map, in place of the list of actors.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout};
use ratatui::style::Stylize;
use ratatui::text::Text;
use ratatui::widgets::{Block, Paragraph};
use usot_std::pose;

use super::map::Map;

pub(crate) struct Panel {
    pub(crate) title: String,
    pub(crate) text: Text<'static>,
    /// So many of the level's first actors have their names on the map.
    pub(crate) labelled: usize,
}

impl Panel {
    pub(super) fn draw(self, frame: &mut Frame<'_>, map: &mut Map, hub: &pose::View) {
        let rows = Constraint::Length(self.text.height() as u16 + 2);
        let [above, below] = Layout::vertical([Constraint::Fill(1), rows]).areas(frame.area());
        let labelled = Vec::from_iter(hub.level.rows().take(self.labelled));
        map.draw(frame, above, hub, [&labelled; 2]);
        let block = Block::bordered().title(self.title).title_bottom(" q quit ".dim());
        frame.render_widget(Paragraph::new(self.text).block(block), below);
    }
}
