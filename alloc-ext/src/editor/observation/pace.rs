//! What catalogs cost, what they bring, and how fast samples really come.

use core::time::Duration;

use crate::time::Instant;

/// Keeps catalogs and snapshots, which the editor makes on its game thread, to a third of its time.
#[derive(Debug)]
pub(super) struct Rest {
    /// When the latest call was made.
    pub(super) asked_at: Instant,
    /// When the next catalog may be asked for.
    pub(super) until: Instant,
    /// How long the latest took.
    pub(super) cost: Duration,
    /// Twice what the one before took, so that one stall is not taken for the cost of a catalog.
    credible_cost: Duration,
}

impl Rest {
    /// A call that took longer than the usual time-out was held up by something else.
    const GREATEST_COST: Duration = Duration::from_secs(10);

    pub(super) const fn new() -> Self {
        Self {
            asked_at: Instant::ZERO,
            until: Instant::ZERO,
            cost: Duration::ZERO,
            credible_cost: Duration::from_secs(1),
        }
    }

    /// A catalog or a snapshot has come.
    pub(super) fn begin(&mut self, now: Instant) {
        let cost = now.duration_since(self.asked_at);
        self.cost = cost.min(self.credible_cost);
        self.until = now + 2 * self.cost;
        self.credible_cost = Self::GREATEST_COST.min(2 * cost);
    }
}

/// Weighs streaming against polling. A catalog costs what a snapshot does, and a snapshot brings
/// one sample, so a catalog has to bring two to be worth more.
#[derive(Debug, Default)]
pub(super) struct Yield {
    /// The packets that the latest catalog has brought.
    pub(super) packets: u32,
    debt: u32,
}

impl Yield {
    /// Three catalogs in a row without a packet: more than the start of play causes.
    const TOO_MUCH: u32 = 5;
    /// So one lucky catalog does not end a storm.
    const MOST: u32 = 7;

    /// The latest catalog is outdated.
    pub(super) fn settle(&mut self) {
        self.debt = match core::mem::take(&mut self.packets) {
            packets @ 0..2 => Self::MOST.min(self.debt + 2 - packets),
            packets => self.debt.saturating_sub(packets - 1),
        };
    }

    pub(super) const fn is_poor(&self) -> bool {
        self.debt >= Self::TOO_MUCH
    }

    pub(super) const fn is_good(&self) -> bool {
        self.debt == 0
    }
}

/// Notices, once, that every sample has been late for a while.
#[derive(Debug, Default)]
pub(super) struct Meter {
    latest: Option<Instant>,
    /// When the run of late samples began, and how many it has.
    late: (Instant, u32),
    has_warned: bool,
}

impl Meter {
    const SPAN: Duration = Duration::from_secs(2);
    /// More than a stall and the renewal after it make.
    const SAMPLES: u32 = 4;

    /// Gives the period that is really reached, when it is time to warn.
    pub(super) fn sample(&mut self, asked: Duration, now: Instant) -> Option<Duration> {
        let is_late = self.latest.replace(now).is_some_and(|it| now.duration_since(it) > 2 * asked);
        self.late = if is_late { (self.late.0, self.late.1.saturating_add(1)) } else { (now, 0) };
        let (span, samples) = (now.duration_since(self.late.0), self.late.1);
        let is_slow = span >= Self::SPAN && samples >= Self::SAMPLES;
        (is_slow && !core::mem::replace(&mut self.has_warned, true)).then(|| span / samples)
    }
}
