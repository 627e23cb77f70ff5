//! Numbers that differ from run to run.

pub(crate) fn fresh_number() -> u64 {
    getrandom::u64().expect("the operating system has random numbers")
}

/// A random seed for a [`Relay`](crate::pose::Relay), or a `Player` that may need one.
pub fn fresh_seed() -> u128 {
    u128::from(fresh_number()) << 64 | u128::from(fresh_number())
}
