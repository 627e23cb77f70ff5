use std::io;

use super::endpoint::Endpoint;

/// Why an endpoint could not be opened.
#[derive(Debug, thiserror::Error)]
#[error("cannot open {endpoint}: {error}")]
#[non_exhaustive]
pub struct OpenError {
    /// Which.
    pub endpoint: Endpoint,
    /// Why. Its kind is `AlreadyExists` for a file that would be overwritten, `AddrInUse` for a
    /// port or pipe that is being served, and `Unsupported` if a feature is not enabled.
    pub error: io::Error,
}

impl From<OpenError> for crate::error::Error {
    fn from(failure: OpenError) -> Self {
        use io::ErrorKind::*;
        match failure.error.kind() {
            NotFound => Self::NotFound,
            PermissionDenied | AlreadyExists => Self::Forbidden,
            AddrInUse | ConnectionRefused | TimedOut | ResourceBusy => Self::NotReady,
            _ => Self::Internal("the endpoint could not be opened"),
        }
    }
}
