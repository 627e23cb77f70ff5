use usot_alloc::time::Instant;

/// The system's monotonic clock, in the [`Instant`]s that state machines take.
///
/// Give each machine the times of one clock, or of its copies.
///
/// ```
/// use std::time::Duration;
/// use usot_std::time::Clock;
///
/// let clock = Clock::start();
/// let deadline = clock.now() + Duration::from_millis(2);
/// std::thread::sleep(deadline.duration_since(clock.now()));
/// assert!(clock.now() >= deadline);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Clock(std::time::Instant);

impl Clock {
    /// A clock that is at [`Instant::ZERO`] now.
    pub fn start() -> Self {
        Self(std::time::Instant::now())
    }

    /// The time.
    pub fn now(&self) -> Instant {
        Instant::ZERO + self.0.elapsed()
    }
}
