use std::io::{Read, Write};
use std::time::Duration;

use serialport::{SerialPort, TTYPort};
use usot_std::editor::{Simulator, SimulatorOptions};

use crate::run::{Background, usot};
use crate::stream::moves;

/// The device's end of a pseudo-terminal, the other end, and that one's name as a source.
pub(crate) fn device() -> (TTYPort, TTYPort, String) {
    let (mut device, port) = TTYPort::pair().unwrap();
    device.set_timeout(Duration::from_secs(20)).unwrap();
    let name = format!("serial:{}", port.name().unwrap());
    (device, port, name)
}

#[test]
fn a_silent_port_gets_a_hint_and_is_still_read() {
    let (mut device, _port, name) = device();
    let mut state = Background::start(&["state", &name, "--json"]);
    assert!(state.says("at 115200 baud, 8N1").contains("check that the device is sending"));
    device.write_all(&[moves(1, &[10, 13]), b"end".to_vec()].concat()).unwrap();
    state.says("no packet begins here");
    state.interrupt();
    let table = state.wait().json();
    assert_eq!((&table["records"], &table["actors"][1]["index"]), (&2.into(), &13.into()));
}

#[test]
fn noise_gets_a_hint_about_the_speed() {
    let (mut device, _port, name) = device();
    device.write_all(&[0xF8; 200]).unwrap();
    let mut dump = Background::start(&["dump", &format!("{name}?baud=9600")]);
    assert!(dump.says("at 9600 baud").contains("another speed, add ?baud=N"));
    dump.interrupt();
    dump.wait().exits(1, "200 bytes were discarded");
}

#[test]
fn encode_writes_to_a_port() {
    let (mut device, _port, name) = device();
    let stream = moves(1, &[10, 13, 17, 19]);
    let lines = usot(&["dump", "-", "--json"], &stream).stdout;
    usot(&["encode", "-", "-o", &name], &lines).exits(0, "");
    let mut received = vec![0; stream.len()];
    device.read_exact(&mut received).unwrap();
    assert_eq!(received, stream);
}

/// All that comes from the other end within a moment of each other.
fn received(device: &mut TTYPort) -> Vec<u8> {
    let mut bytes = Vec::new();
    device.set_timeout(Duration::from_millis(200)).unwrap();
    let _ = device.read_to_end(&mut bytes);
    bytes
}

#[test]
fn a_relay_folds_to_the_baud_rate_and_refreshes_a_still_actor() {
    let (mut device, _port, name) = device();
    let simulator = Simulator::start(SimulatorOptions::default()).unwrap();
    let actors = ["--actor", "Walker1", "--actor", "Statue0", "--refresh", "2"];
    let relay = ["relay", "--editor", simulator.url(), "--hz", "60", "--seconds", "3", "-o"];
    usot(&[&relay[..], &[&format!("{name}?baud=9600&as=usot")], &actors].concat(), b"")
        .exits(0, "for newer ones");

    let bytes = received(&mut device);
    let seconds_with_grace = 4;
    assert!(bytes.len() <= seconds_with_grace * 960 + 48, "{}", bytes.len());
    let packets = usot(&["dump", "-", "--json"], &bytes).exits(0, "").lines();
    let with_statue = packets.iter().filter(|packet| {
        packet["records"].as_array().unwrap().iter().any(|record| record["index"] == 1)
    });
    assert!(with_statue.count() >= 2);
    assert!(packets.last().unwrap()["producerReplacements"].as_u64() > Some(0));
}

pub(crate) fn read_until(screen: &mut TTYPort, shown: &mut Vec<u8>, text: &str) {
    while !shown.ends_with(text.as_bytes()) {
        let mut byte = [0];
        screen.read_exact(&mut byte).unwrap();
        shown.extend(byte);
    }
}

#[test]
fn the_terminal_is_given_back_after_a_key_a_signal_or_the_time() {
    const ENTER: &str = "\x1b[?1049h";
    const LEAVE: &str = "\x1b[?1049l";
    for ending in ["q", "\x03", "signal", "time"] {
        let (mut screen, _port, name) = device();
        let path = name.trim_start_matches("serial:");
        let terminal = || std::fs::File::options().read(true).write(true).open(path).unwrap();
        let stty = |setting| {
            std::process::Command::new("stty")
                .arg(setting)
                .stdin(terminal())
                .output()
                .unwrap()
                .stdout
        };
        stty("sane");
        let before = stty("-g");

        let mut demo = crate::run::command(&[
            "demo",
            "--seconds",
            if ending == "time" { "0.3" } else { "60" },
        ]);
        let demo = Background::of(demo.env("TERM", "xterm").stdin(terminal()).stdout(terminal()));
        let mut shown = Vec::new();
        read_until(&mut screen, &mut shown, ENTER);
        read_until(&mut screen, &mut shown, "heard,");
        match ending {
            "signal" => demo.interrupt(),
            "time" => {}
            key => screen.write_all(key.as_bytes()).unwrap(),
        }
        read_until(&mut screen, &mut shown, "equals the simulator's");
        demo.wait().exits(0, "");
        assert!(String::from_utf8_lossy(&shown).contains(LEAVE));
        assert_eq!(stty("-g"), before, "{ending:?}");
    }
}
