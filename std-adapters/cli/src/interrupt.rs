//! When a command that follows a live source should stop.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// The longest that a loop may wait before it asks [`Stop::is_due`] again.
pub(crate) const PATIENCE: Duration = Duration::from_millis(20);

#[derive(Clone, Copy)]
pub(crate) struct Stop(Option<Instant>);

impl Stop {
    /// From here on Ctrl-C asks for a clean end, and a second one ends the process.
    pub(crate) fn after(limit: Option<Duration>) -> Self {
        let _ = ctrlc::set_handler(|| {
            if INTERRUPTED.swap(true, Ordering::Relaxed) {
                crate::screen::leave();
                std::process::exit(130);
            }
        });
        let stop = Self(limit.and_then(|limit| Instant::now().checked_add(limit)));
        crate::streams::give_up_when(move || stop.is_due());
        stop
    }

    pub(crate) fn is_due(self) -> bool {
        INTERRUPTED.load(Ordering::Relaxed) || self.0.is_some_and(|end| Instant::now() >= end)
    }
}

pub(crate) fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("expected a number of seconds, such as 2.5")
}

pub(crate) fn parse_millis(text: &str) -> Result<Duration, &'static str> {
    let millis = text.parse().ok().filter(|millis: &f64| (0.0..=3_600_000.0).contains(millis));
    millis
        .map(|it| Duration::from_secs_f64(it / 1e3))
        .ok_or("expected milliseconds up to an hour, such as 60")
}
