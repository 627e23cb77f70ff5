//! Ids and resource names made from a peer's own names. They must never change between releases.

use alloc::{format, string::String};
use core::hash::Hasher;

use fnv::FnvHasher;

use crate::scene::{InstanceId, Resource};

/// FNV-1a, and never 0.
pub(crate) fn hash(text: &str) -> u64 {
    hash_joined(&[text])
}

/// The [`hash`] of these pieces as one text.
pub(crate) fn hash_joined(pieces: &[&str]) -> u64 {
    let mut hasher = FnvHasher::default();
    pieces.iter().for_each(|piece| hasher.write(piece.as_bytes()));
    hasher.finish().max(1)
}

/// The instance that shows the map or the world of this name.
pub(crate) fn instance_id(name: &str) -> InstanceId {
    InstanceId((1 << 64 | u128::from(hash(name))).to_be_bytes())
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
