use std::io::{Read, Write};
use std::time::Duration;

use serialport::{SerialPort, TTYPort};

use crate::run::{Background, usot};
use crate::stream::moves;

/// The device's end of a pseudo-terminal, the other end, and that one's name as a source.
fn device() -> (TTYPort, TTYPort, String) {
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
