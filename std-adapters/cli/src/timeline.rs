//! How far into a stream each packet is.

use std::time::{Duration, SystemTime};

use usot_std::stream::{Header, ReadEvent, SessionId};

use crate::interrupt::parse_seconds;

#[derive(Clone, Copy, Default, clap::Args)]
pub(crate) struct TimeRange {
    /// Begin this far in, with every pose as it is then
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    from: Option<Duration>,
    /// End this far in
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    to: Option<Duration>,
}

impl TimeRange {
    pub(crate) fn check(self) -> anyhow::Result<Self> {
        anyhow::ensure!(!self.is_past(self.start()), "--to is before --from");
        Ok(self)
    }

    pub(crate) fn start(self) -> Duration {
        self.from.unwrap_or_default()
    }

    pub(crate) fn is_past(self, time: Duration) -> bool {
        self.to.is_some_and(|to| time > to)
    }
}

/// A recording goes by its arrival times, and any other stream by its producer's clock. Neither is
/// allowed to run backwards, and a new session's clock has nothing to do with the last one's.
#[derive(Default)]
pub(crate) struct Timeline {
    /// The time at which the stream began, if it is a recording.
    pub(crate) start: Option<SystemTime>,
    /// In a recording, the latest arrival.
    pub(crate) arrival: Option<SystemTime>,
    clock: Option<(SessionId, f64)>,
    pub(crate) now: Duration,
}

impl Timeline {
    pub(crate) fn recorded(&mut self, event: &ReadEvent<'_>) {
        if let ReadEvent::Arrival(arrival) = *event {
            let step = self
                .arrival
                .replace(arrival)
                .and_then(|before| arrival.duration_since(before).ok());
            self.now = self.now.saturating_add(step.unwrap_or_default());
            self.start.get_or_insert(arrival);
        }
    }

    pub(crate) fn packet(&mut self, header: &Header) -> Duration {
        let (session, millis) = (header.epoch.session, header.clocks.monotonic_ms);
        if self.arrival.is_none()
            && let Some((_, before)) =
                self.clock.replace((session, millis)).filter(|(before, _)| *before == session)
        {
            self.now = self.now.saturating_add(
                Duration::try_from_secs_f64((millis - before) / 1e3).unwrap_or_default(),
            );
        }
        self.now
    }
}
