//! Packets that beat their catalog.
//!
//! The editor counts them as delivered, so dropping them would leave a wrong pose for every actor
//! that then stands still. They are folded into one table, however many there are.

use alloc::vec::Vec;

use super::{Level, Staleness};
use crate::stream::{Epoch, Packet, PacketBuf, SessionId, Status};

#[derive(Debug, Default)]
pub(super) struct Early {
    level: Level,
    /// The session of the latest packet.
    pub(super) session: Option<SessionId>,
    /// Why a catalog of that session cannot be brought up to date.
    spoilt: Option<Staleness>,
    /// Bytes were lost that belonged to no session known.
    is_damaged: bool,
}

impl Early {
    pub(super) fn clear(&mut self) {
        (self.session, self.spoilt, self.is_damaged) = (None, None, false);
    }

    pub(super) fn fold(&mut self, packet: &Packet<'_>) {
        let header = packet.header();
        if self.session.replace(header.epoch.session) != Some(header.epoch.session) {
            self.spoilt = None;
        }
        if header.flags.is_reset() {
            self.spoilt = Some(Staleness::Reset);
        } else if let Err(refusal) = self.level.apply(packet) {
            self.spoilt = Some(Staleness::Refused(refusal));
        }
    }

    /// Bytes were lost on a connection whose latest packet was of `session`, if it had one.
    pub(super) fn note_loss(&mut self, session: Option<SessionId>) {
        match session {
            None => self.is_damaged = true,
            Some(_) if session == self.session => self.spoilt = Some(Staleness::Damage),
            Some(_) => {}
        }
    }

    /// All that has come for `epoch`, as one packet.
    pub(super) fn catch_up(&self, epoch: Epoch) -> Result<Option<PacketBuf>, Staleness> {
        if self.is_damaged {
            return Err(Staleness::Damage);
        }
        if self.session != Some(epoch.session) {
            return Ok(None);
        }
        let tracker = self.level.tracker();
        match self.spoilt {
            Some(staleness) => Err(staleness),
            None if (tracker.epoch(), tracker.status()) != (Some(epoch), Status::Live) => {
                Err(Staleness::Reset)
            }
            None => {
                let records: Vec<_> = tracker.actors().collect();
                PacketBuf::new(&self.level.last_header(), &records)
                    .map(Some)
                    .map_err(|_| Staleness::Damage)
            }
        }
    }
}
