//! A progress bar for a long file job, on a terminal.

use std::io::{self, Read};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use parking_lot::Mutex;
use usot_std::transport::{Endpoint, Source};

use crate::bar_terminal::BarTerminal;

/// A job that is over by then shows none.
const DELAY: Duration = Duration::from_millis(300);

static SHOWN: Mutex<Option<ProgressBar>> = Mutex::new(None);
static IS_DISABLED: AtomicBool = AtomicBool::new(false);

/// For a command whose own output scrolls through the terminal.
pub(crate) fn disable() {
    IS_DISABLED.store(true, Ordering::Relaxed);
}

/// Takes the bar off the screen while `print` runs.
pub(crate) fn suspend(print: impl FnOnce()) {
    let shown = SHOWN.lock().clone();
    match shown {
        Some(bar) => bar.suspend(print),
        None => print(),
    }
}

pub(crate) struct Progress(Option<ProgressBar>);

impl Progress {
    pub(crate) fn of(source: &Endpoint) -> Self {
        let Endpoint::File(path) = source else { return Self(None) };
        let is_wanted =
            !IS_DISABLED.load(Ordering::Relaxed) && !ProgressDrawTarget::stderr().is_hidden();
        let len =
            path.metadata().ok().filter(|file| is_wanted && file.is_file()).map(|file| file.len());
        let style =
            ProgressStyle::with_template("{wide_bar} {bytes} of {total_bytes}, {eta} left").ok();
        let bar = len.zip(style).map(|(len, style)| {
            ProgressBar::with_draw_target(Some(len), ProgressDrawTarget::hidden()).with_style(style)
        });
        SHOWN.lock().clone_from(&bar);
        Self(bar)
    }

    pub(crate) fn advance_to(&self, position: u64) {
        let Some(bar) = &self.0 else { return };
        if bar.is_hidden() && bar.elapsed() >= DELAY {
            bar.set_draw_target(ProgressDrawTarget::term_like_with_hz(
                Box::new(BarTerminal::new()),
                20,
            ));
        }
        bar.set_position(position);
    }
}

/// A source whose reading moves a bar.
pub(crate) struct Shown(Progress, Source);

impl From<Source> for Shown {
    fn from(source: Source) -> Self {
        Self(Progress::of(source.endpoint()), source)
    }
}

impl Read for Shown {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.advance_to(self.1.position());
        // An unplugged port breaks its pipe, and must not pass for a closed standard output.
        let failure = |error, source: &Endpoint| {
            io::Error::other(format!("cannot read on from {source}: {error}"))
        };
        self.1.read(buffer).map_err(|error| failure(error, self.1.endpoint()))
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.iter().for_each(ProgressBar::finish_and_clear);
        *SHOWN.lock() = None;
    }
}
