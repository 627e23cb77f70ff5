use serde_json::Value;
use tungstenite::Message;
use usot_std::feed::{Header, Reader, Snapshot, encode};
use usot_testing::server::{Server, ignore};

use crate::run::{arg, fixture, read_json, usot};

pub(crate) fn snapshot(seq: u64) -> Snapshot {
    let mut header =
        Header::from_json(std::fs::read(fixture("feed/header.json")).unwrap()).unwrap();
    header.seq = seq;
    header.chat.as_mut().unwrap()[1].text = "hello\x1b[2J".into();
    Snapshot::new(&header, &[&[7]]).unwrap()
}

/// Sends the n-th list on the n-th connection, and drops all but the last.
fn producer(rounds: &'static [&[u64]]) -> Server {
    Server::start(|peer| {
        if peer.request.target != "/feed" {
            return peer.reply(404, "no such page");
        }
        let (round, mut socket) = (peer.request.earlier.min(rounds.len() - 1), peer.upgrade());
        let hello: Value = socket.read().unwrap().to_text().unwrap().parse().unwrap();
        let has_spikes = hello["wants"].as_array().unwrap().contains(&"spikes".into());
        for &seq in rounds[round] {
            let dropped = if has_spikes { &[][..] } else { &["spikes"] };
            let message = snapshot(seq).without(dropped).unwrap().as_bytes().to_vec();
            let _ = socket.send(Message::binary(message));
        }
        if round + 1 == rounds.len() {
            ignore(socket.get_ref());
        }
    })
}

#[test]
fn a_feed_is_shown_across_a_restart_with_each_line_once() {
    let url = producer(&[&[5, 5, 9], &[1]]).url("ws");
    let run = usot(&["feed", &url, "--count", "4"], b"").exits(1, "hung up; trying again");
    assert!(run.stderr.contains("3 were skipped") && run.stderr.contains("restarted"));
    let expected = [
        "seq 5: running at 0.97 × real time, BATTLE, milestone 6 FOREST, 1 badges, 7.2 Hz",
        "  reward 41: won a battle (0.25)",
        "  viewer 42: chat",
        "  chat 30: <helper_bot> A pulse is ready.",
        r"  chat 42: <viewer_2> hello\u{1b}[2J",
        "4 snapshots, up to seq 1: 1 gaps (3 missed), 1 repeats, 1 restarts",
    ];
    assert_eq!(run.text().lines().collect::<Vec<_>>(), expected);
}

#[test]
fn a_recording_replays_copies_and_survives_a_cut() {
    let (url, folder) = (producer(&[&[1, 2, 3]]).url("ws"), tempfile::tempdir().unwrap());
    let path = folder.path().join("run.flyfeed.gz");
    let record = ["feed", &url, "--count", "3", "--json", "-o", arg(&path)];
    let live = usot(&record, b"").exits(0, "").lines();
    assert_eq!((live.len(), &live[0]["attachments"][0]), (3, &"spikes".into()));
    usot(&record, b"").exits(2, "use --force");
    assert_eq!(usot(&["feed", arg(&path), "--json"], b"").exits(0, "").lines(), live);
    usot(&["feed", arg(&path), "-o", arg(&path), "--force"], b"").exits(2, "is the input too");

    let plain = usot(&["feed", arg(&path), "-o", "-"], b"").exits(0, "").stdout;
    let cut = usot(&["feed", "-", "--json"], &plain[..plain.len() - 1]).exits(1, "cut short");
    assert_eq!(cut.lines(), live[..2]);
    let bare = usot(&["feed", "-", "--wants", "none", "-o", "-"], &plain).exits(0, "").stdout;
    let reader = Reader::new(&bare[..]).unwrap();
    assert_eq!(reader.manifest().name.as_deref(), Some("run"));
    let left = reader
        .map(Result::unwrap)
        .map(|it| (it.message().payloads().count(), it.header().spike_count));
    assert!(left.eq([(0, 0); 3]) && live[0]["spikeCount"] != 0);
}

#[test]
fn what_cannot_be_opened_is_named_and_leaves_no_file() {
    let (url, folder) = (producer(&[&[]]).url("ws"), tempfile::tempdir().unwrap());
    let path = folder.path().join("run.flyfeed");
    usot(&["feed", &format!("{url}/other"), "-o", arg(&path)], b"").exits(1, "404: no such page");
    usot(&["feed", &url.replace("ws:", "wss:")], b"").exits(2, "TLS is not supported");
    usot(&["feed", arg(&path)], b"").exits(2, "cannot open");
    usot(&["feed", "-"], b"{}").exits(1, "not a .flyfeed");
}

#[test]
fn check_reads_a_header_strictly() {
    let header = std::fs::read_to_string(fixture("feed/header.json")).unwrap();
    usot(&["check", "feed-header", "-"], header.as_bytes()).exits(0, "");
    let older = header.replace(r#""macros""#, r#""plan""#);
    usot(&["check", "feed-header", "-"], older.as_bytes()).exits(1, "$.game.macroMode");
}

#[test]
fn json_is_the_header_as_sent_on_one_line() {
    let mut sent = read_json(fixture("feed/header.json"));
    sent["new"] = "\u{9b}".into();
    let (header, mut message) = (format!("{sent:#}"), vec![0; 8192]);
    let len = encode(header.as_bytes(), &[&[7]], &mut message).unwrap();
    let server = Server::start(move |peer| {
        let mut socket = peer.upgrade();
        socket.send(Message::binary(message[..len].to_vec())).unwrap();
        ignore(socket.get_ref());
    });
    let run = usot(&["feed", &server.url("ws"), "--json", "--count", "1"], b"").exits(0, "");
    assert!(!run.text().contains('\u{9b}'));
    assert_eq!(run.lines(), [sent]);
}
