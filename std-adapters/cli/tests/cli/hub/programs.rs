//! Outputs for other programs. Their own readers check the bytes, in `.ci/checks/host/readers`.

use std::net::UdpSocket;

use tungstenite::ClientRequestBuilder;
use usot_std::freed;
use usot_std::stream::Pose;

use super::ends::*;
use crate::run::{Background, arg, usot};

fn camera_at(camera: u8, x: f64) -> [u8; freed::MESSAGE_LEN] {
    freed::encode(camera, &Pose { location: [x, 0.0, 0.0], ..Pose::default() }).unwrap()
}

#[test]
fn what_these_wires_cannot_do_is_refused_with_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let (key, socket) = (folder.path().join("key"), UdpSocket::bind("127.0.0.1:0").unwrap());
    usot(&["keygen", "-o", arg(&key)], b"").exits(0, "");
    let cases = [
        ("--actor=0 -o UDP?as=freed&key=KEY", "a key cannot protect"),
        ("--actor=0 -o UDP?as=mavlink --key KEY", "a key cannot protect"),
        ("-o foxglove://:0?key=KEY", "a key cannot protect"),
        ("-o foxglove://:0 --key KEY", "a key cannot protect"),
        ("-o UDP --as freed", "choose its actors"),
        ("-o UDP --as mavlink --actor=0 --actor=1", "1 for MAVLink"),
        ("--actor=0 -o UDP?as=mavlink&system=0", "expected 1 to 255"),
        ("--actor=0 -o UDP?system=2", "no use for ?system="),
        ("--actor=0 -o UDP?as=freed&mtu=20", "no use for ?mtu="),
        ("--actor=0 -o UDP --as freed --tolerance 1,1", "--tolerance needs"),
        ("-o UDP?origin=https://viewer.example", "no use for ?origin="),
        ("-o foxglove://:0?as=link", "no use for ?as="),
        ("-o foxglove://:0 --as link", "no use for --as"),
    ];
    let udp = format!("udp://{}", socket.local_addr().unwrap());
    for (flags, cause) in cases {
        let flags = flags.split(' ').map(|it| it.replace("UDP", &udp).replace("KEY", arg(&key)));
        let flags = Vec::from_iter(flags);
        for command in ["relay", "replay"] {
            let args = [command, "-"].into_iter().chain(flags.iter().map(String::as_str));
            usot(&Vec::from_iter(args), &walk(3)).exits(2, cause);
        }
    }
    usot(&["dump", "foxglove://:0"], b"").exits(2, "only an output of a relay");
}

#[test]
fn a_camera_out_of_reach_is_left_out_and_each_spell_is_told() {
    let xs = [1.0, 2e4, 2.0, 3e4, 3.0, 4.0, 5.0, -5e4, 6.0];
    let samples = (0..).zip(xs).map(|(n, x)| sample(n, 200.0 * n as f64, &[(0, x)]));
    let args = ["relay", "-", "--actor=0", "--as=freed", "-o", "-"];
    let run = usot(&args, &Vec::from_iter(samples.flatten())).exits(1, "131 m");
    assert_eq!(run.stdout, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0].map(|x| camera_at(1, x)).concat());
    let count = |words| run.stderr.matches(words).count();
    assert_eq!((count("is not sent"), count("is sent again")), (2, 1));
}

#[test]
fn an_imported_row_is_sent_once_though_the_catalog_has_it_too() {
    let folder = tempfile::tempdir().unwrap();
    let [table, take] = ["Cart.csv", "take.mcap"].map(|name| folder.path().join(name));
    std::fs::write(&table, "time,x,y,z\n0,1,0,0\n0.1,1,0,0\n0.2,2,0,0\n").unwrap();
    usot(&["import", arg(&table), "--units=m", "--axes=ros", "-o", arg(&take)], b"").exits(0, "");
    let run = usot(&["relay", arg(&take), "--actor=Cart", "--as=freed", "-o", "-"], b"");
    assert_eq!(run.stdout, [100.0, 100.0, 200.0].map(|x| camera_at(1, x)).concat());
}

#[cfg(unix)]
#[test]
fn a_viewer_that_never_reads_holds_up_neither_a_camera_nor_the_end() {
    let studio = UdpSocket::bind("127.0.0.1:0").unwrap();
    studio.set_read_timeout(Some(LONG)).unwrap();
    let camera = format!("udp://{}?as=freed", studio.local_addr().unwrap());
    let actors = Vec::from_iter((0..200).map(|it| format!("--actor={it}")));
    let mut args = vec!["relay", "tcp-listen://:0", "-o", "foxglove://:0", "-o", &camera];
    args.extend(actors.iter().map(String::as_str));
    let mut relay = Background::start(&args);
    let source = relay.says("listening on tcp://");
    let address = relay.says("serving on foxglove://");
    assert!(address.starts_with("127.0.0.1:"));

    let request = ClientRequestBuilder::new(format!("ws://{address}").parse().unwrap());
    let request = request.with_sub_protocol("foxglove.sdk.v1");
    let (mut viewer, _) = tungstenite::client(request, connect(&address)).unwrap();
    let channels = (1..=67).map(|id| serde_json::json!({"id": id, "channelId": id}));
    let _mover = Mover::start(&source, 200, 1.0);
    let mut datagram = [0; 100];
    studio.recv(&mut datagram).unwrap();
    let subscribe =
        serde_json::json!({"op": "subscribe", "subscriptions": Vec::from_iter(channels)});
    viewer.send(subscribe.to_string().into()).unwrap();
    while !viewer.read().unwrap().is_binary() {}

    // So many samples make 10 MB for the viewer, which is more than its socket holds.
    let mut next_x = || {
        assert_eq!(studio.recv(&mut datagram).unwrap(), freed::MESSAGE_LEN);
        u32::from_be_bytes([0, datagram[14], datagram[15], datagram[16]]) / 640
    };
    let first = next_x();
    while next_x() < first + 300 {}
    relay.interrupt();
    relay.wait().exits(0, "a viewer has connected");
}

#[cfg(unix)]
#[test]
fn a_web_page_may_watch_only_if_it_is_a_viewer_or_is_named() {
    let output = "foxglove://:0?origin=https://viewer.example/";
    let mut relay = Background::start(&["relay", "tcp-listen://:0", "-o", output]);
    let address = relay.says("serving on foxglove://");
    let first_message = |page: &str| {
        let request = ClientRequestBuilder::new(format!("ws://{address}").parse().unwrap());
        let request = request.with_sub_protocol("foxglove.sdk.v1").with_header("Origin", page);
        let (mut viewer, _) = tungstenite::client(request, connect(&address)).ok()?;
        Some(viewer.read().unwrap().to_string())
    };
    assert_eq!(first_message("https://other.example"), None);
    relay.says("a page of https://other.example may not watch");
    for page in ["https://viewer.example", "https://app.foxglove.dev"] {
        assert!(first_message(page).unwrap().contains("serverInfo"));
    }
    relay.interrupt();
    relay.wait().exits(0, "");
}
