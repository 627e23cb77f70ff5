//! Short ways to make, move and compare packets.

#![allow(dead_code, reason = "the tests, the benchmark and the fuzz target each use a part")]

use super::codec::io::Drain;
use super::codec::stream::*;

pub(crate) fn packet(header: Header, records: &[Record]) -> Vec<u8> {
    let mut bytes = vec![0; packet_len(records.len())];
    encode(&header, records, &mut bytes).unwrap();
    bytes
}

/// What `source` has pending, in the pieces that it gives.
pub(crate) fn pieces(mut source: impl Drain) -> Vec<Vec<u8>> {
    let next = || {
        let piece = source.pending().to_vec();
        source.drained(piece.len());
        (!piece.is_empty()).then_some(piece)
    };
    std::iter::from_fn(next).collect()
}

/// Angles count modulo 360.
pub(crate) fn is_within(tolerance: Tolerance, a: &Pose, b: &Pose) -> bool {
    let apart = |a: f32, b: f32| {
        let difference = (f64::from(a) % 360.0 - f64::from(b) % 360.0).abs() % 360.0;
        difference.min(360.0 - difference)
    };
    (0..3).all(|axis| {
        (a.location[axis] - b.location[axis]).abs() <= tolerance.centimetres
            && apart(a.rotation[axis], b.rotation[axis]) <= tolerance.degrees
    })
}
