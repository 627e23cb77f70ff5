#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| usot_fuzz::feed_recording(input));
