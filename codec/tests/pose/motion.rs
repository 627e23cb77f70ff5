//! Interpolation, prediction, velocity and jumps.

use std::time::Duration;

use fastrand::Rng;
use usot_codec::pose::*;
use usot_codec::stream::{Packets, Pose, Tolerance};
use usot_codec::time::Instant;
use usot_testing::promise::is_within;
use usot_testing::promise::sources::messages;

use crate::build::*;

const fn millis(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

const BEHIND: Smoothing = Smoothing::new().with_delay(millis(60));
const AHEAD: Smoothing = Smoothing::new().with_prediction(millis(50));

fn smooth<W: Wire>(wire: W, smoothing: Smoothing) -> SmoothReceiver<W, 1> {
    let mut receiver = SmoothReceiver::new(wire);
    receiver.choose([Target::StableIndex(0)], millis(250)).unwrap();
    receiver.set_smoothing(smoothing);
    receiver
}

/// A time after the warm-up.
const fn ms(millis: u64) -> Instant {
    Instant::from_millis(240 + millis)
}

/// Has had one packet every 40 ms from 0, after a warm-up. `None` is a packet without the actor.
fn after(smoothing: Smoothing, poses: &[Option<Pose>]) -> SmoothReceiver<Usot, 1> {
    let mut receiver = smooth(Usot::new(), smoothing);
    for (n, pose) in (0..).zip([None; 6].iter().chain(poses)) {
        receiver.receive(
            &packet(&header(n, 40 * n), pose.map(|pose| (0, pose)).as_slice()),
            Instant::from_millis(40 * n),
        );
    }
    receiver
}

fn near(a: f64, b: f64) -> bool {
    (a - b).abs() < 0.002
}

#[test]
fn a_delayed_pose_lies_between_its_samples_even_1000_km_out() {
    for origin in [0.0, -1e8] {
        let receiver = after(BEHIND, &[0.0, 4.0, 12.0].map(|x| Some(at(origin + x))));
        let seen = receiver.smooth_pose(0, ms(90)).unwrap();
        assert!(near(seen.location()[0], origin + 3.0), "{seen:?}");
        assert_eq!(
            (seen.basis(), seen.time(), seen.age()),
            (Basis::Interpolated, ms(30), millis(60))
        );
        assert_eq!(seen.micrometres()[0], ((origin + 3.0) * 1e4) as i64);
        assert_eq!(receiver.velocity(0, ms(110)).unwrap().linear, [200.0, 0.0, 0.0]);
        assert_eq!(receiver.smooth_pose(0, ms(200)).unwrap().basis(), Basis::Sampled);
    }
}

#[test]
fn a_prediction_says_so_and_goes_only_as_far_as_allowed() {
    let receiver = after(AHEAD, &[Some(at(0.0)), Some(at(4.0))]);
    for (now, x, time) in [(60, 6.0, 60), (90, 9.0, 90), (200, 9.0, 90)] {
        let seen = receiver.smooth_pose(0, ms(now)).unwrap();
        assert!(near(seen.location()[0], x), "{seen:?}");
        assert_eq!(
            (seen.basis(), seen.time(), seen.age()),
            (Basis::Predicted, ms(time), millis(now - 40))
        );
    }
    assert_eq!(receiver.smooth_pose(0, ms(300)).err(), Some(Doubt::Silent));
}

#[test]
fn an_actor_at_rest_has_no_velocity_and_does_not_slide() {
    let poses = [Some(at(0.0)), Some(at(4.0)), None, None, None, Some(at(8.0))];
    let resting = after(AHEAD, &poses[..3]);
    assert_eq!(resting.smooth_pose(0, ms(110)).unwrap().location()[0], 4.0);
    assert_eq!(resting.velocity(0, ms(110)), Ok(Velocity::default()));

    let moved = after(BEHIND, &poses);
    assert_eq!(moved.smooth_pose(0, ms(215)).unwrap().location()[0], 4.0);
    assert_eq!(moved.velocity(0, ms(215)), Ok(Velocity::default()));
    assert!(near(moved.smooth_pose(0, ms(240)).unwrap().location()[0], 6.0));
}

#[test]
fn a_turn_takes_the_short_way() {
    let turned = |rotation| Pose { rotation, ..Pose::default() };
    for (from, to, middle, rate) in [
        ([0.0, 0.0, 170.0], [0.0, 0.0, -170.0], [0.0, 0.0, 180.0], [0.0, 0.0, 500.0]),
        ([0.0, 80.0, 0.0], [180.0, 80.0, 180.0], [0.0, 90.0, 0.0], [0.0, -500.0, 0.0]),
        ([-175.0, 0.0, 0.0], [165.0, 0.0, 0.0], [175.0, 0.0, 0.0], [500.0, 0.0, 0.0]),
    ] {
        let receiver = after(BEHIND, &[Some(turned(from)), Some(turned(to))]);
        let seen = receiver.smooth_pose(0, ms(80)).unwrap();
        assert!(is_within(Tolerance::EDITOR, &seen.pose(), &turned(middle)), "{seen:?}");
        let angular = receiver.velocity(0, ms(80)).unwrap().angular;
        assert!(angular.iter().zip(rate).all(|(a, b)| (a - b).abs() < 0.1), "{angular:?}");
    }
}

#[test]
fn a_reading_has_the_quaternion_of_unreal() {
    let pose = Pose { rotation: [10.0, 20.0, 30.0], ..Pose::default() };
    let quaternion = after(BEHIND, &[Some(pose)]).pose(0, ms(0)).unwrap().quaternion();
    // By the formula of `FRotator::Quaternion`.
    let [(sr, cr), (sp, cp), (sy, cy)] = pose.rotation.map(|it| (it / 2.0).to_radians().sin_cos());
    let expected = [
        cr * sp * sy - sr * cp * cy,
        -cr * sp * cy - sr * cp * sy,
        cr * cp * sy - sr * sp * cy,
        cr * cp * cy + sr * sp * sy,
    ];
    assert!(quaternion.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6), "{quaternion:?}");
}

#[test]
fn a_jump_is_flagged_and_never_smoothed() {
    let poses = [0.0, 4.0, 500.0, 504.0].map(|x| Some(at(x)));
    let receiver = after(BEHIND.with_top_speed(101), &poses[..3]);
    let [before, after_it] = [130, 141].map(|now| receiver.smooth_pose(0, ms(now)).unwrap());
    assert_eq!((before.location()[0], after_it.location()[0]), (4.0, 500.0));
    assert_eq!((before.jumps(), after_it.jumps()), (0, 1));
    assert_eq!(
        after(AHEAD.with_top_speed(101), &poses[..3]).smooth_pose(0, ms(100)).unwrap().location()
            [0],
        500.0
    );
    assert_eq!(after(BEHIND.with_top_speed(99), &poses).pose(0, ms(120)).unwrap().jumps(), 3);

    let (mut sender, mut receiver) =
        (FixedSender::<1>::new(OPTIONS), smooth(Beacon::new(), BEHIND));
    let actor = sender.add("").unwrap();
    for n in 0..8 {
        let now = Instant::from_millis(40 * n);
        sender.set(actor, &at(if n < 7 { 0.0 } else { 4.0 })).unwrap();
        sender.sample(now);
        receiver.receive(&messages(&mut sender).concat(), now);
        sender.jump();
    }
    let [before, after_it] = [80, 101].map(|now| receiver.smooth_pose(0, ms(now)).unwrap());
    assert_eq!((before.location()[0], after_it.location()[0]), (0.0, 4.0));
    assert_ne!(before.jumps(), after_it.jumps());
}

#[test]
fn the_delay_is_kept_at_a_thousand_samples_a_second() {
    for (smoothing, lag) in [(BEHIND, 60), (AHEAD, 0)] {
        let (mut sender, mut receiver) =
            (FixedSender::<1>::new(OPTIONS), smooth(Beacon::new(), smoothing));
        let actor = sender.add("").unwrap();
        for n in 0..500 {
            sender.set(actor, &at(n as f64)).unwrap();
            sender.sample(ms(n));
            receiver.receive(&messages(&mut sender).concat(), ms(n));
            if n > 200 {
                let x = receiver.smooth_pose(0, ms(n + 20)).unwrap().location()[0];
                assert!((x - (n + 20 - lag) as f64).abs() < 0.5, "{x} at {n}");
            }
        }
    }
}

/// The root mean square of the error in position, at the constant alignment that suits it best.
fn error_on(truth: &[Vec<Pose>], smoothing: Smoothing, lag_micros: f64, drift: f64) -> f64 {
    const STEP: f64 = 1e6 / 60.0;
    let mut rng = Rng::with_seed(1);
    let joints = truth[0].len();
    let mut receiver = Box::new(SmoothReceiver::<_, 31>::new(Usot::new()));
    receiver.choose((0..joints as u16).map(Target::Index), millis(250)).unwrap();
    receiver.set_smoothing(smoothing);
    if drift != 0.0 {
        receiver.set_timing(Timing::new().with_drift_ppm(10_000));
    }
    let on_device = |time: f64| Instant::from_micros((time * (1.0 + drift)) as u64);

    let mut answers = Vec::new();
    for (n, poses) in truth.iter().step_by(2).enumerate() {
        let (sent, mut header) = (n as f64 * 2.0 * STEP, header(n as u64, 0));
        header.clocks.monotonic_ms = sent / 1000.0;
        let mut arrival = (rng.f64() >= 0.05).then(|| sent + rng.f64() * 16_000.0);
        for now in
            (0..8).map(|ask| sent + f64::from(ask) * STEP / 4.0).chain([sent + 2.0 * STEP - 1.0])
        {
            if let Some(arrival) = arrival.take_if(|arrival| *arrival <= now) {
                receiver.receive(
                    &packet(&header, &(0..).zip(poses.iter().copied()).collect::<Vec<_>>()),
                    on_device(arrival),
                );
            }
            for joint in (0..joints).filter(|_| n > 30) {
                answers.push((
                    now,
                    joint,
                    receiver.smooth_pose(joint, on_device(now)).unwrap().location(),
                ));
            }
        }
    }
    let error_at = |shift: f64| {
        let squares = answers.iter().map(|&(now, joint, location)| {
            let step = ((now - lag_micros - shift) / STEP).min(truth.len() as f64 - 1.001);
            let (a, b) =
                (truth[step as usize][joint].location, truth[step as usize + 1][joint].location);
            (0..3).map(|n| (a[n] + (b[n] - a[n]) * step.fract() - location[n]).powi(2)).sum::<f64>()
        });
        (squares.sum::<f64>() / answers.len() as f64).sqrt()
    };
    let shifts = if lag_micros > 0.0 { 0..8 } else { 0..1 };
    shifts.map(|shift| error_at(f64::from(shift) * 1000.0)).fold(f64::MAX, f64::min)
}

#[test]
#[ignore = "needs USOT_UPSTREAM_DATA"]
fn conformance_the_skeleton_is_followed_closely_through_loss_jitter_and_drift() {
    let mut poses = vec![Pose::default(); 31];
    let truth: Vec<_> = Packets::new(&crate::upstream("motion/skeleton.usot"))
        .map(|packet| {
            packet
                .unwrap()
                .records()
                .iter()
                .for_each(|it| poses[usize::from(it.index())] = it.pose());
            poses.clone()
        })
        .collect();
    for drift in [-0.01, 0.0, 0.01] {
        let behind = error_on(&truth, BEHIND.with_prediction(millis(100)), 60_000.0, drift);
        let ahead = error_on(&truth, Smoothing::new().with_prediction(millis(100)), 0.0, drift);
        let held = error_on(&truth, Smoothing::new(), 0.0, drift);
        println!("drift {drift}: {behind:.2} cm behind, {ahead:.2} cm ahead, {held:.2} cm held");
        assert!(behind <= 0.35 && ahead <= 1.3 && held > 2.0 * ahead);
    }
}
