//! Why the editor did not do what was asked.

use alloc::string::String;
use core::fmt;

use crate::json;

/// Something that could not be done, in words for a person.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// What went wrong.
    pub message: String,
    /// What to do about it.
    pub recovery: String,
    /// Lines for the file that the recovery names, if it names one.
    pub paste: &'static [&'static str],
}

impl Failure {
    /// A failure with these two sentences.
    pub fn new(message: impl Into<String>, recovery: impl Into<String>) -> Self {
        Self { message: message.into(), recovery: recovery.into(), paste: &[] }
    }
}

/// One line, with any lines to paste in backticks.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.message, self.recovery)?;
        self.paste.iter().try_for_each(|line| write!(f, " `{line}`"))
    }
}

impl core::error::Error for Failure {}

impl From<Failure> for crate::error::Error {
    fn from(_: Failure) -> Self {
        Self::Internal("the editor could not do it")
    }
}

/// Why a call brought no [`Reply`](super::Reply).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CallError {
    /// The connection was refused or dropped, or the time ran out.
    #[error("{0}")]
    Unreachable(String),
    /// Remote Control refused the call.
    #[error("Remote Control answered {status}: {message}")]
    Refused {
        /// The HTTP status.
        status: u16,
        /// Unreal's own text.
        message: String,
    },
    /// The reply is longer than [`json::MAX_LEN`].
    #[error("the reply is larger than the limit of {} MiB", json::MAX_LEN >> 20)]
    TooLarge,
    /// The reply breaks the contract.
    #[error("the reply is not understood: {0}")]
    Contract(json::Error),
}

impl CallError {
    /// Whether the same call is safe and worth making again. Every call of the plugin may be
    /// repeated, but only a failure on the way or in the server can turn out otherwise.
    pub fn is_retryable(&self) -> bool {
        matches!(self, Self::Unreachable(_) | Self::Refused { status: 500.., .. })
    }
}

impl From<CallError> for crate::error::Error {
    fn from(error: CallError) -> Self {
        if error.is_retryable() {
            Self::NotReady
        } else {
            Self::Internal("the editor refused the call, or broke its contract")
        }
    }
}
