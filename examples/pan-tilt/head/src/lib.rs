//! Points two servos at an actor, and holds them still on any doubt.

#![no_std]

use core::time::Duration;

use usot_codec::io::Drain;
use usot_codec::pose::{Beacon, ChooseError, Doubt, SmoothReceiver, Smoothing};
use usot_codec::time::Instant;

/// How often to [`step`](Head::step): once for each pulse of the servos.
pub const PERIOD: Duration = Duration::from_millis(20);
/// The most that a servo turns in a step, so that it never lunges after a jump or a stop.
pub const STEP_DEGREES: f32 = 3.0;
/// How far a servo turns to each side.
pub const RANGE_DEGREES: f32 = 80.0;

const PATIENCE: Duration = Duration::from_millis(250);
/// Two samples at 30 Hz.
const DELAY: Duration = Duration::from_millis(70);

/// A head that faces along the level's X axis when both servos are centred.
#[derive(Debug)]
pub struct Head {
    receiver: SmoothReceiver<Beacon, 1>,
    mount: [f64; 3],
    degrees: [f32; 2],
}

impl Head {
    /// Follows `actor` from the place `mount` in the level, in centimetres. `seed` is random.
    pub fn new(actor: &str, mount: [f64; 3], seed: u32) -> Result<Self, ChooseError> {
        let mut receiver = SmoothReceiver::new(Beacon::new());
        receiver.choose([actor], PATIENCE)?;
        receiver.set_seed(seed);
        receiver.set_smoothing(Smoothing::new().with_delay(DELAY));
        Ok(Self { receiver, mount, degrees: [0.0; 2] })
    }

    /// Takes bytes of the beacon.
    pub fn receive(&mut self, bytes: &[u8], now: Instant) {
        self.receiver.receive(bytes, now);
    }

    /// Turns towards the actor, or stays where it is and says why.
    pub fn step(&mut self, now: Instant) -> Result<(), Doubt> {
        let location = self.receiver.smooth_pose(0, now)?.location();
        let [forward, right, up] = [0, 1, 2].map(|axis| (location[axis] - self.mount[axis]) as f32);
        let aim = [libm::atan2f(right, forward), libm::atan2f(up, libm::hypotf(forward, right))];
        for (degrees, radians) in self.degrees.iter_mut().zip(aim) {
            let wanted = radians.to_degrees().clamp(-RANGE_DEGREES, RANGE_DEGREES);
            *degrees += (wanted - *degrees).clamp(-STEP_DEGREES, STEP_DEGREES);
        }
        Ok(())
    }

    /// The pan, to the right, and the tilt, upwards.
    pub const fn degrees(&self) -> [f32; 2] {
        self.degrees
    }

    /// The same as pulses, for servos that turn 90° in 1,000 µs and are centred at 1,500.
    pub fn pulse_micros(&self) -> [u16; 2] {
        self.degrees.map(|degrees| (1500.5 + degrees * (1000.0 / 90.0)) as u16)
    }

    /// Pings and requests for a refresh, to send back.
    pub fn requests(&mut self) -> &mut impl Drain {
        &mut self.receiver
    }
}
