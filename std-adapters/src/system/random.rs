//! Numbers that differ from run to run.

pub(crate) fn fresh_number() -> u64 {
    getrandom::u64().expect("the operating system has random numbers")
}

pub(crate) fn fresh_seed() -> u128 {
    u128::from(fresh_number()) << 64 | u128::from(fresh_number())
}
