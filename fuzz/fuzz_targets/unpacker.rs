#![no_main]

#[path = "../../codec/tests/link/build.rs"]
mod build;
#[path = "../../codec/tests/link/model.rs"]
mod model;

use usot_codec as codec;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    model::survives(input);
    let _ = model::never_wrong(arbitrary::Unstructured::new(input));
});
