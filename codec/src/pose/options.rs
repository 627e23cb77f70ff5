//! What a receiver and a sender are told.

use core::fmt;
use core::time::Duration;

use crate::beacon::Grid;
use crate::frame::MAX_FRAME_LEN;
use crate::stream::Tolerance;
use crate::time::micros;

/// At most 71 minutes.
pub(super) const fn short_micros(duration: Duration) -> u32 {
    let micros = micros(duration);
    if micros < u32::MAX as u64 { micros as u32 } else { u32::MAX }
}

/// Which instant a smooth pose is for. The default is the latest sample.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Smoothing {
    pub(super) delay: u32,
    pub(super) prediction: u32,
    pub(super) top_speed: u32,
}

impl Smoothing {
    /// The default, for a `const` context.
    pub const fn new() -> Self {
        Self { delay: 0, prediction: 0, top_speed: 0 }
    }

    /// Plays the motion this far behind, between samples. Two sample periods ride out jitter and
    /// one lost message. It counts as age, so keep it below the patience.
    #[must_use]
    pub const fn with_delay(self, delay: Duration) -> Self {
        Self { delay: short_micros(delay), ..self }
    }

    /// Where there is no sample yet, carries the motion on for at most this long.
    #[must_use]
    pub const fn with_prediction(self, limit: Duration) -> Self {
        Self { prediction: short_micros(limit), ..self }
    }

    /// Takes a move faster than this for a [jump](super::Reading::jumps). 0 is no limit.
    #[must_use]
    pub const fn with_top_speed(self, centimetres_a_second: u32) -> Self {
        Self { top_speed: centimetres_a_second, ..self }
    }
}

/// 500 ppm, in parts of `2^20`.
const DRIFT: u32 = 525;

/// What is known of a wire, and of the clocks at its ends. The default suits two crystals, and proves
/// ages wherever there is a way back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Timing {
    is_one_way: bool,
    // The bits that differ from the default, so that a `static` with it lands in `.bss`.
    drift: u32,
    pub(super) latency: u32,
}

impl Timing {
    /// The default, for a `const` context.
    pub const fn new() -> Self {
        Self { is_one_way: false, drift: 0, latency: 0 }
    }

    /// Sends no pings, and takes ages that are not [proved](super::Reading::is_proved). It is for a
    /// wire that takes what is sent back and loses it, such as a bridge that goes one way.
    #[must_use]
    pub const fn one_way(self) -> Self {
        Self { is_one_way: true, ..self }
    }

    /// How far the two clocks may differ, up to 100,000 parts in a million. The default is 500, and an
    /// RC oscillator needs about 10,000. One way, a delay that grows no faster is taken for drift.
    /// A proof allows for 11,700 at least.
    #[must_use]
    pub const fn with_drift_ppm(self, ppm: u32) -> Self {
        let ppm = if ppm < 100_000 { ppm } else { 100_000 };
        // 2^20 / 10^6 is a little under 1 + 50 / 1024.
        Self { drift: (ppm + (ppm * 50).div_ceil(1024)) ^ DRIFT, ..self }
    }

    /// The delay that every message has, which a wire that goes one way cannot show. It is added to
    /// each age that no ping bounds.
    #[must_use]
    pub const fn with_latency(self, latency: Duration) -> Self {
        Self { latency: short_micros(latency), ..self }
    }

    /// Whether it is [declared one-way](Self::one_way).
    pub const fn is_one_way(&self) -> bool {
        self.is_one_way
    }

    pub(super) const fn drift(&self) -> u32 {
        self.drift ^ DRIFT
    }
}

const GRID: Grid = Grid::within(Tolerance::EDITOR).unwrap();
const MTU: u16 = 250;
const REFRESH_SAMPLES: u16 = 60;

/// How a [`Sender`](super::Sender) trades size against precision and recovery.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct SenderOptions {
    // The bits that differ from the default, so that a `static` with it lands in `.bss`.
    grid: [u8; 2],
    is_too_fine: bool,
    mtu: u16,
    refresh_samples: u16,
    pub(super) has_run: bool,
    pub(super) run: u32,
}

impl SenderOptions {
    /// The default, for a `const` context.
    pub const fn new() -> Self {
        Self {
            grid: [0; 2],
            is_too_fine: false,
            mtu: 0,
            refresh_samples: 0,
            has_run: false,
            run: 0,
        }
    }

    /// How far each coordinate may be off, and the angle between the orientations. The default is
    /// [`Tolerance::EDITOR`], and the finest is 0.0002 of each.
    #[must_use]
    pub const fn with_tolerance(self, tolerance: Tolerance) -> Self {
        let Some(Grid { length, turn }) = Grid::within(tolerance) else {
            return Self { is_too_fine: true, ..self };
        };
        Self { grid: [length ^ GRID.length, turn ^ GRID.turn], is_too_fine: false, ..self }
    }

    /// The most bytes in a frame, all framing included. The default is 250, which ESP-NOW and LoRa
    /// take. It must be at least 32, and frames are never longer than 256.
    #[must_use]
    pub const fn with_mtu(self, bytes: usize) -> Self {
        let bytes = if bytes < MAX_FRAME_LEN { bytes } else { MAX_FRAME_LEN };
        Self { mtu: bytes as u16 ^ MTU, ..self }
    }

    /// Repeats each name and pose once in this many samples, for a receiver that joins late or has
    /// missed an actor's last move. The default is 60. Names are also repeated within a second, 256
    /// at most. With 0, nothing is repeated.
    #[must_use]
    pub const fn with_refresh_samples(self, samples: u16) -> Self {
        Self { refresh_samples: samples ^ REFRESH_SAMPLES, ..self }
    }

    /// **Every sender needs this**: a number that no other sender has, and that this one has not had
    /// before. Take a random one at each boot. Without it, no actor can be added.
    #[must_use]
    pub const fn with_run(self, run: u32) -> Self {
        Self { has_run: true, run, ..self }
    }

    pub(super) const fn grid(&self) -> Grid {
        Grid { length: self.grid[0] ^ GRID.length, turn: self.grid[1] ^ GRID.turn }
    }

    pub(super) const fn is_too_fine(&self) -> bool {
        self.is_too_fine
    }

    pub(super) const fn mtu(&self) -> usize {
        (self.mtu ^ MTU) as usize
    }

    pub(super) const fn refresh_samples(&self) -> u16 {
        self.refresh_samples ^ REFRESH_SAMPLES
    }

    const fn given_run(&self) -> Option<u32> {
        if self.has_run { Some(self.run) } else { None }
    }
}

impl fmt::Debug for SenderOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SenderOptions")
            .field("grid", &self.grid())
            .field("mtu", &self.mtu())
            .field("refresh_samples", &self.refresh_samples())
            .field("run", &self.given_run())
            .finish()
    }
}
