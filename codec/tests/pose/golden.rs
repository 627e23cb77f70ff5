//! Against the files of `fixtures/beacon`, which another sender wrote, and the format's page.

use serde::Deserialize;
use usot_codec::beacon::{Entry, Names, Poses};
use usot_codec::io::Drain;
use usot_codec::link::{Deframer, Kind};
use usot_codec::pose::*;
use usot_codec::space::{Quat, UnrealFrame};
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
    jump: bool,
    request: bool,
    poses: Vec<(u16, Option<[f32; 7]>)>,
}

fn pose_of([x, y, z, qx, qy, qz, qw]: [f32; 7]) -> Pose {
    let rotation = UnrealFrame::rotator(Quat::normalize([-qy, -qz, qx, qw]).unwrap());
    Pose { location: [x, y, z].map(|metres| f64::from(metres) * 100.0), rotation }
}

/// Sets the sample's poses, and notes what a frame that lists them must say.
fn play(sample: &Sample, sender: &mut FixedSender<40>, truth: &mut [Entry]) {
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
    if sample.request {
        sender.refresh();
    }
    if sample.jump {
        sender.jump();
    }
    sender.sample(Instant::from_micros(sample.micros));
}

#[test]
fn the_golden_files_are_what_the_sender_writes_and_read_as_their_scripts() {
    for (script, mut golden) in [fixture!("motion"), fixture!("narrow"), fixture!("thin")] {
        let (options, samples) = script.split_once('\n').unwrap();
        let Options { run, centimetres, degrees, mtu, refresh, frames, names } =
            serde_json::from_str(options).unwrap();
        let tolerance = Tolerance { centimetres, degrees };
        let options = SenderOptions::new().with_run(run).with_tolerance(tolerance).with_mtu(mtu);
        let mut sender = Box::new(FixedSender::new(options.with_refresh_samples(refresh)));
        names.iter().for_each(|name| _ = sender.add(name).unwrap());
        let (mut truth, mut heard) = (vec![Entry::Withdrawn; names.len()], Vec::new());
        heard.resize(names.len(), Vec::new());

        for line in samples.lines() {
            play(&serde_json::from_str(line).unwrap(), &mut sender, &mut truth);
            for _ in 0..frames {
                let mut wire = golden.split_off(..sender.pending().len()).unwrap();
                assert_eq!(sender.pending(), wire, "{line}");
                sender.drained(wire.len());
                let mut deframer = Deframer::new();
                let Some(frame) = deframer.decode(&mut wire).map(Result::unwrap) else { break };
                if frame.kind == Kind::NAMES {
                    for piece in Names::parse(frame.payload).unwrap().pieces() {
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
                        (read, set) => assert_eq!(read, set),
                    }
                }
            }
        }
        assert!(golden.is_empty());
        assert!(heard.iter().eq(names.iter().map(String::as_bytes)));
    }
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
        sender.sample(ms(1000 + 32 * n));
        sent.extend(messages(&mut sender));
    }
    let page = example_frames(include_str!("../../../docs/beacon-format.md"));
    assert_eq!(page, [0, 1, 5].map(|n| sent[n].clone()));

    let mut receiver = receiver(Beacon::new(), ["head", "hand"]);
    receiver.receive(&page[..2].concat(), ms(0));
    let turned = Pose { location: [150.0, -25.0, 125.0], rotation: [0.0, 0.0, 73.7] };
    assert!(is_within(tolerance, &receiver.pose(1, ms(0)).unwrap().pose(), &turned));
    receiver.receive(&page[2], ms(128));
    assert_eq!(x_of(&receiver, 0, 128), Err(Doubt::Lost));
    assert_eq!(x_of(&receiver, 1, 128), Err(Doubt::Withdrawn));
    receiver.receive(&[&sent[2][..], &page[2]].concat(), ms(128));
    assert_eq!(x_of(&receiver, 0, 220), Ok(100.0));
}
