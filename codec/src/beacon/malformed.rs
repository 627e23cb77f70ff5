use crate::error::Error;

/// A frame is sound, and no sender writes the poses or the names that it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[error("the frame breaks a rule of the beacon format")]
pub struct Malformed;

impl From<Malformed> for Error {
    fn from(_: Malformed) -> Self {
        Self::InvalidArgument("the frame breaks a rule of the beacon format")
    }
}
