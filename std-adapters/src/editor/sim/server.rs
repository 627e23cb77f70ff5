//! Remote Control's HTTP route.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use super::http::{BAD_REQUEST, NOT_FOUND, Refusal, read_body};
use super::{Quirk, Shared, remote_control};
use crate::editor::Request;
use crate::error::Limit;
use crate::flow::HeldLimit;
use crate::transport::socket::Stream;
use crate::transport::tcp::Port;

const MAX_CLIENTS: u64 = 64;
const TIMEOUT: Duration = Duration::from_secs(10);
/// With [`Quirk::EarlyPackets`], how long the reply to a start lags behind its packets.
const LAG: Duration = Duration::from_millis(300);

pub(super) fn serve(listener: &Port, shared: &Arc<Shared>) {
    let (mut clients, mut limit) =
        (Vec::<std::thread::JoinHandle<_>>::new(), HeldLimit::new(Limit::Handles, MAX_CLIENTS));
    while !shared.is_done() {
        limit.release(clients.extract_if(.., |client| client.is_finished()).count() as u64);
        match listener.next_client() {
            Ok(stream) if limit.acquire(1).is_ok() => {
                let shared = Arc::clone(shared);
                clients.push(std::thread::spawn(move || exchange(stream, &shared)));
            }
            Ok(stream) => {
                let message = format!("At most {MAX_CLIENTS} clients are served at once.");
                drop(respond(stream, Err(("503 Service Unavailable", message))));
            }
            Err(_) => std::thread::sleep(Duration::from_millis(1)),
        }
    }
}

fn exchange(mut stream: Stream, shared: &Shared) -> io::Result<()> {
    stream.wait = TIMEOUT;
    let result = read_body(&mut stream, Request::ROUTE)?.and_then(|body| answer(&body, shared));
    if shared.is_done() { Ok(()) } else { respond(stream, result) }
}

fn respond(mut stream: Stream, result: Result<String, Refusal>) -> io::Result<()> {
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

fn answer(body: &[u8], shared: &Shared) -> Result<String, Refusal> {
    let request = Request::from_json(body, &shared.model.lock().manifest)
        .map_err(|error| (BAD_REQUEST, error.to_string()))?;
    let (due, way_back) = shared.update(|model| model.schedule_call());
    std::thread::sleep(due.duration_since(shared.clock.now()));
    let quirks = shared.model.lock().quirks.clone();
    let has = |quirk| quirks.contains(&quirk);
    if let Some((status, message)) = remote_control::refusal(&quirks, &request) {
        return Err((if status == 404 { NOT_FOUND } else { BAD_REQUEST }, message));
    }
    let is_start = matches!(request, Request::Start(_));
    let writer = ((is_start || request == Request::Stop) && has(Quirk::BlockingWrites))
        .then(|| shared.writing.lock());
    let reply = shared.update(|model| model.answer(&request));
    drop(writer);
    // Making the reply is a part of the time that a call takes, and does not come on top of it.
    let body = remote_control::body(&quirks, &reply);
    let rest = (due + way_back).duration_since(shared.clock.now());
    std::thread::sleep(if is_start && has(Quirk::EarlyPackets) { LAG } else { rest });
    Ok(body)
}
