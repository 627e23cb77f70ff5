//! The level from above.

use std::time::Duration;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Color, Stylize};
use ratatui::widgets::Block;
use ratatui::widgets::canvas::{Canvas, Points};
use usot_std::pose::{self, Doubt};
use usot_std::stream::{ActorIndex, Epoch, Pose};

use crate::text::escaped;

/// Up to this many actors are drawn as arrows, and more as dots.
const ARROWS: usize = 200;

pub(super) type Listed<'a> = (ActorIndex, Pose, pose::Row<'a>);

pub(super) fn name((index, _, row): &Listed<'_>) -> String {
    row.name().filter(|name| !name.is_empty()).map_or_else(|| format!("actor {index}"), escaped)
}

pub(super) fn age(hub: &pose::View, (.., row): &Listed<'_>) -> Result<Duration, Doubt> {
    row.pose(hub.now).map(|reading| reading.age())
}

/// Y to the right and X up, in metres.
fn point((_, pose, _): &Listed<'_>) -> (f64, f64) {
    let [x, y, _] = pose.location.map(|cm| cm.clamp(-1e15, 1e15) / 100.0);
    (y, x)
}

fn arrow((_, pose, _): &Listed<'_>) -> &'static str {
    let eighths = (pose.rotation[2].rem_euclid(360.0) / 45.0).round() as usize;
    ["↑", "↗", "→", "↘", "↓", "↙", "←", "↖"][eighths % 8]
}

#[derive(Default)]
pub(super) struct Map {
    /// The least and the most of Y and of X in this table. It only grows, so the map holds still.
    extent: Option<(Option<Epoch>, [[f64; 2]; 2])>,
}

impl Map {
    /// The bounds of each axis: the level's own, with a margin, and at least a metre.
    fn bounds(&mut self, level: &pose::Level) -> [[f64; 2]; 2] {
        let before = self.extent.filter(|(of, _)| *of == level.epoch()).map(|(_, extent)| extent);
        let extent = level.rows().map(|listed| point(&listed)).fold(before, |extent, (x, y)| {
            let [[left, right], [bottom, top]] = extent.unwrap_or([[x, x], [y, y]]);
            Some([[left.min(x), right.max(x)], [bottom.min(y), top.max(y)]])
        });
        self.extent = extent.map(|extent| (level.epoch(), extent));
        extent.unwrap_or_default().map(|[least, most]| {
            [-0.55, 0.55].map(|half| least.midpoint(most) + half * (most - least).max(1.0))
        })
    }

    /// Those that are not `found` are grey dots, and those that are `labelled` have their names.
    pub(super) fn draw(
        &mut self,
        frame: &mut Frame<'_>,
        area: Rect,
        hub: &pose::View,
        [found, labelled]: [&[Listed<'_>]; 2],
    ) {
        let [x_bounds, y_bounds] = self.bounds(&hub.level);
        let [across, high] = [x_bounds, y_bounds].map(|[least, most]| most - least);
        let metres_a_column = across / f64::from(area.width.max(3) - 2);
        let title = format!(" {high:.0} m of X up, {across:.0} m of Y right ");
        let canvas = Canvas::default().block(Block::bordered().title(title));
        let colour = |listed| if age(hub, listed).is_ok() { Color::Cyan } else { Color::DarkGray };
        let canvas = canvas.x_bounds(x_bounds).y_bounds(y_bounds).paint(|map| {
            let all = Vec::from_iter(hub.level.rows().map(|listed| point(&listed)));
            map.draw(&Points { coords: &all, color: Color::DarkGray });
            if found.len() > ARROWS {
                let fresh = found.iter().filter(|listed| age(hub, listed).is_ok());
                map.draw(&Points { coords: &Vec::from_iter(fresh.map(point)), color: Color::Cyan });
            } else {
                for listed in found {
                    let (x, y) = point(listed);
                    map.print(x, y, arrow(listed).fg(colour(listed)));
                }
            }
            for listed in labelled {
                let mark = if age(hub, listed).is_ok() { arrow(listed) } else { "?" };
                let ((x, y), label) = (point(listed), name(listed).yellow().bold());
                let width = (label.width() + 2) as f64 * metres_a_column;
                if x + width > x_bounds[1] {
                    map.print((x - width).max(x_bounds[0]), y, label);
                    map.print(x, y, mark.yellow().bold());
                } else {
                    map.print(x, y, format!("{mark} {label}").yellow().bold());
                }
            }
        });
        frame.render_widget(canvas, area);
    }
}
