//! A source as steps, each with the level that it leaves and its time.

use std::time::{Duration, SystemTime};

use usot_std::editor::Level;
use usot_std::stream::{Packet, ReadEvent, Record};

use crate::follower::Follower;
use crate::input::Stream;
use crate::packets::{Consumer, consume};
use crate::report::Report;
use crate::timeline::{TimeRange, Timeline};

pub(crate) struct Step<'a> {
    pub(crate) level: &'a Level,
    pub(crate) moved: &'a [Record],
    pub(crate) time: Duration,
    /// When the source began, if it is a recording.
    pub(crate) start: Option<SystemTime>,
}

struct Sampler<F> {
    take: F,
    range: TimeRange,
    timeline: Timeline,
    follower: Follower,
}

/// Gives `take` each step within `range`, and returns the last level and the bytes discarded.
pub(crate) fn sample(
    stream: Stream,
    range: TimeRange,
    report: &mut Report,
    take: impl FnMut(Step<'_>) -> anyhow::Result<()>,
) -> anyhow::Result<(Level, u64)> {
    let (timeline, follower) = Default::default();
    let mut sampler = Sampler { take, range, timeline, follower };
    let discarded = consume(stream, &mut sampler, report)?;
    Ok((sampler.follower.level, discarded))
}

impl<F: FnMut(Step<'_>) -> anyhow::Result<()>> Sampler<F> {
    fn step(&mut self, moved: &[Record]) -> anyhow::Result<()> {
        let Timeline { now: time, start, .. } = self.timeline;
        if time < self.range.start() || self.range.is_past(time) {
            return Ok(());
        }
        (self.take)(Step { level: &self.follower.level, moved, time, start })
    }
}

impl<F: FnMut(Step<'_>) -> anyhow::Result<()>> Consumer for Sampler<F> {
    fn packet(&mut self, packet: &Packet<'_>, report: &mut Report) -> anyhow::Result<()> {
        self.timeline.packet(&packet.header());
        self.follower.packet(packet, report)?;
        self.step(if self.follower.has_applied() { packet.records() } else { &[] })
    }

    fn recorded(&mut self, event: &ReadEvent<'_>, report: &mut Report) -> anyhow::Result<()> {
        self.timeline.recorded(event);
        self.follower.recorded(event, report)?;
        if matches!(event, ReadEvent::Arrival(_)) { Ok(()) } else { self.step(&[]) }
    }

    fn is_done(&self) -> bool {
        self.range.is_past(self.timeline.now)
    }
}
