//! The source's clock, play state and counters, and the hub's peers.

use std::collections::VecDeque;
use std::time::Duration;

use ratatui::style::{Color, Stylize};
use ratatui::text::Line;
use usot_std::editor::WorldKind;
use usot_std::pose::{self, PeerState, PeerView};
use usot_std::stream::Status;
use usot_std::time::Instant;

use crate::peers::described;

/// The rate is that of this long.
const WINDOW: Duration = Duration::from_millis(1500);

#[derive(Clone, Copy)]
struct Glance {
    time: Instant,
    packets: u64,
    world_seconds: f64,
}

/// What only shows over time.
#[derive(Default)]
pub(super) struct Health(VecDeque<Glance>);

impl Health {
    /// Takes a look at the hub, and gives the two lines above the map.
    pub(super) fn lines(&mut self, hub: &pose::View, has_ended: bool) -> [Line<'static>; 2] {
        let (level, stats) = (&hub.level, hub.level.stats());
        let now = Glance {
            time: hub.now,
            packets: stats.packets,
            world_seconds: level.world_seconds().unwrap_or(f64::NAN),
        };
        self.0.retain(|old| old.time < now.time && now.time.duration_since(old.time) <= WINDOW);
        self.0.push_back(now);
        let (first, age) = (self.0[0], level.age(hub.now));
        let (packets, passed) =
            (now.packets.saturating_sub(first.packets), now.time.duration_since(first.time));
        let rate = if packets == 0 { 0.0 } else { packets as f64 / passed.as_secs_f64() };

        let (status, colour) = match level.status() {
            Status::Live if age > WINDOW => ("silent".into(), Color::Yellow),
            status => (
                status.to_string(),
                if status == Status::Live { Color::Green } else { Color::Yellow },
            ),
        };
        let stands_still =
            packets > 0 && first.packets > 0 && now.world_seconds == first.world_seconds;
        let play = match level.catalog().map(|catalog| catalog.world_kind) {
            _ if has_ended => "ended",
            Some(WorldKind::Play) if stands_still => "paused",
            Some(WorldKind::Play) => "playing",
            Some(_) => "editing",
            None => "play state unknown",
        };
        let mut clock =
            format!(" {play}  at {:.1} s", hub.now.duration_since(Instant::ZERO).as_secs_f64());
        if now.world_seconds.abs() < 1e12 {
            clock += &format!("  world time {:.1} s", now.world_seconds);
        }
        let counters = format!(
            " {}  {rate:.0} packets/s  {} gaps  {} rejected  {} bytes discarded",
            if hub.is_polling { "polling" } else { "streaming" },
            stats.sequence_gaps,
            stats.rejected,
            hub.discarded_bytes
        );
        [
            Line::from(vec![format!(" {status} ").black().bg(colour).bold(), clock.into()]),
            counters.into(),
        ]
    }
}

pub(super) fn peer_line(peer: &PeerView) -> Line<'static> {
    let colour = match peer.health.state {
        PeerState::InStep => Color::Green,
        PeerState::Behind | PeerState::NoWord => Color::Yellow,
        _ => Color::Red,
    };
    let rest = format!(" {:>8} packets  {}", peer.stats.packets, described(&peer.health));
    Line::from(vec![format!("{:>8}", peer.health.state).fg(colour), rest.into()])
}
