//! Mending the clock of a file. All times are in microseconds.

/// A clock that goes on by no more than this between two samples is standing still. It is one tick
/// of the beacon, which senders of release 0.1 add to keep their samples in order.
pub(super) const TICK: i64 = 64;
/// A step of 12 days is no time that has passed, and enough of them would overflow.
const LEAP: i64 = 1 << 40;

/// Makes a clock that only goes forward of one that may stand still, step back or glitch. It keeps
/// the spacing wherever that is sound.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Steady {
    time: i64,
    shift: i64,
    /// The shift before the steps that the last readings took, in case those were a glitch.
    sound_shift: i64,
}

impl Steady {
    /// The time of the last reading.
    pub(super) const fn time(&self) -> i64 {
        self.time
    }

    /// Says that `reading` is `time`, whatever came before.
    pub(super) const fn set(&mut self, reading: i64, time: i64) {
        *self = Self { time, shift: time - reading, sound_shift: time - reading };
    }

    /// The time of the next reading. If that is no use, it is `guess` after the last.
    pub(super) fn advance(&mut self, reading: i64, guess: i64) -> i64 {
        let expected = self.time + guess.max(TICK);
        let (straight, mended) = (reading + self.shift, reading + self.sound_shift);
        let is_mended =
            mended > self.time && (mended - expected).abs() < (straight - expected).abs();
        let time = if is_mended { mended } else { straight };
        if (TICK + 1..LEAP).contains(&(time - self.time)) {
            self.set(reading, time);
        } else {
            self.time = expected;
            self.shift = expected - reading;
        }
        self.time
    }
}
