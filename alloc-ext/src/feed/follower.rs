use alloc::vec::Vec;

use super::{ChatLine, Event, Header};
use crate::seen::Seen;

/// How a snapshot follows on from the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// There was none before.
    First,
    /// It is the next.
    Next,
    /// This many were skipped, and their events are lost.
    Gap(u64),
    /// It has the same `seq`, as while the producer boots or is paused.
    Repeat,
    /// It is from a new process.
    Restart,
}

/// What is new in a snapshot.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Update<'a> {
    /// How it follows on.
    pub step: Step,
    /// The events that have not been given before.
    pub events: Vec<&'a Event>,
    /// The chat lines that have not been given before.
    pub chat: Vec<&'a ChatLine>,
}

/// What a [`Follower`] has seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FollowerStats {
    /// Snapshots, repeats included.
    pub snapshots: u64,
    /// Places where `seq` skipped.
    pub gaps: u64,
    /// Numbers skipped in all.
    pub missed: u64,
    /// Snapshots with the `seq` of the one before.
    pub repeats: u64,
    /// Restarts of the producer.
    pub restarts: u64,
}

/// Reports gaps, repeats and restarts, and gives each event and chat line once. Keep it across
/// reconnections. Its memory does not grow with the stream.
///
/// ```
/// use usot_alloc::feed::{Follower, Header, Step};
///
/// let (mut follower, mut header) = (Follower::new(), Header::default());
/// assert_eq!(follower.update(&header).step, Step::First);
/// header.seq += 3;
/// assert_eq!(follower.update(&header).step, Step::Gap(2));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Follower {
    last: Option<Position>,
    stats: FollowerStats,
    /// By id and time, since a producer that has lost its checkpoint uses ids again.
    events: Seen<(u64, u64)>,
    chat: Seen<(u64, u64)>,
}

#[derive(Clone, Copy, Debug)]
struct Position {
    seq: u64,
    wall_ms: f64,
    uptime_ms: f64,
}

impl Position {
    fn step_from(self, last: Self) -> Step {
        /// Uptime and the wall clock are not read at the same instant.
        const SLACK_MS: f64 = 1000.0;
        // After a long absence, a new process may have overtaken both counts of the old one.
        let began_since = self.uptime_ms > last.uptime_ms
            && self.wall_ms - self.uptime_ms > last.wall_ms + SLACK_MS;
        match self.seq.checked_sub(last.seq) {
            _ if self.uptime_ms < last.uptime_ms || began_since => Step::Restart,
            None => Step::Restart,
            Some(0) => Step::Repeat,
            Some(1) => Step::Next,
            Some(ahead) => Step::Gap(ahead - 1),
        }
    }
}

impl Follower {
    /// A follower that has seen nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the next snapshot's header.
    pub fn update<'a>(&mut self, header: &'a Header) -> Update<'a> {
        let position = Position {
            seq: header.seq,
            wall_ms: header.wall_ms as f64,
            uptime_ms: header.uptime_seconds * 1000.0,
        };
        let step = self.last.replace(position).map_or(Step::First, |last| position.step_from(last));
        self.stats.snapshots += 1;
        match step {
            Step::First | Step::Next => {}
            Step::Gap(missed) => {
                self.stats.gaps += 1;
                self.stats.missed = self.stats.missed.saturating_add(missed);
            }
            Step::Repeat => self.stats.repeats += 1,
            Step::Restart => self.stats.restarts += 1,
        }
        let lines = header.chat.as_deref().unwrap_or_default();
        Update {
            step,
            events: self.events.fresh(&header.events, |event| (event.id, event.wall_ms)),
            chat: self.chat.fresh(lines, |line| (line.id, line.wall_ms)),
        }
    }

    /// What has been seen so far.
    pub const fn stats(&self) -> &FollowerStats {
        &self.stats
    }
}
