use std::time::Duration;
use std::{fmt, str::FromStr};

use super::ClientError;
use crate::json;

/// The server's secret. It is sent only in the `Authorization` header, and cannot be printed.
#[derive(Clone, PartialEq, Eq)]
pub struct Token(pub(super) String);

/// Surrounding white space is dropped, such as the end of a line.
impl FromStr for Token {
    type Err = ClientError;

    fn from_str(text: &str) -> Result<Self, ClientError> {
        let text = text.trim();
        let fits_a_header =
            !text.is_empty() && text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
        fits_a_header.then(|| Self(text.into())).ok_or(ClientError::BadToken)
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(..)")
    }
}

/// What a [`Client`](super::Client) may do, and how patient it is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClientOptions {
    /// By default, none.
    pub token: Option<Token>,
    /// Whether the token may go to another machine, which it does unencrypted: by default, no.
    pub trusts_network: bool,
    /// Whether it may send admin actions: by default, no. The server's one token allows everything,
    /// so this guards against mistakes and not against attacks.
    pub is_admin: bool,
    /// A longer message or reply is refused unread: by default, [`json::MAX_LEN`].
    pub max_message_len: usize,
    /// For one HTTP request: by default, 10 s.
    pub timeout: Duration,
    /// This much silence ends the socket: by default 10 s, which is five messages.
    pub silence: Duration,
    /// Between two polls while the socket is down: by default 2 s, the socket's own pace.
    pub poll_interval: Duration,
    /// The first wait before connecting again: by default 250 ms. It doubles up to 5 s.
    pub first_retry: Duration,
}

impl Default for ClientOptions {
    fn default() -> Self {
        Self {
            token: None,
            trusts_network: false,
            is_admin: false,
            max_message_len: json::MAX_LEN,
            timeout: Duration::from_secs(10),
            silence: Duration::from_secs(10),
            poll_interval: Duration::from_secs(2),
            first_retry: Duration::from_millis(250),
        }
    }
}

impl ClientOptions {
    /// Sets [`token`](Self::token).
    #[must_use]
    pub fn with_token(self, token: Token) -> Self {
        Self { token: Some(token), ..self }
    }

    /// Sets [`trusts_network`](Self::trusts_network).
    #[must_use]
    pub fn with_trusted_network(self, trusts_network: bool) -> Self {
        Self { trusts_network, ..self }
    }

    /// Sets [`is_admin`](Self::is_admin).
    #[must_use]
    pub fn with_admin(self, is_admin: bool) -> Self {
        Self { is_admin, ..self }
    }

    /// Sets [`max_message_len`](Self::max_message_len).
    #[must_use]
    pub fn with_max_message_len(self, max_message_len: usize) -> Self {
        Self { max_message_len, ..self }
    }

    /// Sets [`timeout`](Self::timeout).
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sets [`silence`](Self::silence).
    #[must_use]
    pub fn with_silence(self, silence: Duration) -> Self {
        Self { silence, ..self }
    }

    /// Sets [`poll_interval`](Self::poll_interval).
    #[must_use]
    pub fn with_poll_interval(self, poll_interval: Duration) -> Self {
        Self { poll_interval, ..self }
    }

    /// Sets [`first_retry`](Self::first_retry).
    #[must_use]
    pub fn with_first_retry(self, first_retry: Duration) -> Self {
        Self { first_retry, ..self }
    }
}
