//! Against the files of `fixtures/beacon`, which another sender wrote, and the format's page.

#[path = "../../../fixtures/generator/src/beacon/ping.rs"]
mod plain_ping;

use std::slice::Chunks;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use usot_codec::beacon::{Entry, Names, Poses};
use usot_codec::frame::{Deframer, End, Framer, Kind};
use usot_codec::io::Drain;
use usot_codec::pose::*;
use usot_codec::space::{Quat, UnrealFrame};
use usot_codec::storage::Borrowed;
use usot_codec::stream::{ActorIndex, Pose, Tolerance};
use usot_codec::time::Instant;
use usot_testing::example_frames;
use usot_testing::promise::is_within;
use usot_testing::promise::sources::messages;

use crate::build::{ms, receiver, x_of};

macro_rules! fixture {
    ($name:literal) => {
        (
            include_str!(concat!("../../../fixtures/beacon/", $name, ".ndjson")),
            &include_bytes!(concat!("../../../fixtures/beacon/", $name, ".beacon"))[..],
        )
    };
}

const PINGS: &[u8] = include_bytes!("../../../fixtures/beacon/pings.beacon");
const KEYED_PINGS: &[u8] = include_bytes!("../../../fixtures/beacon/keyed-pings.beacon");
const PING_LEN: usize = 24;

#[derive(Deserialize)]
struct Options {
    run: u32,
    centimetres: f64,
    degrees: f64,
    mtu: usize,
    refresh: u16,
    frames: usize,
    names: Vec<String>,
}

#[derive(Deserialize)]
struct Sample {
    micros: u64,
    captured: Option<u64>,
    jump: bool,
    request: bool,
    poses: Vec<(u16, Option<[f32; 7]>)>,
    neglected: Vec<u16>,
    pings: Option<Vec<Value>>,
}

fn pose_of([x, y, z, qx, qy, qz, qw]: [f32; 7]) -> Pose {
    let rotation = UnrealFrame::rotator(Quat::normalize([-qy, -qz, qx, qw]).unwrap());
    Pose { location: [x, y, z].map(|metres| f64::from(metres) * 100.0), rotation }
}

/// Sets the sample's poses, and notes what a frame that lists them must say.
fn play(
    sample: &Sample,
    sender: &mut Sender<Borrowed<'_>, Option<Keyed>>,
    truth: &mut [Entry],
    back: &mut Chunks<'_, u8>,
) {
    for &(index, pose) in &sample.poses {
        let index = ActorIndex(index);
        let set = match pose {
            Some(pose @ [x, y, z, quaternion @ ..]) => sender
                .set_tracked(index, Axes::Unreal, [x, y, z], quaternion)
                .map(|()| Entry::Pose(pose_of(pose))),
            None => sender.withdraw(index).map(|()| Entry::Withdrawn),
        };
        truth[usize::from(index)] = set.unwrap_or(Entry::Skipped);
    }
    for index in (0..truth.len() as u16).filter(|index| !sample.neglected.contains(index)) {
        sender.keep(ActorIndex(index)).unwrap();
    }
    let now = Instant::from_micros(sample.micros);
    if let Some(pings) = &sample.pings {
        sender.receive(&Vec::from_iter(back.take(pings.len()).flatten().copied()), now);
    }
    if sample.request {
        sender.refresh();
    }
    if sample.jump {
        sender.jump();
    }
    match sample.captured {
        Some(captured) => sender.sample_captured(Instant::from_micros(captured), now),
        None => sender.sample(now),
    }
}

#[test]
fn the_golden_files_are_what_the_sender_writes_and_read_as_their_scripts() {
    for ((script, mut golden), key) in [
        (fixture!("motion"), None),
        (fixture!("narrow"), None),
        (fixture!("thin"), None),
        (fixture!("answers"), None),
        (fixture!("narrow-answers"), None),
        (fixture!("keyed"), Some(crate::keys::KEY)),
    ] {
        let (options, samples) = script.split_once('\n').unwrap();
        let Options { run, centimetres, degrees, mtu, refresh, frames, names } =
            serde_json::from_str(options).unwrap();
        let tolerance = Tolerance { centimetres, degrees };
        let options = SenderOptions::new().with_run(run).with_tolerance(tolerance).with_mtu(mtu);
        let (mut memory, seal) =
            (vec![0; sender_bytes(40)], |end| key.map(|key| Keyed::new(&key, end)));
        let options = options.with_refresh_samples(refresh);
        let mut sender =
            Sender::sealed_in(Borrowed::new(&mut memory), 40, options, seal(End::Sender)).unwrap();
        names.iter().for_each(|name| _ = sender.add(name).unwrap());
        let (mut truth, mut heard) = (vec![Entry::Withdrawn; names.len()], Vec::new());
        heard.resize(names.len(), Vec::new());

        let mut back = key.map_or(PINGS.chunks(PING_LEN), |_| KEYED_PINGS.chunks(PING_LEN + 4));
        for line in samples.lines() {
            let sample: Sample = serde_json::from_str(line).unwrap();
            play(&sample, &mut sender, &mut truth, &mut back);
            for _ in 0..frames {
                let mut wire = golden.split_off(..sender.pending().len()).unwrap();
                assert_eq!(sender.pending(), wire, "{line}");
                sender.drained(wire.len());
                let mut deframer = Deframer::sealed(seal(End::Receiver));
                let Some(frame) = deframer.decode(&mut wire).map(Result::unwrap) else { break };
                if frame.kind == Kind::ANSWER {
                    continue;
                } else if frame.kind == Kind::NAMES {
                    let names = Names::parse(frame.payload).unwrap();
                    let clock = sample
                        .pings
                        .as_ref()
                        .map(|_| ((sample.micros / 64) as u32 % (1 << 24), true));
                    assert_eq!(names.clock().map(|it| (it.ticks, it.answers)), clock);
                    for piece in names.pieces() {
                        let name = &mut heard[usize::from(piece.index)];
                        name.splice(usize::from(piece.offset).., piece.bytes.iter().copied());
                    }
                    continue;
                }
                for (index, entry) in Poses::parse(frame.payload).unwrap().entries() {
                    match (entry, truth[usize::from(index)]) {
                        (Entry::Pose(read), Entry::Pose(set)) => {
                            assert!(is_within(tolerance, &read, &set), "{read} is not {set}");
                        }
                        (read, _) if sample.neglected.contains(&index.0) => {
                            assert_eq!(read, Entry::Skipped)
                        }
                        (read, set) => assert_eq!(read, set),
                    }
                }
            }
        }
        assert!(golden.is_empty());
        assert!(heard.iter().eq(names.iter().map(String::as_bytes)));
    }
}

/// In the order of their numbers on the page.
const DOUBTS: [Doubt; 13] = {
    use Doubt::*;
    [
        Silent, Late, Lost, Unknown, Unnamed, Withdrawn, Reset, Reindexed, Capacity, NotChosen,
        Starting, Unanswered, Rival,
    ]
};

#[test]
fn the_golden_pings_read_as_their_script() {
    let samples = fixture!("answers").0.lines().skip(1);
    let pings =
        samples.flat_map(|line| serde_json::from_str::<Sample>(line).unwrap().pings.unwrap());
    let (mut deframer, mut wire) = (Deframer::new(), PINGS);
    for said in pings {
        let frame = deframer.decode(&mut wire).unwrap().unwrap();
        let ping = Ping::parse(frame.payload).unwrap();
        let number = |name: &str| said[name].as_u64().unwrap();
        let time = |name| (number(name) != 65_535).then(|| Duration::from_millis(number(name)));
        assert_eq!((frame.kind, ping.as_payload()), (Kind::PING, &plain_ping::payload(&said)[..]));
        assert_eq!(
            (ping.device().into(), ping.losses().into()),
            (number("device"), number("losses"))
        );
        assert_eq!((ping.age(), ping.round_trip()), (time("age"), time("roundTrip")));
        assert_eq!(ping.doubt(), number("doubt").checked_sub(1).map(|n| DOUBTS[n as usize]));
    }
    assert!(wire.is_empty());
}

/// What the plain parser reads in the ping that the receiver sends next.
fn next_ping(receiver: &mut impl Drain) -> Value {
    let (sent, mut deframer) = (messages(receiver), Deframer::new());
    let frame = deframer.decode(&mut &sent[0][..]).unwrap().unwrap();
    assert_eq!((frame.kind, sent[0].len()), (Kind::PING, PING_LEN));
    plain_ping::parse(frame.payload)
}

#[test]
fn a_receivers_pings_and_the_answer_that_it_takes_are_as_the_page_says() {
    let page = example_frames(include_str!("../../../docs/beacon-format.md"));
    let mut receiver = FixedReceiver::<_, 1>::new(Beacon::new());
    receiver.choose(["head"], Duration::from_secs(1)).unwrap();
    receiver.receive(&page[..2].concat(), ms(7_840));
    receiver.receive(&page[3], ms(8_000));
    let first = next_ping(&mut receiver);
    let device = first["device"].as_u64().unwrap() as u32;
    let unanswered = json!({
        "device": device, "sent": 125_000, "age": 65_535, "roundTrip": 65_535, "losses": 0, "doubt": 12,
    });
    assert_eq!(first, unanswered);

    let mut framer = Framer::new();
    let answer = [0x1234_5678, 18_250 | 1 << 24, device, 125_000].map(u32::to_le_bytes);
    framer.push(Kind::ANSWER, answer.as_flattened()).unwrap();
    receiver.receive(framer.pending(), ms(8_016));
    let seen = receiver.pose(0, ms(8_016)).unwrap();
    assert!(seen.is_proved() && seen.age().as_millis() == 186, "{seen:?}");

    receiver.receive(&[], ms(8_640));
    let answered = json!({
        "device": device, "sent": 135_000, "age": 810, "roundTrip": 16, "losses": 0, "doubt": 0,
    });
    assert_eq!(next_ping(&mut receiver), answered);
}

#[test]
fn the_example_on_the_page_is_what_is_sent_and_received() {
    let tolerance = Tolerance { centimetres: 0.05, degrees: 0.25 };
    let options = SenderOptions::new().with_run(0x1234_5678).with_tolerance(tolerance);
    let mut sender = FixedSender::<2>::new(options.with_refresh_samples(0));
    let [head, hand] = ["head", "hand"].map(|name| sender.add(name).unwrap());
    sender.set_tracked(head, Axes::Unreal, [1.0, -0.25, 1.75], [0.0, 0.0, 0.0, 1.0]).unwrap();
    sender.set_tracked(hand, Axes::Unreal, [1.5, -0.25, 1.25], [0.0, 0.0, 0.6, 0.8]).unwrap();
    let mut sent = Vec::new();
    for n in 0..5 {
        if n == 4 {
            sender.withdraw(hand).unwrap();
        }
        [head, hand].into_iter().for_each(|actor| sender.keep(actor).unwrap());
        sender.sample(ms(1000 + 32 * n));
        sent.extend(messages(&mut sender));
    }
    let page = example_frames(include_str!("../../../docs/beacon-format.md"));
    assert_eq!(page[..3], [0, 1, 5].map(|n| sent[n].clone()));
    sender.receive(&[], ms(1160));
    sender.sample(ms(1160));
    assert_eq!(messages(&mut sender)[0], page[3]);
    sender.receive(&page[4], ms(1168));
    assert_eq!(messages(&mut sender), page[5..6]);

    // An earlier sample, with no pose in it, ends the receiver's warm-up.
    let mut receiver = receiver(Beacon::new(), ["head", "hand"]);
    let mut earlier = FixedSender::<1>::new(options);
    earlier.add("").unwrap();
    earlier.sample(ms(700));
    receiver.receive(earlier.pending(), ms(700));
    receiver.receive(&page[..2].concat(), ms(1000));
    let turned = Pose { location: [150.0, -25.0, 125.0], rotation: [0.0, 0.0, 73.7] };
    assert!(is_within(tolerance, &receiver.pose(1, ms(1000)).unwrap().pose(), &turned));
    receiver.receive(&page[2], ms(1128));
    assert_eq!(x_of(&receiver, 0, 1128), Err(Doubt::Lost));
    assert_eq!(x_of(&receiver, 1, 1128), Err(Doubt::Withdrawn));
    receiver.receive(&[&sent[2][..], &page[2]].concat(), ms(1128));
    assert_eq!(x_of(&receiver, 0, 1220), Ok(100.0));
}
