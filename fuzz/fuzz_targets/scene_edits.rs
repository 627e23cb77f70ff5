#![no_main]

use arbitrary::Unstructured;
use usot_testing::scene::session;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let _ = session::replica_follows(Unstructured::new(input));
});
