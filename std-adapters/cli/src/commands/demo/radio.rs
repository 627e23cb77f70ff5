//! The demo's radio, which is late now and then, and the story of what the device does about it.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use usot_std::pose::Doubt;
use usot_std::time::Instant;

const LATENESS: Duration = Duration::from_secs(1);
/// In milliseconds of each round, from the device's first pose on.
const BAD_SPELL: Range<u128> = 1000..3000;
const ROUND: u128 = 12_000;

#[derive(Default)]
pub(super) struct Radio {
    on_their_way: VecDeque<(Instant, Vec<u8>)>,
    first_pose: Option<Instant>,
    pub(super) is_late: bool,
    /// The device's latest doubt, if it has had no pose since the radio was late.
    doubt: Option<Doubt>,
    /// What has happened and has yet to be told.
    pub(super) story: Vec<String>,
}

impl Radio {
    pub(super) fn send(&mut self, frame: &[u8], now: Instant) {
        self.on_their_way.push_back((now, frame.to_vec()));
    }

    pub(super) fn receive(&mut self, now: Instant) -> Option<Vec<u8>> {
        let is_late = BAD_SPELL.contains(&(self.since_first_pose(now).as_millis() % ROUND));
        if is_late != std::mem::replace(&mut self.is_late, is_late) {
            self.tell(
                if is_late { "the radio falls a second behind" } else { "the radio clears" },
                now,
            );
        }
        self.on_their_way.front().filter(|(sent, _)| !is_late || *sent + LATENESS <= now)?;
        self.on_their_way.pop_front().map(|(_, frame)| frame)
    }

    /// Notes the device's doubt of its first actor. Says whether the device should have poses now.
    pub(super) fn witness(&mut self, doubt: Option<Doubt>, now: Instant) -> bool {
        if doubt.is_none() {
            self.first_pose.get_or_insert(now);
        }
        match (self.doubt, doubt) {
            (None, Some(doubt)) if self.is_late => {
                self.tell(&format!("the device stops: {doubt}"), now)
            }
            (Some(Doubt::Silent | Doubt::Lost), Some(late @ Doubt::Late)) => {
                self.tell(&format!("the device waits: {late}"), now)
            }
            (Some(_), None) => self.tell("the device goes on", now),
            _ => return self.first_pose.is_some() && !self.is_late && self.doubt.is_none(),
        }
        self.doubt = doubt;
        false
    }

    fn since_first_pose(&self, now: Instant) -> Duration {
        now.duration_since(self.first_pose.unwrap_or(now))
    }

    fn tell(&mut self, what: &str, now: Instant) {
        self.story.push(format!("{:.2} s: {what}", self.since_first_pose(now).as_secs_f64()));
    }
}
