//! Who may watch. A browser lets any page connect to a port on loopback, and says which page it is.

use tungstenite::handshake::server::{Callback, ErrorResponse, Request, Response};
use tungstenite::http::header::{ORIGIN, SEC_WEBSOCKET_PROTOCOL};
use tungstenite::http::{HeaderValue, StatusCode, Uri};

const PROTOCOL: &str = "foxglove.sdk.v1";
/// The installed viewers, and their makers' own pages.
const VIEWERS: [&str; 4] = [
    "file://",
    "https://app.foxglove.dev",
    "https://studio.foxglove.dev",
    "https://lichtblick-suite.github.io",
];

#[derive(Clone)]
pub(super) struct Door {
    /// One more site whose pages may watch.
    pub(super) origin: Option<String>,
}

impl Door {
    fn admits(&self, origin: &str) -> bool {
        let is_local = |page: Uri| matches!(page.host(), Some("localhost" | "127.0.0.1" | "[::1]"));
        let mut known = VIEWERS.into_iter().chain(self.origin.as_deref());
        known.any(|it| it.eq_ignore_ascii_case(origin)) || origin.parse().is_ok_and(is_local)
    }
}

impl Callback for Door {
    fn on_request(self, request: &Request, mut reply: Response) -> Result<Response, ErrorResponse> {
        let texts =
            |name| request.headers().get_all(name).iter().map(|it| it.to_str().unwrap_or_default());
        let mut offered = texts(SEC_WEBSOCKET_PROTOCOL).flat_map(|list| list.split(','));
        let refusal = if let Some(page) = texts(ORIGIN).find(|page| !self.admits(page)) {
            format!("a page of {page} may not watch; if it is your viewer, name it with ?origin=")
        } else if !offered.any(|protocol| protocol.trim() == PROTOCOL) {
            format!("a client that does not speak {PROTOCOL} was turned away")
        } else {
            reply.headers_mut().insert(SEC_WEBSOCKET_PROTOCOL, HeaderValue::from_static(PROTOCOL));
            return Ok(reply);
        };
        let mut refusal = ErrorResponse::new(Some(refusal));
        *refusal.status_mut() = StatusCode::FORBIDDEN;
        Err(refusal)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_viewers_and_local_pages_are_admitted() {
        let door = Door { origin: Some("https://viewer.lan".into()) };
        for page in ["file://", "http://localhost:8080", "http://[::1]", "https://viewer.lan"] {
            assert!(door.admits(page), "{page}");
        }
        for page in ["null", "", "http://localhost.example", "https://app.foxglove.dev.example"] {
            assert!(!door.admits(page), "{page}");
        }
    }
}
