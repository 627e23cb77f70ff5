//! The calls on a `usot_receiver`.

use core::ffi::c_char;
use core::mem::MaybeUninit;

use usot_codec::internal::known_as_integers;
use usot_codec::pose::{self, Smoothing, Target, Timing};
use usot_codec::time::Instant;

use crate::memory::{Instance, Sealed};
use crate::pointer::{self, items, name, output, take_frame};
use crate::result::{Outcome, outcome};
use crate::time::duration;
use crate::value::{Pose, Reading, Stats, Tracked, TrackedVelocity, Velocity, known_axes};
use crate::wire::{self, AnyReceiver, Wire};

/// The bytes that a receiver needs whatever it follows. The `_LEN` macros add these figures up.
pub const USOT_RECEIVER_BYTES: usize = 1024;
/// For each actor that it can follow.
pub const USOT_RECEIVER_ACTOR_BYTES: usize = 120;
/// The same, if it smooths.
pub const USOT_SMOOTH_ACTOR_BYTES: usize = 632;
/// What the link adds.
pub const USOT_LINK_BYTES: usize = 704;
/// And for each actor that is sent on it.
pub const USOT_LINK_ACTOR_BYTES: usize = 64;

/// A receiver is an array of these, whose length `USOT_RECEIVER_LEN` gives.
#[derive(Debug)]
#[repr(C)]
pub struct Receiver {
    /// The library's own.
    pub hidden: u64,
}

type Erased = &'static mut dyn AnyReceiver;

impl Instance for Erased {
    const TAG: usize = 0x7573_6F71;
}

unsafe fn open<'a>(receiver: *const Receiver) -> Result<&'a dyn AnyReceiver, Outcome> {
    unsafe { Sealed::<Erased>::open(receiver.cast()) }.map(|it| &**it)
}

unsafe fn open_mut<'a>(receiver: *mut Receiver) -> Result<&'a mut dyn AnyReceiver, Outcome> {
    unsafe { Sealed::<Erased>::open_mut(receiver.cast()) }.map(|it| &mut **it)
}

/// Makes `size` bytes a receiver of `wire` for up to `actors` actors, with none chosen. It may be
/// called again, to start afresh. After an error the receiver is not initialised.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_receiver_init(
    receiver: *mut Receiver,
    size: usize,
    wire: Option<&Wire>,
    actors: usize,
) -> Outcome {
    let make = |free| (wire.ok_or(Outcome::ErrorNull)?.make)(free, actors);
    outcome(|| unsafe { Sealed::<Erased>::init(receiver.cast(), size, make) })
}

/// Follows the actors that the sender gives exactly these names, each at its place in the list. The
/// names need not outlive the call. After an error the earlier choice stands.
///
/// No pose older than `patience_us` is given. Allow a few of the sender's periods: 100000 rides out
/// two lost messages at 30 Hz.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_receiver_choose_names(
    receiver: *mut Receiver,
    names: *const *const c_char,
    count: usize,
    patience_us: u32,
) -> Outcome {
    outcome(|| {
        let (receiver, names) = unsafe { (open_mut(receiver)?, items(names, count)?) };
        if names.iter().any(|text| text.is_null()) {
            return Err(Outcome::ErrorNull);
        }
        // What is no name is refused as the empty one is.
        let read = |place: usize| unsafe { name(*names.get(place)?) }.ok();
        let target = |place| Target::Name(read(place).unwrap_or_default());
        Ok(receiver.choose(count, &target, patience_us)?)
    })
}

/// The same by index, which is the only way on raw USOT.
///
/// An editor gives its indices out anew with each catalog, as when play starts, and the answer is
/// then `USOT_DOUBT_REINDEXED`. Pass `are_stable` only if the sender keeps each actor at its index,
/// as `usot relay --actor` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_receiver_choose_indices(
    receiver: *mut Receiver,
    indices: *const u16,
    count: usize,
    are_stable: bool,
    patience_us: u32,
) -> Outcome {
    outcome(|| {
        let (receiver, indices) = unsafe { (open_mut(receiver)?, items(indices, count)?) };
        let kind = if are_stable { Target::StableIndex } else { Target::Index };
        let target = |place: usize| kind(indices.get(place).copied().unwrap_or(u16::MAX));
        Ok(receiver.choose(count, &target, patience_us)?)
    })
}

/// Gives it a number that is new at each boot, and that no other receiver has, to make its pings
/// of. Without one they are made of the time, in which two like devices could agree.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_receiver_set_seed(receiver: *mut Receiver, seed: u32) -> Outcome {
    outcome(|| unsafe { open_mut(receiver) }.map(|it| it.set_seed(seed)))
}

/// Gives the receiver of a `usot_keyed_` wire its key. Only frames with that key's tag then count, and
/// only once a ping has shown that they are fresh. So what `usot_receiver_next_request` gives must
/// reach the sender, unless the wire is declared one-way.
///
/// `seed` is as for `usot_receiver_set_seed`. If it is the same at two boots, a capture of the first
/// steers the second.
/// cbindgen:ptrs-as-arrays=[[key;16]]
#[allow(rustdoc::broken_intra_doc_links, reason = "the brackets are for cbindgen")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_receiver_set_key(
    receiver: *mut Receiver,
    key: *const u8,
    seed: u32,
) -> Outcome {
    outcome(|| unsafe { open_mut(receiver)?.set_key(&pointer::key(key)?, seed) })
}

/// Says what is known of the wire and the clocks. At first all three are 0.
///
/// - `is_one_way` sends no pings, and takes ages that are not proved. It is for a wire that takes
///   what is sent back and loses it, such as a bridge that goes one way.
/// - `drift_ppm` is how far the two clocks may differ, up to 100000. 0 stands for 500, which suits
///   two crystals. An RC oscillator needs about 10000.
/// - `latency_us` is the delay that every message has, which a wire that goes one way cannot show.
///   It is added to each age that no ping bounds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_receiver_set_timing(
    receiver: *mut Receiver,
    is_one_way: bool,
    drift_ppm: u32,
    latency_us: u32,
) -> Outcome {
    let mut timing = Timing::new().with_latency(duration(latency_us));
    if is_one_way {
        timing = timing.one_way();
    }
    if drift_ppm != 0 {
        timing = timing.with_drift_ppm(drift_ppm);
    }
    outcome(|| unsafe { open_mut(receiver) }.map(|it| it.set_timing(timing)))
}

/// Takes bytes in any pieces, or a datagram. `now_us` is when they came, or later. Damage is no
/// error: it is counted, and what it cost becomes a doubt.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_receiver_receive(
    receiver: *mut Receiver,
    bytes: *const u8,
    len: usize,
    now_us: u64,
) -> Outcome {
    outcome(|| {
        let (receiver, bytes) = unsafe { (open_mut(receiver)?, items(bytes, len)?) };
        receiver.receive(bytes, Instant::from_micros(now_us));
        Ok(())
    })
}

/// The pose of the actor at `place` in the choice, or a `USOT_DOUBT_`: then stop, or hold still.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_receiver_pose(
    receiver: *const Receiver,
    place: usize,
    now_us: u64,
    reading: Option<&mut MaybeUninit<Reading>>,
) -> Outcome {
    outcome(|| {
        let (receiver, reading) = (unsafe { open(receiver) }?, output(reading)?);
        reading.write((&*read(receiver, place, now_us, &mut MaybeUninit::uninit())?).into());
        Ok(())
    })
}

#[inline(always)]
fn read<'a>(
    receiver: &dyn AnyReceiver,
    place: usize,
    now_us: u64,
    room: &'a mut MaybeUninit<pose::Reading>,
) -> Result<&'a mut pose::Reading, Outcome> {
    let reading = receiver.read(place, Instant::from_micros(now_us), true, room)?;
    known_as_integers(reading);
    Ok(reading)
}

/// The same pose in `float` metres, in one of the `usot_axes`. It uses no floating-point arithmetic.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_receiver_tracked(
    receiver: *const Receiver,
    place: usize,
    axes: u32,
    now_us: u64,
    tracked: Option<&mut MaybeUninit<Tracked>>,
) -> Outcome {
    outcome(|| {
        let (receiver, axes, tracked) =
            (unsafe { open(receiver) }?, known_axes(axes)?, output(tracked)?);
        tracked
            .write(Tracked::new(read(receiver, place, now_us, &mut MaybeUninit::uninit())?, axes));
        Ok(())
    })
}

/// The same pose in centimetres and degrees. This links trigonometry in `double`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_receiver_unreal_pose(
    receiver: *const Receiver,
    place: usize,
    now_us: u64,
    pose: Option<&mut MaybeUninit<Pose>>,
) -> Outcome {
    outcome(|| {
        let (receiver, pose) = (unsafe { open(receiver) }?, output(pose)?);
        let now = Instant::from_micros(now_us);
        pose.write(receiver.read(place, now, false, &mut MaybeUninit::uninit())?.pose().into());
        Ok(())
    })
}

/// Says which instant a smooth receiver answers for. With all three at 0, as at first, it is the
/// latest sample.
///
/// - `delay_us` plays the motion this far behind, between samples. Two sample periods ride out
///   jitter and one lost message. It counts as age, so keep it below the patience.
/// - `prediction_us` carries the motion on for at most this long where there is no sample yet.
/// - A move faster than `top_speed`, in centimetres a second, is a jump. 0 is no limit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_receiver_set_smoothing(
    receiver: *mut Receiver,
    delay_us: u32,
    prediction_us: u32,
    top_speed: u32,
) -> Outcome {
    let smoothing = Smoothing::new()
        .with_delay(duration(delay_us))
        .with_prediction(duration(prediction_us))
        .with_top_speed(top_speed);
    outcome(|| unsafe { open_mut(receiver) }?.smooth(smoothing))
}

/// How fast an actor of a smooth receiver moved at that instant, or a `USOT_DOUBT_`. It is zero at
/// rest, and right after a jump.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_receiver_velocity(
    receiver: *const Receiver,
    place: usize,
    now_us: u64,
    velocity: Option<&mut MaybeUninit<Velocity>>,
) -> Outcome {
    outcome(|| {
        let (receiver, velocity) = (unsafe { open(receiver) }?, output(velocity)?);
        let pose::Velocity { linear, angular } =
            wire::velocity(receiver, place, Instant::from_micros(now_us))?;
        velocity.write(Velocity { linear, angular });
        Ok(())
    })
}

/// The same in metres and radians, in one of the `usot_axes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_receiver_tracked_velocity(
    receiver: *const Receiver,
    place: usize,
    axes: u32,
    now_us: u64,
    velocity: Option<&mut MaybeUninit<TrackedVelocity>>,
) -> Outcome {
    outcome(|| {
        let (receiver, axes, velocity) =
            (unsafe { open(receiver) }?, known_axes(axes)?, output(velocity)?);
        let found = wire::velocity(receiver, place, Instant::from_micros(now_us))?;
        velocity.write(TrackedVelocity {
            metres_a_second: found.metres_a_second(axes),
            radians_a_second: found.radians_a_second(axes),
        });
        Ok(())
    })
}

/// Takes a frame of `*len` bytes to send back, or is `USOT_EMPTY`: a ping, whose answer proves each
/// age, or a request for a refresh. `USOT_REQUEST_BYTES` always hold it.
///
/// Call it after each `usot_receiver_receive`, or never if there is no way back. Once it has been
/// called, a sender that answers pings gives no pose until it has. A program that never calls it
/// links none of this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_receiver_next_request(
    receiver: *mut Receiver,
    buffer: *mut u8,
    capacity: usize,
    len: Option<&mut MaybeUninit<usize>>,
) -> Outcome {
    outcome(|| unsafe { take_frame(&mut open_mut(receiver)?.way_back(), buffer, capacity, len) })
}

/// The most bytes in a request.
pub const USOT_REQUEST_BYTES: usize = 32;

/// What has become of the input so far.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_receiver_stats(
    receiver: *const Receiver,
    stats: Option<&mut MaybeUninit<Stats>>,
) -> Outcome {
    outcome(|| {
        let pose::ReceiverStats { messages, strays, faults, .. } =
            *unsafe { open(receiver) }?.stats();
        output(stats)?.write(Stats { messages, strays, faults });
        Ok(())
    })
}
