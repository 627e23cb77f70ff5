//! Why an edit or a transaction was refused.

use crate::error::{Error, Limit};

/// A transaction that was refused or missed. Its offset is where the frame at fault begins. The
/// scene is withheld until a snapshot commits.
pub type Fault = crate::error::Fault<Cause>;

macro_rules! causes {
    ($($cause:ident: $text:literal,)+) => {
        /// What is wrong with an edit, a frame or a transaction. These are the reasons of
        /// `docs/scene-format.md`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        #[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
        #[non_exhaustive]
        #[repr(u32)] // Beside a single byte, the value in a `Result` is moved as if it were not aligned.
        pub enum Cause {
            $(#[doc = concat!("Says that ", $text, ".")] #[error($text)] $cause,)+
        }
    };
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        match cause {
            Cause::NeedsSnapshot | Cause::FutureRevision => Self::NotReady,
            Cause::UnknownRecord => Self::NotFound,
            Cause::TileFull | Cause::TooManyRecords => Self::LimitReached(Limit::Prims),
            Cause::TooManyTiles
            | Cause::TooManySurfaces
            | Cause::TooManyResources
            | Cause::BufferTooSmall => Self::LimitReached(Limit::Memory),
            _ => Self::InvalidArgument("the edit or transaction breaks a rule of the scene format"),
        }
    }
}

causes! {
    Truncated: "the input is truncated inside a frame",
    LengthOverflow: "a frame's length does not fit 32 bits",
    NoncanonicalLength: "a frame's length is not in its shortest form",
    EmptyFrame: "a frame is empty",
    FrameTooLarge: "a frame is larger than the limit for a message",
    NotAScene: "no scene stream or bundle begins here",
    Version: "the format version is not 1",
    Malformed: "a message or an entry is malformed",
    TrailingData: "there is trailing data after a message or a bundle",
    MissingBegin: "a part of a transaction comes without its beginning",
    MissingCommit: "a transaction ends without its commit",
    TransactionTooLarge: "a transaction declares more than 64 MiB",
    MissingRecords: "a transaction has fewer records than it declares",
    WrongCount: "a count that the transaction declares is wrong",
    WrongDigest: "the digest does not match the transaction",
    UnknownFeature: "the transaction requires an unknown feature",
    NeedsSnapshot: "a delta comes with no current snapshot before it",
    StaleRevision: "the revision is stale",
    FutureRevision: "a delta builds on a future revision, so one was missed",
    WrongInstance: "the map instance is not the one required",
    StaleGeneration: "the generation is stale",
    DuplicateId: "a record, tile, surface or resource has a duplicate id",
    UnknownRecord: "no record has that id",
    BadId: "an id, a session, a revision or a generation is zero",
    BadTile: "a tile is out of range, or empty",
    BadSurface: "the surface is not in the tile, or a record rests on it",
    BadRole: "a role is unknown",
    BadResource: "a record's resource is not in the table",
    BadName: "a resource name is too long, or is not `namespace:value` in lower-case letters and digits",
    BadNumber: "a number is not finite, a rotation not of unit length, or a tile size not above zero",
    BadPart: "a part has no object, or an index that is not below its count",
    BadPlace: "a place lies beyond the tile's records",
    TileFull: "the tile has 256 records already",
    TooManyRecords: "there are more records than this scene's limit",
    TooManyTiles: "there are more tiles than this scene's limit",
    TooManySurfaces: "there are more surfaces than this scene's limit",
    TooManyResources: "there are more resources than this scene's limit",
    BufferTooSmall: "the buffer is too small for the transaction",
}

impl Cause {
    /// Whether a fresh snapshot is likely to help. It is not if the producer speaks a format that
    /// this consumer does not.
    pub const fn wants_snapshot(self) -> bool {
        !matches!(self, Self::Version | Self::UnknownFeature)
    }
}

/// `Err(cause)` unless `holds`.
pub(super) const fn require(holds: bool, cause: Cause) -> Result<(), Cause> {
    if holds { Ok(()) } else { Err(cause) }
}
