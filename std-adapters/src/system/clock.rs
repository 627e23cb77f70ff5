use std::time::Duration;

use usot_alloc::time::Instant;

/// The system's monotonic clock, which goes on while the machine sleeps, in the [`Instant`]s that state machines take.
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
pub struct Clock(Duration);

impl Clock {
    /// A clock that is at [`Instant::ZERO`] now.
    pub fn start() -> Self {
        Self(uptime())
    }

    /// The time.
    pub fn now(&self) -> Instant {
        Instant::ZERO + uptime().saturating_sub(self.0)
    }
}

/// The standard library's clock stops during a suspend on Linux and macOS, and a pose from before
/// would then pass for a new one.
#[cfg(unix)]
fn uptime() -> Duration {
    use rustix::time::{ClockId, clock_gettime};

    #[cfg(any(target_os = "linux", target_os = "android"))]
    let time = clock_gettime(ClockId::Boottime);
    #[cfg(not(any(target_os = "linux", target_os = "android")))]
    let time = clock_gettime(ClockId::Monotonic);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

#[cfg(not(unix))]
fn uptime() -> Duration {
    static START: std::sync::LazyLock<std::time::Instant> =
        std::sync::LazyLock::new(std::time::Instant::now);
    START.elapsed()
}
