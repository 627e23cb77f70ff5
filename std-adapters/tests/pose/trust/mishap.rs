//! What goes wrong. All times are in true microseconds.

use std::ops::Range;

use fastrand::Rng;

pub(super) const SECOND: u64 = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mishap {
    /// Bits flip, both ways.
    Corruption,
    /// Messages come again, both ways.
    Repetition,
    /// Messages overtake each other, both ways.
    WrongOrder,
    /// Messages are lost, both ways: some, or all.
    Loss,
    Delay,
    /// A recording of the sender's last boot is played onto the wire.
    Insertion,
    /// A twin sends the same names.
    Masquerade,
    /// A stranger sends other names at the same indices, and another device's pings are answered.
    Addressing,
    DelayBack,
    /// The connection begins with what has waited for it.
    Backlog,
    /// Everything comes again seconds later, and the first path fades.
    SecondPath,
    /// A relay's output returns to its input, and its source fades.
    Loop,
    Reboot,
    /// Everything but the clocks stops for minutes, with messages on their way.
    Sleep,
    /// A receiver's clock wraps at 32 bits.
    Wrapping,
    /// Nothing, but every wire has a key of its own and a way back. So do those with the next four.
    Key,
    /// A stranger adds what it has heard, in both directions, and frames of its own.
    Injection,
    /// It also withholds true frames.
    Interception,
    /// The same after a sleep, with what it heard when the sender's time last read the same.
    Lap,
    /// The device starts again, and its clock reads what it did at first.
    DeviceReboot,
}

impl Mishap {
    pub(super) fn needs_key(self) -> bool {
        matches!(self, Self::Key | Self::DeviceReboot) || self.has_stranger()
    }

    pub(super) fn has_stranger(self) -> bool {
        matches!(self, Self::Injection | Self::Interception | Self::Lap)
    }

    /// Nothing overtakes by seconds on the other wires, and they have one sender.
    pub(super) fn needs_beacon(self) -> bool {
        matches!(
            self,
            Self::Insertion | Self::Masquerade | Self::Addressing | Self::SecondPath | Self::Loop
        )
    }
}

#[derive(Clone, Copy, Debug)]
enum Shape {
    Step,
    Ramp,
    /// Nothing passes, and then the queue empties.
    Stall,
    Sawtooth,
    Jitter,
}

#[derive(Clone, Debug)]
pub(super) struct Spell {
    pub(super) mishap: Mishap,
    pub(super) during: Range<u64>,
    /// From 0 to 1.
    pub(super) strength: f64,
    shape: Shape,
}

impl Spell {
    /// It is over by `end`.
    pub(super) fn new(mishap: Mishap, end: u64, rng: &mut Rng) -> Self {
        if mishap.has_stranger() || mishap == Mishap::Key {
            let start = if mishap == Mishap::Lap { end / 2 } else { 0 };
            let during = start..if mishap == Mishap::Injection { u64::MAX } else { end };
            return Self { mishap, during, strength: 1.0, shape: Shape::Step };
        }
        let is_from_the_start = mishap == Mishap::Backlog || rng.u8(..5) == 0;
        let start = if is_from_the_start { 0 } else { rng.u64(..end - SECOND) };
        let shapes = [Shape::Step, Shape::Ramp, Shape::Stall, Shape::Sawtooth, Shape::Jitter];
        let shape =
            if mishap == Mishap::Backlog { Shape::Stall } else { rng.choice(shapes).unwrap() };
        Self { mishap, during: start..rng.u64(start + SECOND..=end), strength: rng.f64(), shape }
    }

    /// When a mishap that takes no time happens.
    pub(super) fn moment(&self) -> u64 {
        if self.mishap == Mishap::Lap { self.during.start } else { self.during.end }
    }

    /// From 20 ms to 4 s.
    pub(super) fn lag(&self) -> u64 {
        (20_000.0 * 200f64.powf(self.strength)) as u64
    }

    pub(super) fn delay(&self, now: u64, rng: &mut Rng) -> u64 {
        let (lag, since) = (self.lag(), now - self.during.start);
        match self.shape {
            Shape::Step => lag,
            Shape::Ramp => lag * since / (self.during.end - self.during.start),
            Shape::Stall => lag.saturating_sub(since * 3 / 4),
            Shape::Sawtooth => since % (2 * lag) / 2,
            Shape::Jitter => rng.u64(..lag),
        }
    }

    /// Whether this is its last third.
    pub(super) fn is_fading(&self, now: u64) -> bool {
        3 * (self.during.end - now) < self.during.end - self.during.start
    }
}
