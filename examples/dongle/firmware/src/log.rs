//! What the dongle says of itself. The driver reads these lines.

use core::time::Duration;

use usot_codec::pose::ReceiverStats;
use usot_codec::time::Instant;

use crate::choice;

const PERIOD: Duration = Duration::from_secs(1);

pub struct Log {
    bytes: u64,
    logged_bytes: u64,
    next: Instant,
}

impl Log {
    pub fn start() -> Self {
        defmt::info!(
            "packed_input={} packed_output={} refresh={}",
            u8::from(cfg!(feature = "packed-input")),
            u8::from(cfg!(feature = "packed-output")),
            choice::REFRESH_PACKETS,
        );
        defmt::info!(
            "following {}",
            core::array::from_fn::<_, { choice::ACTORS }, _>(choice::index)
        );
        Self { bytes: 0, logged_bytes: 0, next: Instant::ZERO }
    }

    pub fn count(&mut self, has_read: bool, stats: &ReceiverStats, now: Instant) {
        self.bytes += u64::from(has_read);
        if now >= self.next && self.bytes != self.logged_bytes {
            defmt::info!(
                "bytes={} messages={} strays={} faults={} unused_ram={}",
                self.bytes,
                stats.messages,
                stats.strays,
                stats.faults,
                unused_ram(),
            );
            (self.logged_bytes, self.next) = (self.bytes, now + PERIOD);
        }
    }
}

/// The bytes between the statics and the deepest that the stack has been.
fn unused_ram() -> usize {
    unsafe extern "C" {
        static _stack_end: u32;
    }
    let bottom = &raw const _stack_end;
    // SAFETY: the words are RAM, and the search ends at this function's own frame at the latest.
    let is_painted = |&n: &usize| unsafe { bottom.wrapping_add(n).read_volatile() } == cortex_m_rt::STACK_PAINT_VALUE;
    (0..).take_while(is_painted).count() * size_of::<u32>()
}
