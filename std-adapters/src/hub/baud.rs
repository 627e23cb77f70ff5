//! Writing no faster than a serial line carries.

use std::time::{Duration, Instant};

/// A start bit, eight data bits and a stop bit, and 2% for a UART whose clock is slow.
const BITS_IN_A_BYTE: f64 = 10.2;
/// How far ahead of the line to write. It covers a late wake-up, and adds as much to each pose's age.
const LEAD: Duration = Duration::from_millis(3);

#[derive(Debug)]
pub(super) struct Baud {
    byte: Duration,
    /// When the line will have carried all that has been written.
    free_at: Instant,
}

impl Baud {
    pub(super) fn new(baud: u32) -> Self {
        Self {
            byte: Duration::from_secs_f64(BITS_IN_A_BYTE / f64::from(baud.max(1))),
            free_at: Instant::now(),
        }
    }

    /// How much to write at once.
    pub(super) fn step(&self) -> usize {
        (LEAD.div_duration_f64(self.byte) / 2.0).ceil() as usize
    }

    /// How long until more may be written.
    pub(super) fn wait(&self) -> Duration {
        self.free_at.saturating_duration_since(Instant::now() + LEAD)
    }

    pub(super) fn spend(&mut self, len: usize) {
        self.free_at = self.free_at.max(Instant::now()) + self.byte * len as u32;
    }
}
