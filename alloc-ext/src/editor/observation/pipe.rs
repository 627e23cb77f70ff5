//! What comes through the pipe.

use core::time::Duration;

use super::{Observation, Task};
use crate::editor::{Event, Staleness, State, advice};
use crate::io::Fill;
use crate::storage::Heap;
use crate::stream::{Applied, Decoder, Fault, MAX_ACTORS, Packet, PacketBuf, Refusal, SessionId};
use crate::time::Instant;

#[derive(Debug, Default)]
pub(super) struct Pipe {
    pub(super) has_ever_connected: bool,
    /// The session of the latest packet on this connection. Each session has its own connections,
    /// so what befalls one of an earlier session does not matter.
    session: Option<SessionId>,
    /// A connection of our session has ended, and no packet has come since.
    pub(super) is_broken: bool,
}

fn full_decoder() -> Decoder<Heap> {
    Decoder::new_in(Heap, MAX_ACTORS).expect("a buffer of 768 KiB")
}

impl Observation {
    /// Takes bytes from the pipe, in any pieces.
    pub fn handle_bytes(&mut self, mut bytes: &[u8], now: Instant) {
        // A packet borrows the decoder, so that is kept apart while the packet changes the rest.
        let mut decoder = self.decoder.take().unwrap_or_else(full_decoder);
        while let Some(item) = decoder.decode(&mut bytes) {
            match item {
                Ok(packet) => self.take_packet(&packet, now),
                Err(fault) => self.take_fault(fault, now),
            }
        }
        (self.stats.faults, self.stats.discarded_bytes) =
            (decoder.stats().faults, decoder.stats().discarded_bytes);
        self.decoder = Some(decoder);
    }

    fn take_packet(&mut self, packet: &Packet<'_>, now: Instant) {
        let session = Some(packet.header().epoch.session);
        self.pipe.has_ever_connected = true;
        self.pipe.session = session;
        if self.state == State::Streaming && session == self.ours {
            self.apply_streamed(packet, now);
        } else if self.is_starting() && session != self.ours {
            self.early.fold(packet, now);
            self.stats.early_packets += 1;
        } else {
            self.stats.ignored_packets += 1;
        }
    }

    fn take_fault(&mut self, fault: Fault, now: Instant) {
        self.pipe.has_ever_connected = true;

        self.events.push(Event::Fault(fault));
        if self.is_starting() {
            self.early.note_loss(self.pipe.session);
        } else if self.state == State::Streaming
            && self.pipe.session.is_none_or(|session| Some(session) == self.ours)
        {
            self.go_stale(Staleness::Damage, now);
        }
    }

    /// Notes that a connection to the pipe has ended. Bytes that follow are of the next.
    pub fn handle_closed(&mut self, now: Instant) {
        self.decoder.iter_mut().for_each(Fill::finish);
        self.handle_bytes(&[], now);
        self.stats.disconnects += 1;
        let Some(session) = self.pipe.session.take() else { return };
        if self.is_starting() {
            self.early.note_loss(Some(session));
        } else if self.task == Task::Stream && Some(session) == self.ours {
            self.pipe.is_broken = true;
            self.due = self.due.min(now + self.options.patience / 3);
        }
    }

    fn is_starting(&self) -> bool {
        self.task == Task::Start && self.is_awaiting_result
    }

    pub(super) fn apply_streamed(&mut self, packet: &Packet<'_>, now: Instant) {
        self.polling.follow_clock(packet.header().clocks, now);
        match self.omissions.close_up(packet) {
            Ok(None) => self.apply(packet, now),
            Ok(Some(ours)) => self.apply(&ours.as_packet(), now),
            Err(staleness) => self.go_stale(staleness, now),
        }
        if self.state == State::Streaming {
            self.stream_yield.packets = self.stream_yield.packets.saturating_add(1);
            self.measure(self.cadence.period(), now);
        }
    }

    /// Counts a sample, of which one is expected in each `period`.
    pub(super) fn measure(&mut self, period: Duration, now: Instant) {
        if let Some(reached) = self.meter.sample(period, now) {
            self.events.push(Event::Slow(advice::slow(reached, period)));
        }
    }

    pub(super) fn apply(&mut self, packet: &Packet<'_>, now: Instant) {
        let was_broken = core::mem::take(&mut self.pipe.is_broken);
        let result = match packet.header().epoch.session {
            super::polling::SESSION => self.table.apply(packet),
            _ => usot_codec::internal::check_packet(&mut self.table, packet),
        };
        if result.is_ok() {
            self.journal.note(PacketBuf::from(*packet).into(), now);
        }
        match result {
            // Packets that the editor wrote may have gone with the connection.
            Ok(Applied::Update { missed: 1.. }) if was_broken => {
                self.go_stale(Staleness::Damage, now)
            }
            Ok(Applied::Update { .. }) if self.task == Task::Stream => {
                self.due = now + self.options.patience
            }
            Ok(Applied::Update { .. }) => {}
            Err(Refusal::WrongRevision { expected, found }) if found > expected => {
                self.go_stale(Staleness::Reset, now)
            }
            Err(refusal) => self.go_stale(Staleness::Refused(refusal), now),
            Ok(_) => self.go_stale(Staleness::Reset, now),
        }
    }
}
