//! What a program's logger can learn from the world's client. A logger is global, so this test has
//! a process to itself.

use std::cell::RefCell;
use std::time::Duration;

use log::{Level, LevelFilter, Metadata, Record};
use usot_std::world::{Client, ClientError, ClientEvent, ClientOptions};
use usot_testing::server::{Server, ignore};

thread_local! {
    /// By thread, which leaves out the server's records.
    static LINES: RefCell<String> = const { RefCell::new(String::new()) };
    static MUTED: RefCell<Vec<&'static str>> = const { RefCell::new(Vec::new()) };
}

struct Logger;

impl log::Log for Logger {
    fn enabled(&self, it: &Metadata<'_>) -> bool {
        it.level() < Level::Trace || MUTED.with_borrow(|muted| !muted.contains(&it.target()))
    }

    fn log(&self, record: &Record<'_>) {
        if self.enabled(record.metadata()) {
            let line = format!("{}\n", record.args());
            LINES.with_borrow_mut(|lines| lines.push_str(&line));
        }
    }

    fn flush(&self) {}
}

#[test]
fn no_secret_is_logged_at_any_level() {
    log::set_logger(&Logger).unwrap();
    log::set_max_level(LevelFilter::Trace);
    let secret = "z".repeat(40);
    let message = format!(r#"{{"snapshot":{{"config":"{secret}","world":{{"tick":1}}}}}}"#);
    let server = Server::start(move |peer| {
        if peer.request.target != "/api/runtime" {
            return peer.reply(200, &message);
        }
        let mut socket = peer.upgrade();
        socket.send(message.as_str().into()).unwrap();
        ignore(socket.get_ref());
    });
    let options = ClientOptions::default().with_token(secret.parse().unwrap());
    let mut client = Client::new(&server.url("http"), options).unwrap();

    assert!(matches!(
        client.poll(Duration::ZERO),
        Some(ClientEvent::Fault(ClientError::Traced(_)))
    ));
    while let Err(ClientError::Traced(target)) = client.fetch() {
        assert!(server.requests().is_empty());
        MUTED.with_borrow_mut(|muted| muted.push(target));
    }
    let mut poll = || client.poll(Duration::from_secs(60)).unwrap();
    while poll() != ClientEvent::SocketUp {}
    assert!(matches!(poll(), ClientEvent::World(_)));
    let lines = LINES.take();
    assert!(lines.contains("handshake"), "{lines}");
    assert!(
        ["zzzz", "7a7a7a", "7a 7a 7a", "122, 122"].iter().all(|form| !lines.contains(form)),
        "{lines}"
    );
}
