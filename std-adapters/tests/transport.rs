//! Files, sockets and pipes, against peers of the test's own.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use usot_std::transport::{Endpoint, Sink, Source};

fn address(endpoint: Option<Endpoint>) -> String {
    let Some(Endpoint::Tcp(address)) = endpoint else { panic!("not listening") };
    address
}

fn next_input(source: &mut Source) -> String {
    let mut text = String::new();
    source.set_timeout(Some(Duration::from_secs(20)));
    source.read_to_string(&mut text).unwrap();
    text
}

#[test]
fn endpoints_read_as_documented() {
    for (text, endpoint) in [
        ("-", Endpoint::Standard),
        ("C:\\walk.usot", Endpoint::File("C:\\walk.usot".into())),
        ("./pipe:x", Endpoint::File("./pipe:x".into())),
        ("tcp://[::1]:7/", Endpoint::Tcp("[::1]:7".into())),
        ("tcp-listen://:7", Endpoint::TcpListen("127.0.0.1:7".into())),
        ("tcp-listen://0.0.0.0:7", Endpoint::TcpListen("0.0.0.0:7".into())),
        ("udp://[ff02::1]:7?interface=[::1]", Endpoint::Udp("[ff02::1]:7?interface=::1".into())),
        (r"pipe:\\.\pipe\x", Endpoint::Pipe(r"\\.\pipe\x".into())),
        ("serial:COM3", Endpoint::Serial { port: "COM3".into(), baud: 115_200 }),
        ("serial:/dev/ttyS0?baud=9600", Endpoint::Serial { port: "/dev/ttyS0".into(), baud: 9600 }),
    ] {
        assert_eq!(text.parse(), Ok(endpoint.clone()));
        assert_eq!(endpoint.to_string().parse(), Ok(endpoint));
    }
    for text in
        ["", "tcp://host", "tcp://:7", "tcp://host:70000", "tcp-listen://7", "pipe:", "sctp://a:1"]
    {
        assert!(text.parse::<Endpoint>().is_err(), "{text}");
    }
    for query in ["?interface=eth0", "?interface=::1", "?adapter=10.0.0.1"] {
        assert!(format!("udp://239.0.0.1:7{query}").parse::<Endpoint>().is_err(), "{query}");
    }
    for text in ["serial:", "serial:?baud=1", "serial:a?baud=0", "serial:a?baud=x", "serial:a?b=1"]
    {
        assert!(text.parse::<Endpoint>().is_err(), "{text}");
    }
}

#[test]
fn a_file_is_only_overwritten_on_request() {
    let folder = tempfile::tempdir().unwrap();
    let file = Endpoint::File(folder.path().join("out"));
    Sink::open(&file).unwrap().write_all(b"first").unwrap();
    assert_eq!(Sink::open(&file).unwrap_err().error.kind(), ErrorKind::AlreadyExists);
    assert_eq!(next_input(&mut Source::open(&file).unwrap()), "first");
    Sink::overwrite(&file).unwrap().write_all(b"2nd").unwrap();
    assert_eq!(next_input(&mut Source::open(&file).unwrap()), "2nd");
}

/// Clients that leave at once, say nothing, or fall silent, and then two that behave.
fn no_client_wedges<C: Write>(mut source: Source, connect: impl Fn() -> C) {
    let let_it_accept = |source: &mut Source| {
        source.set_timeout(Some(Duration::from_millis(30)));
        assert_eq!(source.read(&mut [0]).unwrap_err().kind(), ErrorKind::TimedOut);
    };
    // A named pipe has no backlog, so each client waits for the one before it to be accepted.
    let_it_accept(&mut source);
    drop(connect());
    let_it_accept(&mut source);
    let mut clients = Vec::new();
    for _ in 0..12 {
        clients.push(connect());
        let_it_accept(&mut source);
    }
    clients[11].write_all(b"falls silent").unwrap();
    let mut speaker = connect();
    speaker.write_all(b"takes over").unwrap();
    assert_eq!(next_input(&mut source), "falls silent");
    drop(speaker);
    assert_eq!(next_input(&mut source), "takes over");

    let mut next = connect();
    let_it_accept(&mut source);
    next.write_all(b"next").unwrap();
    drop(next);
    assert_eq!(next_input(&mut source), "next");
}

#[test]
fn no_client_wedges_a_tcp_listener() {
    let source = Source::open(&"tcp-listen://:0".parse().unwrap()).unwrap();
    let address = address(source.peer_endpoint());
    assert!(address.starts_with("127.0.0.1:"));
    no_client_wedges(source, || TcpStream::connect(&address).unwrap());
}

#[test]
fn a_ninth_silent_client_pushes_out_the_first() {
    let mut source = Source::open(&"tcp-listen://:0".parse().unwrap()).unwrap();
    let address = address(source.peer_endpoint());
    source.set_timeout(Some(Duration::from_millis(30)));
    let mut clients = Vec::from_iter((0..9).map(|_| {
        let client = TcpStream::connect(&address).unwrap();
        assert_eq!(source.read(&mut [0]).unwrap_err().kind(), ErrorKind::TimedOut);
        client
    }));
    clients[0].set_read_timeout(Some(Duration::from_secs(20))).unwrap();
    assert_eq!(clients[0].read(&mut [0]).unwrap(), 0);
    clients.remove(1).write_all(b"kept").unwrap();
    assert_eq!(next_input(&mut source), "kept");
}

#[test]
fn a_listening_sink_serves_the_next_client_after_a_failure() {
    let mut sink = Sink::open(&"tcp-listen://:0".parse().unwrap()).unwrap();
    let address = address(sink.peer_endpoint());
    sink.set_timeout(Some(Duration::from_millis(20)));
    assert_eq!(sink.write(b"nobody").unwrap_err().kind(), ErrorKind::TimedOut);

    sink.set_timeout(Some(Duration::from_secs(20)));
    drop(TcpStream::connect(&address).unwrap());
    assert!((0..1000).any(|_| sink.write_all(&[0; 10_000]).is_err()));
    let mut second = Source::open(&Endpoint::Tcp(address)).unwrap();
    sink.write_all(b"second").unwrap();
    drop(sink);
    assert_eq!(next_input(&mut second), "second");
}

#[cfg(all(feature = "pipe", windows))]
#[test]
fn no_client_wedges_a_named_pipe_and_no_server_steals_it() {
    let name = format!(r"\\.\pipe\usot-test-{}", std::process::id());
    let source = Source::open(&Endpoint::Pipe(name.clone())).unwrap();
    let second = Source::open(&Endpoint::Pipe(name.clone()));
    assert_eq!(second.unwrap_err().error.kind(), ErrorKind::AddrInUse);
    no_client_wedges(source, || std::fs::OpenOptions::new().write(true).open(&name).unwrap());
}

#[cfg(all(feature = "pipe", windows))]
#[test]
fn what_a_client_of_a_named_pipe_wrote_before_it_left_is_read_and_the_name_is_freed() {
    let name = format!(r"\\.\pipe\usot-test-brief-{}", std::process::id());
    for text in ["first server", "second server"] {
        let mut source = Source::open(&Endpoint::Pipe(name.clone())).unwrap();
        // Time for its thread to start, with no read in between.
        std::thread::sleep(Duration::from_secs(1));
        let mut client = std::fs::OpenOptions::new().write(true).open(&name).unwrap();
        client.write_all(text.as_bytes()).unwrap();
        drop(client);
        assert_eq!(next_input(&mut source), text);
    }
}

#[cfg(all(feature = "pipe", windows))]
#[test]
fn little_waits_in_a_named_pipe_and_a_client_that_reads_gets_all() {
    let name = format!(r"\\.\pipe\usot-test-slow-{}", std::process::id());
    let mut sink = Sink::open(&Endpoint::Pipe(name.clone())).unwrap();
    let mut client = std::fs::OpenOptions::new().read(true).write(true).open(&name).unwrap();
    let bytes = Vec::from_iter((0..1_000_000).map(|n| (n % 251) as u8));
    let mut waiting = sink.write(&bytes).unwrap();
    sink.set_timeout(Some(Duration::from_millis(50)));
    while let Ok(len @ 1..) = sink.write(&bytes[waiting..]) {
        waiting += len;
    }
    assert!(waiting <= 4096, "{waiting}");

    let mut received = vec![0; bytes.len()];
    let reader = std::thread::spawn(move || client.read_exact(&mut received).map(|()| received));
    sink.set_timeout(None);
    sink.write_all(&bytes[waiting..]).unwrap();
    assert!(reader.join().unwrap().unwrap() == bytes);
}

#[cfg(all(feature = "pipe", unix))]
mod unix {
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::net::{UnixListener, UnixStream};

    use super::*;

    #[test]
    fn no_client_wedges_a_socket_and_only_its_owner_can_open_it() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("socket");
        let source = Source::open(&Endpoint::Pipe(path.display().to_string())).unwrap();
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        no_client_wedges(source, || UnixStream::connect(&path).unwrap());
        assert!(!path.exists());
    }

    #[test]
    fn only_a_dead_socket_is_cleared_away() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("socket");
        let open = || Source::open(&Endpoint::Pipe(path.display().to_string()));

        std::fs::write(&path, "precious").unwrap();
        assert_eq!(open().unwrap_err().error.kind(), ErrorKind::InvalidInput);
        assert_eq!(std::fs::read(&path).unwrap(), b"precious");
        std::fs::remove_file(&path).unwrap();

        let other = UnixListener::bind(&path).unwrap();
        assert_eq!(open().unwrap_err().error.kind(), ErrorKind::AddrInUse);
        drop(other);
        assert!(open().unwrap().is_listening());
    }
}

#[test]
#[cfg(feature = "recording")]
fn only_a_result_touches_a_file() {
    use std::fs;
    use usot_std::transport::Held;

    let folder = tempfile::tempdir().unwrap();
    let (new, old) = (folder.path().join("new"), folder.path().join("old"));
    let sink = |path: &std::path::Path| Sink::overwrite(&Endpoint::File(path.into()));
    let more_than_memory_holds = vec![7; 2 << 20];
    fs::write(&old, "good").unwrap();
    for path in [&new, &old] {
        sink(path).unwrap().flush().unwrap();
        let (mut output, _) = Held::new(sink(path).unwrap());
        output.write_all(&more_than_memory_holds).unwrap();
        output.flush().unwrap();
    }
    assert!(!new.exists());
    assert_eq!(fs::read(&old).unwrap(), b"good");
    assert_eq!(sink(&new.join("x")).unwrap_err().error.kind(), ErrorKind::NotFound);

    let (mut output, hold) = Held::new(sink(&old).unwrap());
    output.write_all(&more_than_memory_holds).unwrap();
    hold.release();
    output.flush().unwrap();
    assert!(fs::read(&old).unwrap() == more_than_memory_holds);
    sink(&new).unwrap().commit().unwrap();
    assert!(new.exists());
}
