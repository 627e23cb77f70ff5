//! The plain models of the test suites, which the fuzz targets drive with other inputs.

#![allow(dead_code, reason = "the tests use the rest")]

use arbitrary::Unstructured;

#[path = "../../codec/tests/stream/build.rs"]
mod build;
#[path = "../../codec/tests/stream/model.rs"]
mod model;

/// Reads the input both as a stream and as a recipe for a damaged one.
pub fn decoder(input: &[u8]) {
    model::decoder_agrees_on(input, 3, &[7, 100]);
    let _ = model::decoder_agrees(Unstructured::new(input));
}

pub fn tracker(input: &[u8]) {
    let _ = model::tracker_agrees(Unstructured::new(input));
}
