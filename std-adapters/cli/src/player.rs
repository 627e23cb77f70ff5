//! A stream or a recording as packets that stand on their own.
//!
//! Whoever gets them has no catalog, and may join after the start. So the poses that no packet will
//! bring go first, and a table that went stale becomes a reset.

use std::time::Duration;

use usot_std::stream::{Flags, Header, Packet, PacketBuf, ReadEvent, Status};

use crate::follower::Follower;
use crate::input::Stream;
use crate::packets::{Consumer, consume};
use crate::report::Report;
use crate::timeline::{TimeRange, Timeline};

/// Whoever gets the packets.
pub(crate) trait Audience {
    /// `time` counts from the start of the range.
    fn packet(&mut self, packet: &Packet<'_>, time: Duration) -> anyhow::Result<()>;

    /// All that has arrived has been given, so this is the time to flush.
    fn caught_up(&mut self) -> anyhow::Result<()>;

    fn is_done(&self) -> bool {
        false
    }
}

pub(crate) struct Player<A> {
    audience: A,
    range: TimeRange,
    timeline: Timeline,
    /// It is kept current only while poses are owed.
    follower: Follower,
    owes_poses: bool,
    /// The latest packet given, unless that was a reset.
    last: Option<Header>,
}

impl<A: Audience> Player<A> {
    pub(crate) fn new(audience: A, range: TimeRange) -> Self {
        Self {
            audience,
            range,
            timeline: Timeline::default(),
            follower: Follower::default(),
            owes_poses: false,
            last: None,
        }
    }

    pub(crate) fn play(mut self, stream: Stream, report: &mut Report) -> anyhow::Result<A> {
        consume(stream, &mut self, report)?;
        if self.timeline.now >= self.range.start() && !self.is_done() {
            self.give_poses(Header { clocks: self.follower.level.clocks(), ..Header::default() })?;
            self.audience.caught_up()?;
        }
        Ok(self.audience)
    }

    fn give(&mut self, packet: &Packet<'_>) -> anyhow::Result<()> {
        self.last = Some(packet.header()).filter(|header| !header.flags.is_reset());
        self.audience.packet(packet, self.timeline.now.saturating_sub(self.range.start()))
    }

    fn give_poses(&mut self, header: Header) -> anyhow::Result<()> {
        let tracker = self.follower.level.tracker();
        let live = tracker.epoch().filter(|_| tracker.status() == Status::Live);
        let Some(epoch) = live.filter(|_| std::mem::take(&mut self.owes_poses)) else {
            return Ok(());
        };
        let actors_changed = tracker.actors().count() as u32;
        let actors_sampled = header.actors_sampled.max(actors_changed);
        let poses = self.follower.level.to_packet(&Header {
            epoch,
            flags: Flags(0),
            actors_sampled,
            actors_changed,
            ..header
        })?;
        self.give(&poses.as_packet())
    }
}

/// The packet that ends the catalog of `last`.
pub(crate) fn reset_after(last: &Header) -> anyhow::Result<PacketBuf> {
    let sequence = last.sequence.saturating_add(1);
    Ok(PacketBuf::new(&Header { sequence, flags: Flags::RESET, actors_changed: 0, ..*last }, &[])?)
}

impl<A: Audience> Consumer for Player<A> {
    fn packet(&mut self, packet: &Packet<'_>, report: &mut Report) -> anyhow::Result<()> {
        let header = packet.header();
        let time = self.timeline.packet(&header);
        if self.range.is_past(time) {
            return Ok(());
        }
        if time < self.range.start() {
            self.owes_poses = true;
            return self.follower.packet(packet, report);
        }
        match header.sequence.checked_sub(1) {
            // No number comes before this packet's, so it and the poses must go as one.
            None if self.owes_poses && !header.flags.is_reset() => {
                self.follower.packet(packet, report)?;
                return self.give_poses(header);
            }
            sequence => self.give_poses(Header { sequence: sequence.unwrap_or(0), ..header })?,
        }
        self.owes_poses = false;
        self.give(packet)
    }

    fn recorded(&mut self, event: &ReadEvent<'_>, report: &mut Report) -> anyhow::Result<()> {
        self.timeline.recorded(event);
        self.follower.recorded(event, report)?;
        self.owes_poses |= matches!(event, ReadEvent::Catalog(..));
        match self.last.filter(|_| matches!(event, ReadEvent::Stale)) {
            Some(last) => self.give(&reset_after(&last)?.as_packet()),
            None => Ok(()),
        }
    }

    fn is_done(&self) -> bool {
        self.range.is_past(self.timeline.now) || self.audience.is_done()
    }

    fn caught_up(&mut self) -> anyhow::Result<()> {
        self.audience.caught_up()
    }
}
