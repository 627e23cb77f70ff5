//! The settings that the rule of trust works with.

use core::time::Duration;

use super::options::{Smoothing, Timing, short_micros};

/// What the caller has asked for.
#[derive(Clone, Copy, Debug)]
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub struct Rules {
    /// Pings are sent, so a sender that answers them must.
    pub is_two_way: bool,
    pub(super) patience: u32,
    /// What is known of the wire and the clocks.
    pub timing: Timing,
    /// Which instant a smooth pose is for.
    pub smoothing: Smoothing,
}

impl Rules {
    /// One way, and with no smoothing.
    pub const fn new(patience: Duration) -> Self {
        Self {
            is_two_way: false,
            patience: short_micros(patience),
            timing: Timing::new(),
            smoothing: Smoothing::new(),
        }
    }

    /// The patience, in microseconds.
    pub const fn patience(&self) -> i64 {
        self.patience as i64
    }

    /// Changes the patience.
    pub const fn set_patience(&mut self, patience: Duration) {
        self.patience = short_micros(patience);
    }

    /// How far the clocks may differ, in parts of `2^20`. A proof must hold for any two clocks that
    /// are within 1%, as an RC oscillator is.
    pub(super) fn drift(&self, is_proved: bool) -> u32 {
        self.timing.drift().max(if is_proved { 3 << 12 } else { 0 })
    }
}
