//! What a list of starting poses must satisfy before a table takes it.

use super::{ActorIndex, Pose, Record, RecordError, Revision};
use crate::error::{Error, Limit};

/// Why a catalog was not installed. Nothing has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum CatalogError {
    /// The catalog does not fit.
    #[error("the catalog has more actors than the capacity of {capacity}")]
    TooManyActors {
        /// How many would.
        capacity: usize,
    },
    /// A pose is one that no packet could carry.
    #[error("actor {index} of the catalog: {error}")]
    Pose {
        /// Whose.
        index: ActorIndex,
        /// What is wrong with it.
        error: RecordError,
    },
    /// A producer has used this revision of the session, or a higher one.
    #[error("the revision must be above {last}, or the session new")]
    OldRevision {
        /// The one used last.
        last: Revision,
    },
}

impl From<CatalogError> for Error {
    fn from(error: CatalogError) -> Self {
        match error {
            CatalogError::TooManyActors { .. } => Self::LimitReached(Limit::Prims),
            CatalogError::Pose { .. } => Self::InvalidArgument("no packet could carry the pose"),
            CatalogError::OldRevision { .. } => Self::InvalidArgument("the revision has been used"),
        }
    }
}

/// Gives the number of actors.
pub(super) fn check_catalog(
    poses: impl Iterator<Item = Option<Pose>>,
    capacity: usize,
) -> Result<usize, CatalogError> {
    let mut len = 0;
    for pose in poses {
        if len == capacity {
            return Err(CatalogError::TooManyActors { capacity });
        }
        let index = ActorIndex(len as u16);
        if let Some(pose) = pose {
            let checked = Record::new(index, pose).check_for_writing();
            checked.map_err(|error| CatalogError::Pose { index, error })?;
        }
        len += 1;
    }
    Ok(len)
}
