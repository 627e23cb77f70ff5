//! The input as each kind of text that no other target reads.

#![no_main]

mod documents;
mod lines;
mod names;
mod requests;
mod urls;

// These are private to their crates.
#[path = "../../../std-adapters/src/editor/sim/http.rs"]
mod http;
#[allow(dead_code, reason = "the command uses the rest")]
#[path = "../../../std-adapters/cli/src/json_lines.rs"]
mod json_lines;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (text, piece_len) = (String::from_utf8_lossy(input), 1 + input.len() / 7);
    documents::free_json(input);
    documents::contracts(input);
    names::hold(&text);
    urls::hold(&text);
    requests::hold(input, piece_len);
    lines::hold(input, &text, piece_len);
});
