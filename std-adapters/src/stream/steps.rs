//! From what a reader finds to the steps of a timeline.

use std::time::{Duration, SystemTime};

use usot_alloc::pose::{Step, Timeline};

use super::event::{ReadEvent, ReadFault};
use crate::link::Kind;
use crate::time::Instant;

#[derive(Debug, Default)]
pub(crate) struct Steps {
    pub(crate) timeline: Timeline,
    /// In a recording, the first arrival and the latest.
    pub(crate) recorded: Option<(SystemTime, SystemTime)>,
    /// The time of that latest one.
    pub(crate) time: Instant,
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
                self.time = self.time + passed.unwrap_or(Duration::ZERO);
                return None;
            }
            Ok(_) => return None,
        })
    }

    /// A recording's own arrivals go before `arrival`.
    pub(crate) fn push(&mut self, step: Step, offset: u64, arrival: Option<Instant>) {
        self.timeline.push(step, offset, self.recorded.map(|_| self.time).or(arrival));
    }
}
