//! The session, revision and sequence rules that every table of poses follows.

use super::{Applied, Epoch, Header, Refusal, Revision, SessionId, Status, TrackerStats};

/// As much of a header as the rules look at.
#[derive(Clone, Copy)]
pub(super) struct Stamp {
    /// Compared as words, which links no `memcmp`.
    session: u128,
    revision: Revision,
    sequence: u64,
    is_reset: bool,
}

impl Stamp {
    #[inline]
    pub(super) const fn of(header: &Header) -> Self {
        Self {
            session: u128::from_ne_bytes(header.epoch.session.0),
            revision: header.epoch.revision,
            sequence: header.sequence,
            is_reset: header.flags.is_reset(),
        }
    }
}

/// Call [`admit`](Self::admit), check the records, and then [`settle`](Self::settle).
#[derive(Clone)]
pub(super) struct Gate {
    passive: bool,
    status: Status,
    session: u128,
    revision: Revision,
    /// Whether `sequence` is that of a packet of this epoch.
    has_sequence: bool,
    sequence: u64,
    stats: TrackerStats,
}

impl Gate {
    pub(super) const fn new() -> Self {
        Self {
            passive: false,
            status: Status::Waiting,
            session: 0,
            revision: Revision(0),
            has_sequence: false,
            sequence: 0,
            stats: TrackerStats::ZERO,
        }
    }

    pub(super) const fn status(&self) -> Status {
        self.status
    }

    pub(super) const fn epoch(&self) -> Option<Epoch> {
        match self.status {
            Status::Waiting => None,
            Status::Live | Status::Stale => Some(Epoch {
                session: SessionId(self.session.to_ne_bytes()),
                revision: self.revision,
            }),
        }
    }

    pub(super) const fn stats(&self) -> &TrackerStats {
        &self.stats
    }

    pub(super) const fn is_passive(&self) -> bool {
        self.passive
    }

    pub(super) fn follow(&mut self) {
        self.passive = true;
    }

    pub(super) fn install(&mut self, epoch: Epoch) {
        // Installing the same catalog again must not let an old packet in a second time.
        self.has_sequence &= self.epoch() == Some(epoch);
        (self.passive, self.status) = (false, Status::Live);
        (self.session, self.revision) = (u128::from_ne_bytes(epoch.session.0), epoch.revision);
    }

    pub(super) fn invalidate(&mut self) {
        if self.status == Status::Live {
            self.status = Status::Stale;
        }
    }

    /// What the packet would do if its records are in order. News that the catalog is gone takes
    /// effect here, whatever becomes of the packet.
    #[inline]
    pub(super) fn admit(&mut self, stamp: &Stamp) -> Result<Applied, Refusal> {
        let waiting = self.status == Status::Waiting;
        let same_session = !waiting && stamp.session == self.session;
        let (expected, found) = (self.revision, stamp.revision);

        if !same_session && !self.passive {
            return Err(if waiting { Refusal::NoCatalog } else { Refusal::WrongSession });
        }
        if stamp.is_reset {
            self.invalidate();
            return Ok(Applied::Reset);
        }
        if !same_session || found > expected {
            self.invalidate();
            if self.passive {
                return Ok(Applied::NewTable);
            }
        }
        if found != expected {
            Err(Refusal::WrongRevision { expected, found })
        } else if self.status == Status::Stale {
            Err(Refusal::NoCatalog)
        } else if !self.has_sequence {
            Ok(Applied::Update { missed: 0 })
        } else if stamp.sequence > self.sequence {
            Ok(Applied::Update { missed: stamp.sequence - self.sequence - 1 })
        } else {
            Err(Refusal::OldSequence { last: self.sequence, found: stamp.sequence })
        }
    }

    /// Counts the packet, and moves on to it if it was applied.
    #[inline]
    pub(super) fn settle(
        &mut self,
        stamp: &Stamp,
        records: usize,
        result: Result<Applied, Refusal>,
    ) {
        let stats = &mut self.stats;
        let counter = match result {
            Err(Refusal::NoCatalog) => &mut stats.no_catalog,
            Err(Refusal::WrongSession) => &mut stats.wrong_session,
            Err(Refusal::WrongRevision { .. }) => &mut stats.wrong_revision,
            Err(Refusal::OldSequence { .. }) => &mut stats.old_sequence,
            Err(Refusal::IndexOutOfRange(_)) => &mut stats.index_out_of_range,
            Err(Refusal::IndexTwice(_)) => &mut stats.index_twice,
            Ok(Applied::Reset) => &mut stats.resets,
            Ok(applied) => {
                match applied {
                    Applied::Update { missed: 0 } => {}
                    Applied::Update { missed } => {
                        stats.sequence_gaps += 1;
                        stats.missed_packets = stats.missed_packets.saturating_add(missed);
                    }
                    _ => {
                        self.status = Status::Live;
                        (self.session, self.revision) = (stamp.session, stamp.revision);
                    }
                }
                (self.has_sequence, self.sequence) = (true, stamp.sequence);
                stats.records += records as u64;
                &mut stats.packets
            }
        };
        *counter += 1;
    }
}
