//! A relay between a source and its peers, which all share one clock.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use serialport::{SerialPort, TTYPort};
use socket2::{Domain, Socket, Type};
use tempfile::TempDir;
use usot_std::storage::Heap;
use usot_std::stream::*;

pub(crate) fn seconds() -> f64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_secs_f64()
}

pub(crate) struct Relay {
    child: Child,
    notes: Receiver<String>,
}

impl Relay {
    pub(crate) fn start(args: &[&str]) -> Self {
        Self::start_with(None, args)
    }

    /// `stand_in` is a library that plays another platform.
    pub(crate) fn start_with(stand_in: Option<&Path>, args: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_usot"));
        command.envs(stand_in.map(|library| ("LD_PRELOAD", library)));
        let mut child = command.arg("relay").args(args).stderr(Stdio::piped()).spawn().unwrap();
        let (lines, (said, notes)) =
            (BufReader::new(child.stderr.take().unwrap()).lines(), channel());
        std::thread::spawn(move || lines.map(Result::unwrap).try_for_each(|line| said.send(line)));
        Self { child, notes }
    }

    /// Its source has `actors` that all move, and whose x is the time of writing in seconds.
    pub(crate) fn of_movers(actors: u16, hertz: f64, args: &[&str]) -> Self {
        Self::of_movers_at(actors, hertz, args, |time| time)
    }

    pub(crate) fn of_movers_at(
        actors: u16,
        hertz: f64,
        args: &[&str],
        x_at: impl Fn(f64) -> f64 + Send + 'static,
    ) -> Self {
        let relay = Self::start(&[&["tcp-listen://:0"], args].concat());
        let mut wire = connect(&relay.says("listening on tcp://"), None);
        let start = seconds();
        let send = move |sequence: u64| {
            sleep_until(start + sequence as f64 / hertz);
            let time = seconds();
            let pose = Pose { location: [x_at(time), 0.0, 0.0], ..Pose::default() };
            let records = Vec::from_iter((0..actors).map(|it| Record::new(ActorIndex(it), pose)));
            let clocks = Clocks { world_seconds: 0.0, monotonic_ms: time * 1e3 };
            let header = Header { sequence, clocks, ..Header::default() };
            wire.write_all(PacketBuf::new(&header, &records).unwrap().as_bytes())
        };
        std::thread::spawn(move || (0..).try_for_each(send));
        relay
    }

    pub(crate) fn says(&self, words: &str) -> String {
        self.notes.iter().find_map(|line| Some(line.split_once(words)?.1.into())).unwrap()
    }

    pub(crate) fn address(&self) -> String {
        self.says("serving on tcp://")
    }

    /// Its processor time in seconds, and its resident memory in MiB.
    pub(crate) fn usage(&self) -> (f64, f64) {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.child.id())).unwrap();
        let field =
            |number: usize| stat.split(' ').nth(number - 1).unwrap().parse::<f64>().unwrap();
        ((field(14) + field(15)) / 100.0, field(24) / 256.0)
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

pub(crate) fn sleep_until(time: f64) {
    std::thread::sleep(Duration::from_secs_f64((time - seconds()).max(0.0)));
}

pub(crate) fn connect(address: &str, receive_buffer: Option<usize>) -> TcpStream {
    let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
    receive_buffer.into_iter().for_each(|len| socket.set_recv_buffer_size(len).unwrap());
    socket.set_tcp_nodelay(true).unwrap();
    socket.connect(&address.parse::<SocketAddr>().unwrap().into()).unwrap();
    socket.into()
}

pub(crate) struct Port {
    pub(crate) device: TTYPort,
    pub(crate) name: String,
    _kept: (TTYPort, TempDir),
}

impl Port {
    /// It goes by a link, since a pseudo-terminal's own name is given out again.
    pub(crate) fn new(baud: u32) -> Self {
        let ((mut device, port), folder) = (TTYPort::pair().unwrap(), tempfile::tempdir().unwrap());
        device.set_timeout(Duration::from_secs(10)).unwrap();
        let link = folder.path().join("port");
        std::os::unix::fs::symlink(port.name().unwrap(), &link).unwrap();
        Self {
            device,
            name: format!("serial:{}?baud={baud}", link.display()),
            _kept: (port, folder),
        }
    }
}

/// What a peer has read after its first second.
#[derive(Default)]
pub(crate) struct Seen {
    /// The time and the length of each read.
    pub(crate) reads: Vec<(f64, usize)>,
    /// The age of each packet, if it came from [`Relay::of_movers`].
    pub(crate) ages: Vec<f64>,
}

pub(crate) fn read(mut wire: impl Read, span: f64, bytes_a_second: Option<f64>) -> Seen {
    let (mut decoder, mut seen) = (Decoder::new_in(Heap, 200).unwrap(), Seen::default());
    let (mut buffer, mut total) =
        (vec![0; if bytes_a_second.is_some() { 115 } else { 1 << 16 }], 0);
    let start = seconds();
    loop {
        let len = wire.read(&mut buffer).unwrap();
        let (now, mut bytes) = (seconds(), &buffer[..len]);
        if now >= start + 1.0 + span {
            return seen;
        } else if now < start + 1.0 {
            seen = Seen::default();
        }
        seen.reads.push((now, len));
        while let Some(packet) = decoder.decode(&mut bytes) {
            let written = packet.unwrap().records().first().map(|it| it.pose().location[0]);
            seen.ages.extend(written.map(|written| now - written));
        }
        total += len;
        bytes_a_second.into_iter().for_each(|rate| sleep_until(start + total as f64 / rate));
    }
}
