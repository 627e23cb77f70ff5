//! Numbers that differ from run to run. They keep no secret.

use std::hash::{BuildHasher, RandomState};
use std::time::SystemTime;

pub(crate) fn fresh_number() -> u64 {
    RandomState::new().hash_one(SystemTime::now())
}

pub(crate) fn fresh_seed() -> u128 {
    u128::from(fresh_number()) << 64 | u128::from(fresh_number())
}
