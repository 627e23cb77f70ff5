//! Which actors a receiver follows.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::track::Track;
use crate::beacon::{MAX_NAME_LEN, NameHash};
use crate::error::{Error, Limit};
use crate::storage::slot;
use crate::stream::{ActorIndex, MAX_ACTORS};

/// An actor to follow. A `&str` is a [`Name`](Self::Name).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Target<'a> {
    /// Whichever actor the sender gives exactly this name. Raw USOT has no names.
    Name(&'a str),
    /// This index in the current catalog, or else the next. In any later one it is
    /// [`Doubt::Reindexed`](super::Doubt::Reindexed), because an editor gives its indices out anew.
    Index(u16),
    /// This index in every catalog. **The sender must keep each actor at its index**, as
    /// `usot relay --actor` does. An editor does not.
    StableIndex(u16),
}

impl<'a> From<&'a str> for Target<'a> {
    fn from(name: &'a str) -> Self {
        Self::Name(name)
    }
}

/// Why actors were not chosen. The earlier choice stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum ChooseError {
    /// There are more actors than the receiver has room for.
    #[error("more actors are chosen than the capacity of {capacity}")]
    TooMany {
        /// How many it has room for.
        capacity: usize,
    },
    /// No stream has this index.
    #[error("actor index {0} is not below 16384")]
    IndexOutOfRange(ActorIndex),
    /// A name is empty, or longer than [`MAX_NAME_LEN`].
    #[error("a name must have from 1 to 255 bytes")]
    NameLength,
    /// The wire is raw USOT.
    #[error("raw USOT carries no names: choose by index, or use the link or the beacon")]
    NoNames,
}

impl From<ChooseError> for Error {
    fn from(error: ChooseError) -> Self {
        match error {
            ChooseError::TooMany { .. } => Self::LimitReached(Limit::Prims),
            _ => Self::InvalidArgument("no actor on this wire could have that name or index"),
        }
    }
}

/// An actor chosen by name has this index until the name has been heard.
pub(super) const UNNAMED: u16 = u16::MAX;

pub(super) const BY_NAME: u8 = 1;
/// The index holds for one catalog.
pub(super) const PINNED: u8 = 2;

#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C, packed(4))]
pub struct Choice {
    pub(super) index: u16,
    pub(super) kind: u8,
    /// The wire's own notes on the message that it is reading.
    pub(super) marks: u8,
    pub(super) track: Track,
    pub(super) name: u64,
}

slot!(Choice);

impl Target<'_> {
    pub(super) fn check(self, has_names: bool) -> Result<(), ChooseError> {
        match self {
            Self::Name(_) if !has_names => Err(ChooseError::NoNames),
            Self::Name(name) if !(1..=MAX_NAME_LEN).contains(&name.len()) => {
                Err(ChooseError::NameLength)
            }
            Self::Index(index) | Self::StableIndex(index) if usize::from(index) >= MAX_ACTORS => {
                Err(ChooseError::IndexOutOfRange(ActorIndex(index)))
            }
            _ => Ok(()),
        }
    }
}

impl Choice {
    pub(super) fn aim(&mut self, target: Target<'_>) {
        (self.kind, self.index, self.name) = match target {
            Target::Name(name) => {
                (BY_NAME, UNNAMED, NameHash::extend(NameHash::EMPTY, name.as_bytes()))
            }
            Target::Index(index) => (PINNED, index, 0),
            Target::StableIndex(index) => (0, index, 0),
        };
        self.marks = 0;
        self.track.forget();
    }
}
