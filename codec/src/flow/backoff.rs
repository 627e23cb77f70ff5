use core::time::Duration;

/// Waits between retries that double, up to a ceiling.
///
/// ```
/// use core::time::Duration;
/// use usot_codec::flow::Backoff;
///
/// let mut backoff = Backoff::new(Duration::from_millis(200), Duration::from_millis(500));
/// assert_eq!([(); 3].map(|()| backoff.fail().as_millis()), [200, 400, 500]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Backoff {
    first: Duration,
    ceiling: Duration,
    failures: u32,
}

impl Backoff {
    /// No failure so far.
    pub const fn new(first: Duration, ceiling: Duration) -> Self {
        Self { first, ceiling, failures: 0 }
    }

    /// Counts a failure, and gives the wait before the next try.
    pub fn fail(&mut self) -> Duration {
        let factor = 1u32.checked_shl(self.failures).unwrap_or(u32::MAX);
        self.failures = self.failures.saturating_add(1);
        self.first.saturating_mul(factor).min(self.ceiling)
    }

    /// How many failures there have been in a row.
    pub const fn failures(&self) -> u32 {
        self.failures
    }

    /// Starts again after a success.
    pub fn reset(&mut self) {
        self.failures = 0;
    }
}

/// 200 ms, doubling up to 5 s.
impl Default for Backoff {
    fn default() -> Self {
        Self::new(Duration::from_millis(200), Duration::from_secs(5))
    }
}
