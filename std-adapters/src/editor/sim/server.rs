//! Remote Control's HTTP route.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use super::{Quirk, Shared};
use crate::editor::{Request, lock};
use crate::error::Limit;
use crate::flow::HeldLimit;

const MAX_REQUEST: usize = 64 << 10;
const MAX_CLIENTS: u64 = 64;
const TIMEOUT: Duration = Duration::from_secs(10);
/// With [`Quirk::EarlyPackets`], how long the reply to a start lags behind its packets.
const LAG: Duration = Duration::from_millis(300);

pub(super) fn serve(listener: &TcpListener, shared: &Arc<Shared>) {
    let (mut clients, mut limit) =
        (Vec::<std::thread::JoinHandle<_>>::new(), HeldLimit::new(Limit::Handles, MAX_CLIENTS));
    while !shared.is_done() {
        limit.release(clients.extract_if(.., |client| client.is_finished()).count() as u64);
        match listener.accept() {
            Ok((stream, _)) if limit.acquire(1).is_ok() => {
                let shared = Arc::clone(shared);
                clients.push(std::thread::spawn(move || exchange(stream, &shared)));
            }
            Ok((stream, _)) => {
                let message = format!("At most {MAX_CLIENTS} clients are served at once.");
                drop(respond(stream, Err(("503 Service Unavailable", message))));
            }
            Err(_) => std::thread::sleep(Duration::from_millis(4)),
        }
    }
}

fn exchange(mut stream: TcpStream, shared: &Shared) -> io::Result<()> {
    stream.set_nonblocking(false)?;
    stream.set_read_timeout(Some(TIMEOUT))?;
    stream.set_write_timeout(Some(TIMEOUT))?;
    let result = read_body(&mut stream)?.and_then(|body| answer(&body, shared));
    if shared.is_done() { Ok(()) } else { respond(stream, result) }
}

fn respond(mut stream: TcpStream, result: Result<String, Refusal>) -> io::Result<()> {
    let (status, body) = match result {
        Ok(body) => ("200 OK", body),
        Err((status, message)) => {
            (status, serde_json::json!({ "errorMessage": message }).to_string())
        }
    };
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Type: application/json\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
        body.len()
    );
    stream.write_all((head + &body).as_bytes())
}

type Refusal = (&'static str, String);

const BAD_REQUEST: &str = "400 Bad Request";

fn read_body(stream: &mut TcpStream) -> io::Result<Result<Vec<u8>, Refusal>> {
    let (mut bytes, mut len) = (vec![0; MAX_REQUEST], 0);
    while len < MAX_REQUEST {
        match stream.read(&mut bytes[len..])? {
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
                (Some("PUT"), Some(Request::ROUTE)) => Ok(body.into()),
                _ => Err(("404 Not Found", format!("The only route is PUT {}.", Request::ROUTE))),
            });
        }
    }
    Ok(Err(("413 Content Too Large", "A request may have 64 KiB.".into())))
}

fn answer(body: &[u8], shared: &Shared) -> Result<String, Refusal> {
    let request = Request::from_json(body, &lock(&shared.model).manifest)
        .map_err(|error| (BAD_REQUEST, error.to_string()))?;
    let has = |quirk| lock(&shared.model).has(quirk);
    if has(Quirk::NoPlugin) {
        return Err(("404 Not Found", "The object does not exist.".into()));
    }
    let is_start = matches!(request, Request::Start(_));
    let writer = ((is_start || request == Request::Stop) && has(Quirk::BlockingWrites))
        .then(|| lock(&shared.writing));
    let reply = shared.update(|model| model.answer(&request));
    drop(writer);
    if is_start && has(Quirk::EarlyPackets) {
        std::thread::sleep(LAG);
    }
    Ok(reply.to_http())
}
