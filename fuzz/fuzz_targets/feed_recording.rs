#![no_main]

use usot_testing::feed;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    feed::recording_holds(input);
});
