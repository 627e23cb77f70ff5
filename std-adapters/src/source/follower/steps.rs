//! From what a reader finds to steps with their times.

use std::collections::VecDeque;
use std::time::{Duration, SystemTime};

use usot_alloc::pose::{Step, Timed, Timeline};

use crate::frame::Kind;
use crate::source::event::{ReadCause, ReadEvent, ReadFault};
use crate::time::Instant;

/// More than one read gives, even of a compressed recording.
const KEPT_ARRIVALS: usize = 1 << 16;

#[derive(Debug, Default)]
pub(super) struct Steps {
    /// Those of a live source, which wait for nothing.
    pub(super) live: VecDeque<Timed>,
    pub(super) timeline: Timeline,
    /// In a recording, the first arrival and the latest.
    pub(super) recorded: Option<(SystemTime, SystemTime)>,
    /// The times of the latest arrivals, which are finer than a step's.
    arrivals: VecDeque<Duration>,
}

impl Steps {
    /// The step, and where it began.
    pub(super) fn step_of(
        &mut self,
        event: Result<ReadEvent<'_>, ReadFault>,
    ) -> Option<(Step, u64)> {
        Some(match event {
            // Frames say for themselves what their loss has cost.
            Err(ReadFault { cause: ReadCause::Link(_), .. }) => return None,
            Err(fault) => (Step::Damage, fault.offset),
            Ok(ReadEvent::Packet(packet)) => {
                (Step::Packet(packet.into(), Default::default()), packet.offset())
            }
            Ok(ReadEvent::Frame(it)) if it.kind == Kind::POSES => {
                (Step::Poses(it.payload.into()), it.offset)
            }
            Ok(ReadEvent::Frame(it)) if it.kind == Kind::NAMES => {
                (Step::Names(it.payload.into()), it.offset)
            }
            Ok(ReadEvent::Frame(it)) if it.kind == Kind::ANSWER => {
                (Step::Answer(it.payload.into()), it.offset)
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

    /// `arrival` is that of a live source. A recording's own go before it.
    pub(super) fn push(&mut self, step: Step, offset: u64, arrival: Option<Instant>) {
        match (self.arrivals.back(), arrival) {
            (None, Some(arrival)) => {
                let mut timed = Timed::new(step, arrival);
                timed.offset = offset;
                self.live.push_back(timed);
            }
            (recorded, _) => {
                self.timeline.push(step, offset, recorded.map(|&it| Instant::ZERO + it))
            }
        }
    }

    /// A recording that `is_live` goes by its arrivals, so that a pose which was late shows its age.
    pub(super) fn pop(&mut self, is_live: bool) -> Option<Timed> {
        let timed = self.live.pop_front().or_else(|| self.timeline.pop())?;
        Some(if is_live { timed } else { timed.by_sampling() })
    }

    /// A recent step's time, with the nanoseconds that a recording gave it.
    pub(super) fn exact(&self, time: Instant) -> Duration {
        let rough = time.duration_since(Instant::ZERO);
        let found = self.arrivals.get(self.arrivals.partition_point(|&exact| exact < rough));
        found.copied().filter(|&exact| Instant::ZERO + exact == time).unwrap_or(rough)
    }
}
