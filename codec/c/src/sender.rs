//! The calls on a `usot_sender`.

use core::ffi::c_char;
use core::mem::MaybeUninit;

use usot_codec::frame::{End, Key, Keyed, Seal, Unkeyed};
use usot_codec::internal::seal_of;
use usot_codec::pose;
use usot_codec::storage::Borrowed;
use usot_codec::stream::{ActorIndex, Tolerance};
use usot_codec::time::Instant;

use crate::memory::{Instance, Sealed};
use crate::pointer::{self, items, output, take_frame};
use crate::result::{Outcome, outcome};
use crate::value::{Pose, known_axes};

/// The bytes that a sender needs whatever it sends.
pub const USOT_SENDER_BYTES: usize = 664;
/// For each actor, with its name.
pub const USOT_SENDER_ACTOR_BYTES: usize = 96;
/// The most bytes in a frame.
pub const USOT_FRAME_BYTES: usize = 256;
/// For `refresh_samples`.
pub const USOT_NEVER: u16 = 65535;

/// A sender is an array of these, whose length `USOT_SENDER_LEN` gives.
#[derive(Debug)]
#[repr(C)]
pub struct Sender {
    /// The library's own.
    pub hidden: u64,
}

/// How a sender trades size against precision and recovery. A field that is 0 has its default,
/// except `run`.
#[derive(Debug)]
#[repr(C)]
pub struct SenderOptions {
    /// How far each coordinate may be off. The default is 0.01, and the finest 0.0002.
    pub tolerance_centimetres: f64,
    /// The same for the angle between the orientations.
    pub tolerance_degrees: f64,
    /// As for `usot_sender_init`. It has no default.
    pub run: u32,
    /// The most bytes in a frame, at least 32. The default is 250, which ESP-NOW and LoRa take.
    pub mtu: u16,
    /// Each name and pose is repeated once in this many samples, for a receiver that joins late or
    /// has missed a move, or `USOT_NEVER`. The default is 60.
    pub refresh_samples: u16,
}

impl From<&SenderOptions> for pose::SenderOptions {
    fn from(given: &SenderOptions) -> Self {
        // By its bits, which links no comparison of floats.
        let or = |value: f64, default| if value.to_bits() == 0 { default } else { value };
        let mut options = Self::new().with_tolerance(Tolerance {
            centimetres: or(given.tolerance_centimetres, Tolerance::EDITOR.centimetres),
            degrees: or(given.tolerance_degrees, Tolerance::EDITOR.degrees),
        });
        if given.mtu != 0 {
            options = options.with_mtu(given.mtu.into());
        }
        match given.refresh_samples {
            0 => options,
            USOT_NEVER => options.with_refresh_samples(0),
            samples => options.with_refresh_samples(samples),
        }
    }
}

/// cbindgen:ignore
type Inner = pose::Sender<Borrowed<'static>, AnySeal>;

/// A seal that is chosen at run time. Only `usot_sender_set_key` links the tag's code.
struct AnySeal(Option<(Keyed, Sum)>);

/// cbindgen:ignore
type Sum = fn(&Keyed, &[u8]) -> u64;

impl AnySeal {
    fn keyed(key: &Key) -> Self {
        Self(Some((Keyed::new(key, End::Sender), Keyed::sum)))
    }
}

impl Seal for AnySeal {
    fn is_keyed(&self) -> bool {
        self.0.is_some()
    }

    fn version(&self) -> u8 {
        if self.is_keyed() { End::Sender as u8 } else { Unkeyed.version() }
    }

    fn sum(&self, bytes: &[u8]) -> u64 {
        self.0.as_ref().map_or_else(|| Unkeyed.sum(bytes), |(keyed, sum)| sum(keyed, bytes))
    }
}

impl Instance for Inner {
    const TAG: usize = 0x7573_6F73;
}

unsafe fn open<'a>(sender: *mut Sender) -> Result<&'a mut Inner, Outcome> {
    unsafe { Sealed::open_mut(sender.cast()) }
}

unsafe fn init(
    sender: *mut Sender,
    size: usize,
    actors: usize,
    run_and_options: Option<(u32, pose::SenderOptions)>,
) -> Outcome {
    let make = |free| match run_and_options {
        None => Err(Outcome::ErrorNull),
        Some((0, _)) => Err(Outcome::ErrorNoRun),
        Some((run, options)) => {
            Ok(Inner::sealed_in(Borrowed::new(free), actors, options.with_run(run), AnySeal(None))?)
        }
    };
    outcome(|| unsafe { Sealed::init(sender.cast(), size, make) })
}

/// Makes `size` bytes a sender of the beacon for up to `actors` actors, with none added. It may be
/// called again, to start afresh. After an error the sender is not initialised.
///
/// `run` is a number other than 0 that no other sender has, and that this one has not had before.
/// Take a random one at each boot: it is how receivers tell a reboot from an echo or a twin.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_sender_init(
    sender: *mut Sender,
    size: usize,
    actors: usize,
    run: u32,
) -> Outcome {
    unsafe { init(sender, size, actors, Some((run, pose::SenderOptions::new()))) }
}

/// The same with options. An `mtu` or a tolerance that cannot work is refused by `usot_sender_add`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_sender_init_with(
    sender: *mut Sender,
    size: usize,
    actors: usize,
    options: Option<&SenderOptions>,
) -> Outcome {
    unsafe { init(sender, size, actors, options.map(|it| (it.run, it.into()))) }
}

/// Gives every frame from now on this key's tag, and hears no frame without one. Call it before the
/// first pose is set. A keyed receiver needs this sender to answer, through `usot_sender_receive`.
/// cbindgen:ptrs-as-arrays=[[key;16]]
#[allow(rustdoc::broken_intra_doc_links, reason = "the brackets are for cbindgen")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_sender_set_key(sender: *mut Sender, key: *const u8) -> Outcome {
    outcome(|| {
        let (sender, key) = unsafe { (open(sender)?, pointer::key(key)?) };
        *seal_of(sender) = AnySeal::keyed(&key);
        Ok(())
    })
}

/// How many frames have come back with another key, or with none. If it rises, and receivers have no
/// poses, their key is not this one. It wraps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_sender_wrong_keys(
    sender: *mut Sender,
    count: Option<&mut MaybeUninit<u16>>,
) -> Outcome {
    outcome(|| {
        output(count)?.write(unsafe { open(sender) }?.wrong_keys());
        Ok(())
    })
}

/// Adds an actor with no pose, and gives its index: they count up from 0. The name is copied. With
/// an empty one, the actor has only its index. The names share 32 bytes for each of `actors`, so
/// make room for more actors if yours are longer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_sender_add(
    sender: *mut Sender,
    name: *const c_char,
    index: Option<&mut MaybeUninit<u16>>,
) -> Outcome {
    outcome(|| {
        let (sender, name) = unsafe { (open(sender)?, pointer::name(name)?) };
        output(index)?.write(sender.add(name)?.0);
        Ok(())
    })
}

/// Gives an actor's pose as a tracker has it: X, Y and Z in `metres`, and X, Y, Z and W of a
/// `quaternion`, in one of the `usot_axes`. It uses no floating-point arithmetic.
///
/// If the numbers are refused, nothing is said of the actor until it has another pose, so it ages
/// at the receivers.
/// cbindgen:ptrs-as-arrays=[[metres;3], [quaternion;4]]
#[allow(rustdoc::broken_intra_doc_links, reason = "the brackets are for cbindgen")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_sender_set_tracked(
    sender: *mut Sender,
    index: u16,
    axes: u32,
    metres: *const f32,
    quaternion: *const f32,
) -> Outcome {
    outcome(|| {
        let sender = unsafe { open(sender) }?;
        let metres = unsafe { metres.cast::<[f32; 3]>().as_ref() };
        let quaternion = unsafe { quaternion.cast::<[f32; 4]>().as_ref() };
        let (&metres, &quaternion) = metres.zip(quaternion).ok_or(Outcome::ErrorNull)?;
        Ok(sender.set_tracked(ActorIndex(index), known_axes(axes)?, metres, quaternion)?)
    })
}

/// The same for a pose as Unreal has it. This links some arithmetic in `double`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_sender_set(
    sender: *mut Sender,
    index: u16,
    pose: Option<&Pose>,
) -> Outcome {
    let pose = pose.map(Into::into).ok_or(Outcome::ErrorNull);
    outcome(|| Ok(unsafe { open(sender) }?.set(ActorIndex(index), &pose?)?))
}

/// Says that an actor is still as it was last set. A pose counts for one sample only, so without
/// this or a new pose the actor ages at the receivers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_sender_keep(sender: *mut Sender, index: u16) -> Outcome {
    outcome(|| Ok(unsafe { open(sender) }?.keep(ActorIndex(index))?))
}

/// Tells the receivers that there is no pose for an actor, until it is set again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_sender_withdraw(sender: *mut Sender, index: u16) -> Outcome {
    outcome(|| Ok(unsafe { open(sender) }?.withdraw(ActorIndex(index))?))
}

/// Tells the receivers that no actor travelled to its next pose, as after a new calibration.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_sender_jump(sender: *mut Sender) -> Outcome {
    outcome(|| unsafe { open(sender) }.map(Inner::jump))
}

/// Takes what has come back, which may be nothing, and answers pings and requests for a refresh.
/// `now_us` is on the clock of the samples, and is read after the bytes.
///
/// The first call tells receivers that this sender answers, so they then wait for it to. With no way
/// back, never call it, and none of this is linked.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_sender_receive(
    sender: *mut Sender,
    bytes: *const u8,
    len: usize,
    now_us: u64,
) -> Outcome {
    outcome(|| {
        let (sender, bytes) = unsafe { (open(sender)?, items(bytes, len)?) };
        sender.receive(bytes, Instant::from_micros(now_us));
        Ok(())
    })
}

/// Says that the actors that have been set or kept since the last sample were so at `now_us`, and
/// makes frames due. Call it at a steady rate of up to 5 kHz, also while nothing moves. A clock that
/// stands still vouches for nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_sender_sample(sender: *mut Sender, now_us: u64) -> Outcome {
    let sample = |sender: &mut Inner| sender.sample(Instant::from_micros(now_us));
    outcome(|| unsafe { open(sender) }.map(sample))
}

/// The same for poses that were captured earlier, so that the tracker's own latency counts as age.
/// Use it for every sample or for none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_sender_sample_captured(
    sender: *mut Sender,
    captured_us: u64,
    now_us: u64,
) -> Outcome {
    let (captured, now) = (Instant::from_micros(captured_us), Instant::from_micros(now_us));
    outcome(|| unsafe { open(sender) }.map(|it| it.sample_captured(captured, now)))
}

/// Repeats every name and pose, for a receiver that has just connected. `usot_sender_receive` does
/// so when it is asked to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_sender_refresh(sender: *mut Sender) -> Outcome {
    outcome(|| unsafe { open(sender) }.map(Inner::refresh))
}

/// Takes the next frame, of `*len` bytes, or is `USOT_EMPTY`. A frame is one datagram, or goes on a
/// serial line as it is. A buffer of the `mtu`, or of `USOT_FRAME_BYTES`, always holds it.
///
/// Call it when the wire can take a frame. On a wire too thin for everything the actors then take
/// turns, each with its latest sample.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_sender_next_frame(
    sender: *mut Sender,
    buffer: *mut u8,
    capacity: usize,
    len: Option<&mut MaybeUninit<usize>>,
) -> Outcome {
    outcome(|| unsafe { take_frame(open(sender)?, buffer, capacity, len) })
}
