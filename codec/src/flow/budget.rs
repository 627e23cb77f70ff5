use core::time::Duration;

use crate::error::{Error, Limit, Rate};
use crate::time::{Instant, micros};

const NEVER_FITS: Error = Error::InvalidArgument("the amount is above the whole capacity");

/// A budget that starts full and refills steadily.
///
/// It is `Copy`, so to spend from several at once, spend from copies and keep them if all agree.
///
/// ```
/// use core::time::Duration;
/// use usot_codec::{error::{Error, Rate}, flow::RateBudget, time::Instant};
///
/// let mut budget = RateBudget::new(Rate::Emit, 2, Duration::from_millis(500));
/// assert_eq!(budget.spend(2, Instant::ZERO), Ok(()));
/// assert_eq!(budget.spend(1, Instant::ZERO), Err(Error::RateLimited(Rate::Emit)));
/// assert_eq!(budget.ready_at(1), Some(Instant::from_millis(500)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct RateBudget {
    rate: Rate,
    capacity: u32,
    refill_micros: u64,
    /// When it will be full again. One time stands for the level, so nothing is ever rounded.
    full_at: u64,
}

impl RateBudget {
    /// A budget of `capacity` units, which regains one in every `refill`.
    pub const fn new(rate: Rate, capacity: u32, refill: Duration) -> Self {
        Self { rate, capacity, refill_micros: micros(refill), full_at: 0 }
    }

    /// The first moment at which `amount` can be spent, or `None` if it is above the capacity.
    pub fn ready_at(&self, amount: u32) -> Option<Instant> {
        let spare = self.refill_micros.saturating_mul(self.capacity.checked_sub(amount)?.into());
        Some(Instant::from_micros(self.full_at.saturating_sub(spare)))
    }

    /// Spends all of `amount`, or fails at once and spends nothing.
    pub fn spend(&mut self, amount: u32, now: Instant) -> Result<(), Error> {
        if now < self.ready_at(amount).ok_or(NEVER_FITS)? {
            return Err(Error::RateLimited(self.rate));
        }
        let cost = self.refill_micros.saturating_mul(amount.into());
        self.full_at = self.full_at.max(now.as_micros()).saturating_add(cost);
        Ok(())
    }
}

/// A cap on how much is held at once.
///
/// ```
/// use usot_codec::{error::{Error, Limit}, flow::HeldLimit};
///
/// let mut handles = HeldLimit::new(Limit::Handles, 2);
/// assert_eq!(handles.acquire(2), Ok(()));
/// assert_eq!(handles.acquire(1), Err(Error::LimitReached(Limit::Handles)));
/// handles.release(1);
/// assert_eq!(handles.acquire(1), Ok(()));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct HeldLimit {
    limit: Limit,
    capacity: u64,
    held: u64,
}

impl HeldLimit {
    /// A cap of `capacity`, with nothing held.
    pub const fn new(limit: Limit, capacity: u64) -> Self {
        Self { limit, capacity, held: 0 }
    }

    /// Takes all of `amount`, or nothing.
    pub fn acquire(&mut self, amount: u64) -> Result<(), Error> {
        if self.held > self.capacity.checked_sub(amount).ok_or(NEVER_FITS)? {
            return Err(Error::LimitReached(self.limit));
        }
        self.held += amount;
        Ok(())
    }

    /// Gives back up to `amount`.
    pub fn release(&mut self, amount: u64) {
        self.held = self.held.saturating_sub(amount);
    }

    /// How much is held.
    pub const fn held(&self) -> u64 {
        self.held
    }
}
