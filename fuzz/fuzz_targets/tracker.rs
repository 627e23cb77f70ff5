#![no_main]

use arbitrary::Unstructured;
use usot_testing::stream::model;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let _ = model::tracker_agrees(Unstructured::new(input));
});
