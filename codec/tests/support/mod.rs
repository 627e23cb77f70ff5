//! What the tests of every subject share.

#![allow(dead_code, reason = "each test binary uses a part")]

use arbitrary::Unstructured;
use proptest::test_runner::{Config, RngSeed};

/// A big-endian processor is emulated, and many times slower. A mistake of byte order shows in any
/// case, so it runs a share of the random ones.
const SHARE: u32 = if cfg!(target_endian = "big") { 8 } else { 1 };

/// The same cases on every run.
pub(crate) fn seeded(cases: u32) -> Config {
    let cases = cases.div_ceil(SHARE);
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Runs a fuzz target's body on `runs` seeded inputs of `len` bytes.
pub(crate) fn fuzz_briefly(
    runs: u64,
    len: usize,
    body: fn(Unstructured<'_>) -> arbitrary::Result<()>,
) {
    let mut input = vec![0; len];
    for seed in 0..runs.div_ceil(SHARE.into()) {
        println!("seed {seed}");
        fastrand::Rng::with_seed(seed).fill(&mut input);
        body(Unstructured::new(&input)).unwrap();
    }
}

#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "only the linker knows where .bss is")]
pub(crate) fn is_in_bss<T>(item: &'static T) -> bool {
    unsafe extern "C" {
        safe static __bss_start: u8;
        safe static _end: u8;
    }
    ((&raw const __bss_start).addr()..(&raw const _end).addr())
        .contains(&std::ptr::from_ref(item).addr())
}

/// The frames of the worked example on a format's page.
pub(crate) fn example_frames(page: &str) -> Vec<Vec<u8>> {
    let (_, example) = page.split_once("## An example").unwrap();
    let byte = |hex| u8::from_str_radix(hex, 16).unwrap();
    let blocks = example.split("```text").skip(1).map(|rest| rest.split("```").next().unwrap());
    blocks.map(|block| block.split_whitespace().map(byte).collect()).collect()
}
