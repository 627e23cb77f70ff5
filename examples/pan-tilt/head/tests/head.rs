//! The head behind a real `Sender`, on a virtual clock.

use usot_codec::io::Drain;
use usot_codec::link::{Deframer, Kind};
use usot_codec::pose::{Doubt, FixedSender, SenderOptions};
use usot_codec::stream::{ActorIndex, Pose};
use usot_codec::time::Instant;
use usot_head::{Head, PERIOD, RANGE_DEGREES, STEP_DEGREES};

const MOUNT: [f64; 3] = [100.0, 200.0, 150.0];
const ACTOR: ActorIndex = ActorIndex(1);

struct Rig {
    sender: FixedSender<2>,
    head: Head,
    millis: u64,
    is_plugged_in: bool,
    has_way_back: bool,
    /// How often the head has asked for a refresh.
    requests: usize,
}

impl Rig {
    fn new(followed: &str) -> Self {
        let mut sender = FixedSender::new(SenderOptions::new().with_run(7));
        sender.receive(&[], Instant::ZERO);
        assert_eq!(["Extra", "Star"].map(|name| sender.add(name).unwrap())[1], ACTOR);
        Self {
            sender,
            head: Head::new(followed, MOUNT, 5).unwrap(),
            millis: 0,
            is_plugged_in: true,
            has_way_back: true,
            requests: 0,
        }
    }

    /// Samples at 30 Hz where `path` is from the mount, and gives what each step of the head did.
    fn run(
        &mut self,
        millis: u64,
        path: impl Fn(u64) -> Option<[f64; 3]>,
    ) -> Vec<(Result<(), Doubt>, [f32; 2])> {
        let mut steps = Vec::new();
        for millis in self.millis..self.millis + millis {
            let now = Instant::from_millis(millis);
            if millis % 33 == 0 {
                self.sample(path(millis), now);
            }
            if millis % PERIOD.as_millis() as u64 == 0 {
                let before = self.head.degrees();
                steps.push((self.head.step(now), self.head.degrees()));
                assert!(distance(before, self.head.degrees()) <= STEP_DEGREES + 1e-4);
            }
        }
        self.millis += millis;
        steps
    }

    fn sample(&mut self, offset: Option<[f64; 3]>, now: Instant) {
        match offset.map(|offset| [0, 1, 2].map(|axis| MOUNT[axis] + offset[axis])) {
            Some(location) => self.sender.set(ACTOR, &Pose { location, ..Pose::default() }),
            None => self.sender.withdraw(ACTOR),
        }
        .unwrap();
        self.sender.sample(now);
        self.pass_on(now);

        let mut back = [0; 64];
        self.head.requests().drain_to(&mut &mut back[..]).unwrap();
        let (mut deframer, mut bytes) = (Deframer::new(), &back[..]);
        while let Some(frame) = deframer.decode(&mut bytes) {
            self.requests += usize::from(frame.unwrap().kind == Kind::REFRESH);
        }
        let is_heard = self.is_plugged_in && self.has_way_back;
        self.sender.receive(if is_heard { &back } else { &[] }, now);
        self.pass_on(now);
    }

    fn pass_on(&mut self, now: Instant) {
        while let frame @ [_, ..] = self.sender.pending() {
            let len = frame.len();
            if self.is_plugged_in {
                self.head.receive(frame, now);
            }
            self.sender.drained(len);
        }
    }
}

fn distance(a: [f32; 2], b: [f32; 2]) -> f32 {
    (a[0] - b[0]).abs().max((a[1] - b[1]).abs())
}

/// Goes round the mount at 10° a second.
fn circling(millis: u64) -> Option<[f64; 3]> {
    let (sine, cosine) = (millis as f64 / 100.0).to_radians().sin_cos();
    Some([500.0 * cosine, 500.0 * sine, 0.0])
}

#[test]
fn it_points_at_the_actor() {
    let mut rig = Rig::new("Star");
    assert_eq!(rig.head.pulse_micros(), [1500, 1500]);
    rig.run(1000, |_| Some([300.0, 300.0, -300.0 * 2f64.sqrt()]));
    assert!(distance(rig.head.degrees(), [45.0, -45.0]) < 0.01);
    assert_eq!(rig.head.pulse_micros(), [2000, 1000]);
}

#[test]
fn it_turns_steadily_between_samples() {
    let steps = Rig::new("Star").run(2000, circling);
    for pair in steps[10..].windows(2) {
        assert!((pair[1].1[0] - pair[0].1[0] - 0.2).abs() < 0.01, "{pair:?}");
    }
}

#[test]
fn it_stays_within_its_range() {
    let mut rig = Rig::new("Star");
    rig.run(1000, |_| Some([-1.0, -1.0, 900.0]));
    assert_eq!(rig.head.degrees(), [-RANGE_DEGREES, RANGE_DEGREES]);
}

#[test]
fn it_stops_half_way_when_the_actor_is_lost() {
    let mut rig = Rig::new("Star");
    rig.run(198, |_| Some([1.0, 500.0, 0.0]));
    let stopped = rig.head.degrees();
    assert!((20.0..40.0).contains(&stopped[0]), "{stopped:?}");
    assert!(rig.run(1000, |_| None).iter().all(|&step| step == (Err(Doubt::Withdrawn), stopped)));
}

#[test]
fn it_stops_while_the_cable_is_out_and_then_catches_up() {
    let mut rig = Rig::new("Star");
    rig.run(1000, circling);
    rig.is_plugged_in = false;
    rig.run(260, circling);
    let stopped = rig.head.degrees();
    assert!(rig.run(3000, circling).iter().all(|&step| step == (Err(Doubt::Silent), stopped)));
    rig.is_plugged_in = true;
    rig.run(760, circling);
    assert!(distance(rig.head.degrees(), [49.3, 0.0]) < 0.1, "{:?}", rig.head);
}

#[test]
fn it_never_moves_while_its_pings_are_lost() {
    let mut rig = Rig::new("Star");
    rig.has_way_back = false;
    assert!(rig.run(2000, circling).iter().all(|&step| step == (Err(Doubt::Unanswered), [0.0; 2])));
    rig.has_way_back = true;
    assert_eq!(rig.run(1000, circling).last().unwrap().0, Ok(()));
}

#[test]
fn it_never_moves_for_another_name_and_asks_for_a_refresh() {
    let mut rig = Rig::new("star");
    assert!(rig.run(1000, circling).iter().all(|&step| step == (Err(Doubt::Unnamed), [0.0; 2])));
    assert!(rig.requests > 0);
}
