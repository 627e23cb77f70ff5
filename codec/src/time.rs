//! Time as an argument. Nothing in this crate reads a clock.

use core::ops::Add;
use core::time::Duration;

/// A moment on the caller's monotonic clock, in microseconds from any start.
///
/// Arithmetic saturates, so a deadline too far away to represent never comes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Instant(u64);

impl Instant {
    /// The clock's start.
    pub const ZERO: Self = Self(0);

    /// The moment `micros` microseconds after the start.
    pub const fn from_micros(micros: u64) -> Self {
        Self(micros)
    }

    /// The moment `millis` milliseconds after the start.
    pub const fn from_millis(millis: u64) -> Self {
        Self(millis.saturating_mul(1000))
    }

    /// Microseconds since the start.
    pub const fn as_micros(self) -> u64 {
        self.0
    }

    /// How long after `earlier` this is, or zero.
    pub const fn duration_since(self, earlier: Self) -> Duration {
        Duration::from_micros(self.0.saturating_sub(earlier.0))
    }
}

impl Add<Duration> for Instant {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(micros(duration)))
    }
}

/// Makes [`Instant`]s of a 32-bit tick that wraps.
///
/// Ask at least once for each lap of the counter: 71 minutes of microseconds, or 49 days of
/// milliseconds.
///
/// ```
/// use usot_codec::time::Ticker;
///
/// let mut ticker = Ticker::new();
/// let before = ticker.millis(u32::MAX - 1);
/// assert_eq!(ticker.millis(3).duration_since(before).as_millis(), 5);
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Ticker {
    ticks: u64,
}

impl Ticker {
    /// A ticker that has seen no tick.
    pub const fn new() -> Self {
        Self { ticks: 0 }
    }

    /// The moment at which a counter of microseconds shows `tick`.
    pub const fn micros(&mut self, tick: u32) -> Instant {
        Instant(self.count(tick))
    }

    /// The moment at which a counter of milliseconds shows `tick`.
    pub const fn millis(&mut self, tick: u32) -> Instant {
        Instant(self.count(tick).wrapping_mul(1000))
    }

    const fn count(&mut self, tick: u32) -> u64 {
        self.ticks = self.ticks.wrapping_add(tick.wrapping_sub(self.ticks as u32) as u64);
        self.ticks
    }
}

/// Microseconds as a signed number, below `2^60` so that sums of a few cannot overflow.
pub(crate) const fn signed(micros: u64) -> i64 {
    const MOST: u64 = 1 << 60;
    (if micros < MOST { micros } else { MOST }) as i64
}

/// `Duration::as_micros`, without the 128-bit arithmetic.
pub(crate) const fn micros(duration: Duration) -> u64 {
    duration.as_secs().saturating_mul(1_000_000).saturating_add(duration.subsec_micros() as u64)
}
