use alloc::string::{String, ToString};
use core::fmt;

/// Why a document was not read: where, and what was expected there.
///
/// Any text that it quotes from the document is shortened, and has its control characters escaped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    path: String,
    message: String,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text is longer than [`MAX_LEN`](super::MAX_LEN), or has more objects than
    /// [`MAX_OBJECTS`](super::MAX_OBJECTS).
    TooLong,
    /// The nesting is deeper than [`MAX_DEPTH`](super::MAX_DEPTH).
    TooDeep,
    /// The text is not JSON.
    Syntax,
    /// The JSON breaks the contract.
    Contract,
}

impl Error {
    pub(super) fn new(kind: ErrorKind, path: String, message: impl fmt::Display) -> Self {
        Self { kind, path, message: message.to_string() }
    }

    /// What kind of fault this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The value at fault, such as `$.records[2].index`. Empty unless the kind is
    /// [`Contract`](ErrorKind::Contract).
    pub fn path(&self) -> &str {
        &self.path
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path.as_str() {
            "" => f.write_str(&self.message),
            path => write!(f, "{path}: {}", self.message),
        }
    }
}

impl core::error::Error for Error {}

impl From<Error> for crate::error::Error {
    fn from(_: Error) -> Self {
        Self::InvalidArgument("the text is not JSON of that contract, within the limits")
    }
}

/// The most characters of a document that an error repeats.
pub(super) const QUOTED: usize = 48;

pub(super) fn quoted(text: &str) -> String {
    match text.char_indices().nth(QUOTED) {
        Some((end, _)) => alloc::format!("{:?}…", &text[..end]),
        None => alloc::format!("{text:?}"),
    }
}
