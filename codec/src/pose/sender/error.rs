//! What a sender refuses.

use crate::error::{Error, Limit};
use crate::stream::ActorIndex;

/// Why a [`Sender`](super::Sender) did not take a name or a pose.
///
/// After a refused pose nothing is said of that actor until it has another, so it ages at the
/// receivers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum SenderError {
    /// The options ask for frames shorter than [`MIN_MTU`](crate::beacon::MIN_MTU).
    #[error("a frame of the beacon needs at least 32 bytes")]
    Mtu,
    /// The options ask for a tolerance that the beacon does not have.
    #[error("the beacon's tolerance must be at least 0.0002 cm and 0.0002 degrees")]
    Tolerance,
    /// The options have no [run](crate::pose::SenderOptions::with_run).
    #[error("a sender needs a run: a number that is new at each boot, such as a random one")]
    NoRun,
    /// The sender is keyed, and has not been [given its key](super::Sender::set_key).
    #[error("a keyed sender needs its key first")]
    NoKey,
    /// A relay was asked for raw USOT with a key.
    #[error("raw USOT has no frames, so it cannot have a key: use the beacon or the link")]
    NoFrames,
    /// There is no room for another actor, or for its name.
    #[error("the sender has no room for another actor or its name")]
    Full,
    /// The name is longer than [`MAX_NAME_LEN`](crate::beacon::MAX_NAME_LEN).
    #[error("a name has at most 255 bytes")]
    NameLength,
    /// Another actor has this name.
    #[error("another actor has this name")]
    NameTwice,
    /// No actor has been added at this index.
    #[error("there is no actor {0}")]
    NoSuchActor(ActorIndex),
    /// A coordinate is not a number, or is beyond ten million kilometres.
    #[error("the location is not finite, or is too far away")]
    Location,
    /// An angle is not finite, or the quaternion's length is nowhere near 1.
    #[error("the orientation is not finite, or is no unit quaternion")]
    Orientation,
    /// The pose is so far from the origin that it fits no frame.
    #[error("the pose needs a frame of {needs} bytes: raise the mtu or the tolerance")]
    DoesNotFit {
        /// The least `mtu` that would do.
        needs: usize,
    },
    /// A relay was asked for another program's wire with a key.
    #[error("a key cannot protect another program's wire, since that program would not check it")]
    ForeignKey,
    /// A relay was asked for another program's wire with no actor, or with too many.
    #[error("the wire has no names, so choose its actors: 1 for MAVLink, and 1 to 254 for FreeD")]
    ForeignActors,
    /// A relay was asked for a wire whose feature is off.
    #[error("the library was built without the feature for that wire")]
    NoFeature,
}

impl From<SenderError> for Error {
    fn from(error: SenderError) -> Self {
        match error {
            SenderError::Full => Self::LimitReached(Limit::Prims),
            SenderError::NoSuchActor(_) => Self::NotFound,
            _ => Self::InvalidArgument("no frame could carry that name or pose"),
        }
    }
}
