//! One HTTP request, read in bounded memory.

use std::io::{self, ErrorKind, Read};

const MAX_REQUEST: usize = 64 << 10;

/// A status line, and why.
pub(super) type Refusal = (&'static str, String);

pub(super) const BAD_REQUEST: &str = "400 Bad Request";
pub(super) const NOT_FOUND: &str = "404 Not Found";

/// The body of a `PUT` to `route`.
pub(super) fn read_body(
    input: &mut impl Read,
    route: &str,
) -> io::Result<Result<Vec<u8>, Refusal>> {
    let (mut bytes, mut len) = (vec![0; MAX_REQUEST], 0);
    while len < MAX_REQUEST {
        match input.read(&mut bytes[len..])? {
            0 => return Err(ErrorKind::UnexpectedEof.into()),
            more => len += more,
        }
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut request = httparse::Request::new(&mut headers);
        let start = match request.parse(&bytes[..len]) {
            Ok(httparse::Status::Complete(start)) => start,
            Ok(httparse::Status::Partial) => continue,
            Err(error) => return Ok(Err((BAD_REQUEST, error.to_string()))),
        };
        let length = request
            .headers
            .iter()
            .find(|header| header.name.eq_ignore_ascii_case("content-length"));
        let length =
            length.and_then(|header| str::from_utf8(header.value).ok()?.parse().ok()).unwrap_or(0);
        if length > MAX_REQUEST - start {
            break;
        }
        if let Some(body) = bytes[start..len].get(..length) {
            return Ok(match (request.method, request.path) {
                (Some("PUT"), Some(path)) if path == route => Ok(body.into()),
                _ => Err((NOT_FOUND, format!("The only route is PUT {route}."))),
            });
        }
    }
    Ok(Err(("413 Content Too Large", "A request may have 64 KiB.".into())))
}
