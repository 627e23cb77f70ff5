//! Actors that come and go, behind a relay of every actor.

use usot_std::pose::*;
use usot_std::stream::MAX_ACTORS;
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
        relay.update(&level, step.time);
        let mut bytes = Vec::new();
        usot_std::transport::drain(&mut relay, &mut bytes).unwrap();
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
