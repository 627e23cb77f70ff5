//! Ids and resource names made from a peer's own names. They must never change between releases.

use alloc::{format, string::String};

use crate::scene::Resource;

/// FNV-1a, and never 0.
pub(crate) fn hash(text: &str) -> u64 {
    hash_joined(&[text])
}

/// The [`hash`] of these pieces as one text.
pub(crate) fn hash_joined(pieces: &[&str]) -> u64 {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0000_0100_0000_01B3);
    pieces.iter().flat_map(|piece| piece.bytes()).fold(0xCBF2_9CE4_8422_2325, step).max(1)
}

/// `name` in lower case if that is a valid resource value. Otherwise its letters and digits, and a
/// hash that keeps it apart from similar names.
pub(crate) fn resource_value(name: &str) -> String {
    let lower = name.to_ascii_lowercase();
    if Resource::new("any", &lower).is_ok() {
        return lower;
    }
    let plain: String = lower.chars().filter(char::is_ascii_alphanumeric).take(64).collect();
    format!("{plain}-{:016x}", hash(&lower)).trim_start_matches('-').into()
}
