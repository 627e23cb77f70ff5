//! Tests of what other programs get of a tracker in trouble, on a virtual clock.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io;
use std::ops::Range;
use std::time::{Duration, SystemTime};

use foxglove::Encode;
use foxglove::messages::{FrameTransforms, SceneUpdate};
use prost::Message;
use usot_alloc::pose::*;
use usot_alloc::stream::Pose;
use usot_alloc::time::Instant;

use crate::export::{Live, Topics};
use crate::io::Drain;
use crate::source::{Event, Follower};

/// Times are in milliseconds.
const PERIOD: u64 = 20;
const TROUBLE: Range<u64> = 2000..3000;
const END: u64 = 5000;
const PATIENCE: u64 = Level::PATIENCE.as_millis() as u64;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Trouble {
    Cover,
    Stall,
    Delay,
}

const TROUBLES: [(Trouble, Doubt); 3] = [
    (Trouble::Cover, Doubt::Withdrawn),
    (Trouble::Stall, Doubt::Silent),
    (Trouble::Delay, Doubt::Late),
];

/// Shows `look` the level at each millisecond. The head's X is the time of sampling, and the hand rests.
fn follow(trouble: Option<Trouble>, mut look: impl FnMut(&Level, u64)) {
    let mut tracker = FixedSender::<2>::new(SenderOptions::new().with_run(1));
    let [head, hand] = ["head", "hand"].map(|name| tracker.add(name).unwrap());
    let (mut follower, mut wire) = (Follower::of_bytes(), VecDeque::new());
    for millis in 0..END {
        let (now, trouble) =
            (Instant::from_millis(millis), trouble.filter(|_| TROUBLE.contains(&millis)));
        if millis % PERIOD == 0 && trouble != Some(Trouble::Stall) {
            let pose = Pose { location: [millis as f64, 0.0, 0.0], ..Pose::default() };
            tracker.set(head, &pose).unwrap();
            tracker.set(hand, &Pose::default()).unwrap();
            if trouble == Some(Trouble::Cover) {
                tracker.withdraw(head).unwrap();
            }
            tracker.sample(now);
            // The delay grows while frames keep coming, and at the end of the trouble all come at once.
            let delay = if trouble == Some(Trouble::Delay) { millis - TROUBLE.start } else { 0 };
            let mut bytes = Vec::new();
            crate::transport::drain(&mut tracker, &mut bytes).unwrap();
            wire.push_back(((millis + delay).min(millis.max(TROUBLE.end)), bytes));
        }
        let due = wire.iter().take_while(|(arrival, _)| *arrival <= millis).count();
        let bytes: Vec<u8> = wire.drain(..due).flat_map(|(_, bytes)| bytes).collect();
        follower.receive(&bytes, now).unwrap();
        while !matches!(follower.advance().unwrap(), Some(Event::Idle)) {}
        look(follower.level(), millis);
    }
}

fn next_message(relay: &mut Relay) -> Option<Vec<u8>> {
    let message = relay.pending().to_vec();
    relay.drained(message.len());
    (!message.is_empty()).then_some(message)
}

/// The messages with their times, on a wire that takes one whenever it `has_room`.
fn relay(
    options: RelayOptions,
    trouble: Option<Trouble>,
    has_room: fn(u64) -> bool,
) -> (Vec<(u64, Vec<u8>)>, Vec<RelayNote>) {
    let (mut relay, mut sent, mut notes) = (Relay::new(options, 1).unwrap(), vec![], vec![]);
    follow(trouble, |level, millis| {
        notes.extend(relay.update(level, Instant::from_millis(millis)));
        // A transport may look at a message, and then find that it has no room.
        relay.pending();
        sent.extend(
            has_room(millis).then(|| next_message(&mut relay)).flatten().map(|it| (millis, it)),
        );
    });
    (sent, notes)
}

fn for_head(encoding: Encoding) -> RelayOptions {
    RelayOptions::new(encoding).with_actors(["head"])
}

/// In a pose of either wire. A heartbeat has none.
fn centimetres_ahead(message: &[u8]) -> Option<u64> {
    let ahead = match message.len() {
        29 => u32::from_be_bytes([0, message[14], message[15], message[16]]) as f32 / 640.0,
        48 | 129 => 100.0 * f32::from_le_bytes(message[18..22].try_into().unwrap()),
        _ => return None,
    };
    Some(ahead.round() as u64)
}

#[test]
fn a_wire_gets_each_fresh_pose_once_and_the_user_one_line_for_a_spell() {
    for encoding in [Encoding::Freed, Encoding::Mavlink] {
        for (trouble, doubt) in TROUBLES {
            let (sent, notes) = relay(for_head(encoding), Some(trouble), |_| true);
            let poses = sent.iter().filter_map(|(at, it)| Some((*at, centimetres_ahead(it)?)));
            let poses = Vec::from_iter(poses);
            assert!(poses.iter().all(|(at, sampled)| at - sampled <= PATIENCE), "{trouble:?}");
            assert!(poses.is_sorted_by(|a, b| a.1 < b.1), "{trouble:?}");
            for calm in [1000..2000, 3500..4500] {
                assert_eq!(poses.iter().filter(|(_, sampled)| calm.contains(sampled)).count(), 50);
            }
            assert!(!sent.iter().any(|(at, _)| (2520..TROUBLE.end).contains(at)), "{trouble:?}");
            let head = || "head".to_owned();
            assert_eq!(notes, [RelayNote::Doubted(head(), doubt), RelayNote::Resumed(head())]);
        }
    }
}

#[test]
fn a_pose_that_waits_for_the_wire_is_taken_back_when_it_is_doubted() {
    for (trouble, _) in TROUBLES {
        let (sent, _) = relay(for_head(Encoding::Freed), Some(trouble), |at| at % 900 == 0);
        let ages = sent.iter().map(|(at, it)| (*at, at - centimetres_ahead(it).unwrap()));
        assert_eq!(Vec::from_iter(ages), [(900, 0), (1800, 0), (3600, 0), (4500, 0)]);
    }
}

#[test]
fn cameras_take_turns_on_a_slow_wire_and_one_at_rest_too() {
    let options = RelayOptions::new(Encoding::Freed).with_actors(["hand", "head"]);
    let (sent, _) = relay(options, None, |at| at % 100 == 0);
    let cameras = sent.iter().map(|(_, it)| (it[1], centimetres_ahead(it) == Some(0)));
    let cameras = Vec::from_iter(cameras);
    assert!(cameras.len() > 40 && cameras.windows(2).all(|pair| pair[0] != pair[1]), "{cameras:?}");
    assert!(cameras.iter().all(|&(camera, is_hand)| camera == if is_hand { 1 } else { 2 }));
}

#[test]
fn an_autopilot_gets_the_time_of_sampling_and_a_reset_only_for_a_jump() {
    for (trouble, resets) in [(Trouble::Cover, 1), (Trouble::Stall, 1), (Trouble::Delay, 0)] {
        let (sent, _) = relay(for_head(Encoding::Mavlink), Some(trouble), |_| true);
        let mut start = None;
        for (at, message) in sent {
            let Some(sampled) = centimetres_ahead(&message) else { continue };
            let micros = u64::from_le_bytes(message[10..18].try_into().unwrap());
            let expected = *start.get_or_insert(micros - sampled * 1000) + sampled * 1000;
            assert!(micros.abs_diff(expected) < 2000, "{trouble:?}: {micros} for {sampled}");
            let counter = if message.len() == 129 { message[126] } else { 0 };
            assert_eq!(counter, if at < TROUBLE.end { 0 } else { resets }, "{trouble:?} at {at}");
        }
    }
}

#[test]
fn an_autopilot_is_told_the_time_of_day_on_the_clock_of_the_poses() {
    // System 1, component 1 asks at 5 s. Its zeros at the end are left out.
    const REQUEST: &[u8] =
        b"\xfd\x0d\0\0\0\x01\x01\x6f\0\0\0\0\0\0\0\0\0\0\0\xf2\x05\x2a\x01\xed\x9f";
    let (mut relay, mut answers) = (Relay::new(for_head(Encoding::Mavlink), 1).unwrap(), 0);
    let time_of_day = |millis| 1_800_000_000_000 + millis + if millis < 3000 { 0 } else { 60_000 };
    follow(None, |level, millis| {
        let now = Instant::from_millis(millis);
        relay.update(level, now);
        relay.keep_time_of_day(now, Duration::from_millis(time_of_day(millis)));
        let (head, tail) = REQUEST.split_at(millis as usize / 100 % REQUEST.len());
        match millis % 100 {
            5 => relay.hear(&[b"\xFD noise", head].concat(), now, drop),
            6 => relay.hear(tail, now, drop),
            7 => relay.hear(&[&REQUEST[..20], &[0xAA], &REQUEST[21..]].concat(), now, drop),
            _ => {}
        }
        while let Some(message) = next_message(&mut relay) {
            let time = u64::from_le_bytes(message[10..18].try_into().unwrap());
            if let Some(sampled) = centimetres_ahead(&message) {
                assert!(time.abs_diff(time_of_day(sampled) * 1000) < 2000, "at {millis}");
            } else if message[7] == 111 {
                assert_eq!((millis % 100, time), (6, time_of_day(millis) * 1_000_000));
                assert_eq!(
                    message[18..28],
                    [&5_000_000_000_u64.to_le_bytes()[..], &[1, 1]].concat()
                );
                answers += u32::from(millis > 1000);
            }
        }
    });
    assert_eq!(answers, 40);
}

#[test]
fn a_new_connection_is_not_sent_the_last_sample_again() {
    let (mut relay, mut sampled) = (Relay::new(for_head(Encoding::Mavlink), 1).unwrap(), vec![]);
    follow(None, |level, millis| {
        if millis % 7 == 0 {
            relay.reconnect();
        }
        relay.update(level, Instant::from_millis(millis));
        let messages = std::iter::from_fn(|| next_message(&mut relay));
        sampled.extend(messages.filter_map(|it| centimetres_ahead(&it)));
    });
    assert!(sampled.len() > 200 && sampled.is_sorted_by(|a, b| a < b));
}

#[derive(Default)]
struct Viewer {
    topics: Vec<String>,
    boxes: Vec<String>,
    head_metres: f64,
    messages: usize,
}

impl Topics for &RefCell<Viewer> {
    fn add<M: Encode>(&mut self, topic: &str) -> io::Result<u16> {
        self.borrow_mut().topics.push(topic.into());
        Ok(self.borrow().topics.len() as u16 - 1)
    }

    fn publish(&mut self, channel: u16, message: &[u8], _: SystemTime) -> io::Result<()> {
        let viewer = &mut *self.borrow_mut();
        viewer.messages += 1;
        match viewer.topics[usize::from(channel)].as_str() {
            "/scene" => {
                let entities = SceneUpdate::decode(message)?.entities;
                viewer.boxes = entities.into_iter().map(|it| it.id).collect();
            }
            "/tf" => {
                let mut all = FrameTransforms::decode(message)?.transforms.into_iter();
                let head = all.find(|it| it.child_frame_id == "head").and_then(|it| it.translation);
                viewer.head_metres = head.map_or(viewer.head_metres, |it| it.x);
            }
            _ => {}
        }
        Ok(())
    }
}

#[test]
fn a_viewer_draws_only_fresh_poses_and_has_all_soon_after_it_joins() {
    for (trouble, doubt) in TROUBLES {
        let (viewer, mut hidden) = (RefCell::<Viewer>::default(), Vec::new());
        let mut live =
            Live::new(&viewer, &RelayOptions::default(), SystemTime::UNIX_EPOCH).unwrap();
        follow(Some(trouble), |level, millis| {
            let (now, elapsed) = (Instant::from_millis(millis), Duration::from_millis(millis));
            let sampled = elapsed.saturating_sub(level.age(now));
            hidden.extend(live.draw(level, now, [sampled, elapsed]).unwrap());
            let viewer = &mut *viewer.borrow_mut();
            let age = millis as f64 - (100.0 * viewer.head_metres).round();
            assert!(!viewer.boxes.contains(&"head".into()) || age <= PATIENCE as f64);
            match millis {
                1000 => viewer.boxes.clear(),
                1600 | 3600 => assert_eq!(viewer.boxes, ["head", "hand"]),
                2520 => viewer.messages = 0,
                2999 if trouble == Trouble::Cover => assert_eq!(viewer.boxes, ["hand"]),
                2999 => assert_eq!((viewer.boxes.len(), viewer.messages), (0, 0)),
                _ => {}
            }
        });
        hidden.retain(|(name, _)| name == "head");
        assert_eq!(hidden, [("head".into(), doubt)]);
    }
}
