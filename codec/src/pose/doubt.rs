//! Why there is no pose.

use crate::error::{Error, Limit};

/// Why there is no pose to act on. Stop, or hold still: all but the last three pass by themselves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "camelCase"))]
#[non_exhaustive]
pub enum Doubt {
    /// Nothing that can be read has come within the patience.
    #[error("nothing is coming: check the sender and the wire")]
    Silent,
    /// Messages come, but they have waited on the way for too long.
    #[error("poses come too late: the wire is too slow, or a buffer is full")]
    Late,
    /// Messages come, but the latest news of this actor did not. It passes with the actor's next
    /// move or refresh.
    #[error("news of the actor was lost: wait for a refresh")]
    Lost,
    /// The sender has given no pose for this actor yet.
    #[error("the actor has had no pose yet: wait for it to move, or for a refresh")]
    Unknown,
    /// The sender has not said this name.
    #[error("the sender has not named this actor: check the spelling if this lasts")]
    Unnamed,
    /// The sender has no pose for this actor, as when a tracker is covered.
    #[error("the sender has lost the actor")]
    Withdrawn,
    /// The sender's catalog has ended, as when play starts, and the next has not begun.
    #[error("the level is being reset")]
    Reset,
    /// The actor was chosen by [`Target::Index`](super::Target::Index), which may now be another's.
    #[error("a new catalog has given out the indices anew: choose again")]
    Reindexed,
    /// The sender has more actors than the [`Link`](super::Link) has room for.
    #[error("the link has too many actors: raise its capacity, or send fewer")]
    Capacity,
    /// No actor was chosen at this place.
    #[error("no actor is chosen at this place")]
    NotChosen,
}

impl From<Doubt> for Error {
    fn from(doubt: Doubt) -> Self {
        match doubt {
            Doubt::Capacity => Self::LimitReached(Limit::Prims),
            _ => Self::NotReady,
        }
    }
}
