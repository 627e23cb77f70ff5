use std::io::{Read, Write};
use std::net::TcpStream;

use crate::run::{Background, arg, eventually, usot};
use crate::stream::moves;

#[test]
fn a_signal_ends_a_recording_whole() {
    for signal in ["INT", "TERM", "HUP"] {
        let (file, packet) = (tempfile::NamedTempFile::new().unwrap(), moves(1, &[0]));
        let mut record =
            Background::start(&["record", "tcp-listen://:0", "-o", arg(file.path()), "--force"]);
        let mut peer = TcpStream::connect(record.says("listening on tcp://")).unwrap();
        peer.write_all(&packet).unwrap();
        eventually(|| std::fs::read(&file).unwrap().ends_with(&packet));
        record.signal(signal);
        record.wait().exits(0, "recorded 1 packets");
        assert_eq!(
            usot(&["state", arg(file.path()), "--json"], b"").exits(0, "").json()["packets"],
            1
        );
    }
}

#[test]
fn a_second_ctrl_c_ends_a_command_whose_output_is_stuck() {
    let mut dump = Background::start(&["dump", "tcp-listen://:0", "--json"]);
    let mut peer = TcpStream::connect(dump.says("listening on tcp://")).unwrap();
    let more_than_a_pipe_holds = moves(1, &Vec::from_iter(0..16_384));
    peer.write_all(&more_than_a_pipe_holds).unwrap();
    dump.child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    // Two signals that come close together can count as one.
    eventually(|| {
        dump.interrupt();
        dump.child.try_wait().unwrap().is_some()
    });
    assert_eq!(dump.wait().status, 130);
}
