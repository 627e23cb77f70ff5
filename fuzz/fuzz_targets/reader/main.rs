//! The input as a file of any of our formats, through the reader that tells them apart and through
//! the parsers that the reader leaves to its user.

#![no_main]

mod frames;
mod scene;
mod sniffing;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let piece_len = 1 + input.len() % 61;
    sniffing::holds(input, piece_len);
    frames::holds(input, piece_len);
    scene::replica_holds(input, piece_len);
    scene::requests_hold(input, piece_len);
});
