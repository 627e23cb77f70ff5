//! Leaving out samples, by the source's own clock.

/// Times are in microseconds.
#[derive(Debug)]
pub(super) struct Thinning {
    period: i64,
    next: Option<i64>,
}

impl Thinning {
    pub(super) const fn new(period: i64) -> Self {
        Self { period, next: None }
    }

    /// Whether the turn of a sample at `time` has come. The turns keep their phase through jitter.
    pub(super) fn admits(&mut self, time: i64) -> bool {
        let wait = self.next.map_or(i64::MIN, |next| next - time);
        if wait > 0 {
            return false;
        }
        self.next = Some(time + self.period + if wait > -self.period { wait } else { 0 });
        true
    }

    /// The next sample goes, whenever it is.
    pub(super) const fn restart(&mut self) {
        self.next = None;
    }

    /// Whether no sample has come for a whole period after one at `time`.
    pub(super) const fn is_overdue(&self, time: i64, now: i64) -> bool {
        self.period > 0 && now - time >= self.period
    }
}
