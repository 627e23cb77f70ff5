//! What a signal does to a command, and when one that follows a source should stop.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use usot_std::transport::{Endpoint, discard_staged};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static IS_CUT_SHORT: AtomicBool = AtomicBool::new(false);

/// The exit status of a command that a signal has ended before its work was done.
pub(crate) const CUT_SHORT: u8 = 130;
/// The longest that a loop may wait before it asks [`Stop::is_due`] again.
pub(crate) const PATIENCE: Duration = Duration::from_millis(20);

#[derive(Clone, Copy)]
pub(crate) struct Stop(Option<Instant>);

impl Stop {
    /// From here on Ctrl-C asks for a clean end, and a second one ends the process.
    pub(crate) fn after(limit: Option<Duration>) -> Self {
        Self::of_job(None, limit)
    }

    /// The same, but if the source has an end of its own, Ctrl-C cuts the job short.
    pub(crate) fn of_job(source: Option<&Endpoint>, limit: Option<Duration>) -> Self {
        let has_end = source.is_some_and(|source| !source.is_live());
        let _ = ctrlc::set_handler(move || {
            if has_end {
                IS_CUT_SHORT.store(true, Ordering::Relaxed);
                discard_staged();
            }
            if INTERRUPTED.swap(true, Ordering::Relaxed) {
                abort();
            }
        });
        let stop = Self(limit.and_then(|limit| Instant::now().checked_add(limit)));
        crate::streams::give_up_when(move || stop.is_due());
        stop
    }

    /// For a conversion. Ctrl-C ends that of a live source cleanly, and any other at once.
    pub(crate) fn of_conversion(source: &Endpoint) -> Option<Self> {
        if !source.is_live() {
            abort_on_signal();
        }
        source.is_live().then(|| Self::after(None))
    }

    pub(crate) fn is_due(self) -> bool {
        INTERRUPTED.load(Ordering::Relaxed) || self.0.is_some_and(|end| Instant::now() >= end)
    }
}

/// From here on Ctrl-C ends the process, and leaves no staged file behind.
pub(crate) fn abort_on_signal() {
    let _ = ctrlc::set_handler(abort);
}

fn abort() {
    discard_staged();
    crate::screen::leave();
    std::process::exit(CUT_SHORT.into());
}

pub(crate) fn is_cut_short() -> bool {
    IS_CUT_SHORT.load(Ordering::Relaxed)
}

/// A write beyond the limit on a file's size then fails, and does not kill the process.
pub(crate) fn survive_size_limit() {
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default());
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
