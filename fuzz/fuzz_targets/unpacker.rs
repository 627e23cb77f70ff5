#![no_main]

use arbitrary::Unstructured;
use usot_testing::link::model;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    model::survives(input);
    let _ = model::never_wrong(Unstructured::new(input));
});
