//! What every call returns.

use core::ffi::c_char;

use usot_codec::pose::{ChooseError, Doubt, SenderError};
use usot_codec::storage::StorageError;

/// What every call returns. Above zero there is nothing to give just now, and below zero the call
/// was wrong. A later release may add values, so act on a pose only after `USOT_OK`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum Outcome {
    /// It is done, and the outputs are written.
    Ok = 0,
    /// There is no frame to send.
    Empty = 1,
    /// Nothing that can be read has come within the patience.
    DoubtSilent = 2,
    /// Messages come, but they have waited on the way for too long, or the sender's clock is slow or
    /// stands still.
    DoubtLate = 3,
    /// The latest news of this actor was lost. It passes with its next move or refresh.
    DoubtLost = 4,
    /// The sender has given no pose for this actor yet.
    DoubtUnknown = 5,
    /// The sender has not said this name. If that lasts, check the spelling.
    DoubtUnnamed = 6,
    /// The sender has no pose for this actor, as when a tracker is covered.
    DoubtWithdrawn = 7,
    /// The sender's catalog has ended, as when play starts, and the next has not begun.
    DoubtReset = 8,
    /// A new catalog has given out the indices anew. It lasts until you choose again.
    DoubtReindexed = 9,
    /// The link has more actors than `USOT_LINK_LEN` made room for.
    DoubtCapacity = 10,
    /// No actor was chosen at this place.
    DoubtNotChosen = 11,
    /// The sender has only just been heard, and what has come may be a backlog. It passes once
    /// samples have kept their own pace for 0.2 s.
    DoubtStarting = 12,
    /// The sender answers pings, and no answer comes.
    DoubtUnanswered = 13,
    /// Two senders claim the actor. It passes 3 s after one stops, or half a second after a reboot.
    DoubtRival = 14,
    /// Frames come, and none has this receiver's key.
    DoubtWrongKey = 15,
    /// A pointer is null.
    ErrorNull = -1,
    /// The instance was never initialised, or is a copy of one.
    ErrorUninitialised = -2,
    /// The memory is too small, or is not aligned.
    ErrorMemory = -3,
    /// The frame is longer than the buffer. It is kept for the next call.
    ErrorBuffer = -4,
    /// There are more actors, or longer names, than there is room for. No instance holds more than
    /// 16,384 actors.
    ErrorFull = -5,
    /// A name is not UTF-8, or has more than 255 bytes, or is chosen and empty.
    ErrorName = -6,
    /// Another actor has this name.
    ErrorNameTwice = -7,
    /// Raw USOT carries no names.
    ErrorNoNames = -8,
    /// No actor can have this index, or the sender has added none at it.
    ErrorIndex = -9,
    /// The receiver's wire is not a `usot_smooth_` one.
    ErrorNotSmooth = -10,
    /// A coordinate is not a number, or is beyond ten million kilometres.
    ErrorLocation = -11,
    /// An angle is not finite, or the quaternion's length is nowhere near 1.
    ErrorOrientation = -12,
    /// The `mtu` is below 32, or too small for a pose so far from the origin.
    ErrorMtu = -13,
    /// A tolerance is below 0.0002, or is not finite.
    ErrorTolerance = -14,
    /// Some other argument has no meaning.
    ErrorArgument = -15,
    /// A sender's `run` is 0.
    ErrorNoRun = -16,
    /// The receiver's wire is not a `usot_keyed_` one.
    ErrorNotKeyed = -17,
}

/// A sentence for people about any `usot_result`. It is never null, and is not to be freed.
#[unsafe(no_mangle)]
pub extern "C" fn usot_result_text(result: i32) -> *const c_char {
    let known = TEXTS.iter().find(|(outcome, _)| *outcome as i32 == result);
    known.map_or(c"this is no result of usot", |(_, text)| text).as_ptr()
}

const TEXTS: [(Outcome, &core::ffi::CStr); 33] = [
    (Outcome::Ok, c"done"),
    (Outcome::Empty, c"there is no frame to send"),
    (Outcome::DoubtSilent, c"nothing is coming: check the sender and the wire"),
    (Outcome::DoubtLate, c"poses come too late: the wire is slow, a buffer is full, or the sender's clock is slow and needs its drift stated"),
    (Outcome::DoubtLost, c"news of the actor was lost: wait for a refresh"),
    (
        Outcome::DoubtUnknown,
        c"the actor has had no pose yet: wait for it to move, or for a refresh",
    ),
    (
        Outcome::DoubtUnnamed,
        c"the sender has not named this actor: check the spelling if this lasts",
    ),
    (Outcome::DoubtWithdrawn, c"the sender has lost the actor"),
    (Outcome::DoubtReset, c"the level is being reset"),
    (Outcome::DoubtReindexed, c"a new catalog has given out the indices anew: choose again"),
    (Outcome::DoubtCapacity, c"the link has too many actors: raise USOT_LINK_LEN, or send fewer"),
    (Outcome::DoubtNotChosen, c"no actor is chosen at this place"),
    (Outcome::DoubtStarting, c"the sender has only just been heard: wait a moment, and if this lasts, its clock is stuck"),
    (Outcome::DoubtUnanswered, c"pings get no answer: check the way back, or declare the wire one-way"),
    (Outcome::DoubtRival, c"two senders claim this actor: stop one, or give them other names or channels"),
    (Outcome::DoubtWrongKey, c"frames come with another key, or with none: give both ends the same"),
    (Outcome::ErrorNotKeyed, c"a key needs a usot_keyed_ wire"),
    (Outcome::ErrorNull, c"a pointer is null"),
    (Outcome::ErrorUninitialised, c"the instance was never initialised, or is a copy"),
    (Outcome::ErrorMemory, c"the memory is too small or not aligned: size it with the macros"),
    (Outcome::ErrorBuffer, c"the frame is longer than the buffer"),
    (Outcome::ErrorFull, c"there is no room for so many actors, or for their names"),
    (Outcome::ErrorName, c"a name must be from 1 to 255 bytes of UTF-8"),
    (Outcome::ErrorNameTwice, c"another actor has this name"),
    (Outcome::ErrorNoNames, c"raw USOT carries no names: choose by index, or use another wire"),
    (Outcome::ErrorIndex, c"there is no actor at this index"),
    (Outcome::ErrorNotSmooth, c"the receiver keeps only the latest pose: use a usot_smooth_ wire"),
    (Outcome::ErrorLocation, c"the location is not finite, or is too far away"),
    (Outcome::ErrorOrientation, c"the orientation is not finite, or is no unit quaternion"),
    (Outcome::ErrorMtu, c"the mtu is below 32, or too small for this pose"),
    (Outcome::ErrorTolerance, c"a tolerance must be finite and at least 0.0002"),
    (Outcome::ErrorArgument, c"an argument has no meaning"),
    (Outcome::ErrorNoRun, c"a sender needs a run: a number other than 0 that is new at each boot"),
];

/// Lets the body of a C function use `?`.
#[inline(always)]
pub(crate) fn outcome(body: impl FnOnce() -> Result<(), Outcome>) -> Outcome {
    body().err().unwrap_or(Outcome::Ok)
}

impl From<Doubt> for Outcome {
    fn from(doubt: Doubt) -> Self {
        match doubt {
            Doubt::Silent => Self::DoubtSilent,
            Doubt::Late => Self::DoubtLate,
            Doubt::Lost => Self::DoubtLost,
            Doubt::Unnamed => Self::DoubtUnnamed,
            Doubt::Withdrawn => Self::DoubtWithdrawn,
            Doubt::Reset => Self::DoubtReset,
            Doubt::Reindexed => Self::DoubtReindexed,
            Doubt::Capacity => Self::DoubtCapacity,
            Doubt::NotChosen => Self::DoubtNotChosen,
            Doubt::Starting => Self::DoubtStarting,
            Doubt::Unanswered => Self::DoubtUnanswered,
            Doubt::Rival => Self::DoubtRival,
            Doubt::WrongKey => Self::DoubtWrongKey,
            _ => Self::DoubtUnknown,
        }
    }
}

impl From<StorageError> for Outcome {
    fn from(error: StorageError) -> Self {
        match error {
            StorageError::AboveLimit { .. } => Self::ErrorFull,
            _ => Self::ErrorMemory,
        }
    }
}

impl From<ChooseError> for Outcome {
    fn from(error: ChooseError) -> Self {
        match error {
            ChooseError::TooMany { .. } => Self::ErrorFull,
            ChooseError::IndexOutOfRange(_) => Self::ErrorIndex,
            ChooseError::NameLength => Self::ErrorName,
            ChooseError::NoNames => Self::ErrorNoNames,
            _ => Self::ErrorArgument,
        }
    }
}

impl From<SenderError> for Outcome {
    fn from(error: SenderError) -> Self {
        match error {
            SenderError::Mtu | SenderError::DoesNotFit { .. } => Self::ErrorMtu,
            SenderError::Tolerance => Self::ErrorTolerance,
            SenderError::Full => Self::ErrorFull,
            SenderError::NameLength => Self::ErrorName,
            SenderError::NameTwice => Self::ErrorNameTwice,
            SenderError::NoSuchActor(_) => Self::ErrorIndex,
            SenderError::Location => Self::ErrorLocation,
            SenderError::Orientation => Self::ErrorOrientation,
            _ => Self::ErrorArgument,
        }
    }
}
