//! `--as scene`, received as a device receives it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use usot_std::io::Drain;
use usot_std::link::{Deframer, Framer, Kind};
use usot_std::scene::{Change, Event, FixedReplica, RecordId, Scene, SceneStorage};
use usot_std::space::UnrealFrame;
use usot_std::stream::{ActorIndex, Clocks, Header, Pose, Record, encode, packet_len};

use crate::run::{Background, arg, usot};

/// The default of `--limits`.
type Replica = FixedReplica<64, 8, 8, 2, 512>;
type Motion = fn(tick: u16, actor: u16) -> [f64; 3];

const TICKS: u16 = 40;

fn in_a_heap(tick: u16, actor: u16) -> [f64; 3] {
    [tick.into(), actor.into(), 0.0]
}

/// Over far more tiles than the replica has, and into a new one at most ticks.
fn scattering(tick: u16, actor: u16) -> [f64; 3] {
    let (far, angle) = (f64::from(tick) * 1100.0, f64::from(actor));
    [far * angle.cos(), far * angle.sin(), angle * 10.0]
}

fn stream(actors: u16, motion: Motion) -> Vec<u8> {
    let packet = |tick: u16| {
        let pose = |actor| Pose { location: motion(tick, actor), rotation: [0.0, 0.0, 90.0] };
        let records: Vec<_> = (0..actors).map(|n| Record::new(ActorIndex(n), pose(n))).collect();
        let clocks = Clocks { world_seconds: 0.0, monotonic_ms: f64::from(tick) * 20.0 };
        let header = Header { sequence: u64::from(tick) + 1, clocks, ..Header::default() };
        let mut packet = vec![0; packet_len(records.len())];
        encode(&header, &records, &mut packet).unwrap();
        packet
    };
    (0..TICKS).flat_map(packet).collect()
}

#[track_caller]
fn assert_shows(scene: &Scene<impl SceneStorage>, actors: u16, motion: Motion, tick: u16) {
    assert_eq!(scene.usage().records, usize::from(actors));
    for actor in 0..actors {
        let id = RecordId::new(u64::from(actor) + 1);
        let truth = UnrealFrame::default().position(motion(tick, actor));
        let seen = scene.position_of(id).unwrap();
        assert!((0..3).all(|n| (seen[n] - truth[n]).abs() < 1e-4), "{seen:?} is not {truth:?}");
        let turn = scene.record(id).unwrap().transform.rotation;
        assert!(turn.angle_to(UnrealFrame::rotation([0.0, 0.0, 90.0]).unwrap()) < 1e-6);
    }
}

fn unframe(deframer: &mut Deframer, mut bytes: &[u8]) -> Vec<u8> {
    let mut payloads = Vec::new();
    while let Some(frame) = deframer.decode(&mut bytes) {
        let frame = frame.unwrap();
        assert_eq!((frame.kind, frame.missed), (Kind::SCENE, 0));
        payloads.extend(frame.payload);
    }
    payloads
}

#[test]
fn each_sample_is_a_commit_that_fits_the_replica_of_the_docs() {
    let commands = [&["relay"][..], &["replay", "--speed", "0"], &["relay", "--framed"]];
    for (command, motion) in
        commands.iter().flat_map(|it| [(it, in_a_heap as Motion), (it, scattering)])
    {
        let args = [command, &["-", "-o", "-", "--as", "scene"][..]].concat();
        let mut wire = usot(&args, &stream(64, motion)).exits(0, "").stdout;
        let read_back = usot(&["scene", "-"], &wire).exits(0, "");
        assert!(read_back.text().contains("64 records"));
        if command.contains(&"--framed") {
            wire = unframe(&mut Deframer::new(), &wire);
        }
        let (mut replica, mut bytes, mut tick) = (Replica::new(), &wire[..], 0);
        while let Some(event) = replica.decode(&mut bytes) {
            let Event::Commit(changes) = event.unwrap() else { continue };
            assert_shows(changes.scene(), 64, motion, tick);
            tick += 1;
        }
        assert_eq!(tick, TICKS, "{command:?}");
    }
}

#[test]
fn actors_beyond_the_limits_are_reported_once_and_the_rest_are_sent() {
    let (relay, level) = (["relay", "-", "-o", "-", "--as", "scene"], stream(100, in_a_heap));
    let run = usot(&relay, &level).exits(1, "leaves out 64 and 35 more: there are more records");
    assert_eq!(run.stderr.matches("leaves out").count(), 1);
    let (mut small, mut bytes) = (Replica::new(), &run.stdout[..]);
    while small.decode(&mut bytes).transpose().unwrap().is_some() {}
    assert_shows(small.scene().unwrap(), 64, in_a_heap, TICKS - 1);

    let run = usot(&[&relay[..], &["--limits", "100,100,0,1,80"]].concat(), &level).exits(0, "");
    let (mut narrow, mut bytes) = (FixedReplica::<100, 100, 0, 1, 80>::new(), &run.stdout[..]);
    while narrow.decode(&mut bytes).transpose().unwrap().is_some() {}
    assert_shows(narrow.scene().unwrap(), 100, in_a_heap, TICKS - 1);
}

#[test]
fn a_record_has_its_actors_name_where_there_is_room() {
    let sim = &mut Background::start(&["sim", "--listen", "127.0.0.1:0", "--actors", "8"]);
    let mut url = String::new();
    BufReader::new(sim.child.stdout.as_mut().unwrap()).read_line(&mut url).unwrap();
    let mut relay = Background::start(&[
        "relay",
        "--editor",
        url.trim(),
        "-o",
        "tcp-listen://:0?as=scene",
        "--actor",
        "Walker1",
        "--actor",
        "Drone3",
    ]);
    let mut device = Device::connect(&mut relay, false);
    device.read_until(|device| {
        device.replica.scene().is_some_and(|scene| scene.usage().records == 2)
    });
    let scene = device.replica.scene().unwrap();
    let name = |id| scene.resource(scene.record(RecordId::new(id)).unwrap().resource).unwrap();
    assert_eq!([1, 2].map(|id| name(id).to_string()), ["actor:walker1", "actor:drone3"]);
}

struct Device {
    socket: TcpStream,
    frames: Option<(Framer, Deframer)>,
    replica: Replica,
    snapshots: usize,
}

impl Device {
    fn connect(relay: &mut Background, is_framed: bool) -> Self {
        let address = relay.says("serving on ");
        let socket = TcpStream::connect(address.rsplit('/').next().unwrap()).unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        Self {
            socket,
            frames: is_framed.then(Default::default),
            replica: Replica::new(),
            snapshots: 0,
        }
    }

    fn read_until(&mut self, holds: impl Fn(&Self) -> bool) {
        while !holds(self) {
            let mut byte = [0];
            self.socket.read_exact(&mut byte).unwrap();
            let bytes = self.frames.as_mut().map_or(byte.to_vec(), |(_, it)| unframe(it, &byte));
            let mut bytes = &bytes[..];
            while let Some(event) = self.replica.decode(&mut bytes) {
                let Event::Commit(changes) = event.unwrap() else { continue };
                self.snapshots += usize::from(changes.iter().eq([Change::Everything]));
            }
        }
    }

    fn ask(&mut self) {
        self.replica.request_snapshot();
        let mut request = self.replica.pending().to_vec();
        self.replica.drained(request.len());
        if let Some((framer, _)) = &mut self.frames {
            framer.push(Kind::SCENE, &request).unwrap();
            request = framer.pending().to_vec();
        }
        self.socket.write_all(&request).unwrap();
    }
}

#[test]
fn a_request_for_a_snapshot_is_answered_raw_and_in_frames() {
    let folder = tempfile::tempdir().unwrap();
    let level = folder.path().join("level.usot");
    std::fs::write(&level, stream(20, in_a_heap)).unwrap();
    for framing in [&[][..], &["--framed"]] {
        // So slow that it does not end, since a loop would bring a snapshot unasked.
        let args = [
            "replay",
            arg(&level),
            "-o",
            "tcp-listen://:0?as=scene",
            "--refresh",
            "0",
            "--speed",
            "0.02",
        ];
        let mut replay = Background::start(&[&args[..], framing].concat());
        let mut device = Device::connect(&mut replay, !framing.is_empty());
        device.read_until(|device| device.replica.stats().commits == 2);
        assert_eq!(device.snapshots, 1);
        device.ask();
        device.read_until(|device| device.snapshots == 2);
        assert_eq!(device.replica.scene().unwrap().usage().records, 20);
    }
}

#[test]
fn flags_that_make_no_sense_are_refused() {
    let relay = |flags: &[&str]| usot(&[&["relay", "-", "-o", "-"], flags].concat(), b"");
    relay(&["--framed"]).exits(2, "need --as scene");
    relay(&["--as", "scene", "--tolerance", "1,1"]).exits(2, "--tolerance needs");
    relay(&["--as", "scene", "--limits", "64,8"]).exits(2, "such as 64,8,8,2,512");
    relay(&["--as", "scene", "--limits", "64,8,8,2,40"]).exits(2, "in messages of 80 bytes");
}
