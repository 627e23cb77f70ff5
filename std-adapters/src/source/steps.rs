//! From what a reader finds to the steps of a timeline.

use std::collections::VecDeque;
use std::time::{Duration, SystemTime};

use usot_alloc::pose::{Step, Timeline};
use usot_alloc::time::Instant;

use super::event::{ReadEvent, ReadFault};
use crate::link::Kind;

/// More than one read gives, even of a compressed recording.
const KEPT_ARRIVALS: usize = 1 << 16;

#[derive(Debug, Default)]
pub(crate) struct Steps {
    pub(crate) timeline: Timeline,
    /// In a recording, the first arrival and the latest.
    pub(crate) recorded: Option<(SystemTime, SystemTime)>,
    /// The times of the latest arrivals, which are finer than a step's.
    arrivals: VecDeque<Duration>,
}

impl Steps {
    /// The step, and where it began.
    pub(crate) fn step_of(
        &mut self,
        event: Result<ReadEvent<'_>, ReadFault>,
    ) -> Option<(Step, u64)> {
        Some(match event {
            Err(fault) => (Step::Damage, fault.offset),
            Ok(ReadEvent::Packet(packet)) => (Step::Packet(packet.into()), packet.offset()),
            Ok(ReadEvent::Frame(it)) if it.kind == Kind::POSES => {
                (Step::Poses(it.payload.into()), it.offset)
            }
            Ok(ReadEvent::Frame(it)) if it.kind == Kind::NAMES => {
                (Step::Names(it.payload.into()), it.offset)
            }
            Ok(ReadEvent::Catalog(epoch, catalog)) => {
                (Step::Catalog(epoch, catalog.clone().into()), 0)
            }
            Ok(ReadEvent::Stale) => (Step::Stale, 0),
            Ok(ReadEvent::Arrival(arrival)) => {
                let (_, latest) = self.recorded.get_or_insert((arrival, arrival));
                let passed = arrival.duration_since(std::mem::replace(latest, arrival));
                let before = self.arrivals.back().copied().unwrap_or_default();
                if self.arrivals.len() == KEPT_ARRIVALS {
                    self.arrivals.pop_front();
                }
                self.arrivals.push_back(before.saturating_add(passed.unwrap_or_default()));
                return None;
            }
            Ok(_) => return None,
        })
    }

    /// A recording's own arrivals go before `arrival`.
    pub(crate) fn push(&mut self, step: Step, offset: u64, arrival: Option<Instant>) {
        let recorded = self.arrivals.back().map(|&time| Instant::ZERO + time);
        self.timeline.push(step, offset, recorded.or(arrival));
    }

    /// A recent step's time, with the nanoseconds that a recording gave it.
    #[cfg(feature = "hub")]
    pub(crate) fn exact(&self, time: Instant) -> Duration {
        let rough = time.duration_since(Instant::ZERO);
        let found = self.arrivals.get(self.arrivals.partition_point(|&exact| exact < rough));
        found.copied().filter(|&exact| Instant::ZERO + exact == time).unwrap_or(rough)
    }
}
