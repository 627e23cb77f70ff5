//! Actors that come and go, behind a relay of every actor.

use usot_std::io::Drain;
use usot_std::pose::*;
use usot_std::stream::{Epoch, MAX_ACTORS, Pose, Revision};
use usot_std::time::Instant;
use usot_testing::churn::{PASSING, SAMPLES_A_SPAWN, STAYING, passing, steps};

#[derive(Debug, Default)]
struct Seen {
    /// Samples at which the actor that stays had no pose, or had jumped.
    breaks: Vec<u64>,
    /// Samples at which the one that passes had a pose, and its doubt soon after it had left.
    passing: Vec<u64>,
    parting: Option<Doubt>,
    bytes: Vec<usize>,
}

fn sent(relay: &mut Relay, level: &Level, step: &Timed) -> Vec<u8> {
    let mut bytes = Vec::new();
    relay.update(level, step.time);
    usot_std::transport::drain(relay, &mut bytes).unwrap();
    bytes
}

/// Follows the first that stays, and the one of this `number` that passes.
fn follow(encoding: Encoding, wire: impl Wire, spawns: u64, number: u64) -> Seen {
    let (mut level, mut device) = (Level::new(), FixedReceiver::<_, 2>::new(wire));
    let mut relay = Relay::new(RelayOptions::new(encoding), 0x5EED).unwrap();
    match encoding {
        Encoding::Usot => device.choose([0, 4 + number as u16].map(Target::Index), Level::PATIENCE),
        _ => device.choose([STAYING[0], &passing(number)], Level::PATIENCE),
    }
    .unwrap();
    let (mut seen, mut jumps) = (Seen::default(), None);
    for (sample, step) in (0..).zip(steps(spawns)) {
        level.take(&step).unwrap();
        assert!(sample == 0 || level.changes().all(|change| change != Change::Jump), "{sample}");
        let bytes = sent(&mut relay, &level, &step);
        device.receive(&bytes, step.time);
        seen.bytes.push(bytes.len());

        let [stays, passes] = [0, 1].map(|actor| device.pose(actor, step.time));
        for (reading, y) in [(stays, -1.0), (passes, number as f64)] {
            assert!(reading.iter().all(|it| (it.location()[1] - y).abs() < 0.1), "{reading:?}");
        }
        let last = std::mem::replace(&mut jumps, stays.ok().map(|it| it.jumps()));
        seen.breaks.extend((jumps.is_none() || jumps != last).then_some(sample));
        seen.passing.extend(passes.is_ok().then_some(sample));
        if sample == (number + 1) * SAMPLES_A_SPAWN + 1 {
            seen.parting = passes.err();
        }
    }
    seen
}

#[test]
fn one_actors_coming_or_going_is_no_break_for_the_others() {
    let seen = [
        follow(Encoding::Usot, Usot::new(), 100, 50),
        follow(Encoding::Link, FixedLink::<10>::new(), 100, 50),
        follow(Encoding::Beacon, Beacon::new(), 100, 50),
    ];
    for Seen { breaks, passing, parting, .. } in seen {
        assert!(breaks.iter().all(|&sample| sample < 12), "{breaks:?}");
        let life = (51 - PASSING) * SAMPLES_A_SPAWN..51 * SAMPLES_A_SPAWN;
        assert!(passing.len() as u64 >= life.end - life.start - 2, "{passing:?}");
        assert!(
            passing.iter().all(|sample| (life.start..=life.end).contains(sample)),
            "{passing:?}"
        );
        assert_eq!(parting, Some(Doubt::Withdrawn));
    }
}

#[test]
fn indices_are_given_out_again_in_one_new_run_and_a_name_keeps_to_its_actor() {
    let spawns = MAX_ACTORS as u64 + 400;
    let seen = [
        follow(Encoding::Link, FixedLink::<10>::new(), spawns, 50),
        follow(Encoding::Beacon, Beacon::new(), spawns, 50),
    ];
    for Seen { breaks, passing, bytes, .. } in seen {
        let later = Vec::from_iter(breaks.into_iter().filter(|&sample| sample >= 12));
        assert!(later.last().unwrap() - later[0] < 30, "{later:?}");
        assert!(passing.iter().all(|&sample| sample <= 51 * SAMPLES_A_SPAWN), "{passing:?}");
        let traffic = |first: usize| bytes[first..first + 600].iter().sum::<usize>();
        let (early, late) = (traffic(3000), traffic(48_000));
        assert!(late < early * 5 / 4, "{early} bytes, and then {late}");
    }
}

#[test]
fn a_label_that_passes_to_another_actor_goes_with_it() {
    let (mut level, mut device) = (Level::new(), FixedReceiver::<_, 2>::new(Beacon::new()));
    let mut relay = Relay::new(RelayOptions::new(Encoding::Beacon), 0x5EED).unwrap();
    device.choose([STAYING[0], "Pole"], Level::PATIENCE).unwrap();
    let mut ys = Vec::new();
    for (sample, mut step) in (0..).zip(steps(30)) {
        if let (Step::Catalog(_, catalog), 30..) = (&mut step.step, sample) {
            let mut relabelled = Catalog::clone(catalog);
            relabelled.actors[0].display_name = "Pole".into();
            if sample >= 60 {
                relabelled.actors[1].display_name = STAYING[0].into();
            }
            *catalog = relabelled.into();
        }
        level.take(&step).unwrap();
        device.receive(&sent(&mut relay, &level, &step), step.time);
        let y = |actor| device.pose(actor, step.time).ok().map(|it| it.location()[1].round());
        ys.push([0, 1].map(y));
    }
    let expected = [[Some(-1.0), None], [None, Some(-1.0)], [Some(-2.0), Some(-1.0)]];
    assert_eq!([ys[29], ys[31], ys[62]], expected);
}

fn crowd(len: u64) -> Timed {
    let actor = |number: u64| {
        let pose = Pose { location: [0.0, number as f64, 0.0], ..Pose::default() };
        Actor::new(format!("/Yard.{number}"), format!("{number:x<200}"), "Pawn".into(), pose)
    };
    let catalog = Catalog::new("/Yard".into(), WorldKind::Play, (0..len).map(actor).collect());
    let epoch = Epoch { revision: Revision(len), ..Epoch::default() };
    Timed::new(Step::Catalog(epoch, catalog.into()), Instant::from_millis(len * 30))
}

fn a_growing_crowd_arrives(encoding: Encoding, wire: impl Wire) {
    let (mut level, mut device) = (Level::new(), FixedReceiver::<_, 2>::new(wire));
    let mut relay = Relay::new(RelayOptions::new(encoding), 0x5EED).unwrap();
    device
        .choose(
            [0, 130].map(|it| format!("{it:x<200}")).iter().map(String::as_str),
            Level::PATIENCE,
        )
        .unwrap();
    let mut seen = Vec::new();
    for step in (1..=140).map(crowd) {
        level.take(&step).unwrap();
        device.receive(&sent(&mut relay, &level, &step), step.time);
        let look =
            |actor| device.pose(actor, step.time).map(|it| (it.location()[1].round(), it.jumps()));
        seen.push([0, 1].map(look));
    }
    assert!(seen[12..].iter().all(|[first, _]| *first == Ok((0.0, 0))), "{seen:?}");
    assert_eq!(seen[139][1], Ok((130.0, 0)));
}

#[test]
fn a_relays_tables_grow_with_no_break_for_more_actors_and_long_names() {
    a_growing_crowd_arrives(Encoding::Link, FixedLink::<140>::new());
    a_growing_crowd_arrives(Encoding::Beacon, Beacon::new());
}

#[test]
fn packets_that_waited_behind_a_catalog_keep_their_age() {
    let (mut level, resumed) = (Level::new(), Instant::from_millis(3000));
    let mut steps = steps(11);
    steps.by_ref().take(31).for_each(|step| level.take(&step).unwrap());
    for Timed { step, time, .. } in steps {
        level.take(&Timed::new(step, resumed)).unwrap();
        assert_eq!(level.pose(STAYING[0], resumed).err(), Some(Doubt::Late));
        assert!(level.age(resumed) >= resumed.duration_since(time) * 99 / 100);
    }
}

fn pass(from: &mut impl Drain, to: &mut Follower, now: Instant) {
    let mut bytes = Vec::new();
    usot_std::transport::drain(from, &mut bytes).unwrap();
    to.receive(&bytes, now).unwrap();
    while !matches!(to.advance().unwrap(), Some(Event::Idle)) {}
}

#[test]
fn an_actor_that_joins_with_no_pose_leaves_one_at_rest_vouched_for() {
    let mut tracker =
        FixedSender::<2>::new(SenderOptions::new().with_run(1).with_refresh_samples(0));
    let mut relay = Relay::new(RelayOptions::new(Encoding::Beacon), 0x5EED).unwrap();
    let (mut near, mut far) = (Follower::of_bytes(), Follower::of_bytes());
    let statue = tracker.add("Statue").unwrap();
    for now in (0..40).map(|sample| Instant::from_millis(sample * 30)) {
        if now == Instant::from_millis(600) {
            tracker.add("Late").unwrap();
        }
        tracker.set(statue, &Pose::default()).unwrap();
        tracker.sample(now);
        pass(&mut tracker, &mut near, now);
        relay.update(near.level(), now);
        pass(&mut relay, &mut far, now);
        let is_current =
            |it: &Follower| it.level().find("Statue").is_ok_and(|row| row.is_current());
        assert!(
            now < Instant::from_millis(450) || is_current(&near) && is_current(&far),
            "{now:?}"
        );
    }
}
