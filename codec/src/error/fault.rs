use super::Error;

/// Input that was refused: where, and why. Whatever reads a format reports it this way, with the
/// `Cause` of its own module, and then reads on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[error("byte {offset}: {cause}")]
pub struct Fault<C> {
    /// Counted in bytes from the start of the input.
    pub offset: u64,
    /// What was wrong.
    pub cause: C,
}

impl<C: Into<Error>> From<Fault<C>> for Error {
    fn from(fault: Fault<C>) -> Self {
        fault.cause.into()
    }
}
