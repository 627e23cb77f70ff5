//! A pose in a device's own terms: its axes, metres, and which samples are new.

use std::time::Duration;

use fastrand::Rng;
use usot_codec::pose::*;
use usot_codec::stream::{ActorIndex, Pose};
use usot_testing::promise::sources::messages;

use crate::build::*;

type Vector = [f32; 3];

const FORWARD: Vector = [1.0, 0.0, 0.0];
const RIGHT: Vector = [0.0, 1.0, 0.0];
const UP: Vector = [0.0, 0.0, 1.0];
const BACK: Vector = [-1.0, 0.0, 0.0];
const LEFT: Vector = [0.0, -1.0, 0.0];
const DOWN: Vector = [0.0, 0.0, -1.0];

/// Where the X, Y and Z of each point, in Unreal's.
const ALL_AXES: [(Axes, [Vector; 3]); 4] = [
    (Axes::Unreal, [FORWARD, RIGHT, UP]),
    (Axes::RightHandedZUp, [FORWARD, LEFT, UP]),
    (Axes::RightHandedYUp, [RIGHT, UP, BACK]),
    (Axes::ForwardRightDown, [FORWARD, RIGHT, DOWN]),
];

fn along(directions: [Vector; 3], vector: Vector) -> Vector {
    directions.map(|direction| (0..3).map(|n| direction[n] * vector[n]).sum())
}

fn cross(a: Vector, b: Vector) -> Vector {
    [(1, 2), (2, 0), (0, 1)].map(|(m, n)| a[m] * b[n] - a[n] * b[m])
}

fn turned([x, y, z, w]: [f32; 4], vector: Vector) -> Vector {
    let once = cross([x, y, z], vector);
    let twice = cross([x, y, z], once);
    [0, 1, 2].map(|n| vector[n] + 2.0 * (w * once[n] + twice[n]))
}

#[track_caller]
fn assert_near(got: Vector, expected: Vector, margin: f32) {
    assert!((0..3).all(|n| (got[n] - expected[n]).abs() <= margin), "{got:?} is not {expected:?}");
}

/// Has had a sample every 32 ms, up to `LAST`.
fn following(set: impl Fn(&mut FixedSender<1>, f32)) -> SmoothReceiver<Beacon, 1> {
    let (mut sender, mut receiver) =
        (FixedSender::new(OPTIONS), SmoothReceiver::new(Beacon::new()));
    sender.add("head").unwrap();
    receiver.choose(["head"], PATIENCE).unwrap();
    receiver.set_smoothing(Smoothing::new().with_delay(Duration::from_millis(48)));
    for millis in (0..=LAST).step_by(32) {
        set(&mut sender, millis as f32 / 1000.0);
        sender.sample(ms(millis));
        receiver.receive(&messages(&mut sender).concat(), ms(millis));
    }
    receiver
}

const LAST: u64 = 384;

#[test]
fn a_pose_is_the_same_in_all_axes_and_comes_back_as_it_was_sent() {
    let mut rng = Rng::with_seed(1);
    for (sent_in, _) in ALL_AXES.into_iter().cycle().take(200) {
        let metres = [(); 3].map(|()| rng.f32() * 100.0 - 50.0);
        let parts = [(); 4].map(|()| rng.f32() - 0.5);
        let quaternion = parts.map(|it| it / parts.iter().map(|it| it * it).sum::<f32>().sqrt());
        let receiver = following(|sender, _| {
            sender.set_tracked(ActorIndex(0), sent_in, metres, quaternion).unwrap();
        });
        let seen = receiver.pose(0, ms(LAST)).unwrap();
        assert_near(seen.metres(sent_in), metres, 1e-4);
        let unreal = seen.location().map(|centimetres| (centimetres / 100.0) as f32);
        for arm in [FORWARD, RIGHT, UP] {
            assert_near(turned(seen.quaternion_in(sent_in), arm), turned(quaternion, arm), 2e-4);
            for (axes, directions) in ALL_AXES {
                assert_near(seen.metres(axes), along(directions, unreal), 4e-6);
                let got = turned(seen.quaternion_in(axes), along(directions, arm));
                assert_near(got, along(directions, turned(seen.quaternion(), arm)), 1e-6);
            }
        }
    }
}

#[test]
fn an_autopilot_sees_a_climb_to_the_right_with_the_nose_up() {
    let pose = Pose { location: [100.0, 200.0, 300.0], rotation: [0.0, 30.0, 90.0] };
    let receiver = following(|sender, _| sender.set(ActorIndex(0), &pose).unwrap());
    let seen = receiver.pose(0, ms(LAST)).unwrap();
    assert_eq!(seen.metres(Axes::ForwardRightDown), [1.0, 2.0, -3.0]);
    let nose = turned(seen.quaternion_in(Axes::ForwardRightDown), [1.0, 0.0, 0.0]);
    assert_near(nose, [0.0, 0.75f32.sqrt(), -0.5], 2e-4);
}

#[test]
fn a_velocity_is_that_of_the_motion_in_the_axes_that_it_was_sent_in() {
    let (speed, axle, rate) = ([1.0, -2.0, 0.5], [2.0 / 7.0, 3.0 / 7.0, -6.0 / 7.0], 1.5);
    for (axes, directions) in ALL_AXES {
        let receiver = following(|sender, seconds| {
            let (sine, cosine) = (rate * seconds / 2.0).sin_cos();
            let ([x, y, z], metres) = (axle.map(|it| it * sine), speed.map(|it| it * seconds));
            sender.set_tracked(ActorIndex(0), axes, metres, [x, y, z, cosine]).unwrap();
        });
        let velocity = receiver.velocity(0, ms(LAST)).unwrap();
        assert_near(velocity.metres_a_second(axes), speed, 0.01);
        assert_near(along(directions, velocity.linear), speed.map(|it| it * 100.0), 1.0);
        assert_near(velocity.radians_a_second(axes), axle.map(|it| it * rate), 0.02);
    }
}

#[test]
fn each_sample_is_new_exactly_once_though_its_time_wavers() {
    let (mut sender, mut receiver) =
        (FixedSender::<1>::new(OPTIONS), receiver(Beacon::new(), ["head"]));
    sender.add("head").unwrap();
    let (mut rng, mut readings) = (Rng::with_seed(1), Vec::new());
    for sampled in (0..200).map(|n| 32 * n) {
        // It moves for a second, and rests for a second.
        sender.set(ActorIndex(0), &at((sampled % 2000).min(1000) as f64)).unwrap();
        sender.sample(ms(5000 + sampled));
        let (frames, arrival) = (messages(&mut sender).concat(), sampled + rng.u64(..10));
        for now in arrival..sampled + 32 {
            // Each frame comes again and again.
            receiver.receive(&frames, ms(now));
            readings.extend(receiver.pose(0, ms(now)).map(|it| (sampled as i64, it)));
        }
    }
    let (mut fused, mut has_wavered) = (0, false);
    for ((before, earlier), (sampled, later)) in readings.iter().zip(&readings[1..]) {
        assert_eq!(later.is_new_since(earlier), sampled != before);
        assert_eq!(later.sender_micros() - earlier.sender_micros(), 1000 * (sampled - before));
        fused += usize::from(later.is_new_since(earlier));
        has_wavered |= sampled == before && later.time() != earlier.time();
    }
    assert!(fused > 180 && has_wavered, "{fused}, {has_wavered}");
}

#[test]
fn a_sample_of_another_run_is_new_even_at_the_same_time() {
    let mut receiver = receiver(Beacon::new(), ["head"]);
    let [first, second] = [1, 2].map(|run| {
        let (mut sender, boot) = (FixedSender::<1>::new(OPTIONS.with_run(run)), 2000 * run as u64);
        sender.add("head").unwrap();
        for millis in (0..=960).step_by(32) {
            sender.set(ActorIndex(0), &at(1.0)).unwrap();
            sender.sample(ms(millis));
            receiver.receive(&messages(&mut sender).concat(), ms(boot + millis));
        }
        receiver.pose(0, ms(boot + 960)).unwrap()
    });
    assert!(second.is_new_since(&first) && !second.is_new_since(&second));
}
