//! The world's client against loopback servers.

use std::io::Write;
use std::time::Duration;

use serde_json::{Value, json};
use tungstenite::Message;
use usot_std::net::ConnectionError;
use usot_std::world::*;
use usot_testing::server::{Peer, Server, ignore};

const TOKEN: &str = "open/sesame";

fn options() -> ClientOptions {
    ClientOptions::default()
        .with_token(TOKEN.parse().unwrap())
        .with_first_retry(Duration::from_millis(1))
        .with_poll_interval(Duration::from_secs(60))
}

fn body(tick: i64) -> String {
    json!({ "found": true, "world": { "tick": tick } }).to_string()
}

fn message(world: Value) -> Message {
    let snapshot = json!({ "config": { "client_secret": "hidden" }, "world": world });
    Message::text(
        json!({ "ok": true, "type": "runtime_snapshot", "snapshot": snapshot }).to_string(),
    )
}

/// Checks the token, and repeats a wrong one as a careless proxy might.
fn guarded(serve: impl Fn(Peer) + Send + Sync + 'static) -> Server {
    Server::start(move |peer| match peer.request.header("authorization").map(String::from) {
        Some(bearer) if bearer == format!("Bearer {TOKEN}") => serve(peer),
        other => peer.reply(401, &format!("unauthorized {}\n", other.unwrap_or_default())),
    })
}

fn transcript(client: &mut Client, len: usize) -> Vec<String> {
    let next = |_| match client.poll(Duration::from_secs(120)).unwrap() {
        ClientEvent::World(world) => format!("tick {}", world.tick),
        ClientEvent::SocketDown(error) => format!("down: {error}"),
        ClientEvent::Fault(error) => error.to_string(),
        other => format!("{other:?}"),
    };
    (0..len).map(next).collect()
}

#[test]
fn the_client_polls_only_while_the_socket_is_down() {
    let server = guarded(|peer| {
        let round = peer.request.earlier as i64;
        if peer.request.target != "/api/runtime" {
            return peer.reply(200, &body(100 + round));
        }
        let mut socket = peer.upgrade();
        for world in [json!({ "tick": "soon" }), json!({}), json!({ "tick": round })] {
            socket.send(message(world)).unwrap();
        }
        match round {
            0 => return,
            1 => socket.get_mut().write_all(b"\x81\x7F\0\0\0\x01\0\0\0\0").unwrap(),
            _ => {}
        }
        ignore(socket.get_ref());
    });
    let mut options = options();
    options.silence = Duration::from_secs(1);
    let mut client = Client::new(&server.url("http"), options).unwrap();
    let endings =
        ["the server hung up", "larger than the limit of 67108864 bytes", "nothing for 1s"];
    for (round, ending) in endings.into_iter().enumerate() {
        let (live, polled) = (format!("tick {round}"), format!("tick {}", 100 + round));
        let expected = ["SocketUp", "$.snapshot.world.tick", "no world", &live, ending, &polled];
        let lines = transcript(&mut client, expected.len());
        assert!(lines.iter().zip(expected).all(|(line, part)| line.contains(part)), "{lines:?}");
    }
    let targets = server.requests().into_iter().map(|request| request.target);
    assert!(targets.eq(["/api/runtime", "/api/world?limit=200"].repeat(3)));
}

#[test]
fn polling_goes_on_while_a_handshake_hangs() {
    let server = guarded(|peer| match peer.request.earlier {
        _ if peer.request.target == "/api/runtime" => ignore(&peer.stream),
        1 => peer.reply(502, "bad gateway\n"),
        2 => peer.reply(200, &format!("{:1001}", body(2))),
        round => peer.reply(200, &format!("{:1000}", body(round as i64))),
    });
    let mut options = options();
    (options.poll_interval, options.max_message_len) = (Duration::from_millis(20), 1000);
    let too_large = "the server sent a message larger than the limit of 1000 bytes";
    assert_eq!(
        transcript(&mut Client::new(&server.url("ws"), options).unwrap(), 4),
        ["tick 0", "the server answered 502: bad gateway", too_large, "tick 3"]
    );
}

#[test]
fn a_reply_that_declares_no_length_has_the_same_limit() {
    let server = guarded(|mut peer| {
        let reply = format!("HTTP/1.1 200 OK\r\n\r\n{:1$}", body(1), 1000 + peer.request.earlier);
        std::io::Write::write_all(&mut peer.stream, reply.as_bytes()).unwrap();
    });
    let client = Client::new(&server.url("http"), options().with_max_message_len(1000)).unwrap();
    assert_eq!(client.fetch().unwrap().tick, 1);
    assert!(client.fetch().unwrap_err().to_string().contains("limit of 1000 bytes"));
}

#[test]
fn the_token_goes_in_a_header_and_nowhere_else() {
    let server = guarded(|peer| peer.reply(200, &body(4)));
    let url = |token| format!("{}/api/world?limit=1&token={token}", server.url("http"));
    let client = Client::new(&url("open%2Fsesame"), ClientOptions::default()).unwrap();
    assert_eq!(client.fetch().unwrap().tick, 4);

    let mut wrong = Client::new(&url("sesame"), ClientOptions::default()).unwrap();
    let refusal = "the server answered 401: unauthorized Bearer [token]";
    assert_eq!(
        transcript(&mut wrong, 2),
        [format!("down: {refusal}"), format!("{refusal} (the token is missing or wrong)")]
    );
    let bad_urls = ["https://127.0.0.1:0?token=sesame", "http://me:sesame@127.0.0.1:0"];
    let errors = bad_urls.map(|url| Client::new(url, options()).unwrap_err());
    assert!(errors[0].to_string().contains("TLS"));
    assert!(!format!("{client:?} {errors:?}").contains("sesame"));
    assert!(server.requests().iter().all(|request| !request.target.contains("sesame")));
    assert_eq!("a\r\nHost: b".parse::<Token>(), Err(ClientError::BadToken));
}

fn quest() -> AdminAction {
    let mut quest = Quest::default();
    quest.title = "Tar".into();
    AdminAction::CreateQuest(quest)
}

#[test]
fn an_action_is_sent_once_whatever_the_answer() {
    let server = guarded(|peer| match peer.request.earlier {
        0 => peer.reply(200, r#"{"ok":true,"result":{"quest_id":"tar"}}"#),
        1 => drop(peer),
        2 => peer.reply(503, "no handler\n"),
        3 => peer.reply(200, "<html>"),
        _ => peer.reply(200, r#"{"ok":true,"result":{"ok":false,"message":"not now"}}"#),
    });
    let viewer = Client::new(&server.url("http"), options()).unwrap();
    assert_eq!(viewer.administer(&quest()), Err(ClientError::NotAdmin));
    let admin = Client::new(&server.url("http"), options().with_admin(true)).unwrap();
    assert_eq!(admin.administer(&quest()).unwrap().id.as_deref(), Some("tar"));
    for complaint in
        ["may or may not", "503: no handler", "may or may not", "declined the action: not now"]
    {
        let error = admin.administer(&quest()).unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
    assert_eq!(server.requests().len(), 5);
}

#[test]
#[ignore = "needs upstream data"]
fn conformance_the_real_refusals_are_passed_on() {
    let folder = std::path::PathBuf::from(std::env::var_os("USOT_UPSTREAM_DATA").unwrap());
    let exchanges = std::fs::read(folder.join("world/exchanges.json")).unwrap();
    let exchanges: Vec<Value> = serde_json::from_slice(&exchanges).unwrap();
    let refusals: Vec<_> = exchanges.iter().filter(|it| it["status"] != 200).collect();
    assert_eq!(refusals.len(), 11);
    for exchange in refusals {
        let status = exchange["status"].as_u64().unwrap() as u16;
        let reply = exchange["response_body"].as_str().unwrap().to_owned();
        let text = reply.trim().to_owned();
        let server = Server::start(move |peer| peer.reply(status, &reply));
        let client = Client::new(&server.url("http"), options()).unwrap();
        let error = client.act(&PlayerAction::Move { location_id: "square".into() }).unwrap_err();
        let is_player = exchange["name"].as_str().unwrap().starts_with("player");
        let passed_on = ConnectionError::Refused { status, text }.into();
        assert_eq!(error, if is_player { ClientError::PlayerActionsBroken } else { passed_on });
    }
}
