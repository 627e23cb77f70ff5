//! The URL of a server, for every client.

#[cfg(not(feature = "_http"))]
use tungstenite::http::Uri;
#[cfg(feature = "_http")]
use ureq::http::Uri;

/// What a client speaks, and what it says to a URL of anything else.
pub(crate) struct Scheme {
    pub(crate) name: &'static str,
    pub(crate) expected: &'static str,
    pub(crate) without_tls: &'static str,
}

impl Scheme {
    /// The URL has a host. An error does not repeat it, since it may hold a secret.
    pub(crate) fn parse(&self, url: &str) -> Result<Uri, &'static str> {
        let uri: Uri = url.trim().parse().map_err(|_| self.expected)?;
        let authority = uri.authority().map_or("", |authority| authority.as_str());
        match (uri.scheme_str(), uri.host()) {
            (Some("wss" | "https"), _) => Err(self.without_tls),
            _ if authority.contains('@') => Err("a user name or a password is not supported"),
            // A `Uri` takes a bad port for none, and so for port 80.
            (_, Some(host)) if uri.port().is_none() && host != authority => {
                Err("the port is not a number from 0 to 65535")
            }
            (Some(name), Some(host)) if name == self.name && !host.is_empty() => Ok(uri),
            _ => Err(self.expected),
        }
    }
}
