#![no_main]

use arbitrary::Unstructured;
use usot_testing::stream::model;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // The input is both a stream and a recipe for a damaged one.
    model::decoder_agrees_on(input, 3, &[7, 100]);
    let _ = model::decoder_agrees(Unstructured::new(input));
});
