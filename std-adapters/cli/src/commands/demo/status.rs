//! What the demo's device knows, as the user sees it.

use ratatui::style::Stylize;
use ratatui::text::{Line, Text};
use usot_std::pose::{Axes, Doubt, Reading, ReceiverStats};

use crate::peers::doubt_word;
use crate::tui::Panel;

const STORY_LINES: usize = 4;

#[derive(Default)]
pub(super) struct Status {
    pub(super) answers: Vec<(String, Result<Reading, Doubt>)>,
    pub(super) stats: ReceiverStats,
    pub(super) is_radio_late: bool,
    pub(super) story: Vec<String>,
}

impl Status {
    pub(super) fn frames(&self) -> String {
        format!("{} frames heard, {} lost", self.stats.messages, self.stats.losses)
    }

    pub(super) fn actors(&self) -> impl DoubleEndedIterator<Item = Line<'static>> {
        self.answers.iter().map(|(name, answer)| match answer {
            Ok(reading) => {
                let ([x, y, z], age) = (reading.metres(Axes::Unreal), reading.age().as_millis());
                format!("{name:8} at {x:6.2} {y:6.2} {z:5.2} m, {age:2} ms old").green().into()
            }
            Err(doubt) => format!("{name:8} no pose: {}", doubt_word(*doubt)).red().into(),
        })
    }

    pub(super) fn panel(&self) -> Panel {
        let story = &self.story[self.story.len().saturating_sub(STORY_LINES)..];
        let mut text = Text::from_iter(self.actors());
        text.extend((0..STORY_LINES).map(|n| story.get(n).cloned().unwrap_or_default().dim()));
        let radio = if self.is_radio_late { "a second late" } else { "prompt" };
        let title = format!(" the device: its radio is {radio}; {} ", self.frames());
        Panel { title, text, labelled: self.answers.len() }
    }
}
