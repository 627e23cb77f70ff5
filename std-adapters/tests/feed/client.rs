use std::io::Write;
use std::net::TcpStream;
use std::time::Duration;

use tungstenite::protocol::CloseFrame;
use tungstenite::{Message, WebSocket};
use usot_std::feed::{Client, ClientEvent, ClientOptions, Kind, MAX_MESSAGE_LEN};
use usot_std::net::ConnectionError;
use usot_testing::feed::snapshot;
use usot_testing::server::{Peer, Server, ignore};

use crate::recording::snapshot_of_len;

fn greeted(peer: Peer) -> WebSocket<TcpStream> {
    let mut socket = peer.upgrade();
    let hello = r#"{"protocol":1,"client":"usot","wants":["audio","spikes"]}"#;
    assert_eq!(socket.read().unwrap(), Message::text(hello));
    socket
}

fn send(socket: &mut WebSocket<TcpStream>, seq: u64) {
    socket.send(Message::binary(snapshot(seq).as_bytes().to_vec())).unwrap();
}

fn options() -> ClientOptions {
    ClientOptions::default()
        .with_wants(&[Kind::Audio, Kind::Spikes])
        .with_first_retry(Duration::from_millis(1))
}

fn transcript(server: &Server, options: &ClientOptions, len: usize) -> Vec<String> {
    let mut client = Client::new(&server.url("ws"), options.clone()).unwrap();
    let next = |_| match client.poll(Duration::from_secs(60)).unwrap() {
        ClientEvent::Snapshot(snapshot) => snapshot.header().seq.to_string(),
        ClientEvent::Fault(error) => error.to_string(),
        ClientEvent::Disconnected(error) => error.to_string(),
        other => format!("{other:?}"),
    };
    (0..len).map(next).collect()
}

#[test]
fn the_client_outlasts_bad_messages_and_dropped_connections() {
    let server = Server::start(|peer| {
        let round = peer.request.earlier;
        if round == 2 {
            return peer.reply(503, "busy\x1b[2J\n");
        }
        let mut socket = greeted(peer);
        if round == 0 {
            socket.send(Message::binary(&b"\x01\0\0\0["[..])).unwrap();
        }
        send(&mut socket, round as u64);
        match round {
            0 => {}
            1 => {
                // The head of a frame of 4 GiB, with nothing behind it.
                socket.get_mut().write_all(b"\x82\x7F\0\0\0\x01\0\0\0\0").unwrap();
                ignore(socket.get_ref());
            }
            _ => {
                let reason = "unsupported protocol 1".into();
                socket.close(Some(CloseFrame { code: 1002.into(), reason })).unwrap();
                ignore(socket.get_ref());
            }
        }
    });
    let expected = [
        "Connected",
        "bad header: not JSON: EOF while parsing a list at line 1 column 1",
        "0",
        "the connection was lost: the server hung up",
        "Connected",
        "1",
        "the server sent a message larger than the limit of 16777216 bytes",
        r"the server answered 503: busy\u{1b}[2J",
        "Connected",
        "3",
        "the server closed the socket with code 1002: unsupported protocol 1",
    ];
    assert_eq!(transcript(&server, &options(), expected.len()), expected);
    assert!(server.requests().iter().all(|request| request.target == "/feed"));
}

#[test]
fn a_message_may_have_16_mib() {
    let server = Server::start(|peer| {
        let mut socket = greeted(peer);
        for len in [MAX_MESSAGE_LEN, MAX_MESSAGE_LEN + 1] {
            let _ = socket.send(Message::binary(snapshot_of_len(len).as_bytes().to_vec()));
        }
        ignore(socket.get_ref());
    });
    let too_large = "the server sent a message larger than the limit of 16777216 bytes";
    assert_eq!(transcript(&server, &options(), 3), ["Connected", "1", too_large]);
}

#[test]
fn silence_ends_a_handshake_and_a_connection() {
    let server = Server::start(|peer| match peer.request.earlier {
        0 => ignore(&peer.stream),
        _ => ignore(greeted(peer).get_ref()),
    });
    let mut options = options();
    options.silence = Duration::from_millis(700);
    let silent = "the server has sent nothing for 700ms";
    assert_eq!(transcript(&server, &options, 3), [silent, "Connected", silent]);
}

#[test]
fn a_message_survives_polls_that_end_in_its_middle() {
    let server = Server::start(|peer| {
        let (mut socket, message) = (greeted(peer), snapshot(5));
        let head = [[0x82, 126], (message.as_bytes().len() as u16).to_be_bytes()].concat();
        for piece in [&head, message.as_bytes()].concat().chunks(100) {
            socket.get_mut().write_all(piece).unwrap();
            std::thread::sleep(Duration::from_millis(5));
        }
        ignore(socket.get_ref());
    });
    let mut client = Client::new(&server.url("ws"), options()).unwrap();
    let events = std::iter::repeat_with(|| client.poll(Duration::ZERO)).flatten().take(2);
    assert!(events.eq([ClientEvent::Connected, ClientEvent::Snapshot(snapshot(5).into())]));
}

#[test]
fn a_bad_url_is_refused_at_once() {
    for (url, complaint) in [
        ("wss://127.0.0.1:0", "TLS"),
        ("http://127.0.0.1:0", "expected ws://"),
        ("ws://127.0.0.1:99999", "port"),
        ("ws://me:secret@127.0.0.1:0", "password"),
    ] {
        let error = Client::new(url, options()).unwrap_err();
        assert!(matches!(error, ConnectionError::Url(text) if text.contains(complaint)), "{error}");
    }
}
