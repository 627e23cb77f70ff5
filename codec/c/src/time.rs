//! Time, which is always an argument.

use core::mem::MaybeUninit;
use core::time::Duration;

use usot_codec::time::{self, Instant};

use crate::pointer::output;
use crate::result::{Outcome, outcome};

/// Makes `now_us` of a 32-bit tick that wraps. It starts as zeros. Give it ticks of one counter, in
/// order, and at least one for each lap: 71 minutes of microseconds, or 49 days of milliseconds.
#[derive(Debug)]
#[repr(C)]
pub struct Ticker {
    /// The library's own.
    pub hidden: u64,
}

/// The time at which a counter of microseconds shows `tick`.
#[unsafe(no_mangle)]
pub extern "C" fn usot_ticker_micros(
    ticker: Option<&mut Ticker>,
    tick: u32,
    now_us: Option<&mut MaybeUninit<u64>>,
) -> Outcome {
    count(ticker, now_us, |ticker| ticker.micros(tick))
}

/// The time at which a counter of milliseconds shows `tick`.
#[unsafe(no_mangle)]
pub extern "C" fn usot_ticker_millis(
    ticker: Option<&mut Ticker>,
    tick: u32,
    now_us: Option<&mut MaybeUninit<u64>>,
) -> Outcome {
    count(ticker, now_us, |ticker| ticker.millis(tick))
}

fn count(
    ticker: Option<&mut Ticker>,
    now_us: Option<&mut MaybeUninit<u64>>,
    read: impl FnOnce(&mut time::Ticker) -> Instant,
) -> Outcome {
    outcome(|| {
        let (ticker, now_us) = (ticker.ok_or(Outcome::ErrorNull)?, output(now_us)?);
        // SAFETY: a `time::Ticker` is one count, which starts at zero and may have any value.
        let mut inner: time::Ticker = unsafe { core::mem::transmute(ticker.hidden) };
        now_us.write(read(&mut inner).as_micros());
        // SAFETY: as above.
        ticker.hidden = unsafe { core::mem::transmute::<time::Ticker, u64>(inner) };
        Ok(())
    })
}

/// It divides by multiplying, since a routine for division takes 400 bytes on a Cortex-M0.
pub(crate) fn duration(micros: u32) -> Duration {
    let seconds = (u64::from(micros) * (1u64 << 50).div_ceil(1_000_000)) >> 50;
    // The bound always holds. Stated, it spares `Duration::new` a division of its own.
    let rest = (micros - seconds as u32 * 1_000_000).min(999_999);
    Duration::new(seconds, rest * 1000)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_duration_is_exact_around_every_whole_second() {
        for whole in (0..=u32::MAX).step_by(1_000_000) {
            for micros in [whole.wrapping_sub(1), whole, whole + 1] {
                assert_eq!(duration(micros), Duration::from_micros(micros.into()));
            }
        }
    }
}
