//! What the tests of every subject share.

#![allow(dead_code, reason = "each test binary uses a part")]

use arbitrary::Unstructured;
use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run.
pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Runs a fuzz target's body on `runs` seeded inputs of `len` bytes.
pub(crate) fn fuzz_briefly(
    runs: u64,
    len: usize,
    body: fn(Unstructured<'_>) -> arbitrary::Result<()>,
) {
    let mut input = vec![0; len];
    for seed in 0..runs {
        println!("seed {seed}");
        fastrand::Rng::with_seed(seed).fill(&mut input);
        body(Unstructured::new(&input)).unwrap();
    }
}
