use super::ActionError;
use crate::error::{Error, Permission};
use crate::json;
use crate::net::ConnectionError;

/// Why a [`Client`](super::Client)'s call failed. The token is struck out of a refusal that repeats it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ClientError {
    /// The server could not be reached, or refused.
    #[error("{0}{hint}", hint = hint(.0))]
    Connection(#[from] ConnectionError),
    /// What came is no world.
    #[error("the server's world cannot be read: {0}")]
    Unreadable(json::Error),
    /// The server runs without a world.
    #[error("the server has no world")]
    NoWorld,
    /// The token cannot be sent in a header.
    #[error("the token is empty, or is not one line of printable ASCII")]
    BadToken,
    /// The server is on another machine, and the options do not trust the network with the token.
    #[error("the token would cross the network unencrypted, so it was not sent")]
    ExposedToken,
    /// The program's logger takes `trace` records of this target, which hold the raw traffic.
    #[error("trace logging is on for {0}, and would record the server's secrets; filter it out")]
    Traced(&'static str),
    /// The action was not sent.
    #[error(transparent)]
    Invalid(#[from] ActionError),
    /// The action was not sent, because the client was built without that permission.
    #[error("this client may not send admin actions")]
    NotAdmin,
    /// The server refused a player action as clawgo 0.0.4 refuses them all.
    #[error(
        "the server answered 400: action is required. The request was in the documented form, but \
         clawgo 0.0.4 loses the verb on its way to the world, and so refuses every player action \
         over HTTP"
    )]
    PlayerActionsBroken,
    /// The server answered, and did not carry the action out.
    #[error("the server declined the action: {0}")]
    Declined(String),
    /// No sound answer to an action came. Look at a snapshot before sending it again.
    #[error("the action may or may not have been carried out, and was not sent again: {0}")]
    Unconfirmed(String),
    /// The server accepted the edit of the thing with this id, and its world does not have it.
    #[error(
        "the server accepted the edit of {0:?}, but its world does not have it: a tick saves over \
         the edits that are made while it runs. Send it again"
    )]
    Lost(String),
}

fn hint(error: &ConnectionError) -> &'static str {
    match error {
        ConnectionError::Refused { status: 401, .. } => " (the token is missing or wrong)",
        ConnectionError::Refused { status: 404, .. } => " (only clawgo 0.0.4 has a world)",
        _ => "",
    }
}

impl From<ClientError> for Error {
    fn from(error: ClientError) -> Self {
        match error {
            ClientError::Connection(error) => error.into(),
            ClientError::Invalid(error) => error.into(),
            ClientError::NoWorld => Self::NotReady,
            ClientError::NotAdmin => Self::Permission(Permission::Commit),
            ClientError::Declined(_) | ClientError::Traced(_) | ClientError::ExposedToken => {
                Self::Forbidden
            }
            ClientError::BadToken => Self::InvalidArgument("the token cannot be sent in a header"),
            _ => Self::Internal("the server did not answer as documented"),
        }
    }
}
