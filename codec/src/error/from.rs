//! Which of the eight cases each of the library's own errors is.

use super::{Error, Limit};
use crate::storage::StorageError;
use crate::{feed, id, link, pose, scene, space, stream};

const MEMORY: Error = Error::LimitReached(Limit::Memory);
const PRIMS: Error = Error::LimitReached(Limit::Prims);
const BAD_PACKET: Error = Error::InvalidArgument("the packet breaks a rule of USOT");
const BAD_POSE: Error = Error::InvalidArgument("no packet could carry the pose");

macro_rules! convert {
    ($($source:ty { $($pattern:pat => $case:expr),+ $(,)? })+) => {$(
        impl From<$source> for Error {
            fn from(error: $source) -> Self {
                match error {
                    $($pattern => $case),+
                }
            }
        }
    )+};
}

convert! {
    StorageError {
        StorageError::AboveLimit { .. } => Error::InvalidArgument("the capacity is above the limit"),
        StorageError::TooSmall => MEMORY,
    }
    id::ParseIdError {
        _ => Error::InvalidArgument("the text is not an id of that kind"),
    }
    space::SpaceError {
        space::SpaceError::NotFinite => Error::InvalidArgument("a number is not finite"),
        space::SpaceError::Zero => Error::InvalidArgument("the length is zero"),
        space::SpaceError::NotUnit => Error::InvalidArgument("the quaternion's length is not 1"),
    }
    stream::RecordError {
        _ => BAD_POSE,
    }
    stream::Cause {
        stream::Cause::TooLarge { .. } => MEMORY,
        _ => BAD_PACKET,
    }
    stream::EncodeError {
        stream::EncodeError::Invalid(_) => BAD_PACKET,
        stream::EncodeError::BufferTooSmall { .. } => MEMORY,
    }
    stream::Refusal {
        stream::Refusal::NoCatalog => Error::NotReady,
        stream::Refusal::IndexOutOfRange(_) => Error::NotFound,
        _ => Error::InvalidArgument("the packet does not follow on from the table"),
    }
    stream::CatalogError {
        stream::CatalogError::TooManyActors { .. } => PRIMS,
        stream::CatalogError::Pose { .. } => BAD_POSE,
        stream::CatalogError::OldRevision { .. } => Error::InvalidArgument("the revision has been used"),
    }
    stream::ProducerError {
        stream::ProducerError::NoCatalog => Error::NotReady,
        stream::ProducerError::IndexOutOfRange(_) => Error::NotFound,
        stream::ProducerError::Pose(_) => BAD_POSE,
        stream::ProducerError::Header(_) => BAD_PACKET,
    }
    stream::ChooseError {
        stream::ChooseError::TooMany { .. } => PRIMS,
        _ => Error::InvalidArgument("an index is out of range, or chosen twice"),
    }
    stream::Doubt {
        _ => Error::NotReady,
    }
    pose::Doubt {
        pose::Doubt::Capacity => PRIMS,
        _ => Error::NotReady,
    }
    pose::ChooseError {
        pose::ChooseError::TooMany { .. } => PRIMS,
        _ => Error::InvalidArgument("no actor on this wire could have that name or index"),
    }
    pose::SenderError {
        pose::SenderError::Full => PRIMS,
        pose::SenderError::NoSuchActor(_) => Error::NotFound,
        _ => Error::InvalidArgument("no frame could carry that name or pose"),
    }
    scene::Cause {
        scene::Cause::NeedsSnapshot | scene::Cause::FutureRevision => Error::NotReady,
        scene::Cause::UnknownRecord => Error::NotFound,
        scene::Cause::TileFull | scene::Cause::TooManyRecords => PRIMS,
        scene::Cause::TooManyTiles
        | scene::Cause::TooManySurfaces
        | scene::Cause::TooManyResources
        | scene::Cause::BufferTooSmall => MEMORY,
        _ => Error::InvalidArgument("the edit or transaction breaks a rule of the scene format"),
    }
    link::Cause {
        link::Cause::Lost | link::Cause::Joined => Error::NotReady,
        link::Cause::TooManyActors { .. } => PRIMS,
        link::Cause::TooManyRecords { .. } => MEMORY,
        _ => Error::InvalidArgument("the bytes break a rule of the link format"),
    }
    link::FrameError {
        link::FrameError::Busy => Error::NotReady,
        link::FrameError::TooLong => Error::InvalidArgument("the payload does not fit one frame"),
    }
    feed::MessageError {
        feed::MessageError::BufferTooSmall { .. } => MEMORY,
        _ => Error::InvalidArgument("the message breaks the feed's framing"),
    }
}

impl<E> From<stream::WriteError<E>> for Error {
    fn from(error: stream::WriteError<E>) -> Self {
        match error {
            stream::WriteError::Invalid(_) => BAD_PACKET,
            _ => Self::Internal("the writer failed"),
        }
    }
}
