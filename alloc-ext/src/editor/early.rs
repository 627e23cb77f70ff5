//! Packets that beat their catalog.
//!
//! The editor counts them as delivered, so dropping them would leave a wrong pose for every actor
//! that then stands still. They are folded into one table, however many there are. They
//! are also kept as they came, up to a limit.

use alloc::vec::Vec;

use super::Staleness;
use crate::storage::Heap;
use crate::stream::{Epoch, Header, MAX_ACTORS, Packet, PacketBuf, SessionId, Status, Tracker};
use crate::time::Instant;

/// A third of a second of a full level at 60 Hz.
const MAX_KEPT: usize = 16 << 20;

pub(super) fn full_tracker() -> Tracker<Heap> {
    Tracker::new_in(Heap, MAX_ACTORS).expect("a table of 768 KiB")
}

#[derive(Debug)]
pub(super) struct Early {
    table: Tracker<Heap>,
    last: Header,
    /// The session of the latest packet.
    pub(super) session: Option<SessionId>,
    /// Why a catalog of that session cannot be brought up to date.
    spoilt: Option<Staleness>,
    /// Bytes were lost that belonged to no session known.
    is_damaged: bool,
    /// All the packets of that session with their arrivals, or none.
    kept: Vec<(Instant, PacketBuf)>,
    folded_bytes: usize,
}

impl Early {
    pub(super) fn new() -> Self {
        let mut table = full_tracker();
        table.follow();
        let last = Header::default();
        Self {
            table,
            last,
            session: None,
            spoilt: None,
            is_damaged: false,
            kept: Vec::new(),
            folded_bytes: 0,
        }
    }

    pub(super) fn clear(&mut self) {
        self.session = None;
        self.spoilt = None;
        self.is_damaged = false;
    }

    pub(super) fn fold(&mut self, packet: &Packet<'_>, now: Instant) {
        let header = packet.header();
        if self.session.replace(header.epoch.session) != Some(header.epoch.session) {
            self.spoilt = None;
            self.kept = Vec::new();
            self.folded_bytes = 0;
        }
        self.folded_bytes = self.folded_bytes.saturating_add(packet.as_bytes().len());
        if self.folded_bytes <= MAX_KEPT {
            self.kept.push((now, (*packet).into()));
        } else {
            self.kept = Vec::new();
        }
        if header.flags.is_reset() {
            self.spoilt = Some(Staleness::Reset);
        } else if let Err(refusal) = self.table.apply(packet) {
            self.spoilt = Some(Staleness::Refused(refusal));
        } else {
            self.last = header;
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

    /// All that has come for `epoch`, as it came or as one packet.
    pub(super) fn catch_up(
        &mut self,
        epoch: Epoch,
        now: Instant,
    ) -> Result<Vec<(Instant, PacketBuf)>, Staleness> {
        if self.is_damaged {
            return Err(Staleness::Damage);
        }
        if self.session != Some(epoch.session) {
            return Ok(Vec::new());
        }
        let tracker = &self.table;
        match self.spoilt {
            Some(staleness) => Err(staleness),
            None if (tracker.epoch(), tracker.status()) != (Some(epoch), Status::Live) => {
                Err(Staleness::Reset)
            }
            None if !self.kept.is_empty() => Ok(core::mem::take(&mut self.kept)),
            None => match PacketBuf::new(&self.last, &Vec::from_iter(tracker.actors())) {
                Ok(packet) => Ok([(now, packet)].into()),
                Err(_) => Err(Staleness::Damage),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stream::{ActorIndex, Header, MAX_ACTORS, Pose, Record, packet_len};

    fn moving(sequence: u64, actors: usize) -> PacketBuf {
        let pose = Pose { location: [sequence as f64; 3], ..Pose::default() };
        let records: Vec<_> =
            (0..actors as u16).map(|index| Record::new(ActorIndex(index), pose)).collect();
        PacketBuf::new(&Header { sequence, ..Header::default() }, &records).unwrap()
    }

    #[test]
    fn up_to_16_mib_come_as_they_came_and_more_as_one_packet_with_every_pose() {
        let full = (16 << 20) / packet_len(MAX_ACTORS);
        let room = (16 << 20) - full * packet_len(MAX_ACTORS) - packet_len(0);
        let fitting = room / size_of::<Record>();
        let first: Vec<_> =
            (1..=full as u64).map(|sequence| moving(sequence, MAX_ACTORS)).collect();
        let catch_up = |actors| {
            let (mut early, last) = (Early::new(), moving(full as u64 + 1, actors));
            for packet in first.iter().chain([&last]) {
                early.fold(&packet.as_packet(), Instant::ZERO);
            }
            early.catch_up(Epoch::default(), Instant::ZERO).unwrap()
        };

        let kept = catch_up(fitting);
        assert_eq!(kept.len(), full + 1);
        assert!(kept.iter().zip(&first).all(|((_, a), b)| a.as_bytes() == b.as_bytes()));

        let [(_, folded)] = &catch_up(fitting + 1)[..] else { panic!("not one packet") };
        let latest = (0..MAX_ACTORS).map(|index| (full + usize::from(index <= fitting)) as f64);
        let folded = folded.as_packet();
        assert!(folded.records().iter().map(|record| record.pose().location[0]).eq(latest));
        assert_eq!(folded.header().sequence, full as u64 + 1);
    }
}
