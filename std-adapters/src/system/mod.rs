//! What state machines take as arguments, and only the operating system has: time and chance.

mod clock;
pub(crate) mod random;

pub use clock::Clock;
