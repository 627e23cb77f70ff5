use std::time::Duration;

/// Why a server could not be reached, or a connection to it ended.
///
/// Text from the server is shortened, has its control characters escaped, and holds no token.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ConnectionError {
    /// The URL is not of the form needed. It is not repeated, since it may hold a secret.
    #[error("bad URL: {0}")]
    Url(&'static str),
    /// No connection was made, or no answer came.
    #[error("cannot reach the server: {0}")]
    Unreachable(String),
    /// The server answered with an HTTP error.
    #[error("the server answered {status}{}{text}", if .text.is_empty() { "" } else { ": " })]
    Refused {
        /// The HTTP status.
        status: u16,
        /// The reply's text.
        text: String,
    },
    /// The server closed the socket.
    #[error("the server closed the socket with code {code}{}{reason}", if .reason.is_empty() { "" } else { ": " })]
    Closed {
        /// The WebSocket close code.
        code: u16,
        /// The reason that it gave.
        reason: String,
    },
    /// The connection broke.
    #[error("the connection was lost: {0}")]
    Lost(String),
    /// Nothing came for this long.
    #[error("the server has sent nothing for {0:?}")]
    Silent(Duration),
    /// A message or a reply is longer than this many bytes. It was not read.
    #[error("the server sent a message larger than the limit of {0} bytes")]
    TooLarge(usize),
}

impl ConnectionError {
    /// Whether the same request is worth making again. It is not after a wrong token, path or protocol.
    pub const fn is_retryable(&self) -> bool {
        !matches!(
            self,
            Self::Url(_)
                | Self::Refused { status: 400..=407, .. }
                | Self::Closed { code: 1002, .. }
        )
    }
}

impl From<ConnectionError> for crate::error::Error {
    fn from(error: ConnectionError) -> Self {
        match error {
            ConnectionError::Url(expected) => Self::InvalidArgument(expected),
            ConnectionError::Refused { status: 401 | 403, .. } => Self::Forbidden,
            ConnectionError::Refused { status: 404, .. } => Self::NotFound,
            ConnectionError::TooLarge(_) => Self::LimitReached(crate::error::Limit::Memory),
            _ if !error.is_retryable() => Self::InvalidArgument("the server refused the request"),
            _ => Self::NotReady,
        }
    }
}

/// A server's text, made fit for an error.
pub(crate) fn excerpt(text: &[u8], token: Option<&str>) -> String {
    const MAX_CHARS: usize = 200;
    let text = String::from_utf8_lossy(text);
    let text = token.map_or_else(|| text.to_string(), |token| text.replace(token, "[token]"));
    let (mut excerpt, mut chars) = (String::new(), text.trim().chars());
    for c in chars.by_ref().take(MAX_CHARS) {
        if c.is_control() { excerpt.extend(c.escape_default()) } else { excerpt.push(c) }
    }
    excerpt.extend(chars.next().map(|_| '…'));
    excerpt
}
