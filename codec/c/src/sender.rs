//! The calls on a `usot_sender`.

use core::ffi::c_char;
use core::mem::MaybeUninit;

use usot_codec::pose;
use usot_codec::storage::Borrowed;
use usot_codec::stream::{ActorIndex, Tolerance};
use usot_codec::time::Instant;

use crate::memory::{Instance, Sealed};
use crate::pointer::{self, output, take_frame};
use crate::result::{Outcome, outcome};
use crate::value::Pose;

/// The bytes that a sender needs whatever it sends.
pub const USOT_SENDER_BYTES: usize = 544;
/// For each actor, with its name.
pub const USOT_SENDER_ACTOR_BYTES: usize = 144;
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

/// How a sender trades size against precision and recovery. A field that is 0 has its default.
#[derive(Debug)]
#[repr(C)]
pub struct SenderOptions {
    /// How far each coordinate may be off. The default is 0.01, and the finest 0.0002.
    pub tolerance_centimetres: f64,
    /// The same for the angle between the orientations.
    pub tolerance_degrees: f64,
    /// A number that no other sender has, and that this one has not had before: a random one, say.
    /// Actors can then be added at any time without a break. The default is a hash of the names and
    /// of the first sample.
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
        if given.run != 0 {
            options = options.with_run(given.run);
        }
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

/// Which way a tracker's X, Y and Z point.
#[derive(Clone, Copy, Debug)]
#[repr(u32)]
pub enum Axes {
    /// Forward, right and up, which is left-handed.
    Unreal = 1,
    /// Forward, left and up, as in ROS.
    RightHandedZUp = 2,
    /// Right, up and back, as in OpenXR and glTF.
    RightHandedYUp = 3,
}

fn known_axes(axes: u32) -> Result<pose::Axes, Outcome> {
    match axes {
        _ if axes == Axes::Unreal as u32 => Ok(pose::Axes::Unreal),
        _ if axes == Axes::RightHandedZUp as u32 => Ok(pose::Axes::RightHandedZUp),
        _ if axes == Axes::RightHandedYUp as u32 => Ok(pose::Axes::RightHandedYUp),
        _ => Err(Outcome::ErrorArgument),
    }
}

/// cbindgen:ignore
type Inner = pose::Sender<Borrowed<'static>>;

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
    options: Option<pose::SenderOptions>,
) -> Outcome {
    let make =
        |free| Ok(Inner::new_in(Borrowed::new(free), actors, options.ok_or(Outcome::ErrorNull)?)?);
    outcome(|| unsafe { Sealed::init(sender.cast(), size, make) })
}

/// Makes `size` bytes a sender of the beacon for up to `actors` actors, with none added. It may be
/// called again, to start afresh. After an error the sender is not initialised.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_sender_init(
    sender: *mut Sender,
    size: usize,
    actors: usize,
) -> Outcome {
    unsafe { init(sender, size, actors, Some(pose::SenderOptions::new())) }
}

/// The same with options. An `mtu` or a tolerance that cannot work is refused by `usot_sender_add`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_sender_init_with(
    sender: *mut Sender,
    size: usize,
    actors: usize,
    options: Option<&SenderOptions>,
) -> Outcome {
    unsafe { init(sender, size, actors, options.map(Into::into)) }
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

/// Says that at `now_us` every actor was as it was last set, and makes frames due. Call it at a
/// steady rate of up to 5 kHz, also while nothing moves: that is what keeps a pose young.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn usot_sender_sample(sender: *mut Sender, now_us: u64) -> Outcome {
    let sample = |sender: &mut Inner| sender.sample(Instant::from_micros(now_us));
    outcome(|| unsafe { open(sender) }.map(sample))
}

/// Repeats every name and pose, for a receiver that has just connected or has asked. A receiver
/// sends nothing but such requests, so on a wire of its own any bytes from it are one.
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
