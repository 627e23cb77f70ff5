//! A `Receiver`'s type parameters, as constants. A program links only those that it names.

use core::any::Any;
use core::mem::MaybeUninit;

use usot_codec::pose::{
    self, Beacon, ChooseError, Doubt, ReceiverStats, SMOOTH, Smoothing, Target, Timing, Usot,
    Velocity, link_bytes, receiver_bytes,
};
use usot_codec::storage::Borrowed;
use usot_codec::stream::MAX_ACTORS;
use usot_codec::time::Instant;

use crate::memory::{take, take_bytes};
use crate::pointer::Frames;
use crate::result::Outcome;
use crate::time::duration;
use crate::value::Reading;

/// cbindgen:ignore
type Link = pose::Link<Borrowed<'static>>;
/// cbindgen:ignore
type Typed<W, const POSES: usize> = pose::Receiver<W, Borrowed<'static>, POSES>;

/// What a receiver reads, and whether it smooths. A program links only those that it names.
#[derive(Debug)]
pub struct Wire {
    pub(crate) make: fn(&'static mut [u8], usize) -> Result<&'static mut dyn AnyReceiver, Outcome>,
}

/// The beacon, for radios and noise. It has names and checksums, and each frame stands alone.
#[unsafe(no_mangle)]
pub static usot_beacon: Wire = Wire { make: make::<Beacon, 1> };

/// The link, which is the smallest, for clean cables. Its receiver also needs `USOT_LINK_LEN`.
#[unsafe(no_mangle)]
pub static usot_link: Wire = Wire { make: make::<Link, 1> };

/// USOT as an editor sends it. It has no names and no checksum, so some damage passes for a pose:
/// use it on a wire that checks its bytes, such as USB or TCP.
#[unsafe(no_mangle)]
pub static usot_raw: Wire = Wire { make: make::<Usot, 1> };

/// The beacon, for a receiver that interpolates and predicts. It needs `USOT_SMOOTH_RECEIVER_LEN`.
#[unsafe(no_mangle)]
pub static usot_smooth_beacon: Wire = Wire { make: make::<Beacon, SMOOTH> };

/// The same for the link.
#[unsafe(no_mangle)]
pub static usot_smooth_link: Wire = Wire { make: make::<Link, SMOOTH> };

/// The same for raw USOT.
#[unsafe(no_mangle)]
pub static usot_smooth_raw: Wire = Wire { make: make::<Usot, SMOOTH> };

fn make<W: Made, const POSES: usize>(
    mut free: &'static mut [u8],
    actors: usize,
) -> Result<&'static mut dyn AnyReceiver, Outcome>
where
    Typed<W, POSES>: Answers,
{
    if actors > MAX_ACTORS {
        return Err(Outcome::ErrorFull);
    }
    let room = take::<Typed<W, POSES>>(&mut free)?;
    let tables = Borrowed::new(take_bytes(&mut free, receiver_bytes(actors, POSES))?);
    Ok(room.write(Typed::new_in(W::make(free, actors)?, tables, actors)?))
}

trait Made: pose::Wire + Sized + 'static {
    const IS_BEACON: bool = false;

    /// `rest` is what the receiver has left of the array.
    fn make(rest: &'static mut [u8], actors: usize) -> Result<Self, Outcome>;
}

impl Made for Beacon {
    const IS_BEACON: bool = true;

    fn make(_: &'static mut [u8], _: usize) -> Result<Self, Outcome> {
        Ok(Self::new())
    }
}

impl Made for Usot {
    fn make(_: &'static mut [u8], _: usize) -> Result<Self, Outcome> {
        Ok(Self::new())
    }
}

impl Made for Link {
    fn make(rest: &'static mut [u8], actors: usize) -> Result<Self, Outcome> {
        let fitting = rest.len().saturating_sub(link_bytes(0)) / (link_bytes(1) - link_bytes(0));
        Ok(Self::new_in(Borrowed::new(rest), fitting.min(MAX_ACTORS).max(actors))?)
    }
}

/// A receiver of any wire.
pub(crate) trait AnyReceiver: Answers + Any {
    fn choose<'a>(
        &mut self,
        len: usize,
        target: &dyn Fn(usize) -> Target<'a>,
        patience_us: u32,
    ) -> Result<(), ChooseError>;
    fn set_seed(&mut self, seed: u32);
    fn set_timing(&mut self, timing: Timing);
    fn receive(&mut self, bytes: &[u8], now: Instant);
    fn stats(&self) -> &ReceiverStats;

    /// Gives the reading in both forms.
    fn read(
        &self,
        place: usize,
        now: Instant,
        output: &mut MaybeUninit<Reading>,
    ) -> Result<pose::Reading, Doubt>;
}

impl<W: Made, const POSES: usize> AnyReceiver for Typed<W, POSES>
where
    Self: Answers,
{
    fn choose<'a>(
        &mut self,
        len: usize,
        target: &dyn Fn(usize) -> Target<'a>,
        patience_us: u32,
    ) -> Result<(), ChooseError> {
        self.choose((0..len).map(target), duration(patience_us))
    }

    fn set_seed(&mut self, seed: u32) {
        self.set_seed(seed);
    }

    fn set_timing(&mut self, timing: Timing) {
        self.set_timing(timing);
    }

    fn receive(&mut self, bytes: &[u8], now: Instant) {
        self.receive(bytes, now);
    }

    fn stats(&self) -> &ReceiverStats {
        self.stats()
    }

    fn read(
        &self,
        place: usize,
        now: Instant,
        output: &mut MaybeUninit<Reading>,
    ) -> Result<pose::Reading, Doubt> {
        let reading = self.answer(place, now)?;
        output.write(Reading::from(&reading));
        Ok(reading)
    }
}

/// What differs between a receiver that smooths and one that does not.
pub(crate) trait Answers {
    fn answer(&self, place: usize, now: Instant) -> Result<pose::Reading, Doubt>
    where
        Self: Sized;

    fn smooth(&mut self, _: Smoothing) -> Result<(), Outcome> {
        Err(Outcome::ErrorNotSmooth)
    }

    fn velocity_unless_beacon(&self, _: usize, _: Instant) -> Result<Velocity, Outcome> {
        Err(Outcome::ErrorNotSmooth)
    }
}

impl<W: Made> Answers for Typed<W, 1> {
    #[inline(always)]
    fn answer(&self, place: usize, now: Instant) -> Result<pose::Reading, Doubt> {
        self.pose(place, now)
    }
}

impl<W: Made> Answers for Typed<W, SMOOTH> {
    #[inline(always)]
    fn answer(&self, place: usize, now: Instant) -> Result<pose::Reading, Doubt> {
        self.smooth_pose(place, now)
    }

    fn smooth(&mut self, smoothing: Smoothing) -> Result<(), Outcome> {
        self.set_smoothing(smoothing);
        Ok(())
    }

    fn velocity_unless_beacon(&self, place: usize, now: Instant) -> Result<Velocity, Outcome> {
        if W::IS_BEACON { Err(Outcome::ErrorNotSmooth) } else { Ok(self.velocity(place, now)?) }
    }
}

/// A velocity is the beacon's only use of floating-point arithmetic. Reached through the trait, it
/// would be linked into every program that smooths.
pub(crate) fn velocity(
    receiver: &dyn AnyReceiver,
    place: usize,
    now: Instant,
) -> Result<Velocity, Outcome> {
    match (receiver as &dyn Any).downcast_ref::<Typed<Beacon, SMOOTH>>() {
        Some(beacon) => Ok(beacon.velocity(place, now)?),
        None => receiver.velocity_unless_beacon(place, now),
    }
}

/// Likewise for what makes pings and requests.
pub(crate) fn requests(receiver: &mut dyn AnyReceiver) -> Option<&mut dyn Frames> {
    type Cast = fn(&mut dyn Any) -> Option<&mut dyn Frames>;
    fn cast<W: Made, const POSES: usize>(receiver: &mut dyn Any) -> Option<&mut dyn Frames> {
        Some(receiver.downcast_mut::<Typed<W, POSES>>()?)
    }
    const CASTS: [Cast; 6] = [
        cast::<Beacon, 1>,
        cast::<Link, 1>,
        cast::<Usot, 1>,
        cast::<Beacon, SMOOTH>,
        cast::<Link, SMOOTH>,
        cast::<Usot, SMOOTH>,
    ];
    CASTS.iter().find(|cast| cast(receiver).is_some())?(receiver)
}
