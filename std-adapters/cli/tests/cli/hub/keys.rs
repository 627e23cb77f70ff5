//! Keys, from `keygen` to a pose.

use std::fs;
use std::net::{TcpStream, UdpSocket};
use std::path::Path;

use serde_json::Value;
use usot_std::frame::{Framer, Kind};
use usot_std::io::Drain;

use super::ends::LONG;
use crate::editor::simulator;
use crate::run::{Background, arg, fixture, parse, usot};

fn keygen(folder: &Path, name: &str) -> String {
    let path = arg(&folder.join(name)).to_owned();
    usot(&["keygen", "-o", &path], b"").exits(0, "wrote a new key");
    path
}

fn watch(source: &str, flags: &[&str]) -> Background {
    Background::start(
        &[&["watch", source, "--actor=Drone3", "--json", "--seconds=60"], flags].concat(),
    )
}

fn first_line(watch: &mut Background, holds: impl Fn(&Value) -> bool) -> Value {
    let lines =
        std::io::BufRead::lines(std::io::BufReader::new(watch.child.stdout.as_mut().unwrap()));
    lines.map(|line| parse(&line.unwrap())).find(holds).expect("such a line")
}

fn has_pose(line: &Value) -> bool {
    line["actors"][0]["location"].is_array()
}

#[test]
fn keygen_makes_a_private_file_once_and_prints_it_for_firmware() {
    let folder = tempfile::tempdir().unwrap();
    let (path, other) = (keygen(folder.path(), "a.key"), keygen(folder.path(), "b.key"));
    let text = fs::read_to_string(&path).unwrap();
    assert_ne!(text, fs::read_to_string(other).unwrap());
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(&path).unwrap()) & 0o777, 0o600);
    usot(&["keygen", "-o", &path], b"").exits(2, "exists");
    assert_eq!(fs::read_to_string(&path).unwrap(), text);

    let frozen = fixture("beacon/version-1.key");
    let print =
        |language| usot(&["keygen", "--key", arg(&frozen), "--print", language], b"").exits(0, "");
    let bytes = Vec::from_iter((0..16).map(|byte| format!("{byte:#04x}"))).join(", ");
    assert_eq!(
        print("c").text(),
        format!("static const uint8_t key[USOT_KEY_BYTES] = {{{bytes}}};\n")
    );
    assert_eq!(print("rust").text(), format!("const KEY: Key = Key::new([{bytes}]);\n"));
}

#[test]
fn a_key_file_is_read_as_people_save_it_and_no_error_shows_it() {
    let (folder, digits) = (tempfile::tempdir().unwrap(), "000102030405060708090a0b0c0d0e0f");
    let print = |content: &[u8]| {
        let path = folder.path().join("saved");
        fs::write(&path, content).unwrap();
        let run = usot(&["keygen", "--key", arg(&path), "--print", "c"], b"");
        assert!(!run.stderr.contains(&digits[4..20]), "{}", run.stderr);
        run
    };
    let clean = print(format!("usot-key-1 {digits}\n").as_bytes()).exits(0, "").stdout;
    let saved =
        format!("\u{FEFF}The crane's key\r\n\r\n  USOT-KEY-1\t{} \r\n", digits.to_uppercase());
    assert_eq!(print(saved.as_bytes()).stdout, clean);
    assert_eq!(
        print(&Vec::from_iter(saved.encode_utf16().flat_map(u16::to_le_bytes))).stdout,
        clean
    );
    print(format!("usot-key-1 {}", &digits[1..]).as_bytes()).exits(2, "32 hexadecimal digits");
    print(format!("usot-key-2 {digits}").as_bytes()).exits(2, "no key of this release");
    print(format!("usot-key-1 {digits}\n").repeat(2).as_bytes()).exits(2, "several keys");
    let run = usot(&["watch", "udp-listen://:0", "--key", digits], b"").exits(2, "and not the key");
    assert!(!run.stderr.contains(digits));
}

#[test]
fn a_key_that_cannot_be_used_is_refused() {
    let (key, file) = (fixture("beacon/version-1.key"), fixture("stream/version-1.usot"));
    let relay =
        |flags: &[&str]| usot(&[&["relay", arg(&file), "--key", arg(&key)], flags].concat(), b"");
    relay(&["-o", "-"]).exits(2, "--key is for a live stream");
    relay(&["-o", "tcp-listen://:0?as=usot"]).exits(2, "raw USOT has no frames");
    let output = format!("tcp-listen://:0?key={}", arg(&key));
    usot(&["record", arg(&file), "-o", &output], b"").exits(2, "cannot have a key");
}

#[test]
fn a_relay_has_another_key_on_each_side_and_its_recording_has_none() {
    for wire in ["beacon", "link"] {
        let (simulator, folder) = (simulator(&[]), tempfile::tempdir().unwrap());
        let [inner, outer] = ["inner", "outer"].map(|name| keygen(folder.path(), name));
        let flags = ["--as", wire, "--key", &inner, "-o", "tcp-listen://:0"];
        let mut first =
            Background::start(&[&["relay", "--editor", simulator.url()], &flags[..]].concat());
        let source = format!("{}?key={inner}", first.says("serving on "));

        let mut device = watch("udp-listen://:0", &["--key", &outer]);
        let output = format!("{}?as={wire}&key={outer}", device.says("listening on "));
        let recording = folder.path().join("run.mcap");
        let flags = ["-o", &output, "--record", arg(&recording), "--seconds=8"];
        let second = Background::start(&[&["relay", &source], &flags[..]].concat());
        let truth = simulator.catalog().find("Drone3").unwrap().1.pose.location[0];
        let seen = first_line(&mut device, has_pose)["actors"][0]["location"][0].as_f64().unwrap();
        assert!((seen - truth).abs() < 0.03, "{seen} is not {truth}");

        second.wait().exits(0, "recorded");
        let state = usot(&["state", arg(&recording), "--json"], b"").exits(0, "").json();
        assert!(state["actors"].as_array().unwrap().iter().any(|it| it["displayName"] == "Drone3"));
        let key = usot_std::key::read(Path::new(&inner)).unwrap();
        assert!(!fs::read(&recording).unwrap().windows(16).any(|it| it == key.expose()));
    }
}

#[test]
fn both_ends_say_that_their_keys_differ_and_a_host_with_none_asks_for_it() {
    let (simulator, folder) = (simulator(&[]), tempfile::tempdir().unwrap());
    let [ours, theirs] = ["ours", "theirs"].map(|name| keygen(folder.path(), name));
    let mut wrong = watch("udp-listen://:0", &["--key", &theirs]);
    let mut keyless = watch("udp-listen://:0", &[]);
    let outputs = [&mut wrong, &mut keyless].map(|it| it.says("listening on "));
    let flags = ["--key", &ours, "-o", &outputs[0], "-o", &outputs[1]];
    let mut relay =
        Background::start(&[&["relay", "--editor", simulator.url()], &flags[..]].concat());
    first_line(&mut wrong, |line| {
        assert!(!has_pose(line));
        line["actors"][0]["doubt"] == "wrongKey"
    });
    relay.says(": frames come back with another key");
    keyless.says("give its file with --key");
}

#[test]
fn a_stranger_cannot_hold_a_keyed_listener() {
    let (simulator, key) = (simulator(&[]), fixture("beacon/version-1.key"));
    let mut device = watch("tcp-listen://:0", &["--key", arg(&key)]);
    let address = device.says("listening on tcp://");
    let mut stranger = TcpStream::connect(&address).unwrap();
    let capture = fs::read(fixture("beacon/version-1-keyed.beacon")).unwrap();
    std::io::Write::write_all(&mut stranger, &capture).unwrap();
    let stranger = std::thread::spawn(move || {
        while std::io::Write::write_all(&mut stranger, &capture).is_ok() {
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
    });
    let output = format!("tcp://{address}");
    let _relay = Background::start(&[
        "relay",
        "--editor",
        simulator.url(),
        "--key",
        arg(&key),
        "-o",
        &output,
    ]);
    first_line(&mut device, has_pose);
    stranger.join().unwrap();
}

#[test]
fn with_no_key_a_hub_sends_nothing_to_whoever_asks() {
    let simulator = simulator(&[]);
    let [radio, stranger] = [(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
    radio.set_read_timeout(Some(LONG)).unwrap();
    let output = format!("udp://{}", radio.local_addr().unwrap());
    let _relay = Background::start(&["relay", "--editor", simulator.url(), "-o", &output]);
    let (mut framer, mut datagram) = (Framer::new(), [0; 1500]);
    let mut answers = 0;
    while answers < 5 {
        let (len, hub) = radio.recv_from(&mut datagram).unwrap();
        answers += usize::from(Kind::of_written(&datagram[..len]) == Some(Kind::ANSWER));
        for (kind, len) in [(Kind::PING, 15), (Kind::REFRESH, 0)] {
            framer.push(kind, &[1; 15][..len]).unwrap();
            stranger.send_to(framer.pending(), hub).unwrap();
            framer.drained(usize::MAX);
        }
    }
    stranger.set_nonblocking(true).unwrap();
    assert!(stranger.recv(&mut datagram).is_err());
}

#[test]
fn a_source_that_lacks_the_key_is_named_with_the_cure() {
    let folder = tempfile::tempdir().unwrap();
    let key = keygen(folder.path(), "rig.key");
    let mut relay =
        Background::start(&["relay", "tcp-listen://:0", "--key", &key, "-o", "tcp-listen://:0"]);
    let source = format!("tcp://{}", relay.says("listening on tcp://"));
    let capture = fixture("beacon/version-1.beacon");
    let _tracker = Background::start(&["replay", arg(&capture), "--loop", "-o", &source]);
    relay.says("put ?key=FILE after it");
}
