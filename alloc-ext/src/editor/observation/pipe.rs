//! What comes through the pipe.

use super::{Observation, Step};
use crate::editor::{Entry, Event, Staleness, State};
use crate::stream::{Applied, Fault, Packet, Refusal, SessionId};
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

impl Observation {
    /// Takes a packet from the pipe.
    pub fn handle_packet(&mut self, packet: &Packet<'_>, now: Instant) {
        let session = Some(packet.header().epoch.session);
        (self.pipe.has_ever_connected, self.pipe.session) = (true, session);
        if self.state == State::Streaming && session == self.ours {
            self.apply(packet, now);
        } else if self.is_starting() && session != self.ours {
            self.early.fold(packet, now, self.journal.write.is_some());
            self.health.early_packets += 1;
        } else {
            self.health.ignored_packets += 1;
        }
    }

    /// Takes a fault from the pipe's decoder.
    pub fn handle_fault(&mut self, fault: Fault, now: Instant) {
        self.pipe.has_ever_connected = true;
        self.health.faults += 1;
        self.events.push(Event::Fault(fault));
        if self.is_starting() {
            self.early.note_loss(self.pipe.session);
        } else if self.state == State::Streaming
            && self.pipe.session.is_none_or(|session| Some(session) == self.ours)
        {
            self.go_stale(Staleness::Damage, now);
        }
    }

    /// Notes that a connection has ended. Give the decoder's last packets and faults first.
    pub fn handle_closed(&mut self, now: Instant) {
        self.health.disconnects += 1;
        let Some(session) = self.pipe.session.take() else { return };
        if self.is_starting() {
            self.early.note_loss(Some(session));
        } else if self.step == Step::Stream && Some(session) == self.ours {
            self.pipe.is_broken = true;
            self.due = self.due.min(now + self.options.patience / 3);
        }
    }

    /// Counts bytes that the pipe's decoder has discarded.
    pub fn handle_discarded(&mut self, bytes: u64) {
        self.health.discarded_bytes += bytes;
    }

    fn is_starting(&self) -> bool {
        self.step == Step::Start && self.is_awaiting_result
    }

    pub(super) fn apply(&mut self, packet: &Packet<'_>, now: Instant) {
        let was_broken = core::mem::take(&mut self.pipe.is_broken);
        let result = self.level.apply(packet);
        if result.is_ok() {
            self.journal.note(Entry::Packet(packet), now);
        }
        match result {
            // Packets that the editor wrote may have gone with the connection.
            Ok(Applied::Update { missed: 1.. }) if was_broken => {
                self.go_stale(Staleness::Damage, now)
            }
            Ok(Applied::Update { .. }) if self.step == Step::Stream => {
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
