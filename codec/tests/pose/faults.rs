//! Ordinary ways in which a receiver could be led to give an old pose, or another sender's.

use std::time::Duration;

use usot_codec::pose::*;
use usot_codec::stream::ActorIndex;
use usot_testing::promise::sources::messages;

use crate::build::*;
use crate::pair::*;

/// The beacon's time wraps after so many milliseconds.
const WRAP: u64 = 1_073_742;

fn prompt(_: u64) -> Option<u64> {
    Some(0)
}

/// One way, and then with a way back.
fn both_ways(delay: impl FnMut(u64) -> Option<u64> + Copy + 'static) -> [Pair; 2] {
    let tracker = || Tracker::new(1, "head", delay);
    [Pair::new(tracker()), Pair::new(tracker().with_way_back(prompt))]
}

#[test]
fn a_delay_that_every_message_has_shows_with_a_way_back_or_when_it_is_stated() {
    let [mut one_way, two_way] = both_ways(|_| Some(100));
    one_way.receiver.set_timing(Timing::new().with_latency(Duration::from_millis(100)));
    for (mut pair, is_proved) in [(one_way, false), (two_way, true)] {
        let answers = pair.run(5000);
        assert_all_poses(&answers[400..]);
        assert!(answers.iter().flatten().all(|it| it.is_proved == is_proved));
    }
    let [_, mut late] = both_ways(|_| Some(1000));
    let answers = late.run(20_000);
    assert!(answers.iter().all(Result::is_err));
    assert_all_doubt(&answers[2100..], Doubt::Late);
}

#[test]
fn a_delay_that_grows_slowly_is_not_taken_for_drift() {
    for mut pair in both_ways(|now| Some(now * 9 / 1000)) {
        assert_all_doubt(&pair.run(300_000)[30_000..], Doubt::Late);
    }
}

#[test]
fn a_step_of_delay_is_never_forgiven_and_poses_go_on_when_it_ends() {
    for step in [300, 600, 3500] {
        let delay = move |now| Some(if (1000..1_200_000).contains(&now) { step } else { 0 });
        for mut pair in both_ways(delay) {
            let answers = pair.run(1_210_000);
            assert_all_doubt(&answers[5000..1_200_000], Doubt::Late);
            assert!(answers[1_205_000..].iter().all(Result::is_ok), "{step}");
        }
    }
}

#[test]
fn frames_that_waited_while_the_device_slept_give_no_pose() {
    for slept in (10..7200).step_by(23).chain([600]).chain(1050..1080).map(|it| it * 1000) {
        for mut pair in
            both_ways(|now| Some(if (900..1000).contains(&now) { 1000 - now } else { 0 }))
        {
            pair.run(1000);
            pair.now += slept - slept % 33;
            // One way, frames whose time has wrapped to just ahead of the truth must be outwaited.
            let is_just_ahead = slept % WRAP > WRAP - 17_000 && pair.trackers[0].way_back.is_none();
            let mut answers = pair.run(if is_just_ahead { 18_000 } else { 1000 });
            assert_eq!(answers.iter().flatten().find(|it| it.true_age > 250.0), None, "{slept}");
            assert_eq!(answers.pop().unwrap().err(), None, "{slept}");
        }
    }
}

#[test]
fn a_connection_that_begins_with_a_backlog_gives_none_of_it() {
    for speed in [2, 10, 1000] {
        for mut pair in both_ways(move |now| Some((4000 + now / speed).saturating_sub(now))) {
            let answers = pair.run(10_000);
            assert_eq!(answers.iter().flatten().find(|it| it.true_age > 250.0), None);
            assert_all_poses(&answers[9000..]);
        }
    }
}

#[test]
fn a_slow_second_path_does_not_stand_in_for_one_that_fades() {
    for fade in [200, 3000] {
        for mut pair in both_ways(move |now| (!(6000..6000 + fade).contains(&now)).then_some(0)) {
            pair.trackers[0].paths.push(Path::new(|_| Some(4000)));
            let answers = pair.run(12_000);
            assert_no_age_is_understated(&answers);
            assert_all_poses(&answers[6100 + fade as usize..]);
        }
    }
}

#[test]
fn a_late_joiner_takes_neither_of_two_senders_of_one_name() {
    for joined in (2000..2750).step_by(50) {
        let unheard = move |now| (now >= joined).then_some(0);
        let mut pair = Pair::new(Tracker::new(1, "head", unheard));
        pair.run(400);
        pair.trackers.push(Tracker::new(2, "head", unheard));
        assert_eq!(pair.run(5000).iter().flatten().next(), None, "joined at {joined} ms");
    }
}

#[test]
fn two_senders_of_one_name_are_a_doubt_until_three_seconds_after_one_stops() {
    for mut pair in both_ways(prompt) {
        pair.run(1000);
        let twin = Tracker::new(2, "head", prompt);
        let has_way_back = pair.trackers[0].way_back.is_some();
        pair.trackers.push(if has_way_back { twin.with_way_back(prompt) } else { twin });
        assert_all_doubt(&pair.run(8000)[33..], Doubt::Rival);

        pair.trackers[0].paths[0].delay = Box::new(|now| (now > 9600).then_some(0));
        assert_all_doubt(&pair.run(3000), Doubt::Rival);

        pair.trackers.pop();
        let answers = pair.run(5000);
        assert!(answers[..2900].iter().all(Result::is_err));
        assert_all_poses(&answers[3500..]);
        assert!(answers.iter().flatten().all(|it| it.run == 1));
    }
}

#[test]
fn a_sender_with_other_names_never_takes_over() {
    for mut pair in both_ways(|now| (!(2000..2600).contains(&now)).then_some(0)) {
        pair.trackers.insert(0, Tracker::new(2, "hand", prompt));
        let answers = pair.run(5000);
        assert!(answers.iter().flatten().all(|it| it.run == 1));
        assert_all_poses(&answers[2640..]);
    }
}

#[test]
fn a_sender_that_reboots_is_followed_within_a_second() {
    for (uptime, unheard) in [(100, 0), (5000, 0), (5000, 2000), (2000, 30_000)] {
        for mut pair in both_ways(|_| Some(5)) {
            pair.run(uptime);
            let booted = pair.now;
            let mut next =
                Tracker::new(2, "head", move |now| (now >= booted + unheard).then_some(5));
            next.clock = Box::new(move |now| 1000 * (now - booted));
            next.way_back = pair.trackers[0].way_back.take();
            let is_proved = next.way_back.is_some();
            pair.trackers = vec![next];
            let answers = &pair.run(unheard + 3000)[unheard as usize + 1000..];
            assert!(
                answers
                    .iter()
                    .all(|it| it.is_ok_and(|it| it.run == 2 && it.is_proved == is_proved))
            );
        }
    }
}

#[test]
fn an_actor_that_is_added_disturbs_no_other() {
    for mut pair in both_ways(prompt) {
        pair.run(1000);
        pair.trackers[0].sender.add("hand").unwrap();
        assert_all_poses(&pair.run(2000));
    }
}

#[test]
fn a_tracker_that_hangs_vouches_for_nothing() {
    for is_clock_frozen in [false, true] {
        for mut pair in both_ways(prompt) {
            pair.run(1000);
            if is_clock_frozen {
                pair.trackers[0].clock = Box::new(|_| 1_000_000);
            } else {
                pair.trackers[0].sets_poses = false;
            }
            assert_eq!(pair.run(60_000)[260..].iter().flatten().next(), None);
        }
    }
}

#[test]
fn a_callers_clock_that_wraps_does_not_bring_a_pose_back() {
    for mut pair in both_ways(|now| (!(1000..5000).contains(&now)).then_some(0)) {
        pair.clock = Box::new(|now| (1000 * now + (1 << 32) - 3_000_000) % (1 << 32));
        let answers = pair.run(7000);
        assert_all_doubt(&answers[1250..5000], Doubt::Silent);
        assert_all_poses(&answers[6000..]);
    }
}

#[test]
fn a_slow_clock_is_named_and_can_be_stated() {
    let slow = || {
        let mut tracker = Tracker::new(1, "head", prompt);
        tracker.clock = Box::new(|now| 980 * now);
        Pair::new(tracker)
    };
    let doubt = slow().run(20_000).pop().unwrap().unwrap_err();
    assert!(doubt.to_string().contains("the sender's clock is slow"), "{doubt}");

    let mut stated = slow();
    stated.receiver.set_timing(Timing::new().with_drift_ppm(21_000));
    assert!(stated.run(20_000)[300..].iter().all(Result::is_ok));
}

#[test]
fn a_trackers_own_latency_counts_as_age() {
    let (mut sender, mut receiver) =
        (FixedSender::<1>::new(OPTIONS), receiver(Beacon::new(), ["a"]));
    sender.add("a").unwrap();
    for now in (100..1000).step_by(33) {
        sender.set(ActorIndex(0), &at(now as f64)).unwrap();
        sender.sample_captured(ms(now - 40), ms(now));
        receiver.receive(&messages(&mut sender).concat(), ms(now));
        let age = receiver.pose(0, ms(now)).map(|it| it.age().as_secs_f64() * 1e3);
        assert!(now < 400 || age.is_ok_and(|age| (age - 40.0).abs() < 0.5), "{age:?} at {now}");
    }
}
