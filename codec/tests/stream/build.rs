//! Short ways to make packets.

use usot_codec::stream::*;

pub(crate) const SIGNATURE: &[u8; 10] = b"USOT\x01\0\x60\0\x30\0";

pub(crate) fn epoch(session: u8, revision: u64) -> Epoch {
    Epoch { session: SessionId([session; 16]), revision: Revision(revision) }
}

pub(crate) fn header(epoch: Epoch, sequence: u64) -> Header {
    Header { epoch, sequence, ..Header::default() }
}

pub(crate) fn at(x: f64) -> Pose {
    Pose { location: [x, -x / 3.0, 88.5], rotation: [0.0, -12.25, x as f32 / 7.0] }
}

pub(crate) fn record(index: u16, x: f64) -> Record {
    Record::new(ActorIndex(index), at(x))
}

pub(crate) fn packet(header: Header, records: &[Record]) -> Vec<u8> {
    let mut bytes = vec![0; packet_len(records.len())];
    encode(&header, records, &mut bytes).unwrap();
    bytes
}

/// A packet that moves the actors from 0 to `count`.
pub(crate) fn moving(sequence: u64, count: u16) -> Vec<u8> {
    let records: Vec<_> = (0..count).map(|n| record(n, f64::from(n) + sequence as f64)).collect();
    packet(header(epoch(1, 1), sequence), &records)
}

pub(crate) fn reset(epoch: Epoch, sequence: u64) -> Vec<u8> {
    packet(Header { flags: Flags::RESET, ..header(epoch, sequence) }, &[])
}

pub(crate) fn patched(mut bytes: Vec<u8>, at: usize, patch: &[u8]) -> Vec<u8> {
    bytes[at..at + patch.len()].copy_from_slice(patch);
    bytes
}
