//! What a key lets through, and what it does not.

use std::time::Duration;

use arbitrary::Unstructured;
use usot_codec::frame::{Cause, Deframer, End, Framer, Kind, MAX_PAYLOAD_LEN};
use usot_codec::io::Drain;
use usot_codec::pose::*;
use usot_codec::stream::ActorIndex;
use usot_testing::example_frames;
use usot_testing::hostile::stranger::any_stranger;
use usot_testing::promise::sources::messages;

use crate::build::{at, ms};

pub(crate) const KEY: Key = Key::new([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
const OTHER_KEY: Key = Key::new([7; 16]);

type Device = FixedReceiver<Beacon<Keyed>, 1>;

fn sender(key: &Key) -> FixedSender<1, Keyed> {
    let mut sender = FixedSender::keyed(SenderOptions::new().with_run(1));
    sender.set_key(key);
    sender.add("head").unwrap();
    sender
}

fn device(seed: u32) -> Device {
    let mut device = FixedReceiver::new(Beacon::keyed());
    device.choose(["head"], Duration::from_millis(250)).unwrap();
    device.set_key(&KEY, seed);
    device
}

/// Joins them for some milliseconds, and gives what the sender sent at each tick.
fn join<K: usot_codec::frame::Seal>(
    sender: &mut FixedSender<1, K>,
    device: &mut Device,
    millis: std::ops::Range<u64>,
    has_way_back: bool,
) -> Vec<Vec<u8>> {
    let tick = |now| {
        if has_way_back {
            sender.receive(&messages(&mut *device).concat(), ms(now));
        }
        sender.set(ActorIndex(0), &at(now as f64 % 1000.0)).unwrap();
        sender.sample(ms(now));
        let sent = messages(&mut *sender).concat();
        device.receive(&sent, ms(now));
        sent
    };
    millis.step_by(10).map(tick).collect()
}

#[test]
fn the_right_key_gives_proved_poses_through_the_wrapping_of_the_time() {
    let (mut sender, mut device, lap) = (sender(&KEY), device(1), (1 << 30) / 1000);
    join(&mut sender, &mut device, lap - 1000..lap - 900, true);
    let jumps = device.pose(0, ms(lap - 900)).unwrap().jumps();
    for now in (lap - 900..lap + 1000).step_by(10) {
        join(&mut sender, &mut device, now..now + 1, true);
        let reading = device.pose(0, ms(now)).unwrap();
        assert!(reading.is_proved() && reading.jumps() == jumps);
        assert_eq!(reading.location()[0], (now % 1000) as f64);
    }
}

#[test]
fn both_ends_tell_a_wrong_key_from_silence() {
    let (mut stranger, mut device) = (sender(&OTHER_KEY), device(1));
    assert_eq!(device.pose(0, ms(0)).err(), Some(Doubt::Silent));
    let sent = join(&mut stranger, &mut device, 0..2000, true);
    assert_eq!(device.pose(0, ms(2000)).err(), Some(Doubt::WrongKey));
    assert_eq!((device.stats().messages, device.stats().faults), (0, 1));
    assert!(stranger.wrong_keys() >= 3);
    let mut frames = Deframer::sealed(Keyed::new(&OTHER_KEY, End::Receiver));
    let mut rest = &sent.concat()[..];
    while let Some(frame) = frames.decode(&mut rest) {
        assert_ne!(frame.unwrap().kind, Kind::ANSWER);
    }
    device.receive(&[], ms(4000));
    assert_eq!(device.pose(0, ms(4000)).err(), Some(Doubt::Silent));

    let mut unkeyed = FixedSender::<1>::new(SenderOptions::new().with_run(2));
    unkeyed.add("head").unwrap();
    join(&mut unkeyed, &mut device, 4000..6000, true);
    assert_eq!(device.pose(0, ms(6000)).err(), Some(Doubt::WrongKey));
}

#[test]
fn a_capture_steers_a_later_boot_only_on_a_wire_that_is_declared_one_way() {
    let capture = join(&mut sender(&KEY), &mut device(1), 0..2000, true);
    for (timing, has_pose) in [(Timing::new(), false), (Timing::new().one_way(), true)] {
        let mut device = device(2);
        device.set_timing(timing);
        for (frames, now) in capture.iter().zip((0..).step_by(10)) {
            messages(&mut device);
            device.receive(frames, ms(now));
        }
        let answer = device.pose(0, ms(2000)).map(|reading| reading.is_proved());
        assert_eq!(answer, if has_pose { Ok(false) } else { Err(Doubt::Unanswered) });
    }
}

#[test]
fn with_no_way_back_a_key_gives_no_pose_until_the_wire_is_declared_one_way() {
    let (mut sender, mut device) = (sender(&KEY), device(1));
    join(&mut sender, &mut device, 0..3000, false);
    assert_eq!(device.pose(0, ms(3000)).err(), Some(Doubt::Unanswered));
    device.set_timing(Timing::new().one_way());
    join(&mut sender, &mut device, 3000..4000, false);
    assert!(device.pose(0, ms(4000)).is_ok());
}

#[test]
fn an_end_that_has_not_been_given_its_key_does_nothing() {
    let mut keyless = FixedSender::<1, _>::keyed(SenderOptions::new().with_run(1));
    assert_eq!(keyless.add("head"), Err(SenderError::NoKey));

    let mut device = FixedReceiver::new(Beacon::keyed());
    device.choose(["head"], Duration::from_millis(250)).unwrap();
    device.set_timing(Timing::new().one_way());
    join(&mut sender(&Key::new([0; 16])), &mut device, 0..1000, false);
    assert!(device.pose(0, ms(1000)).is_err() && device.pending().is_empty());
}

#[test]
fn a_frame_of_any_kind_passes_only_to_the_other_end_and_only_with_the_key() {
    let payload = [0; MAX_PAYLOAD_LEN - 4];
    for (end, other) in [(End::Sender, End::Receiver), (End::Receiver, End::Sender)] {
        for kind in [Kind::MOTION, Kind::SCENE, Kind::REFRESH, Kind::USER[7]] {
            let mut framer = Framer::sealed(Keyed::new(&KEY, end));
            assert!(framer.push(kind, &[0; MAX_PAYLOAD_LEN - 3]).is_err());
            framer.push(kind, &payload).unwrap();
            let wire = framer.pending();
            let read = |seal: Option<Keyed>| {
                let mut deframer = Deframer::sealed(seal);
                let found = deframer.decode(&mut &wire[..]).unwrap();
                found.map(|it| (it.kind, it.payload.len())).map_err(|fault| fault.cause)
            };
            assert_eq!(read(Some(Keyed::new(&KEY, other))), Ok((kind, payload.len())));
            assert_eq!(read(Some(Keyed::new(&KEY, end))), Err(Cause::Version(end as u8)));
            assert_eq!(read(Some(Keyed::new(&OTHER_KEY, other))), Err(Cause::Key));
            assert_eq!(read(None), Err(Cause::Checksum));
        }
    }
}

#[test]
fn no_debug_output_has_the_key() {
    let key = Key::new([0xAB; 16]);
    let mut device = device(1);
    device.set_key(&key, 1);
    let seal = Keyed::new(&key, End::Sender);
    let (framer, deframer) = (Framer::sealed(seal), Deframer::sealed(seal));
    let all = (key, seal, sender(&key), device, framer, deframer);
    assert!(!format!("{all:?}").contains("171") && !format!("{all:#04x?}").contains("0xab"));
}

#[test]
fn the_example_on_the_page_is_what_is_sent() {
    let page = example_frames(include_str!("../../../docs/beacon-format.md"));
    let mut sender = FixedSender::<1, _>::keyed(SenderOptions::new().with_run(0x1234_5678));
    sender.set_key(&KEY);
    sender.add("head").unwrap();
    sender.receive(&[], ms(1_200_000));
    sender.sample(ms(1_200_000));
    assert_eq!(sender.pending(), page[6]);
}

#[test]
fn no_stranger_causes_a_wrong_or_an_old_pose() {
    for seed in 0..150 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let recipe: Vec<_> = std::iter::repeat_with(|| rng.u8(..)).take(400).collect();
        any_stranger(Unstructured::new(&recipe)).unwrap();
    }
}
