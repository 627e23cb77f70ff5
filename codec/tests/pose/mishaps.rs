//! Two faults at once, where the cure for one must not give an old pose or blind a device.

use usot_codec::io::Drain;
use usot_codec::pose::Target::StableIndex;
use usot_codec::pose::*;
use usot_codec::stream::{ActorIndex, Epoch, Header, Pose, Revision, Tolerance};
use usot_codec::time::Instant;
use usot_testing::fuzz_briefly;
use usot_testing::hostile;
use usot_testing::promise::sources::messages;

use crate::build::*;

fn sender() -> FixedSender<1> {
    let mut sender = FixedSender::new(OPTIONS);
    sender.add("a").unwrap();
    sender
}

fn sample(sender: &mut FixedSender<1>, x: u64, clock: Instant) -> Vec<u8> {
    sender.set(ActorIndex(0), &at(x as f64)).unwrap();
    sender.sample(clock);
    messages(sender).concat()
}

#[test]
fn a_stall_between_two_equal_readings_of_a_coarse_clock_still_counts() {
    let mut receiver = receiver(Usot::new(), [StableIndex(0)]);
    for n in 0..400 {
        let arrival = if n > 100 { 1500 + n * 2 } else { n * 5 }.max(n * 5);
        receiver.receive(&packet(&header(n, n / 2 * 10), &[(0, at(n as f64))]), ms(arrival));
        let expected = match n {
            0..40 => Err(Doubt::Starting),
            40..=100 => Ok(n as f64),
            _ => Err(Doubt::Late),
        };
        assert_eq!(x_of(&receiver, 0, arrival), expected, "{n}");
    }
}

#[test]
fn a_long_stall_is_not_forgiven_while_its_queue_shrinks_or_grows() {
    for period in [31, 35] {
        let (mut sender, mut receiver) = (sender(), receiver(Beacon::new(), ["a"]));
        for n in 0..1000 {
            let now = if n < 100 { 33 * n } else { 13_300 + period * (n - 100) };
            receiver.receive(&sample(&mut sender, n, ms(33 * n)), ms(now));
            assert_eq!(x_of(&receiver, 0, now).is_ok(), (WARM..100).contains(&n), "{n}");
        }
    }
}

#[test]
fn a_stated_drift_is_allowed_for_at_the_highest_rate() {
    let (mut sender, mut receiver) = (sender(), receiver(Beacon::new(), ["a"]));
    receiver.choose(["a"], PATIENCE / 50).unwrap();
    receiver.set_timing(Timing::new().with_drift_ppm(10_000));
    for n in 0..10_000 {
        let now = Instant::from_micros(202 * n);
        receiver.receive(&sample(&mut sender, n, Instant::from_micros(200 * n)), now);
        assert!(n <= 1000 || receiver.pose(0, now).is_ok(), "{n}");
    }
}

#[test]
fn the_echo_of_a_slow_repeater_is_no_new_start() {
    let (mut sender, mut receiver) = (sender(), receiver(Beacon::new(), ["a"]));
    let sent: Vec<_> = (0..100).map(|n| sample(&mut sender, n, ms(33 * n))).collect();
    for n in 0..130 {
        let (direct, echo) = (sent.get(n), sent.get(n.wrapping_sub(30)));
        let now = 33 * n as u64;
        echo.into_iter().chain(direct).for_each(|frames| receiver.receive(frames, ms(now)));
        assert_eq!(
            x_of(&receiver, 0, now).ok(),
            (WARM as usize..103).contains(&n).then_some(n.min(99) as f64)
        );
    }
}

#[test]
fn a_straggler_among_the_first_packets_of_a_new_start_leaves_no_pose() {
    let revised = |header: Header| Header {
        epoch: Epoch { revision: Revision(1), ..header.epoch },
        ..header
    };
    let mut receiver = receiver(Usot::new(), [StableIndex(0), StableIndex(1)]);
    receiver.receive(&packet(&revised(header(900, 0)), &[(1, at(1.0))]), ms(0));
    for n in 0..12 {
        let poses = [(0, at(n as f64)), (1, at(2.0))];
        let poses = &poses[..if n == 0 { 2 } else { 1 }];
        receiver.receive(&packet(&revised(header(n, 33 * n)), poses), ms(200 + 33 * n));
        if n == 1 {
            receiver.receive(&packet(&header(800, 0), &[(1, at(666.0))]), ms(240));
        }
        assert_ne!(x_of(&receiver, 1, 200 + 33 * n), Ok(666.0));
    }
    assert_eq!(x_of(&receiver, 0, 563), Ok(11.0));
}

#[test]
fn a_clock_that_leaps_for_ever_overflows_nothing() {
    let mut receiver = receiver(Usot::new(), [StableIndex(0)]);
    for n in 0..9000 {
        let clock = [0, 1, 4_000_000_000_000][n as usize % 3];
        receiver.receive(&packet(&header(n, clock), &[(0, at(n as f64))]), ms(n));
        assert!(x_of(&receiver, 0, n).ok().is_none_or(|x| x == n as f64));
    }
}

#[test]
fn a_pose_that_is_taken_is_sent_at_every_mtu() {
    let finest = Tolerance { centimetres: 0.0002, degrees: 0.0002 };
    for mtu in 32..60 {
        let options = OPTIONS.with_tolerance(finest).with_mtu(mtu);
        let mut sender = FixedSender::<1>::new(options);
        let index = sender.add("").unwrap();
        let refusal = sender.set(index, &Pose { location: [1e12; 3], ..Pose::default() }).err();
        assert_eq!(refusal, (mtu < 49).then_some(SenderError::DoesNotFit { needs: 49 }));
        sender.sample(Instant::ZERO);
        assert!(sender.pending().len() <= mtu && !sender.is_sending());
    }
}

#[test]
fn any_messages_leave_a_receiver_within_its_patience() {
    hostile::receiving::any_bytes(include_bytes!("../../../fixtures/beacon/narrow.beacon"));
    fuzz_briefly(40, 4000, hostile::receiving::any_messages);
}

#[test]
fn a_sender_says_what_it_was_told_after_any_calls() {
    fuzz_briefly(100, 2000, hostile::sending::any_calls);
}

#[test]
fn the_promise_holds_in_any_weather() {
    fuzz_briefly(12, 32, hostile::promise_holds);
}
