//! A `Receiver`'s type parameters, as constants. A program links only those that it names.

use core::mem::MaybeUninit;

use usot_codec::frame::Seal;
use usot_codec::internal::{WayBack, as_integers, choose, way_back_of};
use usot_codec::pose::{
    self, Beacon, ChooseError, Doubt, Key, Keyed, Reading, ReceiverStats, SMOOTH, Smoothing,
    Target, Timing, Unkeyed, Usot, Velocity, link_bytes, receiver_bytes,
};
use usot_codec::storage::{Borrowed, StorageError};
use usot_codec::stream::MAX_ACTORS;
use usot_codec::time::Instant;

use crate::memory::{take, take_bytes};
use crate::result::Outcome;

/// cbindgen:ignore
type Link<K = Unkeyed> = pose::Link<Borrowed<'static>, K>;
/// cbindgen:ignore
type Typed<W, const POSES: usize> = pose::Receiver<W, Borrowed<'static>, POSES>;

/// What a receiver reads, and whether it smooths. A program links only those that it names.
#[derive(Debug)]
pub struct Wire {
    pub(crate) make: fn(&'static mut [u8], usize) -> Result<&'static mut dyn AnyReceiver, Outcome>,
}

/// The beacon, for radios and noise. It has names and checksums, and each frame stands alone.
#[unsafe(no_mangle)]
pub static usot_beacon: Wire = Wire { make: make::<Beacon, 0> };

/// The link, which is the smallest, for clean cables. Its receiver also needs `USOT_LINK_LEN`.
#[unsafe(no_mangle)]
pub static usot_link: Wire = Wire { make: make::<Link, 0> };

/// USOT as an editor sends it. It has no names and no checksum, so some damage passes for a pose:
/// use it on a wire that checks its bytes, such as USB or TCP.
#[unsafe(no_mangle)]
pub static usot_raw: Wire = Wire { make: make::<Usot, 0> };

/// The beacon, for a receiver that interpolates and predicts. It needs `USOT_SMOOTH_RECEIVER_LEN`.
#[unsafe(no_mangle)]
pub static usot_smooth_beacon: Wire = Wire { make: make::<Beacon, SMOOTH> };

/// The same for the link.
#[unsafe(no_mangle)]
pub static usot_smooth_link: Wire = Wire { make: make::<Link, SMOOTH> };

/// The same for raw USOT.
#[unsafe(no_mangle)]
pub static usot_smooth_raw: Wire = Wire { make: make::<Usot, SMOOTH> };

/// The beacon with a key. Nothing counts until `usot_receiver_set_key` has been called.
#[unsafe(no_mangle)]
pub static usot_keyed_beacon: Wire = Wire { make: make::<Beacon<Keyed>, 0> };

/// The same for the link.
#[unsafe(no_mangle)]
pub static usot_keyed_link: Wire = Wire { make: make::<Link<Keyed>, 0> };

/// The same for a receiver of the beacon that smooths.
#[unsafe(no_mangle)]
pub static usot_keyed_smooth_beacon: Wire = Wire { make: make::<Beacon<Keyed>, SMOOTH> };

/// And for one of the link.
#[unsafe(no_mangle)]
pub static usot_keyed_smooth_link: Wire = Wire { make: make::<Link<Keyed>, SMOOTH> };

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

    fn set_key<const POSES: usize>(
        _: &mut Typed<Self, POSES>,
        _: &Key,
        _: u32,
    ) -> Result<(), Outcome> {
        Err(Outcome::ErrorNotKeyed)
    }

    fn speed(it: &Typed<Self, SMOOTH>, place: usize, now: Instant) -> Result<Speed<'_>, Doubt> {
        it.velocity(place, now).map(Speed::Found)
    }
}

impl Made for Beacon {
    const IS_BEACON: bool = true;

    fn make(_: &'static mut [u8], _: usize) -> Result<Self, Outcome> {
        Ok(const { Self::new() })
    }

    fn speed(it: &Typed<Self, SMOOTH>, _: usize, _: Instant) -> Result<Speed<'_>, Doubt> {
        Ok(Speed::AskBeacon(it))
    }
}

impl Made for Usot {
    fn make(_: &'static mut [u8], _: usize) -> Result<Self, Outcome> {
        Ok(const { Self::new() })
    }
}

impl Made for Link {
    fn make(rest: &'static mut [u8], actors: usize) -> Result<Self, Outcome> {
        link(rest, actors, Self::new_in)
    }
}

impl Made for Beacon<Keyed> {
    const IS_BEACON: bool = true;

    fn make(_: &'static mut [u8], _: usize) -> Result<Self, Outcome> {
        Ok(const { Self::keyed() })
    }

    fn speed(it: &Typed<Self, SMOOTH>, _: usize, _: Instant) -> Result<Speed<'_>, Doubt> {
        Ok(Speed::AskKeyedBeacon(it))
    }

    fn set_key<const POSES: usize>(
        it: &mut Typed<Self, POSES>,
        key: &Key,
        seed: u32,
    ) -> Result<(), Outcome> {
        it.set_key(key, seed);
        Ok(())
    }
}

impl Made for Link<Keyed> {
    fn make(rest: &'static mut [u8], actors: usize) -> Result<Self, Outcome> {
        link(rest, actors, Self::keyed_in)
    }

    fn set_key<const POSES: usize>(
        it: &mut Typed<Self, POSES>,
        key: &Key,
        seed: u32,
    ) -> Result<(), Outcome> {
        it.set_key(key, seed);
        Ok(())
    }
}

/// With room for as many actors as `rest` holds.
fn link<L>(
    rest: &'static mut [u8],
    actors: usize,
    new_in: impl FnOnce(Borrowed<'static>, usize) -> Result<L, StorageError>,
) -> Result<L, Outcome> {
    let fitting = rest.len().saturating_sub(link_bytes(0)) / (link_bytes(1) - link_bytes(0));
    Ok(new_in(Borrowed::new(rest), fitting.min(MAX_ACTORS).max(actors))?)
}

/// A list in the caller's memory. A `dyn Fn` would link its body twice.
pub(crate) trait Targets {
    fn at(&self, place: usize) -> Target<'static>;
}

impl<F: Fn(usize) -> Target<'static>> Targets for F {
    fn at(&self, place: usize) -> Target<'static> {
        self(place)
    }
}

/// A receiver of any wire.
pub(crate) trait AnyReceiver: Answers + 'static {
    fn choose(
        &mut self,
        len: usize,
        targets: &dyn Targets,
        patience_us: u32,
    ) -> Result<(), ChooseError>;
    fn set_seed(&mut self, seed: u32);
    fn set_timing(&mut self, timing: Timing);
    fn receive(&mut self, bytes: &[u8], now: Instant);
    fn stats(&self) -> &ReceiverStats;
    fn set_key(&mut self, key: &Key, seed: u32) -> Result<(), Outcome>;
    fn way_back(&mut self) -> WayBack<'_, dyn Seal>;

    /// In integers, a reading has the same form on every wire, so that a program links one conversion.
    fn read<'a>(
        &self,
        place: usize,
        now: Instant,
        in_integers: bool,
        reading: &'a mut MaybeUninit<Reading>,
    ) -> Result<&'a mut Reading, Doubt>;
}

impl<W: Made, const POSES: usize> AnyReceiver for Typed<W, POSES>
where
    Self: Answers,
{
    fn choose(
        &mut self,
        len: usize,
        targets: &dyn Targets,
        patience_us: u32,
    ) -> Result<(), ChooseError> {
        choose(self, (0..len).map(|place| targets.at(place)), patience_us)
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

    fn set_key(&mut self, key: &Key, seed: u32) -> Result<(), Outcome> {
        W::set_key(self, key, seed)
    }

    fn way_back(&mut self) -> WayBack<'_, dyn Seal> {
        way_back_of(self)
    }

    fn read<'a>(
        &self,
        place: usize,
        now: Instant,
        in_integers: bool,
        reading: &'a mut MaybeUninit<Reading>,
    ) -> Result<&'a mut Reading, Doubt> {
        let answer = self.answer(place, now)?;
        Ok(reading.write(if in_integers && !W::IS_BEACON { as_integers(&answer) } else { answer }))
    }
}

/// What differs between a receiver that smooths and one that does not.
pub(crate) trait Answers {
    fn answer(&self, place: usize, now: Instant) -> Result<Reading, Doubt>
    where
        Self: Sized;

    fn smooth(&mut self, _: Smoothing) -> Result<(), Outcome> {
        Err(Outcome::ErrorNotSmooth)
    }

    fn speed(&self, _: usize, _: Instant) -> Result<Speed<'_>, Outcome> {
        Err(Outcome::ErrorNotSmooth)
    }
}

impl<W: Made> Answers for Typed<W, 0> {
    #[inline(always)]
    fn answer(&self, place: usize, now: Instant) -> Result<Reading, Doubt> {
        self.pose(place, now)
    }
}

impl<W: Made> Answers for Typed<W, SMOOTH> {
    #[inline(always)]
    fn answer(&self, place: usize, now: Instant) -> Result<Reading, Doubt> {
        self.smooth_pose(place, now)
    }

    fn smooth(&mut self, smoothing: Smoothing) -> Result<(), Outcome> {
        self.set_smoothing(smoothing);
        Ok(())
    }

    fn speed(&self, place: usize, now: Instant) -> Result<Speed<'_>, Outcome> {
        Ok(W::speed(self, place, now)?)
    }
}

/// A velocity is the beacon's only use of floating-point arithmetic. Worked out behind the trait, it
/// would be linked into every program that smooths.
pub(crate) enum Speed<'a> {
    Found(Velocity),
    AskBeacon(&'a Typed<Beacon, SMOOTH>),
    AskKeyedBeacon(&'a Typed<Beacon<Keyed>, SMOOTH>),
}

pub(crate) fn velocity(
    receiver: &dyn AnyReceiver,
    place: usize,
    now: Instant,
) -> Result<Velocity, Outcome> {
    Ok(match receiver.speed(place, now)? {
        Speed::Found(velocity) => velocity,
        Speed::AskBeacon(beacon) => beacon.velocity(place, now)?,
        Speed::AskKeyedBeacon(beacon) => beacon.velocity(place, now)?,
    })
}
