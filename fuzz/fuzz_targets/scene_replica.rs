#![no_main]

use usot_testing::scene::session;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    session::any_entries_commit_or_change_nothing(input);
});
