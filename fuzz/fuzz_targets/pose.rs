#![no_main]

use arbitrary::Unstructured;
use usot_testing::hostile;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    hostile::receiving::any_bytes(input);
    let _ = hostile::receiving::any_messages(Unstructured::new(input));
    let _ = hostile::sending::any_calls(Unstructured::new(input));
    if input.len() <= 256 {
        let _ = hostile::stranger::any_stranger(Unstructured::new(input));
    }
    // A trial takes as long as many of the others, and its recipe is short.
    if input.len() <= 32 {
        let _ = hostile::promise_holds(Unstructured::new(input));
    }
});
