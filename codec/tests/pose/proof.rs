//! What pings prove, how soon, and at what cost. Run these with `--nocapture` for the figures.

use fastrand::Rng;
use usot_codec::pose::*;
use usot_codec::stream::ActorIndex;
use usot_testing::promise::sources::messages;

use crate::build::*;
use crate::pair::*;

const SEEDS: u64 = 20;

fn lossy(lost: f64, delay: u64, mut rng: Rng) -> impl FnMut(u64) -> Option<u64> {
    move |_| (rng.f64() >= lost).then_some(delay)
}

/// The tracker's clock is right, or 1% fast or slow, and starts anywhere.
fn pair(lost: f64, [there, back]: [u64; 2], rng: &mut Rng) -> Pair {
    let tracker = Tracker::new(rng.u32(..), "head", lossy(lost, there, rng.fork()));
    let mut pair = Pair::new(tracker.with_way_back(lossy(lost, back, rng.fork())));
    let (pace, start) = ([990, 1000, 1010][rng.usize(..3)], rng.u64(..1 << 31));
    pair.trackers[0].clock = Box::new(move |now| start + pace * now);
    pair.receiver.set_seed(rng.u32(..));
    pair
}

#[test]
fn a_stated_age_is_never_too_low_and_exceeds_the_truth_by_little_more_than_the_way_back() {
    let (mut least, mut most) = (f64::MAX, f64::MIN);
    for seed in 0..3 * SEEDS {
        let mut rng = Rng::with_seed(seed);
        let (lost, delays) = ([0.0, 0.0, 0.2][seed as usize % 3], [rng.u64(..80), rng.u64(1..80)]);
        let answers = pair(lost, delays, &mut rng).run(20_000);
        assert!(answers.iter().flatten().filter(|it| it.is_proved).count() > 10_000, "seed {seed}");
        for seen in answers.iter().flatten() {
            let excess = seen.stated_age - seen.true_age;
            least = least.min(excess);
            if lost == 0.0 {
                most = most.max(excess - delays[1] as f64);
            }
        }
    }
    println!("stated less true age: from {least:.1} ms to the way back's delay and {most:.1} ms");
    assert!(least >= -1.0 && most <= 20.0);
}

#[test]
fn the_first_pose_comes_one_round_trip_after_the_name() {
    let (mut longest_wait, mut longest_reboot) = (0, 0);
    for seed in 0..SEEDS {
        let mut rng = Rng::with_seed(seed);
        let (joined, [there, back]) = (rng.u64(..3000), [rng.u64(..80), rng.u64(1..80)]);
        let mut pair = pair(0.0, [there, back], &mut rng);
        pair.trackers[0].paths[0].delay = Box::new(move |now| (now >= joined).then_some(there));
        let answers = pair.run(6000);
        let is_named = |it: &Result<_, _>| !matches!(it, Err(Doubt::Silent | Doubt::Unnamed));
        let wait = answers.iter().skip_while(|it| !is_named(it)).position(Result::is_ok).unwrap();
        longest_wait = longest_wait.max((wait as u64).saturating_sub(there + back));

        pair.trackers[0] =
            Tracker::new(7, "head", move |_| Some(there)).with_way_back(move |_| Some(back));
        let is_new = |it: &Result<Seen, _>| it.is_ok_and(|it| it.run == 7);
        longest_reboot = longest_reboot.max(pair.run(2000).iter().position(is_new).unwrap());
    }
    println!("first pose: a round trip and {longest_wait} ms; {longest_reboot} ms after a reboot");
    assert!(longest_wait <= 50 && longest_reboot <= 1000);
}

#[test]
fn there_is_a_pose_through_loss_in_both_directions() {
    for (lost, least) in [(0.05, 0.995), (0.2, 0.97)] {
        let poses = |seed| {
            let mut pair = pair(lost, [2, 2], &mut Rng::with_seed(seed));
            pair.receiver.choose(["head"], PATIENCE).unwrap();
            pair.run(60_000).iter().flatten().count()
        };
        let share = (0..SEEDS).map(poses).sum::<usize>() as f64 / (60_000 * SEEDS) as f64;
        println!("{lost} lost each way: a pose {share:.4} of the time");
        assert!(share >= least);
    }
}

#[test]
fn a_settled_receiver_costs_under_60_bytes_a_second_each_way() {
    let bytes = |back: Option<u64>| {
        let mut pair = Pair::new(Tracker::new(1, "head", |_| Some(5)).with_way_back(move |_| back));
        pair.run(100_000);
        let tracker = &pair.trackers[0];
        [tracker.paths[0].bytes, tracker.way_back.as_ref().unwrap().bytes]
            .map(|it| it as f64 / 100.0)
    };
    let ([with_answers, pings], [without, _]) = (bytes(Some(5)), bytes(None));
    let answers = with_answers - without;
    println!("bytes a second: {pings:.1} of pings, {answers:.1} of answers");
    assert!((30.0..=60.0).contains(&pings) && (30.0..=60.0).contains(&answers));
}

#[test]
fn a_hundred_receivers_that_start_together_spread_their_pings_and_all_get_poses() {
    let mut sender = FixedSender::<1>::new(OPTIONS);
    sender.add("a").unwrap();
    let mut receivers: Vec<_> = (0..100).map(|_| receiver(Beacon::new(), ["a"])).collect();
    receivers.iter_mut().zip(0..).for_each(|(receiver, seed)| receiver.set_seed(seed));
    let (mut back, mut most) = (Vec::new(), 0);
    for now in (0..30_000).step_by(10) {
        sender.receive(&std::mem::take(&mut back), ms(now));
        if now % 30 == 0 {
            sender.set(ActorIndex(0), &at(now as f64)).unwrap();
            sender.sample(ms(now));
        }
        let (frames, mut pings) = (messages(&mut sender).concat(), 0);
        for receiver in &mut receivers {
            receiver.receive(&frames, ms(now));
            let frames = messages(&mut *receiver);
            pings += frames.len();
            back.extend(frames.concat());
            assert!(now < 1000 || receiver.pose(0, ms(now)).is_ok(), "{now}");
        }
        most = if now > 3000 { most.max(pings) } else { 0 };
    }
    println!("at most {most} of 100 receivers ping in the same 10 ms");
    assert!((1..=15).contains(&most));
}

#[test]
fn a_cut_way_back_is_a_doubt_unless_the_wire_is_declared_one_way() {
    let cut_at = |cut: u64| {
        let tracker = Tracker::new(1, "head", |_| Some(0));
        Pair::new(tracker.with_way_back(move |now| (now < cut).then_some(0)))
    };
    assert_all_doubt(&cut_at(0).run(5000), Doubt::Unanswered);
    assert_all_doubt(&cut_at(1000).run(40_000)[25_000..], Doubt::Unanswered);

    let mut declared = cut_at(0);
    declared.receiver.set_timing(Timing::new().one_way());
    let answers = declared.run(5000);
    assert_all_poses(&answers[300..]);
    assert!(!answers.iter().flatten().any(|it| it.is_proved));
}

#[test]
fn a_ping_says_how_its_device_is_doing() {
    let mut pair = Pair::new(Tracker::new(1, "head", |_| Some(20)).with_way_back(|_| Some(10)));
    pair.run(2000);
    let ping_after = |pair: &mut Pair, millis| {
        pair.trackers[0].way_back = None;
        pair.run(millis);
        let frame = messages(&mut pair.receiver).remove(0);
        assert!(frame.len() <= 32);
        let mut deframer = usot_codec::link::Deframer::new();
        Ping::parse(deframer.decode(&mut &frame[..]).unwrap().unwrap().payload).unwrap()
    };
    let well = ping_after(&mut pair, 600);
    assert_eq!(
        (well.doubt(), well.losses(), well.round_trip().unwrap().as_millis()),
        (None, 0, 30)
    );
    assert!((20..80).contains(&well.age().unwrap().as_millis()), "{well:?}");

    pair.trackers[0].paths[0].delay = Box::new(|now| (now > 2700).then_some(400));
    let ill = ping_after(&mut pair, 1000);
    assert_eq!((ill.doubt(), ill.losses(), ill.age()), (Some(Doubt::Late), 3, None));
    assert_eq!(ill.device(), well.device());
}
