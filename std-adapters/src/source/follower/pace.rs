//! What time it is for a source.

use std::time::Duration;

use usot_alloc::time::Instant;

use crate::system::Clock;

/// How a source's time passes between its steps.
#[derive(Clone, Copy, Debug)]
pub(super) enum Flow {
    /// It does not, unless the source is paced.
    Stepwise,
    /// It is the system's.
    Live,
    /// It is that of a recording which is being made as it is read.
    LiveRecording,
    /// The caller says what it is.
    Given(Instant),
}

/// Ties the time of a source's steps to the system's clock.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pace {
    pub(super) clock: Clock,
    pub(super) flow: Flow,
    speed: Option<f64>,
    /// A moment on the system's clock, and the source's time then.
    anchor: Option<(Instant, Instant)>,
    /// Of the latest step.
    latest: Instant,
}

impl Pace {
    pub(super) fn new(speed: Option<f64>) -> Self {
        Self {
            clock: Clock::start(),
            flow: Flow::Stepwise,
            speed,
            anchor: None,
            latest: Instant::ZERO,
        }
    }

    pub(super) const fn is_paced(&self) -> bool {
        self.speed.is_some()
    }

    /// It is `time` now.
    pub(super) fn set(&mut self, time: Instant) {
        self.anchor = Some((self.clock.now(), time));
        self.latest = time;
    }

    /// Goes on from the latest step, as if no time had passed since.
    pub(super) fn resume(&mut self) {
        if self.anchor.is_some() {
            self.set(self.latest);
        }
    }

    /// How long a step at `time` has yet to wait. One that need not is taken to be given.
    pub(super) fn wait_for(&mut self, time: Instant) -> Duration {
        let (Some(speed), Some((then, anchor))) = (self.speed, self.anchor) else {
            self.set(time);
            return Duration::ZERO;
        };
        let due = scaled(time.duration_since(anchor), 1.0 / speed);
        let wait = due.saturating_sub(self.clock.now().duration_since(then));
        if wait.is_zero() {
            self.latest = time;
        }
        wait
    }

    /// When bytes that are read now have come.
    pub(super) fn arrival(&self) -> Instant {
        if let Flow::Given(time) = self.flow { time } else { self.clock.now() }
    }

    /// The source's time.
    pub(crate) fn now(&self) -> Instant {
        if matches!(self.flow, Flow::Live | Flow::Given(_)) {
            return self.arrival();
        }
        let is_flowing = matches!(self.flow, Flow::LiveRecording);
        let Some((then, anchor)) = self.anchor.filter(|_| is_flowing || self.is_paced()) else {
            return self.latest;
        };
        (anchor + scaled(self.clock.now().duration_since(then), self.speed.unwrap_or(1.0)))
            .max(self.latest)
    }
}

fn scaled(duration: Duration, factor: f64) -> Duration {
    Duration::try_from_secs_f64(duration.as_secs_f64() * factor).unwrap_or(Duration::MAX)
}
