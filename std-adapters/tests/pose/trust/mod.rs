//! The rule of trust from end to end: a tracker, up to three relays and a device, with something
//! wrong on the wires between them. Each pose that the device gives is checked against the truth.
//!
//! One thing is excused, and only where a reading says that its age is not proved: the delay that all
//! of a run's messages have had, with the drift that was stated.
//!
//! `USOT_SEEDS` says how many seeds the mixed tests take.

mod chain;
mod mishap;
mod node;
mod stranger;
mod truth;
mod wire;

use fastrand::Rng;

use self::chain::Chain;
use self::mishap::Mishap::{self, *};

const SEEDS: u64 = 12;

fn mixed_seeds() -> u64 {
    std::env::var("USOT_SEEDS").map_or(3 * SEEDS, |seeds| seeds.parse().unwrap())
}

fn hold(seeds: u64, mishaps: impl Fn(&mut Rng) -> Vec<Mishap>) {
    let trial = |seed| {
        let mut rng = Rng::with_seed(seed);
        let mut chain = Chain::new(&mishaps(&mut rng), rng);
        chain.run().err().map(|wrong| format!("seed {seed}: {wrong}\n    {chain}"))
    };
    let failures: Vec<_> = (0..seeds).filter_map(trial).collect();
    assert!(failures.is_empty(), "{} of {seeds} fail:\n{}", failures.len(), failures.join("\n"));
}

macro_rules! tests {
    ($($name:ident: $mishap:expr,)*) => {
        $(#[test]
        fn $name() {
            hold(SEEDS, |_| vec![$mishap; 2]);
        })*

        const ALL: &[Mishap] = &[$($mishap),*];
    };
}

// The first eight are the errors that OPC UA Safety must detect.
tests! {
    corruption: Corruption,
    repetition: Repetition,
    wrong_order: WrongOrder,
    loss: Loss,
    delay: Delay,
    insertion: Insertion,
    masquerade: Masquerade,
    addressing: Addressing,
    delay_on_the_way_back: DelayBack,
    backlog: Backlog,
    second_path: SecondPath,
    loop_from_a_relay_to_itself: Loop,
    reboot: Reboot,
    sleep: Sleep,
    wrapping: Wrapping,
}

#[test]
fn any_four_at_once() {
    hold(mixed_seeds(), |rng| (0..4).map(|_| *rng.choice(ALL).unwrap()).collect());
}

#[test]
fn any_three_with_a_key() {
    hold(mixed_seeds(), |rng| {
        [Key].into_iter().chain((0..3).map(|_| *rng.choice(ALL).unwrap())).collect()
    });
}

#[test]
fn a_stranger_in_the_way_of_a_keyed_wire_causes_no_wrong_or_old_pose() {
    hold(mixed_seeds() / 4, |rng| {
        vec![
            Injection,
            Interception,
            Reboot,
            DeviceReboot,
            *rng.choice(&[Delay, DelayBack, Reboot]).unwrap(),
        ]
    });
}

#[test]
fn nor_does_a_capture_whose_time_has_come_round() {
    hold(mixed_seeds() / 6, |_| vec![Lap]);
}

/// Reboots cost time by themselves, and how much depends on when the next ping leaves.
#[test]
fn a_stranger_who_only_adds_frames_costs_no_time_with_a_pose() {
    let doubted = |seed, mishaps: &[Mishap]| {
        let mut chain = Chain::new(mishaps, Rng::with_seed(seed));
        chain.run().unwrap_or_else(|wrong| panic!("seed {seed}: {wrong}\n    {chain}"));
        chain.doubted
    };
    let seeds = mixed_seeds() / 8;
    for seed in 0..seeds {
        let (alone, disturbed) = (doubted(seed, &[Key]), doubted(seed, &[Injection]));
        assert!(
            disturbed.last() <= alone.last(),
            "seed {seed}: {:?} {:?}",
            alone.last(),
            disturbed.last()
        );
    }
    let total =
        |first| (0..seeds).map(|seed| doubted(seed, &[first, Reboot, DeviceReboot]).len()).sum();
    let (alone, disturbed): (usize, usize) = (total(Key), total(Injection));
    assert!(disturbed <= alone, "{disturbed} steps of doubt, and {alone} with no stranger");
}

#[test]
fn the_check_fails_a_device_whose_clock_is_far_too_slow() {
    for seed in 0..SEEDS {
        let mut chain = Chain::new(&[], Rng::with_seed(seed));
        chain.device_clock().pace = 0.01;
        assert!(chain.run().is_err(), "seed {seed}");
    }
}
