//! Why there is no pose.

use crate::error::{Error, Limit};

/// Why there is no pose to act on. Stop, or hold still: most pass by themselves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "camelCase"))]
#[non_exhaustive]
pub enum Doubt {
    /// Nothing that can be read has come within the patience.
    #[error("nothing is coming: check the sender and the wire")]
    Silent,
    /// Messages come, but they have waited on the way for too long, or the sender's clock is slow or
    /// stands still.
    #[error(
        "poses come too late: the wire is slow, a buffer is full, or the sender's clock is slow and needs its drift stated"
    )]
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
    /// The sender has only just been heard, and what has come may be a backlog. It passes once samples
    /// have kept their own pace for 0.2 s.
    #[error(
        "the sender has only just been heard: wait a moment, and if this lasts, its clock is stuck"
    )]
    Starting,
    /// The sender answers pings, and no answer comes.
    #[error("pings get no answer: check the way back, or declare the wire one-way")]
    Unanswered,
    /// Two senders claim the actor. It passes 3 s after one stops, or half a second after a reboot.
    #[error("two senders claim this actor: stop one, or give them other names or channels")]
    Rival,
    /// Frames come, and none has this receiver's key.
    #[error("frames come with another key, or with none: give both ends the same")]
    WrongKey,
}

impl Doubt {
    /// Its number in a ping, from 1.
    pub(super) const fn code(self) -> u8 {
        self as u8 + 1
    }

    /// A number that a later release has added is `Unknown`.
    pub(super) fn from_code(code: u8) -> Option<Self> {
        use Doubt::*;
        let all = [
            Silent, Late, Lost, Unknown, Unnamed, Withdrawn, Reset, Reindexed, Capacity, NotChosen,
            Starting, Unanswered, Rival, WrongKey,
        ];
        (code > 0).then(|| all.into_iter().find(|it| it.code() == code).unwrap_or(Unknown))
    }
}

impl From<Doubt> for Error {
    fn from(doubt: Doubt) -> Self {
        match doubt {
            Doubt::Capacity => Self::LimitReached(Limit::Prims),
            _ => Self::NotReady,
        }
    }
}
