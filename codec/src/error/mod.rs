//! How things fail, in every module.
//!
//! | What | Is reported as | And then |
//! | --- | --- | --- |
//! | Bytes that are damaged | A [`Fault`], with an offset and the module's `Cause` | Reading goes on |
//! | A call that cannot be carried out | An error of that operation | Nothing has changed |
//!
//! Each converts into [`Error`], the eight cases of `wired:core` that any caller can branch on.
//!
//! ```
//! use usot_codec::error::{Error, Retry};
//! use usot_codec::stream::Refusal;
//!
//! let error = Error::from(Refusal::NoCatalog);
//! assert_eq!((error, error.retry()), (Error::NotReady, Retry::Later));
//! ```

mod fault;

pub use fault::Fault;

/// Why a call failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Error {
    /// The input is malformed or out of range. The text says how, for a person.
    #[error("invalid argument: {0}")]
    InvalidArgument(&'static str),
    /// There is no such target here.
    #[error("not found")]
    NotFound,
    /// The target is there, and not usable yet.
    #[error("not ready")]
    NotReady,
    /// The caller lacks this capability.
    #[error("the permission {0:?} is missing")]
    Permission(Permission),
    /// The caller may not do that to this particular target.
    #[error("forbidden")]
    Forbidden,
    /// This budget is used up for now.
    #[error("the rate budget {0:?} is used up")]
    RateLimited(Rate),
    /// This cap on held resources has been hit.
    #[error("the limit {0:?} is reached")]
    LimitReached(Limit),
    /// The fault is not the caller's. The text says what happened, for a person.
    #[error("internal error: {0}")]
    Internal(&'static str),
}

/// Whether the same call can succeed later.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Retry {
    /// Trying again is not expected to help.
    No,
    /// On a later tick.
    Later,
    /// Once the budget has refilled.
    AfterRefill,
    /// Once something held has been released.
    AfterRelease,
}

impl Error {
    /// Whether a retry can help, and when.
    pub const fn retry(&self) -> Retry {
        match self {
            Self::NotReady => Retry::Later,
            Self::RateLimited(_) => Retry::AfterRefill,
            Self::LimitReached(_) => Retry::AfterRelease,
            _ => Retry::No,
        }
    }
}

/// A capability that a caller may have been granted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Permission {
    /// To look at the scene, and change its own documents.
    Scene,
    /// To make a document.
    CreateDocument,
    /// To keep edits.
    Commit,
    /// To exchange messages.
    Event,
    /// To get the input that targets its own prims.
    Input,
    /// To get all of the user's input.
    InputDevice,
    /// To know where the user's camera and body are.
    LocalAgent,
    /// To know who the user is.
    Identity,
    /// To know who wrote a document and who has it.
    Peer,
    /// To cast rays and read bodies.
    Physics,
    /// To make portals.
    Portal,
    /// To take the user to another space.
    Travel,
}

/// What a [`RateBudget`](crate::flow::RateBudget) counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Rate {
    /// New documents.
    CreateDocument,
    /// New prims.
    CreatePrim,
    /// Messages.
    Emit,
    /// Bulk data, such as a mesh or a snapshot.
    Upload,
    /// New portals.
    Portal,
}

/// What a [`HeldLimit`](crate::flow::HeldLimit) counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Limit {
    /// Documents.
    Documents,
    /// Prims, which here are actors and scene records.
    Prims,
    /// Handles to resources.
    Handles,
    /// Subscriptions.
    Subscriptions,
    /// Bytes of state that peers share.
    SharedMemory,
    /// Bytes of the caller's own memory.
    Memory,
}
