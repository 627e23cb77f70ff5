//! Sockets, against stand-ins for what other platforms and failing peers do.

use std::io::Write;
use std::net::{SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::time::Duration;

use socket2::{SockFilter, SockRef};
use tempfile::TempDir;
use usot_testing::server::{Server, ignore};
use usot_testing::stand_in::{TWO_LOCALHOSTS, WINSOCK, build};

use crate::editor::status_line;
use crate::run::{Background, arg, command, eventually, usot};
use crate::stream::moves;

fn start_on(platform: &str, args: &[&str]) -> (Background, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    (Background::of(command(args).env("LD_PRELOAD", build(platform, folder.path()))), folder)
}

#[test]
fn a_recording_outlasts_quiet_on_winsock() {
    for scheme in ["tcp", "udp"] {
        let (file, source) =
            (tempfile::NamedTempFile::new().unwrap(), format!("{scheme}-listen://:0"));
        let (mut record, _folder) =
            start_on(WINSOCK, &["record", &source, "-o", arg(file.path()), "--force"]);
        let address = record.says(&format!("listening on {scheme}://"));
        let mut stream = (scheme == "tcp").then(|| TcpStream::connect(&address).unwrap());
        for packet in [moves(1, &[0]), moves(2, &[0])] {
            match &mut stream {
                Some(stream) => stream.write_all(&packet).unwrap(),
                None => {
                    _ = UdpSocket::bind("127.0.0.1:0").unwrap().send_to(&packet, &address).unwrap()
                }
            }
            let holds_it = |file: Vec<u8>| file.windows(packet.len()).any(|it| it == packet);
            eventually(|| holds_it(std::fs::read(&file).unwrap()));
            std::thread::sleep(Duration::from_millis(100));
        }
        record.interrupt();
        record.wait().exits(0, "recorded 2 packets");
    }
}

#[test]
fn a_websocket_outlasts_quiet_on_winsock() {
    let server = Server::start(|peer| {
        let mut socket = peer.upgrade();
        std::thread::sleep(Duration::from_millis(300));
        socket.send(crate::feed::snapshot(1).as_bytes().to_vec().into()).unwrap();
        ignore(socket.get_ref());
    });
    let args = ["feed", &server.url("ws"), "--count=1", "--seconds=60"];
    start_on(WINSOCK, &args).0.wait().exits(0, "");
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn localhost_is_served_in_both_families() {
    let mut hosts = vec!["127.0.0.1"];
    // A machine may have no IPv6 at all, and must then serve the other.
    hosts.extend(UdpSocket::bind("[::1]:0").ok().map(|_| "::1"));
    for scheme in ["tcp", "udp"] {
        let source = format!("{scheme}-listen://localhost:0");
        let (mut watch, _folder) = start_on(TWO_LOCALHOSTS, &["watch", &source, "--json"]);
        let port = watch.says("://127.0.0.1:").parse().unwrap();
        for (sequence, host) in (1..).zip(&hosts) {
            let (packet, address) =
                (moves(sequence, &[0]), SocketAddr::new(host.parse().unwrap(), port));
            match scheme {
                "tcp" => TcpStream::connect(address).unwrap().write_all(&packet).unwrap(),
                _ => _ = UdpSocket::bind((*host, 0)).unwrap().send_to(&packet, address).unwrap(),
            }
            status_line(&mut watch, |status| status["packets"] == sequence);
        }
    }
}

/// From now on it hears nothing, and so acknowledges nothing.
fn cut_power(connection: &TcpStream) {
    const RETURN: u16 = 6;
    SockRef::from(connection).attach_filter(&[SockFilter::new(RETURN, 0, 0, 0)]).unwrap();
}

#[test]
fn a_server_that_loses_power_is_connected_to_again_or_ends_a_dump() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let source = format!("tcp://{}", server.local_addr().unwrap());
    let serve = |sequence| {
        let mut connection = server.accept().unwrap().0;
        connection.write_all(&moves(sequence, &[0])).unwrap();
        connection
    };
    let (dump, of_dump) = (Background::start(&["dump", &source, "--json"]), serve(1));
    let (mut watch, of_watch) = (Background::start(&["watch", &source, "--json"]), serve(1));
    status_line(&mut watch, |status| status["packets"] == 1);
    cut_power(&of_dump);
    cut_power(&of_watch);

    watch.says("it no longer answers; waiting for it");
    let again = serve(2);
    watch.says("has connected");
    status_line(&mut watch, |status| status["packets"] == 2);
    drop(again);
    assert_eq!(watch.wait().json()["packets"], 2);
    assert_eq!(dump.wait().exits(1, "it no longer answers").lines().len(), 1);
}

#[test]
fn multicast_goes_by_the_adapter_that_is_named() {
    let source = "udp-listen://239.255.74.1:0?interface=127.0.0.1";
    let mut watch = Background::start(&["watch", source, "--json"]);
    let group = watch.says("listening on ");
    assert!(watch.says("is silent").contains("?interface=ADDRESS"));
    usot(&["replay", "-", "-o", &format!("{group}&as=usot")], &moves(1, &[0])).exits(0, "");
    status_line(&mut watch, |status| status["packets"] == 1);

    // No adapter has an address that is kept for documentation.
    let elsewhere = source.replace("127.0.0.1", "203.0.113.9");
    usot(&["dump", &elsewhere], b"")
        .exits(2, "no network adapter has that address; there are 127.0.0.1");
    usot(&["dump", "udp-listen://:0?interface=127.0.0.1"], b"").exits(2, "a multicast group");
}
