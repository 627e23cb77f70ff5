//! A source's own packets, made to stand without a catalog.

use alloc::vec::Vec;

use super::level::Level;
use super::session;
use super::step::{Step, Timed};
use crate::stream::{EncodeError, Flags, Header, PacketBuf, Record, Status};
use crate::time::Instant;

/// Passes a source's packets on as they are, with those that a peer would otherwise lack.
///
/// Whoever gets them has no catalog, and may begin after the start. So the poses that no packet
/// will bring go first, a table that went stale becomes a reset, and each lap is a new session. For
/// chosen actors, another wire or a slow one, use a [`Relay`](super::Relay).
#[derive(Debug, Default)]
pub struct Player {
    /// Poses that no packet has brought, and their time. The header is that of the last packet.
    owed: Option<(Header, Vec<Record>, Instant)>,
    /// The latest packet given, unless that was a reset.
    last: Option<Header>,
    lap: u64,
}

impl Player {
    /// A player that has given nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// The packets for a step that `level` has just taken.
    pub fn play(&mut self, timed: &Timed, level: &Level) -> Result<Vec<PacketBuf>, EncodeError> {
        let mut packets = Vec::new();
        match &timed.step {
            Step::Catalog(..) | Step::Opening => self.owed = Self::poses_of(level, timed.time),
            Step::Packet(packet) => {
                let header = packet.as_packet().header();
                match (self.owed.take(), header.sequence.checked_sub(1)) {
                    // No number comes before this packet's, so it and the poses must go as one.
                    (Some(_), None) if !header.flags.is_reset() => {
                        self.owed = Self::poses_of(level, timed.time);
                        return self.finish().map(Vec::from_iter);
                    }
                    (Some((owed, records, time)), sequence) => {
                        let earlier = timed.time.duration_since(time).as_secs_f64() * 1e3;
                        let mut clocks = owed.clocks;
                        clocks.monotonic_ms = (header.clocks.monotonic_ms - earlier).max(0.0);
                        let (sequence, replacements) = (sequence.unwrap_or(0), header.replacements);
                        let opening = Header { sequence, clocks, replacements, ..owed };
                        packets.push(self.give(&opening, &records)?);
                    }
                    (None, _) => {}
                }
                self.last = Some(header).filter(|header| !header.flags.is_reset());
                let given = match self.lap {
                    0 => packet.clone(),
                    _ => self.give(&header, packet.as_packet().records())?,
                };
                packets.push(given);
            }
            Step::Stale | Step::Lap => {
                packets.extend(self.finish()?);
                if let Some(last) = self.last {
                    let sequence = last.sequence.saturating_add(1);
                    let reset = Header { sequence, flags: Flags::RESET, actors_changed: 0, ..last };
                    packets.push(self.give(&reset, &[])?);
                }
                self.lap += u64::from(matches!(timed.step, Step::Lap));
            }
            _ => {}
        }
        Ok(packets)
    }

    /// The poses that are still owed when no packet follows them.
    pub fn finish(&mut self) -> Result<Option<PacketBuf>, EncodeError> {
        let owed = self.owed.take();
        owed.map(|(header, records, _)| self.give(&header, &records)).transpose()
    }

    fn poses_of(level: &Level, time: Instant) -> Option<(Header, Vec<Record>, Instant)> {
        let (tracker, last) = (level.tracker(), level.last_header());
        let epoch = tracker.epoch().filter(|_| level.status() == Status::Live)?;
        let records: Vec<_> = tracker.actors().filter(|it| level.vouches_for(it.index())).collect();
        let actors_changed = records.len() as u32;
        let actors_sampled = last.actors_sampled.max(actors_changed);
        let sequence = if last.epoch == epoch { last.sequence } else { 0 };
        let header =
            Header { epoch, sequence, flags: Flags(0), actors_sampled, actors_changed, ..last };
        Some((header, records, time))
    }

    fn give(&mut self, header: &Header, records: &[Record]) -> Result<PacketBuf, EncodeError> {
        self.last = Some(*header).filter(|header| !header.flags.is_reset());
        let mut header = *header;
        header.epoch.session = session::of_lap(header.epoch.session, self.lap);
        PacketBuf::new(&header, records)
    }
}
