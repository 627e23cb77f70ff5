//! From the sender's clock to the caller's, with no way back. All times are in microseconds.

use super::Doubt;

/// A clock that goes on by no more than this between two samples is standing still. It is one tick
/// of the beacon, whose sender adds that much to keep its samples in order.
const STANDING: i64 = 64;
/// A wire that has not paused for this long may still be emptying one buffer.
const PAUSE: i64 = 250_000;
/// A step of 12 days is no time that has passed, and enough of them would overflow.
const LEAP: i64 = 1 << 40;
/// A sender whose clock stopped while it slept wakes as late as a queue would be. But a queue then
/// empties. So a sudden delay of this much, which keeps level for `WAKING`, is taken for sleep.
const SLEEP: i64 = 3_000_000;
const WAKING: i64 = 30_000_000;
const LEVEL: i64 = WAKING / 32;

/// Makes a clock that only goes forward of one that may stand still, step back or glitch. It keeps
/// the spacing wherever that is sound.
#[derive(Clone, Copy, Debug, Default)]
pub struct Steady {
    time: i64,
    shift: i64,
    /// The shift before the steps that the last readings took, in case those were a glitch.
    sound_shift: i64,
}

impl Steady {
    /// The time of the last reading.
    pub const fn time(&self) -> i64 {
        self.time
    }

    /// Says that `reading` is `time`, whatever came before.
    #[cfg_attr(target_os = "none", inline(never))]
    pub const fn set(&mut self, reading: i64, time: i64) {
        *self = Self { time, shift: time - reading, sound_shift: time - reading };
    }

    /// The time of the next reading. If that is no use, it is `guess` after the last.
    pub fn advance(&mut self, reading: i64, guess: i64) -> i64 {
        let expected = self.time + guess.max(STANDING);
        let (straight, mended) = (reading + self.shift, reading + self.sound_shift);
        let is_mended =
            mended > self.time && (mended - expected).abs() < (straight - expected).abs();
        let time = if is_mended { mended } else { straight };
        if (STANDING + 1..LEAP).contains(&(time - self.time)) {
            self.set(reading, time);
        } else {
            self.guess(reading, guess);
        }
        self.time
    }

    fn guess(&mut self, reading: i64, guess: i64) {
        self.time += guess.max(STANDING);
        self.shift = self.time - reading;
    }

    /// How far `reading` is after the last.
    const fn step_to(&self, reading: i64) -> i64 {
        reading + self.shift - self.time
    }
}

/// Knows what time it is for the sender, by Olson's passive method: the message that was fastest
/// sets the offset, which may then rise only as fast as two clocks can drift.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clock {
    has_begun: bool,
    is_standing: bool,
    /// The most that a clock which stands still is moved on. A coarse clock seems to stand too, and
    /// a stall at that moment must still show.
    credit: u32,
    /// The caller's time less the sender's steady time.
    offset: i64,
    /// When the latest sample came, and when anything did.
    arrived: i64,
    heard: i64,
    /// Since when the wire has not paused.
    busy_since: i64,
    /// The lateness that may be sleep, or 0, and since when it has kept level.
    slept: i64,
    level_since: i64,
    /// Of the latest sample.
    pub(super) order: i64,
    steady: Steady,
}

impl Clock {
    /// A clock that has had no message.
    pub const fn new() -> Self {
        let steady = Steady { time: 0, shift: 0, sound_shift: 0 };
        Self {
            has_begun: false,
            is_standing: false,
            credit: 0,
            offset: 0,
            arrived: 0,
            heard: 0,
            busy_since: 0,
            slept: 0,
            level_since: 0,
            order: 0,
            steady,
        }
    }

    /// Notes a sound message, whatever becomes of it.
    #[cfg_attr(target_os = "none", inline(never))]
    pub const fn hear(&mut self, now: i64) {
        if now - self.heard > PAUSE {
            self.busy_since = now;
        }
        self.heard = now;
    }

    /// The sender's steady time of a new sample that says `reading`.
    pub fn sample(&mut self, reading: i64, now: i64) -> i64 {
        if !self.has_begun {
            return self.restart(reading, now);
        }
        let (elapsed, was_late) = ((now - self.arrived).max(0), self.lateness());
        self.advance(reading, elapsed);
        // 1.17%, for an on-chip oscillator that is 1% off. It carries what rounding leaves over.
        let drift = (3 * elapsed + ((3 * self.arrived) & 255)) >> 8;
        (self.offset, self.arrived) = ((self.offset + drift).min(now - self.steady.time), now);
        if self.has_slept(was_late) {
            self.steady.set(reading, self.sender_time(now));
        }
        self.steady.time
    }

    fn advance(&mut self, reading: i64, elapsed: i64) {
        let gap = elapsed.min(i32::MAX.into()) as u32;
        let guess = gap.min(self.credit);
        // Each lost sample of a beacon whose clock stands adds a tick.
        let lost = if self.is_standing { (guess >> 3).min(64 * STANDING as u32) } else { 0 };
        self.is_standing = (0..=STANDING + i64::from(lost)).contains(&self.steady.step_to(reading));
        if self.is_standing {
            self.steady.guess(reading, guess.into());
            self.credit = self.credit.saturating_add(gap);
        } else {
            self.steady.advance(reading, elapsed);
            self.credit = 2 * gap;
        }
    }

    fn has_slept(&mut self, was_late: i64) -> bool {
        let lateness = self.lateness();
        if lateness < SLEEP {
            self.slept = 0;
            return false;
        }
        let is_sudden = lateness - was_late > PAUSE && (was_late <= PAUSE || self.slept > 0);
        if is_sudden || lateness < self.slept - LEVEL {
            (self.slept, self.level_since) = (lateness, self.arrived);
        } else if lateness > self.slept + LEVEL {
            self.level_since = self.arrived;
        }
        self.arrived - self.level_since > WAKING
    }

    /// The same for the first sample of another clock. If it follows the last without a pause, it
    /// has stood in the same queue, and is as late.
    pub fn restart(&mut self, reading: i64, now: i64) -> i64 {
        let is_queued = self.has_begun && self.busy_since <= self.arrived;
        let lateness = if is_queued { self.lateness() } else { 0 };
        let time = self.steady.time + (now - self.arrived).max(STANDING);
        self.steady.set(reading, time);
        self.credit = u32::MAX;
        (self.has_begun, self.offset, self.arrived) = (true, now - lateness - time, now);
        time
    }

    /// The same for a sample that has no time of its own, and is taken to be new.
    pub fn assume(&mut self, now: i64) -> i64 {
        if !self.has_begun {
            return self.restart(0, now);
        }
        self.steady.time = self.sender_time(now).max(self.steady.time + STANDING + 1);
        (self.offset, self.arrived) = (self.offset.min(now - self.steady.time), now);
        self.steady.time
    }

    /// The sender's steady time of the latest sample.
    pub const fn latest(&self) -> i64 {
        self.steady.time
    }

    /// When that came.
    pub const fn arrived(&self) -> i64 {
        self.arrived
    }

    /// The sender's steady time when the caller's clock says `now`.
    pub const fn sender_time(&self, now: i64) -> i64 {
        now - self.offset
    }

    /// How much longer the latest sample took than the fastest.
    const fn lateness(&self) -> i64 {
        self.sender_time(self.arrived) - self.steady.time
    }

    /// Why no pose at all can be young enough.
    pub const fn doubt(&self, now: i64, patience: i64) -> Option<Doubt> {
        if self.has_begun && self.sender_time(now) - self.steady.time <= patience {
            None
        } else if now - self.arrived <= patience && self.lateness() > patience >> 1 {
            Some(Doubt::Late)
        } else {
            Some(Doubt::Silent)
        }
    }
}
