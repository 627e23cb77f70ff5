//! Peers that come late, stall, talk back and leave.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};

use socket2::{Domain, Socket, Type};
use usot_std::io::Drain;
use usot_std::link::{Framer, Kind};
use usot_std::pose::{Beacon, FixedLink, MAX_CLIENTS, Target, Usot};

use super::ends::*;
use crate::editor::simulator;
use crate::run::{Background, arg, usot};

#[test]
fn one_editor_feeds_three_wires_and_a_recording_at_once() {
    let (simulator, folder) = (simulator(&[]), tempfile::tempdir().unwrap());
    let file = folder.path().join("run.mcap");
    let mut relay = Background::start(&[
        "relay",
        "--editor",
        simulator.url(),
        "--actor=Walker1",
        "--output=tcp-listen://:0?as=usot",
        "--output=tcp-listen://:0?as=link",
        "--output=tcp-listen://:0?mtu=48",
        "--record",
        arg(&file),
    ]);
    let [raw, link, beacon] = [(); 3].map(|()| connect(&relay.says("serving on tcp://")));
    let truth = simulator.catalog().find("Walker1").unwrap().1.pose.location[0].round();
    assert_eq!(Device::new(Usot::new(), Target::Index(0)).follow(raw).next(), Some(truth));
    assert_eq!(Device::new(FixedLink::<1>::new(), "Walker1").follow(link).next(), Some(truth));
    assert_eq!(Device::new(Beacon::new(), "Walker1").follow(beacon).next(), Some(truth));
    drop(relay);
    let recorded = usot(&["state", arg(&file), "--json"], b"").json();
    assert_eq!(recorded["actors"].as_array().unwrap().len(), 24);
}

#[test]
fn a_late_client_gets_the_current_pose_first() {
    for wire in ["usot", "link"] {
        let (mut relay, _mover) = relay(1, &["--as", wire, "-o", "tcp-listen://:0"]);
        let address = relay.says("serving on tcp://");
        let seen = xs(connect(&address)).find(|&x| x >= 20.0).unwrap();
        relay.says("has left");
        assert!(xs(connect(&address)).next().unwrap() >= seen);
    }
}

/// Lets `stalled` wait while `witness` gets 100 samples, and counts the old ones that it then reads.
fn backlog(witness: impl Read, stalled: impl Read) -> usize {
    let latest = xs(witness).nth(100).unwrap();
    xs(stalled).take_while(|&x| x < latest).count()
}

#[test]
fn a_client_that_stalls_costs_the_next_nothing_and_then_gets_the_latest() {
    let (mut relay, _mover) = relay(200, &["--as=usot", "-o", "tcp-listen://:0"]);
    let address = relay.says("serving on tcp://");
    let stalled = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
    stalled.set_recv_buffer_size(4096).unwrap();
    stalled.connect(&address.parse::<SocketAddr>().unwrap().into()).unwrap();
    relay.says("has fallen behind");
    assert!(backlog(connect(&address), TcpStream::from(stalled)) <= 3);
}

#[cfg(target_os = "linux")]
#[test]
fn neither_a_socket_nor_standard_output_queues_old_poses() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("poses");
    let pipe = format!("pipe:{}", arg(&path));
    let (mut relay, _mover) =
        relay(200, &["--as=usot", "-o", "tcp-listen://:0", "-o", &pipe, "-o", "-"]);
    let address = relay.says("serving on tcp://");
    relay.says("serving on pipe:");
    let stalled = std::os::unix::net::UnixStream::connect(path).unwrap();
    assert!(backlog(connect(&address), stalled) <= 3);
    assert!(backlog(connect(&address), relay.child.stdout.take().unwrap()) <= 3);
}

#[cfg(target_os = "linux")]
#[test]
fn watch_queues_no_lines_for_a_script_that_is_not_reading() {
    let args = ["watch", "tcp-listen://:0", "--actor=0", "--json", "--rate=100", "--seconds=2"];
    let mut watch = Background::start(&args);
    let _mover = Mover::start(&watch.says("listening on tcp://"), 1, 1.0);
    watch.child.wait().unwrap();
    let queued = std::io::read_to_string(watch.child.stdout.take().unwrap()).unwrap();
    assert_eq!(queued.lines().count(), 1, "{queued}");
}

#[test]
fn one_client_too_many_is_turned_away_and_the_others_go_on() {
    let mut relay =
        Background::start(&["relay", "tcp-listen://:0", "--as=usot", "-o", "tcp-listen://:0"]);
    let (source, address) = (relay.says("listening on tcp://"), relay.says("serving on tcp://"));
    let clients: Vec<_> = (0..MAX_CLIENTS).map(|_| connect(&address)).collect();
    assert_eq!(connect(&address).read(&mut [0]).unwrap(), 0);
    relay.says("turned one away");
    let _mover = Mover::start(&source, 1, 1.0);
    assert!(clients.into_iter().all(|client| xs(client).next().is_some()));
}

#[test]
fn a_devices_log_is_read_however_long_and_shown_as_text() {
    let (mut relay, _mover) = relay(1, &["--as=usot", "-o", "tcp-listen://:0", "--device-log"]);
    let mut device = connect(&relay.says("serving on tcp://"));
    device.write_all(b"servo \x1b[2J ready\r\n").unwrap();
    assert_eq!(relay.says(" says: "), r"servo \u{1b}[2J ready");

    let more_than_any_buffer = vec![b'x'; 16 << 20];
    device.set_write_timeout(Some(LONG)).unwrap();
    device.write_all(&more_than_any_buffer).unwrap();
    assert!(xs(device).next().is_some());
}

#[test]
fn a_request_brings_the_actors_at_rest_again() {
    for wire in ["usot", "link"] {
        let (mut relay, _mover) = relay(1, &["--as", wire, "--refresh=0", "-o", "tcp-listen://:0"]);
        let mut device = connect(&relay.says("serving on tcp://"));
        let mut has_resting = packets(device.try_clone().unwrap()).map(|it| x_of(&it, 1).is_some());
        assert_eq!(has_resting.by_ref().take(20).filter(|&it| it).count(), 1);
        let mut request = Framer::new();
        request.push(Kind::REFRESH, &[]).unwrap();
        device.write_all(request.pending()).unwrap();
        assert!(has_resting.take(2000).any(|it| it));
    }
}

#[test]
fn an_output_that_has_gone_is_waited_for_and_gets_the_current_pose() {
    let bridge = TcpListener::bind("127.0.0.1:0").unwrap();
    let (mut relay, _mover) =
        relay(1, &["--as=usot", "-o", &format!("tcp://{}", bridge.local_addr().unwrap())]);
    let seen = xs(bridge.accept().unwrap().0).nth(5).unwrap();
    relay.says("waiting for it");
    assert!(xs(bridge.accept().unwrap().0).next().unwrap() > seen);
}

#[cfg(unix)]
#[test]
fn an_output_that_fails_again_and_again_makes_one_line() {
    let bridge = TcpListener::bind("127.0.0.1:0").unwrap();
    let (relay, _mover) =
        relay(1, &["--as=usot", "-o", &format!("tcp://{}", bridge.local_addr().unwrap())]);
    bridge.incoming().take(9).for_each(drop);
    relay.interrupt();
    let said = relay.wait().exits(0, "waiting for it").stderr;
    // A machine that stalls can let one of those connections seem to last.
    assert!(said.matches("waiting for it").count() <= 3, "{said}");
}

#[cfg(unix)]
#[test]
fn an_output_that_takes_nothing_does_not_keep_a_command_from_ending() {
    let start = |command| {
        let (mut full, unread) = std::os::unix::net::UnixStream::pair().unwrap();
        full.set_nonblocking(true).unwrap();
        while full.write(&[0; 4096]).is_ok() {}
        full.set_nonblocking(false).unwrap();
        let mut stuck = crate::run::command(&[command, "tcp-listen://:0", "-o", "-"]);
        let mut stuck = Background::of(stuck.stdout(std::os::fd::OwnedFd::from(full)));
        let mut source = connect(&stuck.says("listening on tcp://"));
        source.write_all(&walk(3)).unwrap();
        (command, stuck, (source, unread))
    };
    for (command, mut stuck, _ends) in ["relay", "record", "pack", "unpack"].map(start) {
        stuck.says("is silent now");
        stuck.signal("TERM");
        crate::run::eventually(|| stuck.child.try_wait().unwrap().is_some());
        assert_eq!(stuck.wait().status, 0, "{command}");
    }
}

#[test]
fn the_end_of_its_time_stops_a_stuck_relays_observation() {
    let options = usot_std::editor::SimulatorOptions::default().with_actors(4000);
    let simulator = usot_std::editor::Simulator::start(options).unwrap();
    let mut relay =
        Background::start(&["relay", "--editor", simulator.url(), "--seconds=2", "-o", "-"]);
    assert_eq!(relay.child.wait().unwrap().code(), Some(0));
    assert_eq!(simulator.status().epoch, None);
}

#[cfg(unix)]
#[test]
fn the_closing_line_counts_no_record_of_a_folded_sample() {
    for wire in ["usot", "link", "beacon", "scene"] {
        let unheard = format!("tcp-listen://:0?as={wire}");
        let (mut relay, mover) = relay(1, &["-o", &unheard, "-o", "tcp-listen://:0?as=usot"]);
        let [late, witness] = [(); 2].map(|()| relay.says("serving on tcp://"));
        xs(connect(&witness)).nth(20).unwrap();
        std::io::Read::read_exact(&mut connect(&late), &mut [0]).unwrap();
        drop(mover);
        relay.interrupt();
        let line = relay.says(": sent ");
        let counts = Vec::from_iter(line.split(' ').filter_map(|word| word.parse::<u64>().ok()));
        assert!(counts[1] <= 2 * counts[0].max(1), "{wire}: {line}");
    }
}

#[test]
fn a_hub_on_a_socket_is_live_by_default_and_waits_for_no_client() {
    use usot_std::pose::{FollowOptions, Follower, Hub, RelayOptions};
    use usot_std::transport::Source;

    let source = Source::open(&"tcp-listen://:0".parse().unwrap()).unwrap();
    let address = source.peer_endpoint().unwrap().to_string().replace("tcp://", "");
    let device = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    device.set_read_timeout(Some(LONG)).unwrap();
    let mut hub = Hub::new(Follower::of_source(source, FollowOptions::default()));
    for output in [format!("udp://{}", device.local_addr().unwrap()), "tcp-listen://:0".into()] {
        hub.relay(&output.parse().unwrap(), RelayOptions::default()).unwrap();
    }
    let (_running, _mover) = (hub.start(), Mover::start(&address, 1, 1.0));
    assert!(device.recv(&mut [0; 256]).unwrap() > 0);
}
