use usot_alloc::stream;

use crate::error::Error;

/// What is wrong with a recording. Reading goes on after damage, a bad packet or a bad catalog.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The file has no proper end. All that is whole in it has been given.
    #[error("the recording is cut short")]
    Truncated,
    /// Some bytes are not MCAP's, or their checksum is wrong.
    #[error("a piece of the recording is damaged, and is left out")]
    Damaged,
    /// A record's length is damaged, or above that of the largest catalog.
    #[error(
        "a record declares more than the limit of 64 MiB, so the recording cannot be read from here on"
    )]
    TooLarge,
    /// The checksum at the end is wrong, in a file whose messages have none of their own.
    #[error("the recording's checksum is wrong, so some pose before this may be wrong")]
    Checksum,
    /// A chunk is compressed, and not with zstd or lz4; or the feature `compressed` is off.
    #[error(
        "the recording is compressed in a way that this build cannot read; run `mcap decompress` on it"
    )]
    Compressed,
    /// A later release has written it.
    #[error("the recording's version is not 1")]
    Version,
    /// It is another program's MCAP.
    #[error("this MCAP file is no recording: it holds no usot topics, such as /usot/packets")]
    NotOurs,
    /// A message is no sound packet.
    #[error("a recorded packet is damaged: {0}")]
    Packet(stream::Cause),
    /// A message is no catalog.
    #[error("a recorded catalog is damaged")]
    Catalog,
    /// It is what `usot export` writes.
    #[error(
        "this is an export for a viewer, and is no recording; use the file that it was made from"
    )]
    Export,
    /// A compressed chunk unpacks to more than 256 MiB.
    #[error(
        "a compressed chunk unpacks to more than the limit of 256 MiB, so the recording cannot be read from here on; run `mcap decompress` on it"
    )]
    ChunkTooLarge,
}

impl Cause {
    /// Nothing is damaged, and no byte was meant for us.
    pub(super) fn is_other_file(self) -> bool {
        matches!(self, Self::NotOurs | Self::Export)
    }
}

impl From<Cause> for Error {
    fn from(_: Cause) -> Self {
        Self::InvalidArgument("the recording is cut short or damaged")
    }
}
