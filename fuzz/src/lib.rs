//! The plain models of the test suites, which the fuzz targets drive with other inputs.

#![allow(dead_code, reason = "the tests use the rest")]

use std::io::{self, Read};

use arbitrary::Unstructured;

pub mod json;

#[path = "../../codec/tests/stream/build.rs"]
mod build;
#[path = "../../std-adapters/tests/feed/laws.rs"]
mod feed;
#[path = "../../codec/tests/stream/model.rs"]
mod model;
#[path = "../../codec/tests/scene/plain.rs"]
mod plain;
#[path = "../../codec/tests/scene/session.rs"]
mod session;

/// Bytes that come at most so many at a time.
pub struct Pieces<'a>(pub &'a [u8], pub usize);

impl Read for Pieces<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = buffer.len().min(self.1);
        self.0.read(&mut buffer[..len])
    }
}

/// Reads the input both as a stream and as a recipe for a damaged one.
pub fn decoder(input: &[u8]) {
    model::decoder_agrees_on(input, 3, &[7, 100]);
    let _ = model::decoder_agrees(Unstructured::new(input));
}

pub fn tracker(input: &[u8]) {
    let _ = model::tracker_agrees(Unstructured::new(input));
}

pub fn scene_edits(input: &[u8]) {
    let _ = session::replica_follows(Unstructured::new(input));
}

pub fn scene_replica(input: &[u8]) {
    session::any_entries_commit_or_change_nothing(input);
}

pub fn feed_message(input: &[u8]) {
    feed::message_holds(input);
}

pub fn feed_recording(input: &[u8]) {
    feed::recording_holds(input);
}
